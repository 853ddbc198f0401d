"""What the analyst does about schedules: setting one, seeing the list, and leaving the jobs to run."""

from __future__ import annotations

import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QApplication

from spidergui.core.errors import JobError, StoreError
from spidergui.core.job import editing
from spidergui.core.job.file import parse_job
from spidergui.core.language import tr, tr_count
from spidergui.ui import dialogs, theme
from spidergui.ui.background import in_thread
from spidergui.ui.schedule.tray import Tray
from spidergui.ui.widgets import button

if TYPE_CHECKING:
    from spidergui.ui.schedule.job_list import JobList
    from spidergui.ui.window import Window

_NO_TRAY = tr(
    "Scheduled jobs run only while SpiderGUI is open, and this desktop has no tray for it to stay in.\n\nIf you quit, "
    "a run that is missed or under way is made up when you open it again."
)
_IN_TRAY = tr("Your scheduled jobs go on. To end them, choose Quit in this icon’s menu.")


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
        if (store := document.store) and window.crawling.state != "running":
            with suppress(StoreError):  # The window's banner reports it.
                last = await in_thread(lambda: read_last_run(store))
        form = ScheduleForm(window, document, last)
        if not await dialogs.finished(form):
            return
        document.set(tr("Change the Schedule"), form.values())
        if await window.filing.save() and document.path:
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
