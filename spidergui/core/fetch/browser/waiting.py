"""Knowing when a page is ready, and asking it for more rows until none come."""

import time
from typing import Any

from spidergui.core import limits
from spidergui.core.faults import Cause, Fault, PageError, too_large
from spidergui.core.fetch.browser.renderers import Renderer
from spidergui.core.fetch.browser.traffic import Interceptor
from spidergui.core.fetch.line import RequestHandle
from spidergui.core.job.model import Job
from spidergui.core.language import tr, tr_count
from spidergui.core.wording import duration, shortened

_POLL_SECONDS = 0.05
_STILL_SECONDS = 0.5
_RESTLESS_SECONDS = 3  # A page that changes this long after its last request has a clock or a slide show.
_LAST_CHANCE_SECONDS = 2  # Many lists show a spinner before they ask for their rows.
_LONGEST_WAIT = 10
_IDLE_REQUESTS_WAITED_FOR = 10


class PageWaiter:
    def __init__(
        self, job: Job, renderer: Renderer, traffic: Interceptor, line: RequestHandle, list_selector: str
    ) -> None:
        self._request, self._stall_seconds = job.request, job.crawl.stall_seconds
        self._renderer, self._traffic, self._line, self._list = renderer, traffic, line, list_selector
        self._patience = min(self._stall_seconds / 2, _LONGEST_WAIT)
        self.note = ""  # Why the page may lack rows.

    def settle(self, wanted: str = "", at_least: float = _STILL_SECONDS) -> None:
        """Return once the page is still and has the wanted element, or has tried to leave."""
        traffic, began = self._traffic, time.monotonic()
        spent, polled, idle_before = 0.0, began, traffic.idle_requests
        while not self._renderer.left:
            time.sleep(_POLL_SECONDS)
            state, now = self._renderer.call(self._line, "state", wanted, self._list), time.monotonic()
            if traffic.fault:
                raise PageError(traffic.fault)
            # Our own delay is not held against the page, unless it keeps asking for nothing.
            if not traffic.is_held_back or traffic.idle_requests - idle_before > _IDLE_REQUESTS_WAITED_FOR:
                spent += now - polled
            polled, lacks_rows = now, bool(state and state["lacksRows"])
            traffic.give_up_on_strangers(self._patience / 2, self._stall_seconds if lacks_rows else 0)
            is_due = now - began >= (_LAST_CHANCE_SECONDS if lacks_rows else at_least)
            if is_due and state and state["isParsed"] and state["hasWanted"] and self._is_still(state, began, wanted):
                return
            if spent >= self._patience and self._may_give_up(state, spent):
                if not state["hasWanted"]:
                    self.note = tr(
                        '"{wanted}" had not appeared after {time}, and the page was read as it was.',
                        wanted=wanted,
                        time=duration(spent),
                    )
                return

    def load_more(self, most: int) -> None:
        for _ in range(most):
            before = self._measure()
            self._traffic.begin_anew()
            has_asked = self._ask_for_more()
            if not has_asked:  # The button may come back in a moment.
                self.settle(at_least=_LAST_CHANCE_SECONDS)
                before, has_asked = self._measure(), self._ask_for_more()
            if self._renderer.left or not (has_asked and self._grows(before)):
                if refusal := self._traffic.own_refusal:
                    self.note = tr("The list may go on. {reason}", reason=refusal.reason)
                return
        self.note = tr_count(
            most,
            "Stopped after loading more rows {count:,} time. Raise most_loads for the rest.",
            "Stopped after loading more rows {count:,} times. Raise most_loads for the rest.",
        )

    def _measure(self) -> Any:
        measures = self._renderer.call(self._line, "measure", self._list)
        if measures["size"] > limits.PAGE_BYTES:
            raise too_large()
        return measures

    def _grows(self, before: Any) -> bool:
        for at_least in (_STILL_SECONDS, _LAST_CHANCE_SECONDS):
            self.settle(at_least=at_least)
            after = self._measure()
            measure = "rows" if after["rows"] else "elements"  # Not every list has a selector.
            if after[measure] > before[measure]:
                return True
        return False

    def _ask_for_more(self) -> bool:
        # By screens, since a long list may hold only the rows that are in view.
        while self._request.scroll and self._renderer.call(self._line, "scroll", self._list):
            time.sleep(_POLL_SECONDS)
            if self._traffic.is_busy:
                break
        has_clicked = self._request.click and self._renderer.call(self._line, "click", self._request.click, self._list)
        return bool(self._request.scroll or has_clicked)

    def _is_still(self, state: Any, began: float, wanted: str) -> bool:
        traffic = self._traffic
        # With the wanted element there, a request that is kept open for news need not be waited out.
        is_busy = traffic.is_busy and not (wanted and traffic.is_only_hanging(self._patience / 2))
        quiet = 0 if is_busy else time.monotonic() - max(traffic.busy_at, began)
        return bool(min(quiet, state["stillFor"]) >= _STILL_SECONDS or quiet >= _RESTLESS_SECONDS)

    def _may_give_up(self, state: Any, spent: float) -> bool:
        """A page that is merely restless is read as it is. One that waits for its data is not."""
        slow = self._traffic.unanswered(self._patience / 2)
        if (slow or not (state and state["isParsed"])) and spent >= self._stall_seconds:
            reason = (
                tr(
                    "After {time} the page was still waiting for {url}.",
                    time=duration(spent),
                    url=shortened(slow[0].partition("?")[0]),
                )
                if slow
                else tr("After {time} the page was still loading.", time=duration(spent))
            )
            raise PageError(Fault(Cause.STALL, reason, retry=True))
        return bool(state and state["isParsed"] and not slow)
