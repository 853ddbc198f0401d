"""The job's steps in plain words."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QLabel, QPushButton, QToolButton, QWidget

from spidergui.core.base.text import listed, shortened
from spidergui.core.base.translation import tr
from spidergui.core.job.request_fields import Secret
from spidergui.core.job.steps import FillValue, FormStep
from spidergui.core.job.templates import FIELD
from spidergui.ui.document import JobDocument
from spidergui.ui.widgets.basic import (
    button,
    capitalised,
    clear,
    column,
    icon_button,
    label,
    one_line,
    panel,
    row,
    scrolling,
    show_text,
)

_VALUES_NAMED = 3
_MOST_HEIGHT = 150  # The rules need the rest.


def step_in_words(step: FormStep) -> str:
    lines = [tr("{control}: {value}", control=shortened(name, 30), value=_in_words(value)) for name, value in step.fill]
    press = tr("Press “{button}”", button=shortened(step.click, 40)) if step.click else tr("Press Enter")
    return "\n".join([*lines, press])


def _in_words(value: FillValue) -> str:
    if isinstance(value, Secret):
        return tr("from the keyring")
    if isinstance(value, str):
        if field := FIELD.fullmatch(value):
            return tr('The column "{name}" of the spreadsheet', name=shortened(field[1], 30))
        return {"": tr("(empty)"), "true": tr("ticked"), "false": tr("not ticked")}.get(value, shortened(value, 60))
    names = listed(shortened(text, 24) for text in value[:_VALUES_NAMED])
    more = len(value) - _VALUES_NAMED
    return tr("{names} and {more:,} more", names=names, more=more) if more > 0 else names


class StepList(QWidget):
    """Lists the steps above the rules, each with buttons to change and remove it. It is hidden while there are none."""

    change_asked = Signal(int)
    remove_asked = Signal(int)

    def __init__(self, document: JobDocument) -> None:
        super().__init__()
        self._document = document
        self._steps: tuple[FormStep, ...] = ()
        self.texts: list[QLabel] = []
        self.change_buttons: list[QPushButton] = []
        self.remove_buttons: list[QToolButton] = []
        self.error = label(role="error", wrap=True)
        self._cards = column(spacing=4)
        self._area = scrolling(self._cards)
        self._area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setLayout(column(self._area, self.error, spacing=2))
        document.changed.connect(self._refresh)
        document.input_read.connect(self._refresh)
        self.hide()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _refresh(self) -> None:
        steps, error = self._document.steps, self._document.error or self._document.input_fault
        show_text(self.error, capitalised(error.problem) if error and error.key[:1] == ("steps",) else "")
        self.setVisible(bool(steps))
        if steps != self._steps:
            self._steps = steps
            clear(self._cards)
            self.texts, self.change_buttons, self.remove_buttons = [], [], []
            for index, step in enumerate(steps):
                self._add_card(index, step)
            self._fit()

    def _fit(self) -> None:
        self._area.setFixedHeight(min(max(self._cards.totalHeightForWidth(self.width()), 0), _MOST_HEIGHT))

    def _add_card(self, index: int, step: FormStep) -> None:
        title = one_line(form_title(index, len(self._steps)), "heading")
        self.texts.append(label(step_in_words(step), wrap=True))
        self.change_buttons.append(button(tr("Change…"), partial(self.change_asked.emit, index), role="link"))
        self.remove_buttons.append(icon_button("remove", tr("Remove the step"), partial(self.remove_asked.emit, index)))
        card = column(
            row(title, self.change_buttons[-1], self.remove_buttons[-1], spacing=0), self.texts[-1], spacing=0
        )
        card.setContentsMargins(8, 2, 2, 6)
        self._cards.addWidget(frame := panel(card, "card"))
        frame.show()  # A layout measures only what is shown.


def form_title(index: int, count: int) -> str:
    """Return what a step, and the page that it is done on, are called."""
    return tr("Form") if count == 1 else tr("Step {number}", number=index + 1)
