"""What the crawl process and its supervisor say to each other."""

import math
from dataclasses import dataclass
from pathlib import Path

from spidergui.core.base.errors import SpiderError
from spidergui.core.base.text import duration
from spidergui.core.base.translation import tr
from spidergui.core.crawl.resume import RunMode
from spidergui.core.report.status import counts_in_words
from spidergui.core.store.runs import StopReason

HEARTBEAT_SECONDS = 0.25


def hang_seconds(stall_seconds: float) -> float:
    """Return how long a crawl process may be silent before it counts as hung."""
    return min(stall_seconds, 30) + 3


@dataclass(frozen=True)
class RetryErrors:
    ids: list[int] | None = None  # None for the whole error queue.


@dataclass(frozen=True)
class Pause:
    paused: bool


@dataclass(frozen=True)
class MarkPages:
    urls: tuple[str, ...]
    is_relevant: bool | None  # None takes a mark back.


class Stop:
    pass


@dataclass(frozen=True)
class StartCrawl:
    """The first message to a crawl process."""

    job_text: str
    store_path: Path
    mode: RunMode = RunMode.AUTO
    retry: RetryErrors | None = None
    paused: bool = False
    skips_barred: bool = False  # The pages at which a login or a captcha held the run up go to the error queue.
    replaces: str = ""  # What became of the process before this one.
    careful: bool = False  # Read one page at a time, and announce each.
    poison_pages: frozenset[int] = frozenset()  # The visits that brought down the processes before.


class Heartbeat:
    pass


class Began:
    """The run is in the store."""


@dataclass(frozen=True)
class NowReading:
    visit: int | None


@dataclass(frozen=True)
class Activity:
    worker: int
    url: str
    step: str
    seconds: float


@dataclass(frozen=True)
class Progress:
    counts: dict[str, int]
    seconds: float
    pages_per_second: float
    pages_left: int
    workers: tuple[Activity, ...]
    paused: bool
    offline: bool

    def in_words(self) -> str:
        parts = [counts_in_words(self.counts)]
        if self.offline:
            parts.append(tr("waiting for the network to come back"))
        elif self.paused:
            parts.append(tr("paused"))
        elif self.pages_per_second:
            parts.append(tr("{pages_per_second:,.1f} pages/s", pages_per_second=self.pages_per_second))
            parts.append(tr("about {time} left", time=duration(math.ceil(self.pages_left / self.pages_per_second))))
        return " · ".join(parts)


@dataclass(frozen=True)
class Logged:
    messages: list[str]


class Replace:
    """All is saved, and a thread is stuck where only the end of the process can stop it."""


@dataclass(frozen=True)
class Finished:
    reason: StopReason


@dataclass(frozen=True)
class Failed:
    error: SpiderError
