"""Lists of lines that stand for parts of the sample, such as its outline, for picking without a browser or mouse."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QContextMenuEvent, QKeyEvent, QMouseEvent, QPainter, QPen
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from spidergui.core.base.translation import tr
from spidergui.core.preview.drawing import Extents, OutlineLine
from spidergui.ui import theme
from spidergui.ui.design.page.highlights import Highlights, holders
from spidergui.ui.widgets.source_view import Layer

Index = QModelIndex | QPersistentModelIndex
_INDENT = 12


def paint_ground(painter: QPainter, look: Any) -> None:
    """Fill the background of a line that is selected or under the mouse."""
    if look.state & QStyle.StateFlag.State_Selected:
        painter.fillRect(look.rect, theme.colour("selection"))
    elif look.state & QStyle.StateFlag.State_MouseOver:
        painter.fillRect(look.rect, theme.colour("hover"))


class LineView(QTableView):
    """A list of lines that can be picked by mouse or keyboard.

    It is a table, because that lays out only the lines in view. A tree view visits them all.
    """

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
        """Return where a line's element or value starts in the source."""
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


class _Lines(QAbstractListModel):
    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.lines: list[OutlineLine] = []
        self.layers: dict[int, Layer] = {}  # By an element's start.

    def rowCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else len(self.lines)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        line = self.lines[index.row()]
        if role == Qt.ItemDataRole.BackgroundRole:
            return layer.colour if (layer := self.layers.get(line.start)) else None
        return f"{line.name} {line.text}".strip() if role == Qt.ItemDataRole.DisplayRole else None


class OutlineView(LineView):
    """The Outline view: one line for each element of the page."""

    def __init__(self) -> None:
        super().__init__(tr("Outline of the page"), tr("Enter picks an element, and Left goes to the one around it."))
        self._model, self._extents = _Lines(self), Extents({})
        self._rows: dict[int, int] = {}
        self.setModel(self._model)
        self.setItemDelegate(_LinePainter(self._model))

    def show_lines(self, lines: list[OutlineLine], extents: Extents) -> None:
        self._model.beginResetModel()
        self._model.lines = lines
        self._model.layers = {}
        self._extents = extents
        self._rows = {line.start: row for row, line in enumerate(lines)}
        self._model.endResetModel()

    def mark(self, layers: Sequence[Layer]) -> None:
        self._model.layers = {start: layer for layer in layers for start in holders(self._extents, layer.places)}
        self.viewport().update()

    def reveal(self, highlights: Highlights) -> None:
        rows = [self._rows[start] for start in holders(self._extents, highlights.places)]
        if rows and not any(0 <= self.rowViewportPosition(row) < self.viewport().height() for row in rows):
            self.scrollTo(self._model.index(rows[0]), QTableView.ScrollHint.PositionAtCenter)
        if rows and highlights.focus:
            self.setCurrentIndex(self._model.index(rows[0]))
        elif not self.hasFocus():
            self.clearSelection()

    def find_text(self, text: str, answer: Callable[[bool], None], *, again: bool) -> None:
        lines, wanted = self._model.lines, text.casefold()
        first = max(self.currentIndex().row() + again, 0)
        rows = chain(range(first, len(lines)), range(first))
        found = next((row for row in rows if wanted in f"{lines[row].name} {lines[row].text}".casefold()), None)
        if found is not None:
            self.setCurrentIndex(self._model.index(found))
        answer(found is not None)

    def offset_of(self, row: int) -> int:
        return self._model.lines[row].start

    def keyPressEvent(self, event: QKeyEvent) -> None:
        lines, row = self._model.lines, self.currentIndex().row()
        if row >= 0 and event.key() == Qt.Key.Key_Left:
            around = (above for above in reversed(range(row)) if lines[above].depth < lines[row].depth)
            self.setCurrentIndex(self._model.index(next(around, row)))
        elif row >= 0 and event.key() == Qt.Key.Key_Right:
            past = (below for below in range(row + 1, len(lines)) if lines[below].depth <= lines[row].depth)
            self.setCurrentIndex(self._model.index(next(past, row)))
        else:
            super().keyPressEvent(event)


class _LinePainter(QStyledItemDelegate):
    """Draws an element's name and text, indented, in its rule's colour."""

    def __init__(self, model: _Lines) -> None:
        super().__init__(model)
        self._model = model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        look: Any = option
        line, metrics = self._model.lines[index.row()], look.fontMetrics
        painter.save()
        paint_ground(painter, look)
        box = look.rect.adjusted(8 + min(line.depth * _INDENT, look.rect.width() // 2), 1, -8, -2)
        text_box = box.adjusted(metrics.horizontalAdvance(f"{line.name}  "), 0, 0, 0)
        text = metrics.elidedText(line.text, Qt.TextElideMode.ElideRight, text_box.width())
        if layer := self._model.layers.get(line.start):
            box.setWidth(metrics.horizontalAdvance(f"{line.name}  {text}".rstrip()))
            style = Qt.PenStyle.DashLine if layer.is_list else Qt.PenStyle.SolidLine
            painter.setPen(QPen(QColor(layer.colour.rgb()), 1, style))
            painter.setBrush(layer.colour)
            painter.drawRect(box.adjusted(-3, 0, 3, 0))
        for colour, place, words in (("muted", box, line.name), ("text", text_box, text)):
            painter.setPen(theme.colour(colour))
            painter.drawText(place, Qt.AlignmentFlag.AlignVCenter, words)
        painter.restore()
