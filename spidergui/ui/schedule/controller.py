"""Scheduled jobs in the window: running those on the analyst's list, and staying in the tray for them."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication, QMenu, QSystemTrayIcon, QWidget

from spidergui.core.base.errors import JobError, StoreError
from spidergui.core.base.text import shortened
from spidergui.core.base.translation import tr, tr_count
from spidergui.core.job import editing
from spidergui.core.job.file import parse_job
from spidergui.core.schedule.scheduled_job import ScheduleEntry
from spidergui.ui import theme
from spidergui.ui.background import Refresher, SerialExecutor, in_thread
from spidergui.ui.preferences import Preferences
from spidergui.ui.widgets import dialogs
from spidergui.ui.widgets.basic import button

if TYPE_CHECKING:
    from spidergui.core.schedule.scheduled_job import JobState
    from spidergui.core.schedule.watcher import Notice, Watcher
    from spidergui.ui.schedule.job_list import JobList
    from spidergui.ui.window import Window

_TICK_MILLISECONDS = 1000

_NO_TRAY = tr(
    "Scheduled jobs run only while SpiderGUI is open, and this desktop has no tray for it to stay in.\n\nIf you quit, "
    "a run that is missed or under way is made up when you open it again."
)
_IN_TRAY = tr("Your scheduled jobs go on. To end them, choose Quit in this icon’s menu.")


class Tray(QSystemTrayIcon):
    def __init__(self, window: QWidget, commands: Mapping[str, Callable[[], object]]) -> None:
        """A click on the icon gives the first command."""
        super().__init__(theme.icon("spidergui"), window)
        self.menu = QMenu(window)
        for text, command in commands.items():
            self.menu.addAction(text, command)
        self.setContextMenu(self.menu)
        self.activated.connect(self._on_activated)

    @property
    def is_there(self) -> bool:
        return self.isSystemTrayAvailable()

    def show_state(self, text: str, *, is_wanted: bool, has_trouble: bool) -> None:
        if text != self.toolTip():
            self.setToolTip(text)
            self.setIcon(theme.icon("alarm" if has_trouble else "spidergui"))
        self.setVisible(is_wanted and self.is_there)

    def notify(self, title: str, text: str, *, is_trouble: bool) -> None:
        if self.isVisible():
            # Some desktops read a notification as markup, and a fault may quote a site.
            plain = shortened(text, 250).replace("<", "‹").replace(">", "›")
            self.showMessage(title, plain, self.MessageIcon.Warning if is_trouble else self.MessageIcon.Information)

    def _on_activated(self, reason: QSystemTrayIcon.ActivationReason) -> None:
        if reason == self.ActivationReason.Trigger:
            self.menu.actions()[0].trigger()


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


class ScheduleController(QObject):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window, self._scheduling = window, window.scheduling
        self._has_explained_tray = False
        self._job_list: JobList | None = None
        self.tray = Tray(
            window, {tr("Show"): self.show_window, tr("Scheduled Jobs"): self.show_list, tr("Quit"): window.quit}
        )
        self.tray.messageClicked.connect(self.show_list)
        self.form_button = button("", lambda: window.menus.schedule.trigger(), role="link")
        self.list_button = button("", self.show_list, role="link")
        self._scheduling.troubled.connect(self._report)

    async def edit(self) -> None:
        from spidergui.core.schedule.last_run import read_last_run
        from spidergui.ui.schedule.form import SETTINGS, ScheduleForm

        window, document, last = self._window, self._window.document, None
        try:
            without = editing.with_values(document.text, dict.fromkeys(SETTINGS)) if document.fits_forms else None
            parse_job(without or document.text)
        except JobError as error:
            dialogs.tell(window, tr("The job cannot be scheduled yet.\n\n{error}", error=error))
            return
        if (store := document.store) and window.crawl_controller.state != "running":
            with suppress(StoreError):  # The window's banner reports it.
                last = await in_thread(lambda: read_last_run(store))
        form = ScheduleForm(window, document, last)
        if not await dialogs.finished(form):
            return
        document.set(tr("Change the Schedule"), form.values())
        if await window.file_controller.save() and document.path:
            (self._scheduling.add if document.last_good.schedule.is_set else self._scheduling.remove)(document.path)

    def show_window(self) -> None:
        window = self._window
        window.setWindowState(window.windowState() & ~Qt.WindowState.WindowMinimized)
        window.show()
        window.raise_()
        window.activateWindow()

    def show_list(self) -> None:
        from spidergui.ui.schedule.job_list import JobList

        if self._job_list is None:
            self._job_list = JobList(self._window, self._scheduling)
            self._job_list.open_asked.connect(self._open)
        troubled = (one.path for one in self._scheduling.standings if one.troubles)
        self._job_list.bring_up(next(troubled, self._window.document.path))

    async def stays_open(self) -> bool:
        """The window is being closed. Return whether the program goes on, for the sake of its scheduled jobs."""
        if not self._scheduling.has_work:
            return False
        self.refresh()  # The tray may have come or gone.
        if not self.tray.is_there:
            minimise, leave = tr("Minimise"), tr("Quit")
            answer = await dialogs.ask(self._window, _NO_TRAY, minimise, leave)
            if answer == minimise:
                self._window.showMinimized()
            return answer != leave
        self._window.hide()
        if not self._has_explained_tray:
            self._has_explained_tray = True
            self.tray.notify(tr("SpiderGUI is still running"), _IN_TRAY, is_trouble=False)
        return True

    def refresh(self) -> None:
        standings = self._scheduling.standings
        own = self._scheduling.standing_of(self._window.document.path)
        if own:
            from spidergui.ui.schedule.job_list import next_run_in_words

            self.form_button.setText(tr("Next run: {when}", when=next_run_in_words(own, time.time())))
        else:
            self.form_button.setText(tr("Schedule…"))
        troubled = sum(bool(one.troubles) for one in standings)
        text = tr_count(len(standings), "{count:,} scheduled job", "{count:,} scheduled jobs") + (
            tr(", {troubled} in trouble", troubled=troubled) if troubled else ""
        )
        if text != self.list_button.text():
            self.list_button.setText(text)
            self.list_button.setIcon(theme.icon("alarm" if troubled else "schedule"))
        self.list_button.setVisible(bool(standings))
        # A hidden window keeps its icon, even with no job left: that is the only way back to it.
        is_wanted = self._scheduling.has_work or (self.tray.isVisible() and self._window.isHidden())
        self.tray.show_state(f"SpiderGUI: {text}", is_wanted=is_wanted, has_trouble=bool(troubled))

    def _open(self, path: Path) -> None:
        self.show_window()
        if path != self._window.document.path:
            self._window.open_job(path)

    def _report(self, path: Path, text: str) -> None:
        self.tray.notify(path.name, text, is_trouble=True)
        self._window.status_line.say(f"{path.name}: {' '.join(text.splitlines())}")
        QApplication.alert(self._window)
