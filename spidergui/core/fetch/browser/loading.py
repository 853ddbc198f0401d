"""Asks a live page for more rows, by scrolling and by the job's `click`."""

import time
from typing import Any

from spidergui.core.base import limits
from spidergui.core.base.faults import too_large
from spidergui.core.base.translation import tr, tr_count
from spidergui.core.fetch.browser.tab import BrowserTab
from spidergui.core.fetch.browser.waiting import (
    LAST_CHANCE_SECONDS,
    MOMENT_SECONDS,
    POLL_SECONDS,
    STILL_SECONDS,
    PageWaiter,
)

_TRIES_TO_WIDEN = 3
_REDRAW_SECONDS = 1  # For a list that has not yet shown that it draws only the rows in view.


class ListLoader:
    """Brings all of one list's rows into view."""

    def __init__(self, tab: BrowserTab, waiter: PageWaiter) -> None:
        self._tab = tab
        self._settings = tab.job.request
        self._interceptor = tab.interceptor
        self._waiter = waiter
        self._selector = waiter.selector
        self._unanswered_view: int | None = None  # The rows that stayed as they were, however long we waited.
        self._has_gaps = False
        self.found_button = False
        self.note = ""  # Why the page may lack rows.

    def load_all(self, most: int) -> None:
        """Scroll or click until the list stops growing, at most this many times."""
        self.draw_all_columns()
        if not (self._settings.scroll or self._settings.click):
            if self._tab.call("hasUndrawnRows", self._selector):
                self.note = tr("The list draws only the rows in view. Turn on scrolling (scroll = true) for the rest.")
            return
        # Scrolling may bring all the rows, and take the button away.
        self.found_button = bool(self._settings.click and self._tab.call("hasButton", self._settings.click))
        if all(self.load_more() for _ in range(most)):
            self.note = tr_count(
                most,
                "Stopped after loading more rows {count:,} time. Raise most_loads for the rest.",
                "Stopped after loading more rows {count:,} times. Raise most_loads for the rest.",
            )
        elif refusal := self._interceptor.own_refusal:
            self.note = tr("The list may go on. {reason}", reason=refusal.reason)
        elif self._has_gaps:
            self.note = tr("Some rows of the list were never drawn, even after scrolling back to them.")

    def load_more(self, *, is_known_way: bool = False) -> bool:
        """Ask once, and return whether rows came. On a known way, the rows need not settle for long."""
        before = self._measure()
        self._interceptor.reset_after_click()
        has_asked, is_midway = self._ask_for_more()
        if not has_asked and self._settings.click:  # The button may come back in a moment.
            self._waiter.wait_until_ready(at_least=LAST_CHANCE_SECONDS)
            before = self._measure()
            has_asked, is_midway = self._ask_for_more()
        if self._interceptor.left or not has_asked:
            return False
        return self._grows(before, MOMENT_SECONDS if is_known_way else STILL_SECONDS, is_midway=is_midway)

    def draw_all_columns(self) -> None:
        """Widen a grid that draws only the columns in view. It may need more room once it has drawn them."""
        for _ in range(_TRIES_TO_WIDEN):
            if not self._tab.call("widen", self._selector):
                return
            self._waiter.wait_until_ready()
        self.note = tr("The list draws only the columns in view, and some may be missing.")

    def wait_for_view(self) -> None:
        """Wait until the rows at a place that the list has had before are fetched and drawn."""
        self._unanswered_view = None
        self._view_when_drawn()
        if self._interceptor.is_busy:
            self._waiter.wait_until_ready()

    def _view_when_drawn(self) -> Any:
        """Return the view once its rows are drawn or are being fetched. Below a list's end, neither will happen."""
        began, drawn_looks = time.monotonic(), 0
        while True:
            time.sleep(POLL_SECONDS)
            view = self._tab.call("view", self._selector)
            drawn_looks = 0 if view["isBlank"] else drawn_looks + 1
            # A grid may place its rows first, and fill them in a moment later.
            is_drawn = drawn_looks > (1 if view["isVirtual"] else 0)
            if is_drawn or self._interceptor.is_busy or view["rows"] == self._unanswered_view:
                return view
            patience = self._waiter.patience / 2 if view["isVirtual"] else _REDRAW_SECONDS
            if view["isBlank"] and time.monotonic() - began >= patience:
                self._unanswered_view = view["rows"]
                return view

    def _measure(self) -> Any:
        measures = self._tab.call("measure", self._selector)
        if measures["size"] > limits.PAGE_BYTES:
            raise too_large()
        return measures

    def _grows(self, before: Any, still: float, *, is_midway: bool) -> bool:
        for at_least in (0, LAST_CHANCE_SECONDS):
            self._waiter.wait_until_ready(at_least=at_least, still=still)
            after = self._measure()
            measure = "rows" if after["rows"] else "elements"  # Not every list has a selector.
            if after["hasWrapped"] or is_midway or after[measure] > before[measure]:
                return not after["hasWrapped"]
        self._fill_gaps()
        return False

    def _ask_for_more(self) -> tuple[bool, bool]:
        """Return whether there was a way to ask, and whether the scrolling has paused because rows are coming."""
        last = None
        while self._settings.scroll and self._tab.call("scroll", self._selector):
            view = self._view_when_drawn()
            has_grown = last and last["isVirtual"] == view["isVirtual"] and view["length"] > last["length"] + 0.5
            if has_grown or self._interceptor.is_busy:
                return True, True
            last = view
        has_clicked = None
        if self._settings.click:
            self._fill_gaps()
            has_clicked = self._tab.call("clickForMore", self._settings.click, self._selector)
            self.found_button = self.found_button or has_clicked is not None
        return bool(self._settings.scroll or has_clicked), False

    def _fill_gaps(self) -> None:
        """Go back to where rows are missing, for as long as that brings any."""
        has_gained = True
        while (gaps := self._tab.call("gaps", self._selector)) and has_gained:
            before = self._measure()["filledRows"]
            for top in gaps:
                self._tab.call("scrollTo", top)
                self.wait_for_view()
                self._measure()
            has_gained = self._measure()["filledRows"] > before
        self._has_gaps = self._has_gaps or bool(gaps)
