"""The list of scheduled jobs, with their last and next runs."""

import math
import time
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDialog, QTableView, QWidget

from spidergui.core.base.cells import Value
from spidergui.core.base.text import shortened
from spidergui.core.base.translation import tr, tr_count
from spidergui.core.schedule.scheduled_job import JobState
from spidergui.core.schedule.times import moment_in_words, schedule_in_words
from spidergui.ui.schedule.controller import BackgroundScheduler
from spidergui.ui.widgets.basic import button, column, label, row, show_text, stretching
from spidergui.ui.widgets.grid import Grid, ListModel

_HEADINGS = (tr("Job"), tr("Schedule"), tr("Last run"), tr("Result"), tr("New"), tr("Changed"), tr("Next run"))
_RESULT = _HEADINGS.index(tr("Result"))
_OPEN, _RUN_NOW, _STOP, _PAUSE, _REMOVE = tr("Open"), tr("Run Now"), tr("Stop"), tr("Pause"), tr("Remove")


class _Jobs(ListModel):
    def __init__(self) -> None:
        super().__init__()
        self.standings: list[JobState] = []

    def remark(self, row: int, column: int) -> tuple[str, str] | None:
        if row >= len(self.standings):
            return None
        one = self.standings[row]
        if one.troubles and column in (0, _RESULT):
            return "error", "\n".join(one.troubles)
        return ("muted", "") if one.is_paused else None


class JobList(QDialog):
    open_asked = Signal(object)  # A job's path.

    def __init__(self, parent: QWidget, scheduling: BackgroundScheduler) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Scheduled jobs"))
        self.resize(980, 400)
        self._scheduling = scheduling
        self._jobs = _Jobs()
        self.grid = Grid(self._jobs, tr("Scheduled jobs"), whole_rows=True)
        self.grid.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.grid.show_placeholder(tr("No job is scheduled. Open one, and choose Job > Schedule."))
        self.detail, self.trouble = label(role="muted", wrap=True), label(role="error", wrap=True)
        commands: dict[str, Callable[[JobState], object]] = {
            _OPEN: self._open,
            _RUN_NOW: lambda one: scheduling.run_now(one.path),
            _STOP: lambda one: scheduling.stop(one.path),
            _PAUSE: lambda one: scheduling.pause(one.path, not one.is_paused),
            _REMOVE: lambda one: scheduling.remove(one.path),
        }
        self.buttons = {name: button(name, self._on_selected(command)) for name, command in commands.items()}
        self.buttons[_REMOVE].setToolTip(tr("Take it off this list. The job and its rows stay"))
        buttons = row(*self.buttons.values(), None, button(tr("Close"), self.close))
        self.setLayout(column(stretching(self.grid), self.trouble, self.detail, buttons, margin=12, spacing=8))
        self.grid.doubleClicked.connect(lambda _: self.buttons[_OPEN].click())
        self.grid.selectionModel().selectionChanged.connect(self._show_selected)
        scheduling.changed.connect(self._refresh)

    def bring_up(self, path: Path | None = None) -> None:
        self.show()
        self.raise_()
        self.activateWindow()
        self._refresh(path)

    @property
    def _selected(self) -> JobState | None:
        standings = self._jobs.standings
        return next((standings[at] for at in self.grid.selected_rows() if at < len(standings)), None)

    def _on_selected(self, command: Callable[[JobState], object]) -> Callable[[], object]:
        return lambda: command(self._selected) if self._selected else None

    def _open(self, one: JobState) -> None:
        self.close()
        self.open_asked.emit(one.path)

    def _refresh(self, path: Path | None = None) -> None:
        if not self.isVisible():
            return
        path = path or (self._selected.path if self._selected else None)
        standings = self._jobs.standings = self._scheduling.standings
        self._jobs.show(_HEADINGS, [_cells(one, time.time()) for one in standings])
        self.grid.fit_columns()
        if standings:
            self.grid.selectRow(next((at for at, one in enumerate(standings) if one.path == path), 0))
        self._show_selected()

    def _show_selected(self) -> None:
        one = self._selected
        for widget in self.buttons.values():
            widget.setEnabled(one is not None)
        show_text(self.trouble, shortened("\n".join(one.troubles), 600) if one else "")
        if one is None:
            self.detail.clear()
            return
        last = one.last.in_words() if one.last and not one.last.has_failed else ""
        self.detail.setText(f"{one.path}\n{one.progress.in_words() if one.progress else last}")
        self.buttons[_RUN_NOW].setEnabled(not one.is_running and not one.runs_elsewhere)
        self.buttons[_STOP].setEnabled(one.is_running)
        self.buttons[_PAUSE].setText(tr("Continue") if one.is_paused else tr("Pause"))


def _cells(one: JobState, now: float) -> list[Value]:
    last, result = one.last, ""
    if one.fault:
        result = tr("Failed")
    elif last:
        result = tr_count(len(last.alarms), "{count:,} alarm", "{count:,} alarms") if last.alarms else last.result
    counts: list[Value] = [last.new, last.changed] if last and not last.has_failed else ["", ""]
    began = moment_in_words(last.began, now) if last else tr("never")
    return [one.path.name, schedule_in_words(one.schedule), began, result, *counts, next_run_in_words(one, now)]


def next_run_in_words(one: JobState, now: float) -> str:
    if one.is_running or one.runs_elsewhere:
        return tr("running now")
    if math.isinf(one.due):
        return tr("paused") if one.is_paused else tr("none")
    return tr("at once") if one.due <= now else moment_in_words(one.due, now)
