"""The lines of a JSON tree that are unfolded, and how each is drawn."""

import json
import re
from bisect import bisect_left
from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QObject, QPointF, QRect, Qt
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem

from spidergui.core.language import tr_count
from spidergui.core.preview.json_lines import JsonLines
from spidergui.core.read.json_text import spelled
from spidergui.core.wording import printable, shortened
from spidergui.ui import theme
from spidergui.ui.design.line_view import paint_ground
from spidergui.ui.design.page.outline import Index
from spidergui.ui.source_view import Layer
from spidergui.ui.widgets import tooltip

_INDENT = 16
_LONGEST = 2000
_WHOLE_CHARACTERS = re.compile(r'"(?:[^"\\]|\\u.{4}|\\[^u])*+')


class JsonModel(QAbstractListModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.text, self.lines = "", JsonLines()
        self.shown: list[int] = []  # The line of each row.
        self.folded: set[int] = set()
        self.layers: Sequence[Layer] = ()

    def show(self, text: str, lines: JsonLines) -> None:
        self.beginResetModel()
        self.text, self.lines, self.shown, self.folded = text, lines, list(range(len(lines.keys))), set()
        self.endResetModel()

    def rowCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else len(self.shown)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        line = self.shown[index.row()]
        if role == Qt.ItemDataRole.BackgroundRole:
            return layer.colour if (layer := self.layer_of(line)) else None
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(value) if len(value := self.value_of(line)) > 60 else None
        return f"{self.key_of(line)} {self.value_of(line)}".strip() if role == Qt.ItemDataRole.DisplayRole else None

    def key_of(self, line: int) -> str:
        key = self.lines.keys[line]
        return f"[{key}]" if isinstance(key, int) else f"{_on_one_line(shortened(key, 80))}:" if line else ""

    def value_of(self, line: int) -> str:
        start, size = self.lines.starts[line], self.lines.sizes[line]
        if size >= 0:
            return (
                tr_count(size, "[{count:,} item]", "[{count:,} items]")
                if self.text[start] == "["
                else "{" + tr_count(size, "{count:,} field", "{count:,} fields") + "}"
            )
        written = self.text[start : min(self.lines.ends[line], start + _LONGEST)]
        whole = _WHOLE_CHARACTERS.match(written)
        return (_on_one_line(json.loads(whole[0] + '"', strict=False)) or '""') if whole else written

    def layer_of(self, line: int) -> Layer | None:
        start = self.lines.starts[line]
        having = [layer for layer in self.layers if _has_match_at(layer, start)]
        return next((layer for layer in having if layer.is_selected), having[-1] if having else None)

    def fold(self, row: int, *, is_folded: bool) -> None:
        line = self.shown[row]
        if self.lines.sizes[line] <= 0 or (line in self.folded) == is_folded:
            return
        past = self.lines.past(line)
        self.folded ^= {line}
        if is_folded and (last := bisect_left(self.shown, past) - 1) > row:
            self.beginRemoveRows(QModelIndex(), row + 1, last)
            del self.shown[row + 1 : last + 1]
            self.endRemoveRows()
        elif not is_folded and (inner := self._unfolded(line + 1, past)):
            self.beginInsertRows(QModelIndex(), row + 1, row + len(inner))
            self.shown[row + 1 : row + 1] = inner
            self.endInsertRows()
        self.dataChanged.emit(self.index(row), self.index(row))

    def row_showing(self, line: int) -> int:
        """Return a line's row, after unfolding what hides it."""
        for above in reversed(self.lines.above(line)):
            self.fold(bisect_left(self.shown, above), is_folded=False)
        return bisect_left(self.shown, line)

    def _unfolded(self, first: int, past: int) -> list[int]:
        lines: list[int] = []
        for folded in sorted(self.folded):
            if first <= folded < past:
                lines += range(first, folded + 1)
                first = self.lines.past(folded)
        return [*lines, *range(first, past)]


def _on_one_line(text: str) -> str:
    return printable(" ".join(spelled(text).split()))


def _has_match_at(layer: Layer, start: int) -> bool:
    at = bisect_left(layer.places, (start, 0))
    return at < len(layer.places) and layer.places[at][0] == start


class JsonPainter(QStyledItemDelegate):
    def __init__(self, model: JsonModel) -> None:
        super().__init__(model)
        self._model = model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        look: Any = option
        model, metrics = self._model, look.fontMetrics
        line = model.shown[index.row()]
        above = model.lines.above(line)[::-1]
        painter.save()
        paint_ground(painter, look)
        depth = min(len(above), look.rect.width() // 2 // _INDENT)
        for level, holder in enumerate(above[:depth]):
            layer = model.layer_of(holder)
            colour = QColor(layer.colour.rgb()) if layer else theme.colour("hover")
            painter.fillRect(QRect(11 + level * _INDENT, look.rect.top(), 1, look.rect.height()), colour)
        box = look.rect.adjusted(22 + depth * _INDENT, 1, -8, -2)
        key = model.key_of(line)
        value_box = box.adjusted(metrics.horizontalAdvance(f"{key}  " if key else ""), 0, 0, 0)
        value = metrics.elidedText(model.value_of(line), Qt.TextElideMode.ElideRight, value_box.width())
        if layer := model.layer_of(line):
            style = Qt.PenStyle.DashLine if layer.is_list else Qt.PenStyle.SolidLine
            painter.setPen(QPen(QColor(layer.colour.rgb()), 1, style))
            painter.setBrush(layer.colour)
            painter.drawRect(value_box.x() - 3, box.y(), metrics.horizontalAdvance(value) + 6, box.height())
        is_plain = model.lines.sizes[line] < 0 and model.text[model.lines.starts[line]] != "n"
        for shade, place, words in (("muted", box, key), ("text" if is_plain else "muted", value_box, value)):
            painter.setPen(theme.colour(shade))
            painter.drawText(place, Qt.AlignmentFlag.AlignVCenter, words)
        if model.lines.sizes[line] > 0:
            _draw_arrow(painter, QPointF(box.x() - 10.5, box.center().y() + 1), is_folded=line in model.folded)
        painter.restore()


def _draw_arrow(painter: QPainter, middle: QPointF, *, is_folded: bool) -> None:
    corners = ((-2, -4), (3, 0), (-2, 4)) if is_folded else ((-4, -2), (4, -2), (0, 3))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.colour("muted"))
    painter.drawPolygon([middle + QPointF(*corner) for corner in corners])
