"""A page's source, with spans marked. Only what is on screen is ever coloured, so size does not slow it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QEvent, QMimeData, QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QResizeEvent, QTextCursor, QTextOption
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit

from spidergui.core.base.text import Span
from spidergui.core.base.translation import tr
from spidergui.ui import theme
from spidergui.ui.widgets.basic import is_theme_change

_MAX_SHOWN = 3_000_000
# Qt lays out a whole line at once, so a minified page is broken up for display, before a tag if possible.
_LONG_LINE = re.compile(r"[^\n]{1200,}")
_PART_OF_LINE = re.compile(r".{600,1199}?(?=<[^/])|.{1200}", re.DOTALL)
_TAG = re.compile(r"(?:<[^<>]*+>?)+")
_TWO_UNITS = re.compile(r"[\U00010000-\U0010ffff]")
_ENCLOSING_MARKS = 20  # How far to look back for marks that begin above the screen.
_MAX_MARKS = 2000


class Layer(NamedTuple):
    """The matches of one rule, and the colour that marks them."""

    places: Sequence[Span]  # Sorted.
    colour: QColor
    is_list: bool = False
    is_selected: bool = False


class SourceView(QPlainTextEdit):
    """A read-only view of a page's source, addressed by offsets into that source."""

    pointed_at = Signal(int)  # An offset in the source.

    def __init__(self, name: str) -> None:
        super().__init__()
        self.source = ""
        self._widened: list[int] = []  # The source offsets after which Qt counts one position more.
        self._layers: Sequence[Layer] = ()
        self.focus: Span | None = None
        self._painting = QTimer(self)
        self._painting.setSingleShot(True)
        self._painting.timeout.connect(self._colour_visible)
        self.setAccessibleName(name)
        self.setReadOnly(True)
        self.setUndoRedoEnabled(False)
        self.setTabChangesFocus(True)
        self.setTextInteractionFlags(
            Qt.TextInteractionFlag.TextSelectableByMouse | Qt.TextInteractionFlag.TextSelectableByKeyboard
        )
        self.setFont(theme.code_font())
        self.setTabStopDistance(self.fontMetrics().horizontalAdvance("  "))
        self.setWordWrapMode(QTextOption.WrapMode.WrapAnywhere)
        self.verticalScrollBar().valueChanged.connect(self._repaint)
        self.cursorPositionChanged.connect(lambda: self.pointed_at.emit(self.offset_of(self.textCursor().position())))

    def show_source(self, text: str) -> None:
        self.source, self._layers, self.focus = text[:_MAX_SHOWN], (), None
        breaks = [
            part.end()
            for line in _LONG_LINE.finditer(self.source)
            for part in _PART_OF_LINE.finditer(self.source, *line.span())
        ]
        self._widened = sorted([*breaks, *(wide.end() for wide in _TWO_UNITS.finditer(self.source))])
        shown = "\n".join(self.source[start:end] for start, end in zip([0, *breaks], [*breaks, None], strict=True))
        if len(text) > _MAX_SHOWN:
            shown += tr(
                "\n\n(The first {most_shown:,} characters are shown. The rules see them all.)", most_shown=_MAX_SHOWN
            )
        self.blockSignals(True)
        self.setPlainText(shown)
        self.blockSignals(False)
        self._repaint()

    def mark(self, layers: Sequence[Layer]) -> None:
        self._layers = layers
        self._repaint()

    def reveal(self, place: Span | None, *, focus: bool = True) -> None:
        """Scroll to a span, and with `focus` make it stand out."""
        self.focus = place if focus else None
        first, last = self._visible()
        if place and not first <= place[0] < last - 80:
            self.blockSignals(True)
            self.setTextCursor(self._cursor(place[0], place[0]))
            self.centerCursor()
            self.blockSignals(False)
        self._repaint()

    def shows_any(self, places: Sequence[Span]) -> bool:
        return any(_overlapping(places, *self._visible()))

    def find_text(self, text: str, *, again: bool) -> bool:
        """Select the next occurrence of a text, wrapping round. Return whether there is one."""
        cursor = self.textCursor()
        start = self.offset_of(cursor.selectionEnd() if again else cursor.selectionStart())
        wanted = re.compile(re.escape(text), re.IGNORECASE)
        if found := wanted.search(self.source, start) or wanted.search(self.source):
            self.setTextCursor(self._cursor(*found.span()))
            self.centerCursor()
        return found is not None

    def selected_place(self) -> Span:
        cursor = self.textCursor()
        return self.offset_of(cursor.selectionStart()), self.offset_of(cursor.selectionEnd())

    def offset_of(self, position: int) -> int:
        """Return the source offset for one of Qt's positions, which count UTF-16 units and added line breaks."""
        passed = bisect_right(range(len(self._widened)), position, key=lambda index: self._widened[index] + index + 1)
        return min(position - passed, len(self.source))

    def createMimeDataFromSelection(self) -> QMimeData:
        """Copy the source itself, without the breaks that were added for display."""
        data = QMimeData()
        data.setText(self.source[slice(*self.selected_place())])
        return data

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._repaint()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if is_theme_change(event):
            self._repaint()

    def _repaint(self) -> None:
        self._painting.start(0)

    def _cursor(self, start: int, end: int) -> QTextCursor:
        cursor = QTextCursor(self.document())
        for offset, mode in ((start, QTextCursor.MoveMode.MoveAnchor), (end, QTextCursor.MoveMode.KeepAnchor)):
            offset = min(offset, len(self.source))
            cursor.setPosition(
                min(offset + bisect_right(self._widened, offset), self.document().characterCount() - 1), mode
            )
        return cursor

    def _visible(self) -> Span:
        corners = QPoint(0, 0), self.viewport().rect().bottomRight()
        first, last = (self.offset_of(self.cursorForPosition(corner).position()) for corner in corners)
        return first, last

    def _colour_visible(self) -> None:
        first, last = self._visible()
        first, last = max(first - 200, 0), last + 200

        def coloured(place: Span, *, background: QColor | None = None, text: QColor | None = None) -> Any:
            selection: Any = QTextEdit.ExtraSelection()
            selection.cursor = self._cursor(max(place[0], first), min(place[1], last))
            if background:
                selection.format.setBackground(background)
            if text:
                selection.format.setForeground(text)
            return selection

        muted = theme.colour("muted")
        selections = [coloured(tag.span(), text=muted) for tag in _TAG.finditer(self.source, first, last)]
        for layer in self._layers:
            selections += [
                coloured(place, background=layer.colour) for place in _overlapping(layer.places, first, last)
            ]
        if self.focus and self.focus[0] < last and self.focus[1] > first:
            selections.append(coloured(self.focus, background=theme.colour("accent"), text=QColor("white")))
        self.setExtraSelections(selections)


def _overlapping(places: Sequence[Span], first: int, last: int) -> Iterator[Span]:
    start = max(bisect_left(places, (first, 0)) - _ENCLOSING_MARKS, 0)
    end = min(bisect_left(places, (last, 0)), start + _MAX_MARKS)
    return (place for place in places[start:end] if place[1] > first)
