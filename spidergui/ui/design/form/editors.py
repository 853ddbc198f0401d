"""The editor for each kind of control in a site's form."""

import re
from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QCheckBox, QLineEdit, QListWidget, QListWidgetItem, QMenu, QWidget

from spidergui.core.base.text import shortened
from spidergui.core.base.translation import tr
from spidergui.core.input.requests import field_for
from spidergui.core.job.editing import as_list
from spidergui.core.job.secret_fields import SecretValue
from spidergui.core.preview.page_forms import FormField
from spidergui.core.read.controls import same_words
from spidergui.core.secrets.detection import is_url_key
from spidergui.core.secrets.keyring import LONGEST_SECRET
from spidergui.ui.widgets.basic import (
    Choice,
    TextBox,
    button,
    column,
    row,
    set_text,
    stretching,
    text_of,
    without_mnemonics,
)

# What a browser sends for these, however it shows them.
_FORMATS = {
    "date": (r"\d{4}-\d\d-\d\d", "2026-01-31"),
    "month": (r"\d{4}-\d\d", "2026-01"),
    "week": (r"\d{4}-W\d\d", "2026-W05"),
    "time": (r"\d\d:\d\d(?::\d\d)?", "09:30"),
    "datetime-local": (r"\d{4}-\d\d-\d\dT\d\d:\d\d(?::\d\d)?", "2026-01-31T09:30"),
}
_MOST_LINES = 6
_AS_IT_IS, _SEVERAL = "\0as it is", "\0several"


class FieldEditor(QWidget):
    """Edits what a step gives one control. A value of None leaves the control as the page has it."""

    edited = Signal()
    spreadsheet_asked = Signal()

    def __init__(self, field: FormField, given: Any) -> None:
        super().__init__()
        self.field = field
        self._given = given
        self._is_edited = False
        self.edited.connect(self._note_edit)

    def value(self) -> Any:
        """Return the value for the job. One that was not touched stays as it is written there."""
        return self._entered() if self._is_edited else self._given

    def problem(self) -> str:
        return ""

    def offer_columns(self, columns: Sequence[str]) -> None:
        """Let the value be a column of the job's spreadsheet, if this kind of control can take one."""

    def use_column(self, name: str) -> None:
        raise NotImplementedError

    def _entered(self) -> Any:
        raise NotImplementedError

    def _note_edit(self) -> None:
        self._is_edited = True

    def _name(self, widget: QWidget) -> None:
        widget.setAccessibleName(self.field.title)
        self.setFocusProxy(widget)


class TextEditor(FieldEditor):
    """A box with one value on each line."""

    def __init__(self, field: FormField, given: Any, *, is_main: bool) -> None:
        super().__init__(field, given)
        self._least_lines = 4 if is_main else 1
        self.box = TextBox(self._least_lines)
        if field.kind in _FORMATS:
            self.box.setPlaceholderText(tr("such as {example}", example=_FORMATS[field.kind][1]))
        elif is_main:
            self.box.setPlaceholderText(tr("One on each line. Each makes a search of its own"))
        set_text(self.box, field.initial if given is None else "\n".join(map(str, as_list(given))))
        self.box.moveCursor(QTextCursor.MoveOperation.End)
        self._name(self.box)
        source = button(tr("Column ▾"), role="link")
        source.setAutoDefault(False)
        source.setFocusPolicy(Qt.FocusPolicy.ClickFocus)  # Tab leads to the next box, as it does on the site.
        source.setToolTip(tr("Take the values from a column of a spreadsheet"))
        self.columns = QMenu(source)
        source.setMenu(self.columns)
        self.setLayout(row(self.box, column(source, None), spacing=2))
        self.box.textChanged.connect(self.edited)
        self.box.textChanged.connect(self._fit)
        self._fit()

    def offer_columns(self, columns: Sequence[str]) -> None:
        self.columns.clear()
        for name in columns:
            self.columns.addAction(without_mnemonics(shortened(name, 60)), partial(self.use_column, name))
        title = tr("From another spreadsheet…") if columns else tr("From a spreadsheet…")
        self.columns.addAction(title, self.spreadsheet_asked.emit)

    def use_column(self, name: str) -> None:
        self.box.setPlainText(field_for(name))

    def problem(self) -> str:
        if self.field.kind not in _FORMATS:
            return ""
        pattern, example = _FORMATS[self.field.kind]
        wrong = next((line for line in self._lines() if not re.fullmatch(rf"{pattern}|\{{.+\}}", line)), "")
        problem = tr('Write "{title}" like {example}.', title=self.field.title, example=example)
        return problem if wrong else ""

    def _lines(self) -> list[str]:
        return list(dict.fromkeys(filter(None, map(str.strip, text_of(self.box).splitlines()))))

    def _entered(self) -> Any:
        lines = self._lines()
        if len(lines) != 1:
            return lines or ("" if self.field.initial else None)
        # Some sites ask for an access key in a plain box.
        is_secret = "{" not in lines[0] and is_url_key(self.field.name, lines[0])
        return SecretValue(lines[0]) if is_secret else lines[0]

    def _fit(self) -> None:
        self.box.set_lines(min(max(self.box.blockCount(), self._least_lines), _MOST_LINES))


class PasswordEditor(FieldEditor):
    """A box whose text goes to the keyring."""

    def __init__(self, field: FormField, given: Any) -> None:
        super().__init__(field, given)
        self.box = QLineEdit()
        self.box.setEchoMode(QLineEdit.EchoMode.Password)
        self.box.setMaxLength(LONGEST_SECRET + 1)  # So that a longer one is refused, and not cut.
        self.box.setPlaceholderText(
            tr("As it is in the keyring. Type to replace it")
            if isinstance(given, dict)
            else tr("Goes into the system’s keyring, and not into the job")
        )
        self._name(self.box)
        self.setLayout(row(self.box))
        self.box.textChanged.connect(self.edited)
        if isinstance(given, str):  # Somebody wrote it into the file.
            self.box.setText(given)

    def _entered(self) -> Any:
        kept = self._given if isinstance(self._given, dict) else None
        return SecretValue(self.box.text()) if self.box.text() else kept


class TickEditor(FieldEditor):
    """A checkbox."""

    def __init__(self, field: FormField, given: Any) -> None:
        super().__init__(field, given)
        self.box = QCheckBox()
        self.box.setChecked(bool(field.initial) if given is None else given)
        self._name(self.box)
        self.setLayout(row(self.box, None))
        self.box.toggled.connect(self.edited)

    def _entered(self) -> Any:
        return None if self.box.isChecked() == bool(self.field.initial) else self.box.isChecked()


class OptionEditor(FieldEditor):
    """The options of a select or of radio buttons: one, several, or a column of the spreadsheet."""

    def __init__(self, field: FormField, given: Any) -> None:
        super().__init__(field, given)
        chosen = [self._option_called(str(value)) for value in as_list(given)]
        self._options = dict(field.options)
        self._options |= {value: value for value in chosen if value not in self._options}
        self.choice, self.several = Choice(), QListWidget()
        for value, text in self._options.items():
            item = QListWidgetItem(text, self.several)
            item.setCheckState(Qt.CheckState.Checked if value in chosen else Qt.CheckState.Unchecked)
        self.several.setAccessibleName(field.title)
        self.several.ensurePolished()
        self.several.setFixedHeight(min(len(self._options), _MOST_LINES) * self.several.sizeHintForRow(0) + 4)
        self.tick_all = button(tr("Tick all"), self._tick_all, role="link")
        self.tick_all.setAutoDefault(False)
        self._name(self.choice)
        self.setLayout(column(row(stretching(self.choice), self.tick_all, spacing=2), self.several, spacing=2))
        self.offer_columns(())
        self.choice.choose(_SEVERAL if isinstance(given, list) else next(iter(chosen), _AS_IT_IS))
        self._show_list()
        self.choice.activated.connect(self.edited)
        self.choice.activated.connect(self._show_list)
        self.several.itemChanged.connect(self.edited)

    def offer_columns(self, columns: Sequence[str]) -> None:
        current, initial = self.choice.currentData(), shortened(self.field.initial, 40)
        own = {
            _AS_IT_IS: tr("As it is: {value}", value=initial) if initial else tr("As it is"),
            _SEVERAL: tr("Several, with a search for each…"),
        }
        of_sheet = {field_for(name): tr('The column "{name}" of the spreadsheet', name=name) for name in columns}
        self.choice.offer(own | self._options | of_sheet)
        self.choice.setCurrentIndex(max(self.choice.findData(current), 0))

    def _option_called(self, given: str) -> str:
        return next((value for value, text in self.field.options if value == given or same_words(text, given)), given)

    def _items(self) -> list[QListWidgetItem]:
        return [self.several.item(index) for index in range(self.several.count())]

    def _tick_all(self) -> None:
        self.several.blockSignals(True)
        for item in self._items():
            item.setCheckState(Qt.CheckState.Checked)
        self.several.blockSignals(False)
        self.edited.emit()

    def _show_list(self) -> None:
        for part in (self.several, self.tick_all):
            part.setHidden(self.choice.currentData() != _SEVERAL)

    def _entered(self) -> Any:
        if self.choice.currentData() != _SEVERAL:
            return None if self.choice.currentData() == _AS_IT_IS else self.choice.currentData()
        pairs = zip(self._options, self._items(), strict=True)
        return [value for value, item in pairs if item.checkState() == Qt.CheckState.Checked] or None


def editor_for(field: FormField, given: Any, *, is_main: bool) -> FieldEditor:
    """Return the editor that suits a control, and that can show the value that the job gives it."""
    if field.kind == "password" or isinstance(given, dict):
        return PasswordEditor(field, given)
    if field.kind == "checkbox" and isinstance(given, bool | None):
        return TickEditor(field, given)
    if field.options:
        return OptionEditor(field, given)
    return TextEditor(field, given, is_main=is_main)
