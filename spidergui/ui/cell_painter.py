"""Quick painting for the grids that change several times a second."""

from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from spidergui.ui import theme
from spidergui.ui.grid import Grid, Index, cell_text

_PADDING = 7  # The style sheet's, and Qt's own.
_FOCUSED, _SELECTED = QStyle.StateFlag.State_HasFocus, QStyle.StateFlag.State_Selected
_LEFT = int(Qt.AlignmentFlag.AlignVCenter) | int(Qt.TextFlag.TextSingleLine)
_RIGHT = _LEFT | int(Qt.AlignmentFlag.AlignRight)


class CellPainter(QStyledItemDelegate):
    """One call into Python for a cell. Qt's own makes seven, and then goes through the style sheet."""

    def __init__(self, grid: Grid) -> None:
        super().__init__(grid)
        self._table = grid.table

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        look: Any = option
        state, row, column = look.state, index.row(), index.column()
        if _FOCUSED in state:
            super().paint(painter, option, index)
            return
        if is_selected := _SELECTED in state:
            painter.fillRect(look.rect, theme.colour("selection"))
        if (value := self._table.value(row, column)) == "":
            return
        remark = None if is_selected else self._table.remark(row, column)
        box = look.rect.adjusted(_PADDING, 0, -_PADDING, 0)
        painter.setPen(theme.colour(remark[0]) if remark else look.palette.text().color())
        text = look.fontMetrics.elidedText(cell_text(value), look.textElideMode, box.width())
        painter.drawText(box, _LEFT if isinstance(value, str) else _RIGHT, text)
