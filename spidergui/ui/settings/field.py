"""The form field for one setting."""

from typing import Any

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from spidergui.core.job.editing import as_list
from spidergui.core.job.entries import Key
from spidergui.core.job.setting import Setting
from spidergui.core.job.settings import DEFAULTS_WITH_TOPIC
from spidergui.core.language import tr
from spidergui.ui.document import JobDocument
from spidergui.ui.settings.order_input import OrderInput
from spidergui.ui.settings.request_box import KINDS, RequestBox
from spidergui.ui.widgets import (
    Choice,
    TextBox,
    column,
    label,
    row,
    set_style,
    set_text,
    show_text,
    text_of,
    typed_number,
)

START = Setting(
    "keywords", (), tr("Addresses"), tr("One on each line. A range makes many: ?page=[1-20], [001-100] or [0-90:10].")
)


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
        self.title_row = row()
        if isinstance(self.input, QCheckBox | OrderInput):
            self.title_row.addWidget(self.input)
        else:
            self.title_row.addWidget(label(setting.label), 1)
        if setting.kind in ("whole", "number"):
            self.title_row.addWidget(self.input)
            self.title_row.addWidget(unit := label(setting.unit, "muted"))
            unit.setFixedWidth(self.fontMetrics().horizontalAdvance(tr("pages")) + 2)
        elif setting.kind in ("text", "choice"):
            self.input.setFixedWidth(230)
            self.title_row.addWidget(self.input)
        below: list[QWidget] = [self.input] if isinstance(self.input, TextBox) else []
        if isinstance(self.input, RequestBox):
            self.hint = label(wrap=True)
            below += [self.hint, self.input.secrets]
            self.input.judged.connect(self._refresh)
        advice = [] if isinstance(self.input, OrderInput) else [label(setting.help, "muted", wrap=True)]
        self.setLayout(column(self.title_row, *below, self.error, *advice, spacing=2))
        document.changed.connect(self._refresh)
        self._refresh()

    def _make_input(self) -> QCheckBox | Choice | TextBox | QLineEdit | OrderInput:
        setting = self._setting
        if setting.kind == "order":
            order = OrderInput(setting.label)
            order.edited.connect(self._store)
            return order
        if setting.kind == "flag":
            box = QCheckBox(setting.label)
            box.clicked.connect(self._store)
            return box
        if setting.kind == "choice":
            choice = Choice(setting.choices)
            choice.activated.connect(self._store)
            return choice
        if setting.kind in KINDS:
            return RequestBox(self._document, setting.kind, setting.label)
        if setting.kind == "keywords":
            lines = TextBox(4 if self._key[0] == "topic" else 2)
            lines.textChanged.connect(self._store)
            return lines
        line = QLineEdit()
        line.setPlaceholderText(tr("no limit") if setting.default is None else str(setting.default))
        line.setFixedWidth(90)
        line.textEdited.connect(self._store)
        return line

    def _default(self) -> Any:
        if self._key == ("request", "method"):
            has_body = any(self._document.value("request", name) is not None for name in ("form", "json"))
            return "POST" if has_body else "GET"
        usual = self._setting.default[0][0] if self._setting.kind == "order" else self._setting.default
        has_topic = self._document.value("topic", "words") or self._document.value("topic", "relevant")
        return DEFAULTS_WITH_TOPIC.get(self._key, usual) if has_topic else usual

    def _typed(self) -> Any:
        """Return the value in the field, or None where it is the default."""
        field, kind = self.input, self._setting.kind
        if isinstance(field, OrderInput):
            return None if field.value() == self._default() else field.value()
        if isinstance(field, QCheckBox | Choice):
            value = field.isChecked() if isinstance(field, QCheckBox) else field.currentData()
            return None if value == self._default() else value
        if isinstance(field, QLineEdit):
            return (field.text().strip() or None) if kind == "text" else typed_number(field.text())
        lines = [line.strip() for line in text_of(field).split("\n") if line.strip()]
        return lines or ([] if self._setting is START else None)

    def _store(self) -> None:
        is_typed = isinstance(self.input, QLineEdit | TextBox)
        self._document.set(
            tr("Change {label}", label=self._setting.label), {self._key: self._typed()}, self._key if is_typed else None
        )

    def _refresh(self) -> None:
        field, value = self.input, self._document.value(*self._key)
        if isinstance(field, QCheckBox):
            field.setChecked(self._default() if value is None else value is True)
        elif isinstance(field, OrderInput):
            field.show_value(self._default() if value is None else value)
        elif isinstance(field, Choice):
            field.choose(self._default() if value is None else value)
        elif isinstance(field, RequestBox):
            show_text(self.hint, field.hint)
        elif value != self._typed():
            set_text(field, "\n".join(map(str, as_list(value))))
        error = self._document.error
        problem = error.problem if error and error.key[: len(self._key)] == self._key else ""
        if isinstance(field, RequestBox):
            problem = field.problem or problem
        show_text(self.error, problem[:1].upper() + problem[1:])
        set_style(field, "wrong", bool(problem))
