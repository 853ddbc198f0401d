"""A table of the store that searches, sorts and scrolls on a thread of its own, without loading every row."""

import asyncio
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QItemSelection, QItemSelectionModel, Qt, Signal
from PySide6.QtGui import QResizeEvent, QShowEvent

from spidergui.core.base.cells import Value
from spidergui.core.base.errors import StoreError
from spidergui.core.base.translation import tr
from spidergui.core.export.clipboard import copied
from spidergui.core.store import runs
from spidergui.core.store.database import Store, explaining, open_to_read
from spidergui.core.store.queries import CHANGE_COLUMN, QueryOptions, QueryRow, Selection, StoreQuery
from spidergui.core.store.schema import Change, Run, State
from spidergui.ui.background import Refresher, SerialExecutor, Tasks, in_thread
from spidergui.ui.controllers.crawl import CrawlController
from spidergui.ui.widgets.grid import CellPainter, Grid, TableModel, put_on_clipboard

Result = TypeVar("Result")
_STEPS_BETWEEN_CHECKS = 100_000  # Of SQLite's, which take a few milliseconds.

Block = list[QueryRow | None]
_BLOCK = 100
_BLOCKS_KEPT = 40
_LISTED_FIRST = 1000
_SELECTED_ROWS_FOLLOWED = 200
_HEADINGS = {
    "url": tr("Address"),
    "attempts": tr("Tries"),
    "found_on": tr("Found on"),
    "words": tr("Deciding words"),
    "depth": tr("Depth"),
    "reason": tr("Reason"),
    "state": tr("State"),
    "body": tr("Body"),
    "score": tr("Score"),
    "relevance": tr("Relevance"),
    "topic": tr("Topic"),
}
_COLOURS = {"_error": "error", "_url": "muted", _HEADINGS["found_on"]: "muted"}
_STORED_WORDS: dict[str, str] = {
    State.WAITING: tr("waiting##a state"),
    State.ACTIVE: tr("active##a state"),
    State.RETRY: tr("retry##a state"),
    State.DONE: tr("done##a state"),
    State.ERROR: tr("error##a state"),
    State.SKIPPED: tr("skipped##a state"),
    State.REDIRECT: tr("redirect##a state"),
    Change.NEW: tr("new##a row"),
    Change.CHANGED: tr("changed##a row"),
    Change.UNCHANGED: tr("unchanged##a row"),
}


class StoreReader:
    def __init__(self) -> None:
        self._lane, self._is_abandoned = SerialExecutor(), threading.Event()
        self._store: Store | None = None
        self.listing: StoreQuery | None = None

    async def open(
        self, path: Path | None, choose_run: Callable[[Store], Run | None], view: QueryOptions, most: int | None
    ) -> None:
        def make_listing() -> None:
            store = self._store = open_to_read(path) if path else None
            if store:
                with explaining(store.path), store.snapshot():
                    store.database.connection().set_progress_handler(self._is_abandoned.is_set, _STEPS_BETWEEN_CHECKS)
                    run = choose_run(store)
                    self.listing = StoreQuery(store, run, runs.job_of(run), view, most) if run else None

        await self._lane.call(make_listing)

    async def ask(self, question: Callable[[StoreQuery], list[Result]]) -> list[Result]:
        store, listing = self._store, self.listing
        if store is None or listing is None:
            return []

        def answer() -> list[Result]:
            with explaining(store.path), store.snapshot():
                return question(listing)

        return await self._lane.call(answer)

    def close(self) -> None:
        """What has been asked is still answered."""
        self._lane.close(lambda: self._store.close() if self._store else None)

    def abandon(self) -> None:
        """Break off the query that is under way, and close."""
        self._is_abandoned.set()
        self.close()


class StoreModel(TableModel):
    wants_rows = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.blocks: dict[int, Block] = {}
        self.worded_column: int | None = None  # The one that holds our own words, and not those of a site.

    def entry(self, row: int) -> QueryRow | None:
        block = self.blocks.get(row // _BLOCK)
        if block is None:
            self.wants_rows.emit()
        return block[row % _BLOCK] if block and row % _BLOCK < len(block) else None

    def value(self, row: int, column: int) -> Value:
        entry = self.entry(row)
        value = entry.values[column] if entry and column < len(entry.values) else ""
        return _STORED_WORDS.get(str(value), value) if column == self.worded_column else value

    def remark(self, row: int, column: int) -> tuple[str, str] | None:
        colour = _COLOURS.get(self.headings[column])
        return (colour, "") if colour else None


class StoreGrid(Grid):
    listed = Signal()

    def __init__(
        self,
        crawl_controller: CrawlController,
        selection: Selection,
        choose_run: Callable[[Store], Run | None],
        name: str,
        *,
        whole_rows: bool,
    ) -> None:
        self.rows = StoreModel()
        super().__init__(self.rows, name, whole_rows=whole_rows)
        self.setItemDelegate(CellPainter(self))
        self.view = QueryOptions(selection)
        if whole_rows:  # The end of an address says more than its middle.
            self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self._crawl_controller = crawl_controller
        self._choose_run, self._reader = choose_run, StoreReader()
        self._listed: tuple[Path | None, QueryOptions] | None = None
        self._is_stale = True
        self._tasks = Tasks(self)
        self._listing = Refresher(self, self._relist)
        self._loading = Refresher(self, self._load_visible)
        self.rows.wants_rows.connect(self._loading.request)
        crawl_controller.store_changed.connect(self._on_store_changed)
        header = self.horizontalHeader()
        header.setSortIndicatorClearable(True)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorShown(True)
        header.sortIndicatorChanged.connect(self._sort)

    @property
    def awaits_more(self) -> bool:
        """Only the first rows are listed so far."""
        return self._reader.listing is not None and self._reader.listing.may_have_more

    def show_view(self, view: QueryOptions) -> None:
        if view != self.view:
            self.view = view
            self._listing.cancel()
            self._on_store_changed()

    def search(self, text: str) -> None:
        self.show_view(replace(self.view, search=text.strip()))

    def current_entry(self) -> QueryRow | None:
        return self.rows.entry(self.currentIndex().row()) if self.selectionModel().hasSelection() else None

    async def selected_ids(self) -> list[int]:
        spans = [(part.top(), part.bottom()) for part in self.selectionModel().selection().toList()]
        return await self._reader.ask(lambda listing: [found for span in spans for found in listing.ids_between(*span)])

    async def selected_values(self, columns: list[int]) -> list[list[Value]]:
        rows = self.selected_rows()

        def read(listing: StoreQuery) -> list[list[Value]]:
            blocks = {number: listing.block(number * _BLOCK, _BLOCK) for number in {row // _BLOCK for row in rows}}
            entries = (entry for row in rows for entry in blocks[row // _BLOCK][row % _BLOCK :][:1] if entry)
            return [[entry.values[at] for at in columns] for entry in entries]

        return await self._reader.ask(read)

    def copy_cells(self, columns: list[int], headings: list[str]) -> None:
        async def copy() -> None:
            rows = await self.selected_values(columns)
            put_on_clipboard(await in_thread(lambda: copied(headings, rows)))

        self._tasks.start(copy())

    def shut_down(self) -> None:
        self._reader.abandon()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self._is_stale:
            self._listing.request()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width() and 0 in self.rows.blocks:
            self.fit_columns()

    def _on_store_changed(self) -> None:
        self._is_stale = True
        if self.isVisible() or (self._listed and self._listed[0] != self._crawl_controller.store):
            self._listing.request()

    def _sort(self, column: int, order: Qt.SortOrder) -> None:
        descending = order == Qt.SortOrder.DescendingOrder
        self.show_view(replace(self.view, sort_column=column if column >= 0 else None, descending=descending))

    def _visible_blocks(self) -> set[int]:
        first = max(self.rowAt(0), 0)
        last = first + self.viewport().height() // self.verticalHeader().defaultSectionSize() + 1
        return {0, *range(first // _BLOCK, last // _BLOCK + 1)}

    async def _relist(self) -> None:
        self._is_stale, began = False, time.monotonic()
        wanted = path, view = self._crawl_controller.store, self.view
        is_same = wanted == self._listed
        numbers, selected = (self._visible_blocks(), self._selected_entries()) if is_same else ({0}, [])

        most = None if is_same or view.sort_column is not None else _LISTED_FIRST  # A sort has to see all rows anyway.
        reader, blocks, positions = StoreReader(), {}, []  # The old one serves the scrolling meanwhile.
        try:
            await reader.open(path, self._choose_run, view, most)
            positions = await reader.ask(lambda listing: listing.positions(selected)) if selected else []
            blocks = await _read_blocks(reader, numbers)
        except StoreError as error:
            reader.listing = None
            self._crawl_controller.store_fault = str(error)
            self._crawl_controller.changed.emit()
        except BaseException:
            reader.abandon()
            raise
        self._reader.close()
        self._reader, listing = reader, reader.listing
        self._loading.cancel()
        is_still_selected = selected == self._selected_entries()
        self._listed, self.rows.blocks, was_short = wanted, blocks, self.rows.length < _BLOCK
        names = listing.columns if listing else ()
        is_queue = self.selectionBehavior() == self.SelectionBehavior.SelectRows
        worded = "state" if is_queue else CHANGE_COLUMN
        self.rows.worded_column = names.index(worded) if worded in names else None
        self.rows.resize(
            [_HEADINGS[name] if is_queue else name for name in names],
            listing.length if listing else 0,
        )
        if not is_same:
            self.clearSelection()
            self.scrollToTop()
        elif selected and is_still_selected and selected != self._selected_entries():
            self._select_rows(positions)
        self.listed.emit()
        if was_short or not is_same:
            self.fit_columns()
        if self.awaits_more:
            self._listing.request()
        elif self._crawl_controller.state == "running":  # Leave most of the computer to the crawl.
            await asyncio.sleep(max(0.3, (time.monotonic() - began) * 5))

    async def _load_visible(self) -> None:
        if numbers := self._visible_blocks() - self.rows.blocks.keys():
            loaded = await _read_blocks(self._reader, numbers)
            if len(self.rows.blocks) > _BLOCKS_KEPT:
                self.rows.blocks = {n: block for n, block in self.rows.blocks.items() if n in self._visible_blocks()}
            self.rows.blocks |= {number: loaded.get(number, []) for number in numbers}
            self.rows.repaint()

    def _selected_entries(self) -> list[int]:
        parts = self.selectionModel().selection().toList()
        if sum(part.height() for part in parts) > _SELECTED_ROWS_FOLLOWED:
            return []
        return [entry.id for entry in map(self.rows.entry, self.selected_rows()) if entry]

    def _select_rows(self, rows: list[int]) -> None:
        """Keep the selection on the same entries when a running crawl moves them."""
        selection = QItemSelection()
        for row in rows:
            selection.select(self.rows.index(row, 0), self.rows.index(row, len(self.rows.headings) - 1))
        self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)


async def _read_blocks(reader: StoreReader, numbers: set[int]) -> dict[int, Block]:
    return dict(await reader.ask(lambda listing: [(one, listing.block(one * _BLOCK, _BLOCK)) for one in numbers]))
