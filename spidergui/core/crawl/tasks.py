"""What the engine asks of a worker, and what comes back."""

from collections.abc import Set
from dataclasses import dataclass
from enum import Enum
from typing import TYPE_CHECKING

from spidergui.core.base.faults import Fault
from spidergui.core.base.page import Page
from spidergui.core.base.request import Request
from spidergui.core.fetch.fetcher import Redirect
from spidergui.core.fetch.robots import Robots
from spidergui.core.read.page_reader import PageResult
from spidergui.core.read.refusals import Layout

if TYPE_CHECKING:
    from spidergui.core.topic.observation import Observation


@dataclass(frozen=True, slots=True)
class QueuedRequest:
    """One request for a visit: to its own URL, or to where redirects have led."""

    visit: int
    request: Request
    may_be_private: bool
    hops: int = 0
    redirected_by: str = ""

    @property
    def url(self) -> str:
        return self.request.url


class TaskKind(Enum):
    FETCH = "fetch"
    ROBOTS = "robots"  # Fetch the robots.txt that the errand needs first.
    REREAD = "reread"  # Read a stored page under rules that did not need it when it was fetched.
    REPLAY = "replay"  # Read a stored page in place of fetching it.
    RECALL = "recall"  # The same, with a page of an earlier run.
    PROBE = "probe"  # See whether anything answers at all.


@dataclass(frozen=True, slots=True)
class Task:
    work: TaskKind
    queued: QueuedRequest
    started: float
    kinds: tuple[str, ...] = ()
    stored: Page | None = None
    earlier: Page | None = None  # Of an earlier run. It serves if the server says that nothing has changed.
    may_be_feed: bool = False
    link: str = ""  # The URL before any redirect.


@dataclass(frozen=True, slots=True)
class PageRead:
    packed: Page  # Its body is compressed.
    result: PageResult
    nofollow: Set[str] = frozenset()
    seen: "Observation | None" = None  # In a job with a topic.
    note: str = ""  # Why it may be incomplete.
    blank: Layout | None = None  # Of a page on which the rules found nothing.


@dataclass(frozen=True, slots=True)
class FailedRead:
    """A page that the rules failed on. It is stored, so that mended rules need not fetch it again."""

    packed: Page
    fault: Fault


Outcome = PageRead | FailedRead | Redirect | Robots | Fault
