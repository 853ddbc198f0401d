"""The line above the Design tab that says what was just proposed, and offers the next step."""

from collections.abc import Callable, Mapping

from PySide6.QtWidgets import QFrame, QLineEdit, QMenu, QPushButton

from spidergui.core.base.text import shortened
from spidergui.core.base.translation import tr
from spidergui.ui.widgets.basic import button, clear, icon_button, label, row, stretching, without_mnemonics

Action = Callable[[], object]
_LONGEST = 500


class AdviceBar(QFrame):
    """A message with buttons, and perhaps a field for a value."""

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "advice")
        self.message, self.value = label(wrap=True), QLineEdit()
        self.value.setFixedWidth(260)
        self.value.setAccessibleName(tr("The right value"))
        self.value.returnPressed.connect(lambda: next(iter(self.buttons.values())).click())
        self.buttons: dict[str, QPushButton] = {}
        self._actions = row()
        self.activity = label()
        self.activity.hide()
        close = icon_button("close", tr("Dismiss"), self.hide)
        layout = row(stretching(self.message), self.activity, self.value, self._actions, close)
        layout.setContentsMargins(10, 3, 4, 3)
        self.setLayout(layout)
        self.hide()

    def advise(
        self, text: str, actions: Mapping[str, Action | Mapping[str, Action]] | None = None, *, asks: bool = False
    ) -> None:
        """Show a message in place of the last. An action that is a mapping is a menu, and `asks` adds the field."""
        clear(self._actions)
        self.message.setText(shortened(text, _LONGEST))
        self.value.clear()
        self.value.setVisible(asks)
        self.buttons = {}
        self._add_buttons(actions or {})
        self.setVisible(bool(text))

    def add(self, text: str, actions: Mapping[str, Action]) -> None:
        """Append a sentence and its buttons to the message."""
        self.message.setText(f"{self.message.text()} {shortened(text, _LONGEST)}".strip())
        self._add_buttons(actions)
        self.show()

    def show_activity(self, text: str) -> None:
        """Say what is still going on, beside whatever message is shown."""
        self.activity.setText(text)
        self.activity.setVisible(bool(text))

    def _add_buttons(self, actions: Mapping[str, Action | Mapping[str, Action]]) -> None:
        for title, action in actions.items():
            self.buttons[title] = new_button = button(without_mnemonics(title), action if callable(action) else None)
            if not callable(action):
                new_button.setText(f"{title} ▾")
                menu = QMenu(new_button)
                new_button.setMenu(menu)
                for choice, choose in action.items():
                    menu.addAction(without_mnemonics(shortened(choice, 90)), choose)
            self._actions.addWidget(new_button)
