"""Lines that stand for parts of the sample, to be picked with the mouse or the keyboard."""

from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QHeaderView, QStyle, QTableView

from spidergui.ui import theme


def paint_ground(painter: QPainter, look: Any) -> None:
    if look.state & QStyle.StateFlag.State_Selected:
        painter.fillRect(look.rect, theme.colour("selection"))
    elif look.state & QStyle.StateFlag.State_MouseOver:
        painter.fillRect(look.rect, theme.colour("hover"))


class LineView(QTableView):
    """A table, because it lays out only the lines in view. A tree view visits them all."""

    picked = Signal(int, object)  # An offset in the source, and the keyboard modifiers.
    menu_asked = Signal(int, object)  # The same offset, and a point on the screen.

    def __init__(self, name: str, description: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setAccessibleDescription(description)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)
        self.horizontalHeader().hide()
        self.verticalHeader().hide()

    def offset_of(self, row: int) -> int:
        raise NotImplementedError

    def choose(self, row: int, modifiers: Qt.KeyboardModifier) -> None:
        self.picked.emit(self.offset_of(row), modifiers)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if event.button() == Qt.MouseButton.LeftButton and (row := self.indexAt(event.position().toPoint()).row()) >= 0:
            self.choose(row, event.modifiers())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        row = self.currentIndex().row()
        if row >= 0 and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self.choose(row, event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier)
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        by_mouse = event.reason() == QContextMenuEvent.Reason.Mouse
        index = self.indexAt(event.pos()) if by_mouse else self.currentIndex()
        if index.isValid():
            point = event.globalPos() if by_mouse else self.viewport().mapToGlobal(self.visualRect(index).center())
            self.menu_asked.emit(self.offset_of(index.row()), point)
