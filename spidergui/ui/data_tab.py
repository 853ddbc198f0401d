"""The rows of the latest run, and the saved page behind each."""

import time
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from spidergui.core.store.pages import saved_page
from spidergui.core.store.runs import run_with_table
from spidergui.core.store.selections import RowSelection
from spidergui.core.table import as_text
from spidergui.core.wording import counted
from spidergui.ui.background import Refresher, in_thread
from spidergui.ui.crawling import Crawling
from spidergui.ui.document import JobDocument
from spidergui.ui.source_view import SourceView
from spidergui.ui.store_grid import StoreGrid
from spidergui.ui.widgets import Banner, button, column, icon_button, label, one_line, panel, row, search_box, splitter

_FILTERS = {
    "open": "Only the rows whose detail page is missing are shown.",
    "filled": 'Only the rows with a "{column}" are shown.',
    "empty": 'Only the rows with an empty "{column}" are shown.',
    "unread": 'Only the rows whose "{column}" could not be cleaned are shown.',
    "incomplete": 'These rows were dropped, because the required "{column}" is empty. They are not exported.',
    "duplicate": "These rows were dropped, because an earlier row has the same key. They are not exported.",
    "repeated": "Only the rows that are the same as another are shown.",
}


class DataTab(QWidget):
    def __init__(self, document: JobDocument, crawling: Crawling) -> None:
        super().__init__()
        self._document = document
        self._crawling = crawling
        self._shown_url = ""
        self.grid = StoreGrid(crawling, RowSelection(), run_with_table, "Rows", whole_rows=False)
        self.count, self.search_box, self._filter = label(role="heading"), search_box("Search the rows"), Banner()
        self.page_button = button("Show the saved page", lambda: self._show_page_pane(True))
        self.source, self._about = SourceView("Saved page"), one_line(role="muted")
        close = icon_button("close", "Hide the saved page", lambda: self._show_page_pane(False))
        self._page_pane = panel(column(row(self._about, close), self.source, spacing=2))
        self._page_pane.hide()
        parts = splitter("data-down", Qt.Orientation.Vertical, (self.grid, 340), (self._page_pane, 220))
        self.setLayout(column(row(self.count, None, self.page_button, self.search_box), self._filter, parts))
        self._loading = Refresher(self, self._load_page)
        self.search_box.textChanged.connect(self.grid.search)
        self.grid.listed.connect(self._refresh)
        self.grid.activated.connect(lambda: self._show_page_pane(True))
        self.grid.selectionModel().selectionChanged.connect(self._refresh)
        crawling.ended.connect(self._forget_page)
        document.opened.connect(self._reset)
        self._refresh()

    def show_selection(self, selection: RowSelection) -> None:
        self.search_box.clear()
        self.grid.show_view(replace(self.grid.view, selection=selection))

    def _reset(self) -> None:
        self.grid.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.show_selection(RowSelection())
        self._show_page_pane(False)

    def _forget_page(self) -> None:
        self._shown_url = ""

    def _show_page_pane(self, visible: bool) -> None:
        self._forget_page()
        self._page_pane.setVisible(visible)
        self._refresh()

    def _refresh(self) -> None:
        view, has_run = self.grid.view, bool(self.grid.rows.headings)
        assert isinstance(view.selection, RowSelection)
        self.count.setText(counted(self.grid.rows.length, "row") + (" found" if view.search else ""))
        empty = (
            "The run has no rows. Its receipt, on the Run tab, says why."
            if has_run
            else "Press Run to crawl. The rows appear here."
        )
        is_running = self._crawling.status.state == "running"
        self.grid.show_placeholder(
            "No row matches the search." if view.search else "No rows yet." if is_running else empty
        )
        text = _FILTERS.get(view.selection.kind, "").format(column=view.selection.column)
        self._filter.tell(text, "Show all", lambda: self.show_selection(RowSelection()))
        self.page_button.setEnabled(self.grid.selectionModel().hasSelection() and self._page_pane.isHidden())
        if not self._page_pane.isHidden():
            self._loading.request()

    async def _load_page(self) -> None:
        from spidergui.core.read.document import Document

        entry, store, encoding = (
            self.grid.current_entry(),
            self._crawling.store,
            self._document.last_good.request.encoding,
        )
        if entry is None or store is None:
            return
        url, cell = (
            str(entry.values[list(self.grid.rows.headings).index("_url")]),
            as_text(entry.values[self.grid.currentIndex().column()]),
        )
        if url != self._shown_url and (page := await in_thread(lambda: saved_page(store, url))):
            self.source.show_source(await in_thread(lambda: Document(page, encoding).text))
            self._about.setText(
                f"{url}, as fetched on {time.strftime('%Y-%m-%d at %H:%M:%S', time.localtime(page.fetched_at))}"
            )
            self._shown_url = url
        start = self.source.source.find(cell) if cell else -1
        self.source.reveal((start, start + len(cell)) if start >= 0 else None)
