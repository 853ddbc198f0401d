"""Why the selected page got its relevance, and the user's own verdict on it."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from spidergui.core.crawl.messages import MarkPages
from spidergui.core.language import tr
from spidergui.ui.background import Tasks
from spidergui.ui.store_grid import StoreGrid
from spidergui.ui.widgets import button, label, row, stretching

_VERDICTS = {True: tr("Relevant"), False: tr("Not relevant"), None: tr("Unmark")}


class RelevanceBar(QWidget):
    marked = Signal(object)

    def __init__(self, grid: StoreGrid) -> None:
        super().__init__()
        self._grid = grid
        self._tasks = Tasks(self)
        self.words = label(role="muted", wrap=True)
        self.buttons = {verdict: button(text, partial(self._mark, verdict)) for verdict, text in _VERDICTS.items()}
        self.setLayout(row(stretching(self.words), *self.buttons.values()))

    def refresh(self, *, is_current: bool, may_mark: bool) -> None:
        headings, entry = list(self._grid.rows.headings), self._grid.current_entry()
        self.setVisible(is_current and tr("Deciding words") in headings)
        if self.isHidden():
            return
        self._grid.setColumnHidden(at := headings.index(tr("Deciding words")), True)
        words = (
            str(entry.values[at]) if entry else tr("select a page to see the words that decided it, or to correct it.")
        )
        self.words.setText(words[:1].upper() + words[1:])
        for one in self.buttons.values():
            one.setEnabled(may_mark and entry is not None)

    def _mark(self, verdict: bool | None) -> None:
        async def mark() -> None:
            pages = await self._grid.selected_values([0])
            self.marked.emit(MarkPages(tuple(str(url) for (url,) in pages), verdict))

        self._tasks.start(mark())
