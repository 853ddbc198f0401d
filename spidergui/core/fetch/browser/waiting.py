"""Knowing when a page is ready, and asking it for more rows until none come."""

import time

from spidergui.core import limits
from spidergui.core.faults import Cause, Fault, PageError, too_large
from spidergui.core.fetch.browser.renderers import Renderer
from spidergui.core.fetch.browser.traffic import Traffic
from spidergui.core.fetch.line import Line
from spidergui.core.job.model import Job
from spidergui.core.language import tr, tr_count
from spidergui.core.wording import duration, shortened

_POLL_SECONDS = 0.05
_STILL_SECONDS = 0.5
_RESTLESS_SECONDS = 3  # A page that changes this long after its last request has a clock or a slide show.
_LAST_CHANCE_SECONDS = 1.5
_LONGEST_WAIT = 10
_DATA_REQUESTS_WAITED_FOR = 10


class Waiting:
    def __init__(self, job: Job, renderer: Renderer, traffic: Traffic, line: Line) -> None:
        self._request, self._stall_seconds = job.request, job.crawl.stall_seconds
        self._renderer, self._traffic, self._line = renderer, traffic, line
        self._patience = min(self._stall_seconds / 2, _LONGEST_WAIT)
        self.note = ""

    def settle(self, wanted: str = "", at_least: float = _STILL_SECONDS) -> None:
        """Return once the page is still and has the wanted element, or has tried to leave."""
        traffic, began = self._traffic, time.monotonic()
        spent, polled, requests_before = 0.0, began, traffic.data_requests
        while not self._renderer.left:
            time.sleep(_POLL_SECONDS)
            state, now = self._renderer.call(self._line, "state", wanted), time.monotonic()
            if traffic.fault:
                raise PageError(traffic.fault)
            # Our own delay is not held against the page, unless it asks without end.
            if not traffic.is_held_back or traffic.data_requests - requests_before > _DATA_REQUESTS_WAITED_FOR:
                spent += now - polled
            polled = now
            traffic.give_up_on_strangers(self._patience / 2)
            is_ready = bool(state and state["isParsed"] and state["hasWanted"]) and now - began >= at_least
            quiet = 0 if traffic.is_busy else now - max(traffic.busy_at, began)
            if is_ready and (min(quiet, state["stillFor"]) >= _STILL_SECONDS or quiet >= _RESTLESS_SECONDS):
                return
            if is_ready and wanted and state["stillFor"] >= _STILL_SECONDS and not traffic.is_held_back:
                return
            if spent >= self._patience and self._may_give_up(state, spent):
                if not state["hasWanted"]:
                    self.note = tr(
                        '"{wanted}" had not appeared after {time}, and the page was read as it was.',
                        wanted=wanted,
                        time=duration(spent),
                    )
                return

    def load_more(self, list_selector: str, most: int) -> None:
        for _ in range(most):
            before = self._renderer.call(self._line, "measure", list_selector)
            if before["size"] > limits.PAGE_BYTES:
                raise too_large()
            if not self._ask_for_more(list_selector) or self._renderer.left:
                return
            for at_least in (_STILL_SECONDS, _LAST_CHANCE_SECONDS):  # Many lists show a spinner before they ask.
                self.settle(at_least=at_least)
                after = self._renderer.call(self._line, "measure", list_selector)
                measure = "rows" if after["rows"] else "elements"  # Not every list has a selector.
                if after[measure] > before[measure]:
                    break
            else:
                return
        self.note = tr_count(
            most,
            "Stopped after loading more rows {count:,} time. Raise most_loads for the rest.",
            "Stopped after loading more rows {count:,} times. Raise most_loads for the rest.",
        )

    def _ask_for_more(self, list_selector: str) -> bool:
        # By screens, since a long list may hold only the rows that are in view.
        while self._request.scroll and self._renderer.call(self._line, "scroll", list_selector):
            time.sleep(_POLL_SECONDS)
            if self._traffic.is_busy:
                break
        has_clicked = self._request.click and self._renderer.call(self._line, "click", self._request.click)
        return bool(self._request.scroll or has_clicked)

    def _may_give_up(self, state: dict[str, bool] | None, spent: float) -> bool:
        """A page that is merely restless is read as it is. One that waits for its own site is not."""
        slow = [url for _, url in self._traffic.unanswered(self._patience / 2) if self._traffic.is_own(url)]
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
