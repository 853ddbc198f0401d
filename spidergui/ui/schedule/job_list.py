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
from spidergui.ui.schedule.scheduler import BackgroundScheduler
from spidergui.ui.widgets.basic import bring_to_front, button, column, label, row, show_text, stretching
from spidergui.ui.widgets.grid import Grid, ListModel

_HEADINGS = (tr("Job"), tr("Schedule"), tr("Last run"), tr("Result"), tr("New"), tr("Changed"), tr("Next run"))
_RESULT = _HEADINGS.index(tr("Result"))
_OPEN, _RUN_NOW, _STOP, _PAUSE, _REMOVE = tr("Open"), tr("Run Now"), tr("Stop"), tr("Pause"), tr("Remove")


class _JobsModel(ListModel):
    def __init__(self) -> None:
        super().__init__()
        self.states: list[JobState] = []

    def remark(self, row: int, column: int) -> tuple[str, str] | None:
        if row >= len(self.states):
            return None
        state = self.states[row]
        if state.troubles and column in (0, _RESULT):
            return "error", "\n".join(state.troubles)
        return ("muted", "") if state.is_paused else None


class JobList(QDialog):
    """A table of the scheduled jobs, with buttons to open, run, stop, pause and remove one."""

    open_requested = Signal(object)  # A job's path.

    def __init__(self, parent: QWidget, scheduler: BackgroundScheduler) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Scheduled jobs"))
        self.resize(980, 400)
        self._scheduler = scheduler
        self._jobs = _JobsModel()
        self.grid = Grid(self._jobs, tr("Scheduled jobs"), whole_rows=True)
        self.grid.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.grid.show_placeholder(tr("No job is scheduled. Open one, and choose Job > Schedule."))
        self.detail, self.problems = label(role="muted", wrap=True), label(role="error", wrap=True)
        commands: dict[str, Callable[[JobState], object]] = {
            _OPEN: self._open,
            _RUN_NOW: lambda state: scheduler.run_now(state.path),
            _STOP: lambda state: scheduler.stop(state.path),
            _PAUSE: lambda state: scheduler.pause(state.path, not state.is_paused),
            _REMOVE: lambda state: scheduler.remove(state.path),
        }
        self.buttons = {name: button(name, self._on_selected(command)) for name, command in commands.items()}
        self.buttons[_REMOVE].setToolTip(tr("Take it off this list. The job and its rows stay"))
        buttons = row(*self.buttons.values(), None, button(tr("Close"), self.close))
        self.setLayout(column(stretching(self.grid), self.problems, self.detail, buttons, margin=12, spacing=8))
        self.grid.doubleClicked.connect(lambda _: self.buttons[_OPEN].click())
        self.grid.selectionModel().selectionChanged.connect(self._show_selected)
        scheduler.changed.connect(self._refresh)

    def bring_up(self, path: Path | None = None) -> None:
        """Show the dialog, with a job selected."""
        bring_to_front(self)
        self._refresh(path)

    @property
    def _selected(self) -> JobState | None:
        states = self._jobs.states
        return next((states[at] for at in self.grid.selected_rows() if at < len(states)), None)

    def _on_selected(self, command: Callable[[JobState], object]) -> Callable[[], object]:
        return lambda: command(self._selected) if self._selected else None

    def _open(self, state: JobState) -> None:
        self.close()
        self.open_requested.emit(state.path)

    def _refresh(self, path: Path | None = None) -> None:
        if not self.isVisible():
            return
        path = path or (self._selected.path if self._selected else None)
        states = self._jobs.states = self._scheduler.states
        self._jobs.show(_HEADINGS, [_cells(state, time.time()) for state in states])
        self.grid.fit_columns()
        if states:
            self.grid.selectRow(next((at for at, state in enumerate(states) if state.path == path), 0))
        self._show_selected()

    def _show_selected(self) -> None:
        state = self._selected
        for widget in self.buttons.values():
            widget.setEnabled(state is not None)
        show_text(self.problems, shortened("\n".join(state.troubles), 600) if state else "")
        if state is None:
            self.detail.clear()
            return
        last = state.last.in_words() if state.last and not state.last.has_failed else ""
        self.detail.setText(f"{state.path}\n{state.progress.in_words() if state.progress else last}")
        self.buttons[_RUN_NOW].setEnabled(not state.is_running and not state.runs_elsewhere)
        self.buttons[_STOP].setEnabled(state.is_running)
        self.buttons[_PAUSE].setText(tr("Continue") if state.is_paused else tr("Pause"))


def _cells(state: JobState, now: float) -> list[Value]:
    """Return a job's row of the table."""
    last = state.last
    result = ""
    if state.fault:
        result = tr("Failed")
    elif last:
        result = tr_count(len(last.alarms), "{count:,} alarm", "{count:,} alarms") if last.alarms else last.result
    counts: list[Value] = [last.new, last.changed] if last and not last.has_failed else ["", ""]
    began = moment_in_words(last.began, now) if last else tr("never")
    return [state.path.name, schedule_in_words(state.schedule), began, result, *counts, next_run_in_words(state, now)]


def next_run_in_words(state: JobState, now: float) -> str:
    if state.is_running or state.runs_elsewhere:
        return tr("running now")
    if math.isinf(state.due):
        return tr("paused") if state.is_paused else tr("none")
    return tr("at once") if state.due <= now else moment_in_words(state.due, now)
