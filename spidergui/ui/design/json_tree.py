"""A JSON sample as a tree to click on."""

from bisect import bisect_left
from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent

from spidergui.core.language import tr
from spidergui.core.preview.json_lines import JsonLines, lines_of
from spidergui.core.preview.result import Span
from spidergui.ui.background import Refresher
from spidergui.ui.design.json_model import JsonModel, JsonPainter
from spidergui.ui.design.line_view import LineView
from spidergui.ui.design.previews import PreviewController
from spidergui.ui.source_view import Layer


class JsonTree(LineView):
    def __init__(self, previews: PreviewController) -> None:
        super().__init__(tr("JSON tree"), tr("Enter makes a value a column. Left and Right fold and unfold."))
        self._previews = previews
        self._model = JsonModel(self)
        self.setModel(self._model)
        self.setItemDelegate(JsonPainter(self._model))
        self._filling = Refresher(self, self._fill)
        previews.sample_changed.connect(self._on_sample_changed)
        previews.marked.connect(self._fill_if_empty)  # An edit may have interrupted the preview process.

    def mark(self, layers: Sequence[Layer]) -> None:
        self._model.layers = layers
        self.viewport().update()

    def reveal(self, place: Span | None, focus: bool = True) -> None:
        if place and self._model.shown:
            index = self._model.index(self._model.row_showing(self._model.lines.line_at(place[0])))
            if not self.viewport().rect().contains(self.visualRect(index).center()):
                self.scrollTo(index, LineView.ScrollHint.PositionAtCenter)
            if focus:
                self.setCurrentIndex(index)

    def reveal_any(self, places: Sequence[Span]) -> None:
        """Scroll to the first of these, unless one is in view."""
        if places and self._model.shown and not self.hasFocus():
            top, bottom = self.rowAt(0), self.rowAt(self.viewport().height() - 1)
            at = bisect_left(places, (self.offset_of(max(top, 0)), 0))
            if at == len(places) or places[at][0] > self.offset_of(bottom):
                self.reveal(places[0], focus=False)

    def find_text(self, text: str, *, again: bool) -> bool:
        model, row = self._model, self.currentIndex().row()
        first = model.shown[row] + again if row >= 0 else 0
        line = model.lines.find(model.text, text, first) if model.shown and text else None
        if line is not None:
            self.reveal((model.lines.starts[line], model.lines.ends[line]))
        return line is not None

    def offset_of(self, row: int) -> int:
        return self._model.lines.starts[self._model.shown[row]]

    def choose(self, row: int, modifiers: Qt.KeyboardModifier) -> None:
        line = self._model.shown[row]
        if self._model.lines.sizes[line] > 0:
            self._model.fold(row, is_folded=line not in self._model.folded)
        else:
            super().choose(row, modifiers)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        model, row = self._model, self.currentIndex().row()
        if row < 0 or event.key() not in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            super().keyPressEvent(event)
            return
        line, is_left = model.shown[row], event.key() == Qt.Key.Key_Left
        if model.lines.sizes[line] > 0 and (line in model.folded) != is_left:
            model.fold(row, is_folded=is_left)
        else:
            target = model.row_showing(max(model.lines.parents[line], 0)) if is_left else row + 1
            self.setCurrentIndex(model.index(min(target, len(model.shown) - 1)))

    def _on_sample_changed(self) -> None:
        self._filling.cancel()
        self._model.layers = ()
        self._model.show("", JsonLines())
        self._fill_if_empty()

    def _fill_if_empty(self) -> None:
        if self._previews.is_json and not self._model.shown:
            self._filling.request()

    async def _fill(self) -> None:
        source = self._previews.source
        if source and not self._model.shown and (lines := await self._previews.ask(lines_of)):
            is_current = not lines.keys or lines.ends[0] <= len(source.text)  # Or another sample is on its way.
            if is_current:
                self._model.show(source.text, lines)
