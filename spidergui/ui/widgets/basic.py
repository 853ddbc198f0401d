"""Small widgets and layouts. Every label is plain text, since so much of what they show comes from the web."""

import html
import math
import re
import unicodedata
from collections.abc import Callable, Mapping
from typing import TypeVar

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtGui import QAction, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSplitter,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from spidergui.core.base.text import shortened
from spidergui.ui import theme

Kind = TypeVar("Kind", bound=QObject)
Part = QWidget | QLayout | None  # None takes up the spare room.


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    """Return a plain-text label. The style sheet gives it its look by `role`."""
    widget = QLabel()
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setProperty("role", role)
    widget.setWordWrap(wrap)
    if wrap:  # Or one long URL would widen the window.
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        widget.setSizePolicy(policy)
    return widget


def one_line(text: str = "", role: str = "") -> QLabel:
    """Return a label that takes the spare room, and is cut off rather than ask for more."""
    widget = label(text, role)
    widget.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    widget.setProperty("stretch", 1)
    return widget


def show_text(widget: QLabel, text: str) -> None:
    """Set a label's text, and hide the label if that is empty."""
    widget.setText(text)
    widget.setVisible(bool(text))


def set_style(widget: QWidget, name: str, value: object) -> None:
    """Set a property that the style sheet depends on."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().polish(widget)


def tooltip(text: str) -> str:
    """Return markup that shows a text as it is. Given the bare text, Qt would guess whether it is markup."""
    return f"<qt>{html.escape(shortened(text, 1000))}</qt>" if text else ""


def capitalised(text: str) -> str:
    """Return a text with a capital first letter. Unlike str.capitalize, this leaves the rest alone."""
    return text[:1].upper() + text[1:]


def without_mnemonics(text: str) -> str:
    """Escape the ampersands in a text for a button or a menu."""
    return text.replace("&", "&&")


def caption_of(action: QAction) -> str:
    """Return a command's name for a button. Qt would leave the (F) of a Chinese mnemonic in it."""
    return re.sub(r"\(&\w\)|&", "", action.text())


def button(text: str, on_click: Callable[[], object] | None = None, icon: str = "", role: str = "") -> QPushButton:
    widget = QPushButton(text)
    widget.setProperty("role", role)
    if icon:
        widget.setIcon(theme.icon(icon))
    if on_click:
        widget.clicked.connect(lambda: on_click())
    return widget


def button_for(action: QAction, icon: str, role: str = "") -> QPushButton:
    """Return a button that triggers an action, and follows its text and state."""
    widget = button("", action.trigger, icon, role)

    def follow() -> None:
        widget.setText(caption_of(action))
        widget.setEnabled(action.isEnabled())
        widget.setToolTip(f"{action.toolTip()} ({action.shortcut().toString()})")

    action.changed.connect(follow)
    follow()
    return widget


def icon_button(icon: str, name: str, on_click: Callable[[], object]) -> QToolButton:
    widget = QToolButton()
    widget.setIcon(theme.icon(icon))
    widget.setToolTip(name)
    widget.setAccessibleName(name)
    widget.clicked.connect(lambda: on_click())
    return widget


def search_box(hint: str) -> QLineEdit:
    box = QLineEdit()
    box.setPlaceholderText(hint)
    box.setAccessibleName(hint)
    box.setClearButtonEnabled(True)
    box.addAction(theme.icon("search"), QLineEdit.ActionPosition.LeadingPosition)
    box.setFixedWidth(200)
    return box


def _fill(layout: QBoxLayout, parts: tuple[Part, ...], margin: int, spacing: int) -> None:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part, part.property("stretch") or 0)


def row(*parts: Part, margin: int = 0, spacing: int = 6) -> QHBoxLayout:
    layout = QHBoxLayout()
    _fill(layout, parts, margin, spacing)
    return layout


def column(*parts: Part, margin: int = 0, spacing: int = 6) -> QVBoxLayout:
    layout = QVBoxLayout()
    _fill(layout, parts, margin, spacing)
    return layout


def stretching(widget: QWidget) -> QWidget:
    """Mark a widget to take the spare room in a row or column, and return it."""
    widget.setProperty("stretch", 1)
    return widget


def panel(layout: QLayout, role: str = "") -> QFrame:
    frame = QFrame()
    frame.setProperty("role", role)
    frame.setLayout(layout)
    return frame


def scrolling(layout: QLayout) -> QScrollArea:
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(panel(layout))
    return area


def splitter(name: str, orientation: Qt.Orientation, *parts: tuple[QWidget, int]) -> QSplitter:
    """Return a splitter of widgets with their initial sizes. The window remembers its sizes by its name."""
    widget = QSplitter(orientation)
    widget.setObjectName(name)
    widget.setChildrenCollapsible(False)
    widget.setHandleWidth(8)
    for index, (part, size) in enumerate(parts):
        widget.addWidget(part)
        widget.setStretchFactor(index, size)
    widget.setSizes([size for _, size in parts])
    stretching(widget)
    return widget


def focus_and_select(field: QLineEdit) -> None:
    field.setFocus()
    field.selectAll()


def bring_to_front(window: QWidget) -> None:
    window.setWindowState(window.windowState() & ~Qt.WindowState.WindowMinimized)
    window.show()
    window.raise_()
    window.activateWindow()


def descendants(parent: QObject, kind: type[Kind]) -> list[Kind]:
    return list(parent.findChildren(kind))


def clear(layout: QLayout) -> None:
    """Delete a layout's widgets."""
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()


def set_text(field: QLineEdit | QPlainTextEdit, text: str) -> None:
    """Show a value without moving the cursor of someone who has just typed it."""
    if isinstance(field, QLineEdit):
        if field.text() != text:
            field.setText(text)
    elif text_of(field) != text:
        field.blockSignals(True)
        field.setPlainText(text)
        field.blockSignals(False)


def text_of(field: QPlainTextEdit) -> str:
    # toPlainText would turn a no-break space into a plain one, which a pattern must tell apart.
    return field.document().toRawText().replace("\u2029", "\n")


def typed_number(typed: str) -> int | float | str | None:
    """Return the number that was typed or else the text, which the job's own checks will then complain of."""
    text = unicodedata.normalize("NFKC", typed).strip().replace("。", ".")
    try:
        number = float(text)
    except ValueError:
        return text or None
    if not math.isfinite(number) or abs(number) > 1e15:
        return text
    return int(number) if number.is_integer() else number


class TextBox(QPlainTextEdit):
    """A text box that is a fixed number of lines high."""

    def __init__(self, lines: int) -> None:
        super().__init__()
        self._lines = lines
        self.setTabChangesFocus(True)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def set_lines(self, lines: int) -> None:
        self._lines = lines
        self.updateGeometry()

    def sizeHint(self) -> QSize:
        return QSize(120, self.fontMetrics().lineSpacing() * self._lines + 18)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()


class Choice(QComboBox):
    """A drop-down list of values, each with a name to show."""

    def __init__(self, choices: Mapping[str, str] | None = None) -> None:
        super().__init__()
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.offer(choices or {})

    def offer(self, choices: Mapping[str, str]) -> None:
        """Replace the items, unless their values are the same as before."""
        if list(choices) != [self.itemData(index) for index in range(self.count())]:
            self.clear()
            for value, name in choices.items():
                self.addItem(name, value)

    def choose(self, value: object) -> None:
        self.setCurrentIndex(self.findData(value))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # Scrolling a form must not change it.


class Banner(QFrame):
    """A message above the thing that it is about, with at most one button."""

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "banner")
        self.message = label(wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._on_click: Callable[[], object] = lambda: None
        self.button = button("", lambda: self._on_click())
        layout = row(stretching(self.message), self.button)
        layout.setContentsMargins(10, 5, 6, 5)
        self.setLayout(layout)
        self.hide()

    def show_message(self, text: str, action: str = "", on_click: Callable[[], object] = lambda: None) -> None:
        """Show a message, with a button if `action` names one. An empty text hides the banner."""
        self.message.setText(shortened(text, 500))
        self.button.setText(without_mnemonics(action))
        self.button.setVisible(bool(action))
        self._on_click = on_click
        self.setVisible(bool(text))


def is_theme_change(event: QEvent) -> bool:
    return event.type() in (QEvent.Type.PaletteChange, QEvent.Type.StyleChange)
