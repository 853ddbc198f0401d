"""A form for the start pages and for every setting, made from the settings' own declarations."""

import math
import unicodedata
from typing import Any

from PySide6.QtWidgets import QCheckBox, QFrame, QLineEdit, QWidget

from spidergui.core.job.editing import as_list
from spidergui.core.job.entries import Key
from spidergui.core.job.settings import SECTIONS, Setting, settings_of
from spidergui.ui.document import JobDocument
from spidergui.ui.widgets import (
    Choice,
    TextBox,
    column,
    label,
    panel,
    row,
    scrolling,
    set_style,
    set_text,
    show_text,
    stretching,
    text_of,
)

_START = Setting(
    "keywords", (), "Addresses", "One on each line. A range makes many: ?page=[1-20], [001-100] or [0-90:10]."
)
_COLUMNS = (("start", "links"), ("crawl",), ("limits", "request"))


class Field(QWidget):
    """One setting. What is typed goes into the job as it is, and the job's own checks say what is wrong with it."""

    def __init__(self, document: JobDocument, key: Key, setting: Setting) -> None:
        super().__init__()
        self._document = document
        self._key = key
        self._setting = setting
        self.input = self._make_input()
        self.input.setAccessibleName(setting.label)
        self.input.setAccessibleDescription(setting.help)
        self.error = label(role="error", wrap=True)
        top: Any
        if isinstance(self.input, QCheckBox):
            top = self.input
        elif setting.kind in ("whole", "number"):
            unit = label(setting.unit, "muted")
            unit.setFixedWidth(self.fontMetrics().horizontalAdvance("min") + 2)
            top = row(label(setting.label), None, self.input, unit)
        elif isinstance(self.input, TextBox):
            top = column(label(setting.label), self.input, spacing=3)
        else:
            self.input.setFixedWidth(230)
            top = row(label(setting.label), None, self.input)
        self.setLayout(column(top, self.error, label(setting.help, "muted", wrap=True), spacing=2))
        document.changed.connect(self._refresh)
        self._refresh()

    def _make_input(self) -> QCheckBox | Choice | TextBox | QLineEdit:
        setting = self._setting
        if setting.kind == "flag":
            box = QCheckBox(setting.label)
            box.clicked.connect(self._store)
            return box
        if setting.kind == "choice":
            choice = Choice(setting.choices)
            choice.activated.connect(self._store)
            return choice
        if setting.kind in ("keywords", "headers"):
            lines = TextBox(3 if setting is _START else 2)
            lines.textChanged.connect(self._store)
            return lines
        line = QLineEdit()
        line.setPlaceholderText("no limit" if setting.default is None else str(setting.default))
        line.setFixedWidth(90)
        line.textEdited.connect(self._store)
        return line

    def _typed(self) -> Any:
        """Return the value in the field, or None where it is the default."""
        field, kind = self.input, self._setting.kind
        if isinstance(field, QCheckBox | Choice):
            value = field.isChecked() if isinstance(field, QCheckBox) else field.currentData()
            return None if value == self._setting.default else value
        if isinstance(field, QLineEdit):
            return (field.text().strip() or None) if kind == "text" else _number(field.text())
        lines = [line.strip() for line in text_of(field).split("\n") if line.strip()]
        if kind == "headers":
            return {name.strip(): text.strip() for name, _, text in (line.partition(":") for line in lines)} or None
        return lines or ([] if self._setting is _START else None)

    def _store(self) -> None:
        is_typed = isinstance(self.input, QLineEdit | TextBox)
        self._document.set(f"Change {self._setting.label}", {self._key: self._typed()}, self._key if is_typed else None)

    def _refresh(self) -> None:
        field, value = self.input, self._document.value(*self._key)
        if isinstance(field, QCheckBox):
            field.setChecked(self._setting.default if value is None else value is True)
        elif isinstance(field, Choice):
            field.choose(self._setting.default if value is None else value)
        elif value != self._typed():
            lines = [f"{name}: {text}" for name, text in value.items()] if isinstance(value, dict) else as_list(value)
            set_text(field, "\n".join(map(str, lines)))
        error = self._document.error
        problem = error.problem if error and error.key[: len(self._key)] == self._key else ""
        show_text(self.error, problem[:1].upper() + problem[1:])
        set_style(field, "wrong", bool(problem))


def _number(typed: str) -> int | float | str | None:
    text = unicodedata.normalize("NFKC", typed).strip().replace("。", ".")
    try:
        number = float(text)
    except ValueError:
        return text or None
    if not math.isfinite(number) or abs(number) > 1e15:
        return text
    return int(number) if number.is_integer() else number


class SettingsTab(QWidget):
    def __init__(self, document: JobDocument) -> None:
        super().__init__()
        self.fields: dict[Key, Field] = {("start",): Field(document, ("start",), _START)}
        for heading, section in SECTIONS.items():
            self.fields |= {
                (heading, name): Field(document, (heading, name), one) for name, one in settings_of(section)
            }
        columns = [stretching(panel(column(*map(self._card, headings), None, spacing=10))) for headings in _COLUMNS]
        self.setLayout(column(scrolling(row(*columns, spacing=10))))

    def _card(self, heading: str) -> QFrame:
        title = SECTIONS[heading].__doc__ if heading in SECTIONS else "Where to start"
        fields = [field for key, field in self.fields.items() if key[0] == heading]
        return panel(column(label(title or "", "heading"), *fields, margin=12, spacing=10), "card")
