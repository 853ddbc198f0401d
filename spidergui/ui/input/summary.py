"""A job's spreadsheet in a few lines, on the Settings tab."""

from pathlib import PurePath

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from spidergui.core.language import tr
from spidergui.ui.document import JobDocument
from spidergui.ui.widgets import Choice, button, column, label, one_line, row, show_text, stretching, tooltip


class InputSummary(QWidget):
    change_asked = Signal()

    def __init__(self, document: JobDocument) -> None:
        super().__init__()
        self._document = document
        self._file, self._address = one_line(), one_line(role="muted")
        self.counts, self.error = label(role="muted", wrap=True), label(role="error", wrap=True)
        self.notes = label(role="muted", wrap=True)
        self.change = button(tr("Change…"), self.change_asked.emit, role="link")
        self.remove = button(tr("Remove"), self._remove, role="link")
        title = row(self._file, self.change, self.remove)
        self.key = Choice()
        self.key.setAccessibleName(tr("Key column"))
        self.key.setToolTip(tr("A column that names each row, so that later runs can tell which have changed."))
        self.key.activated.connect(self._use_key)
        key = row(label(tr("Key column")), stretching(self.key))
        self.setLayout(column(title, row(self._address), self.counts, self.notes, self.error, key, spacing=2))
        document.changed.connect(self._refresh)
        document.input_read.connect(self._refresh)

    def _refresh(self) -> None:
        source, table, fault = self._document.last_good.input, self._document.input_table, self._document.input_fault
        self._file.setText(", ".join(filter(None, (PurePath(source.file).name, source.sheet))))
        self._file.setToolTip(tooltip(source.file))
        show_text(self._address, source.url)
        show_text(self.counts, table.in_words if table else "" if fault or not source.file else tr("Reading…"))
        show_text(self.notes, "\n".join(table.notes) if table else "")
        show_text(self.error, fault.problem if fault else "")
        columns = table.columns if table else ()
        self.key.offer({"": tr("None")} | {name: name for name in columns})
        self.key.choose(next((name for name in self._document.last_good.key if name in columns), ""))

    def _use_key(self) -> None:
        job = self._document.last_good
        key = [*filter(None, [self.key.currentData()]), *(name for name in job.key if name in job.columns)]
        self._document.set(tr("Set Key"), {("records", "key"): key or None})

    def _remove(self) -> None:
        self._document.set(tr("Remove the Spreadsheet"), {("input",): None})
