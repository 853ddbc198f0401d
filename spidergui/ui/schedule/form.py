"""The dialog that gives the open job a schedule."""

import time
from typing import Any

from PySide6.QtWidgets import QDialog, QWidget

from spidergui.core.job.entries import Key
from spidergui.core.job.settings import SECTIONS, settings_of
from spidergui.core.language import tr
from spidergui.core.schedule.delivery import export_name
from spidergui.core.schedule.last_run import LastRun
from spidergui.core.schedule.times import coming_times, moment_in_words, schedule_in_words
from spidergui.core.wording import listed
from spidergui.ui.document import JobDocument
from spidergui.ui.schedule.when_input import WhenInput
from spidergui.ui.settings.field import Field
from spidergui.ui.widgets import button, column, label, panel, row, set_style, show_text

SETTINGS: dict[Key, Any] = {
    (heading, name): setting for heading in ("schedule", "repeat") for name, setting in settings_of(SECTIONS[heading])
}
_EVERY, _CRON, _EXPORT = (("schedule", name) for name in ("every_minutes", "cron", "export"))
_TIMES_SHOWN = 4
_NOTE = tr("The saved job runs while SpiderGUI is open or in the tray. A missed run is made up once.")


def _card(title: str, *parts: QWidget) -> QWidget:
    return panel(column(label(title, "heading"), *parts, margin=12, spacing=8), "card")


class ScheduleForm(QDialog):
    """It edits a draft, so that Cancel leaves the job as it was."""

    def __init__(self, parent: QWidget, document: JobDocument, last: LastRun | None) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Schedule"))
        self._last = last
        self._draft = JobDocument(self)
        self._draft.set("", {key: document.value(*key) for key in SETTINGS})
        self.when = WhenInput(document.value(*_EVERY), document.value(*_CRON))
        self.fields = {key: Field(self._draft, key, one) for key, one in SETTINGS.items() if key not in (_EVERY, _CRON)}
        self.outlook, self.file_name = label(wrap=True), label(role="muted", wrap=True)
        self.save_button = button(tr("Save and Schedule"), self.accept, role="primary")
        self.save_button.setDefault(True)
        repeat = (field for key, field in self.fields.items() if key != _EXPORT)
        cards = (
            _card(tr("When to run"), self.when, self.outlook),
            _card(tr("New and changed rows"), self.fields[_EXPORT], self.file_name),
            _card(tr("When the job runs again"), *repeat),
        )
        buttons = row(None, button(tr("Cancel"), self.reject), self.save_button)
        self.setLayout(column(*cards, label(_NOTE, "muted", wrap=True), None, buttons, margin=12, spacing=10))
        self.resize(660, 540)
        self.when.edited.connect(self._store_times)
        self._draft.changed.connect(self._refresh)
        self._store_times()

    def values(self) -> dict[Key, Any]:
        return {key: self._draft.value(*key) for key in SETTINGS}

    def _store_times(self) -> None:
        try:
            self._problem, (minutes, cron) = "", self.when.values()
            self._draft.set("", {_EVERY: minutes, _CRON: cron})
        except ValueError as error:
            self._problem = str(error)
        self._refresh()

    def _refresh(self) -> None:
        error, schedule, now = self._draft.error, self._draft.last_good.schedule, time.time()
        problem = self._problem or (error.problem if error and error.key in (_EVERY, _CRON) else "")
        times = coming_times(schedule, self._last, now, _TIMES_SHOWN)
        coming = listed(tr("at once") if moment <= now else moment_in_words(moment, now) for moment in times)
        outlook = (
            tr("{schedule}.\nNext: {coming}", schedule=schedule_in_words(schedule), coming=coming)
            if times
            else tr("It runs only when you press Run.")
        )
        self.outlook.setText(problem[:1].upper() + problem[1:] or outlook)
        set_style(self.outlook, "role", "error" if problem else "")
        name = export_name(schedule.export, times[0] if times else now)
        advice = tr("The next file is {name}. If a name is taken, it gets a number: no file is overwritten.", name=name)
        show_text(self.file_name, advice if name and not error else "")
        self.save_button.setText(tr("Save and Schedule") if times else tr("Save"))
        self.save_button.setEnabled(not problem and not error)
