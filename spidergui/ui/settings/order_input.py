"""Choosing a crawl order in plain words, or weights for a blend of them."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from spidergui.core.job.setting import ORDERS
from spidergui.core.language import tr
from spidergui.ui.widgets import Choice, column, label, panel, row, set_text, stretching, typed_number

_BLEND = "blend"
_BLEND_ADVICE = tr("Give each order that should count a weight. Its scores are brought between 0 and 1.")


class OrderInput(QWidget):
    edited = Signal()

    def __init__(self, title: str) -> None:
        super().__init__()
        self.choice = Choice({name: words for name, (words, _) in ORDERS.items()} | {_BLEND: tr("A blend of these")})
        self.choice.setAccessibleName(title)
        self.advice = label(role="muted", wrap=True)
        self.weights = {name: QLineEdit() for name in ORDERS}
        for name, field in self.weights.items():
            field.setFixedWidth(60)
            field.setPlaceholderText("0")
            field.setAccessibleName(tr("Weight of {order}", order=ORDERS[name][0]))
            field.textEdited.connect(self.edited)
        self._blend = panel(
            column(*(row(label(ORDERS[name][0]), None, one) for name, one in self.weights.items()), spacing=2)
        )
        self.setLayout(
            column(row(label(title), stretching(self.choice), spacing=24), self.advice, self._blend, spacing=2)
        )
        self.choice.activated.connect(self.edited)

    def value(self) -> Any:
        if self.choice.currentData() != _BLEND:
            return self.choice.currentData()
        return {name: weight for name, field in self.weights.items() if (weight := typed_number(field.text()))}

    def show_value(self, value: Any) -> None:
        is_blend = isinstance(value, dict)
        if not is_blend or value != self.value():
            weights = value if is_blend else {str(value): 1}
            for name, field in self.weights.items():
                set_text(field, str(weights.get(name, "")))
        self.choice.choose(_BLEND if is_blend else value)
        self.advice.setText(_BLEND_ADVICE if is_blend else ORDERS.get(str(value), ("", ""))[1])
        self._blend.setVisible(is_blend)
