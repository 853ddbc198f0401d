"""The window's hold on the scheduled jobs. Only those that the analyst has put on the list ever run."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from spidergui.core.schedule.listing import ScheduleEntry
from spidergui.ui.background import Refresher, SerialExecutor
from spidergui.ui.preferences import Preferences

if TYPE_CHECKING:
    from spidergui.core.schedule.watched import JobState
    from spidergui.core.schedule.watcher import Notice, Watcher

_TICK_MILLISECONDS = 1000


class BackgroundScheduler(QObject):
    changed = Signal()
    troubled = Signal(object, str)  # A job's path, and what is wrong.

    def __init__(self, parent: QObject, preferences: Preferences) -> None:
        super().__init__(parent)
        self.listings = preferences.scheduled
        self.standings: list[JobState] = []
        self._today = date.today()
        self._preferences = preferences
        self._made_watcher: Watcher | None = None
        self._lane = SerialExecutor()
        self._ticking = Refresher(self, self._tick)
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._ticking.request)
        self._timer.start(_TICK_MILLISECONDS)

    @property
    def has_work(self) -> bool:
        return any(not one.is_paused for one in self.listings) or any(one.is_running for one in self.standings)

    @property
    def _watcher(self) -> Watcher:
        """Only the lane's thread calls it. A window without scheduled jobs never makes one."""
        from spidergui.core.schedule.watcher import Watcher

        self._made_watcher = self._made_watcher or Watcher()
        return self._made_watcher

    def is_listed(self, path: Path | None) -> bool:
        return any(one.path == path for one in self.listings)

    def standing_of(self, path: Path | None) -> JobState | None:
        return next((one for one in self.standings if one.path == path), None)

    def add(self, path: Path) -> None:
        listings = {one.path: one for one in self._preferences.scheduled} | {path: ScheduleEntry(path, time.time())}
        self._keep(list(listings.values()))

    def remove(self, path: Path) -> None:
        self._keep([one for one in self._preferences.scheduled if one.path != path])

    def pause(self, path: Path, paused: bool) -> None:
        self._keep([replace(one, is_paused=paused) if one.path == path else one for one in self._preferences.scheduled])

    def run_now(self, path: Path) -> None:
        self._ask(partial(self._watcher.run_now, path))

    def stop(self, path: Path) -> None:
        self._ask(partial(self._watcher.stop, path))

    async def wind_down(self) -> None:
        self._timer.stop()
        await self._lane.call(self._close_watcher)

    def shut_down(self) -> None:
        self._timer.stop()
        self._lane.close(self._close_watcher)

    def _close_watcher(self) -> None:
        if self._made_watcher:
            self._made_watcher.close()

    def _ask(self, command: Callable[[], None]) -> None:
        self._lane.call(command)
        self._ticking.request()

    def _keep(self, listings: list[ScheduleEntry]) -> None:
        self._preferences.scheduled = self.listings = listings
        self.changed.emit()
        self._ticking.request()

    async def _tick(self) -> None:
        listings = self.listings = self._preferences.scheduled  # Another window may have changed the list.
        if not listings and not self.standings:
            return
        watcher = self._watcher

        def tick() -> tuple[list[JobState], list[Notice]]:
            watcher.watch(listings)
            return watcher.tick(), watcher.take_notices()

        standings, notices = await self._lane.call(tick)
        if (standings, date.today()) != (self.standings, self._today):  # At midnight “tomorrow” becomes “today”.
            self.standings, self._today = standings, date.today()
            self.changed.emit()
        troubles = [notice for notice in notices if notice.is_trouble]
        for path in dict.fromkeys(notice.path for notice in troubles):
            self.troubled.emit(path, "\n".join(notice.text for notice in troubles if notice.path == path))
