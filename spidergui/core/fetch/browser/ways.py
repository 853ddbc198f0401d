"""Where a tab is on the way to a request's page, and the reading of the page that it shows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from spidergui.core.base.actions import Action
from spidergui.core.base.page import Page
from spidergui.core.base.request import Request
from spidergui.core.base.translation import tr
from spidergui.core.fetch.browser.loading import ListLoader
from spidergui.core.fetch.browser.tab import BrowserTab, list_selector
from spidergui.core.fetch.browser.waiting import LAST_CHANCE_SECONDS, PageWaiter, Redrawing
from spidergui.core.fetch.responses import Fetched
from spidergui.core.job.model import TOP


class OpenedList(NamedTuple):
    """A list from which a row has been opened."""

    request: Request
    level: int
    page: Page
    shown: int


@dataclass(eq=False)
class Way:
    """A tab, and where its actions have taken it."""

    tab: BrowserTab
    at: Request | None = None  # Nothing while an action is under way, or after it has failed.
    is_loaded: bool = False  # Its list has been scrolled and clicked to the end.
    returns: list[OpenedList] = field(default_factory=list)
    lists: list[tuple[Request, set[int]]] = field(default_factory=list)  # The rows by which each place is known.
    redrawing: Redrawing = field(default_factory=Redrawing)
    first_storage: object = None  # What the page's scripts had stored before any action.
    leads_on: bool = False  # The rules have found something to click there.

    @property
    def places(self) -> list[Request]:
        """The requests from whose pages the tab can go on."""
        return [*(back.request for back in self.returns), *([self.at] if self.at and self.leads_on else [])]


def steps_back(request: Request) -> Iterator[tuple[Request, Action]]:
    """Yield each page on the way to a request, from the last to the first, with what is done there."""
    while request.actions:
        request, action = request.before_last_action()
        yield request, action


class PageReading:
    """Waits for one kind of page in a tab, loads its list, and takes it down."""

    def __init__(self, way: Way, kinds: Sequence[str], most_loads: int) -> None:
        self._way = way
        self._most_loads = most_loads
        selector = list_selector(way.tab.job, kinds)
        self._may_have_list = selector is not None or TOP in kinds
        self.kinds = kinds
        self.wanted = way.tab.job.request.wait_for if TOP in kinds else ""
        self.waiter = PageWaiter(way.tab, selector or "")
        self.loader = ListLoader(way.tab, self.waiter)

    def wait(self) -> None:
        self.waiter.wait_until_ready(self.wanted)

    def wait_for_document(self) -> None:
        """Wait for a page that has just been opened."""
        # Without rules, nothing tells whether the page's list is still to come.
        self.waiter.wait_until_ready(self.wanted, at_least=0 if self._way.tab.job.rules else LAST_CHANCE_SECONDS)
        if self._way.tab.open_frames(self.kinds):
            self.waiter.note = ""
            self.wait()

    def load_list(self) -> None:
        if self._may_have_list and not self._way.is_loaded:
            self.loader.load_all(self._most_loads)
        self._way.is_loaded = True

    def finish(self, request: Request, *, may_be_early: bool = False) -> Fetched:
        """Return the whole page. If it may be early, a pager that is missing gets time to be drawn."""
        way, interceptor = self._way, self._way.tab.interceptor
        self.load_list()
        snapshot = way.tab.snapshot(request, self.kinds)
        if may_be_early and not snapshot.has_next_page:
            self.waiter.wait_until_ready(at_least=LAST_CHANCE_SECONDS)
            snapshot = way.tab.snapshot(request, self.kinds)
        way.leads_on = snapshot.has_clicks
        # A tab serves one session, so the clicks that lead on from it stay in that.
        page = replace(snapshot.page, session=request.session) if way.leads_on else snapshot.page
        note = self.loader.note or self.waiter.note
        if interceptor.left:
            note = tr("The page tried to go to another, and was read as it was. For a pager, follow its next link.")
        return Fetched(page, note, interceptor.refusal, tuple(interceptor.json_replies), self.loader.found_button)
