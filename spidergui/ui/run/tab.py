"""The parts of the Run tab, and what they read from the store."""

import asyncio
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QPlainTextEdit, QStackedWidget, QTabBar, QWidget

from spidergui.core.errors import StoreError
from spidergui.core.language import tr
from spidergui.core.schedule.last_run import event_in_words
from spidergui.core.store import runs
from spidergui.core.store.database import reading
from spidergui.core.store.summary import read_summary
from spidergui.ui.background import Refresher, in_thread
from spidergui.ui.cell_painter import CellPainter
from spidergui.ui.crawling import CrawlController
from spidergui.ui.document import JobDocument
from spidergui.ui.grid import Grid, ListModel
from spidergui.ui.run.chart import Chart
from spidergui.ui.run.queues import Queues
from spidergui.ui.run.receipt_pane import ReceiptPane
from spidergui.ui.widgets import column, panel, row, splitter

_LOG_LINES = 2000
_RECEIPT, _WORKERS = 0, 1


class _History(NamedTuple):
    run: tuple[Path | None, float] = None, 0
    samples: tuple[runs.ProgressPoint, ...] = ()
    events: tuple[tuple[int, float, str], ...] = ()


class RunTab(QWidget):
    def __init__(self, document: JobDocument, crawling: CrawlController) -> None:
        super().__init__()
        self._crawling = crawling
        self._logged: tuple[tuple[Path | None, float], int] = (None, 0), 0
        self._was_running = False
        self.queues, self.receipt, self.chart, self.log = (
            Queues(crawling),
            ReceiptPane(document),
            Chart(),
            QPlainTextEdit(),
        )
        self.workers = ListModel()
        self._worker_grid = Grid(self.workers, tr("Workers"), whole_rows=True)
        self._worker_grid.setItemDelegate(CellPainter(self._worker_grid))
        self._worker_grid.setTextElideMode(Qt.TextElideMode.ElideLeft)
        self._worker_grid.show_placeholder(tr("The workers appear here while this window runs the job."))
        self.side_tabs, side = QTabBar(), QStackedWidget()
        for title, widget in ((tr("Receipt"), self.receipt), (tr("Workers"), self._worker_grid)):
            self.side_tabs.addTab(title)
            side.addWidget(widget)
        self.side_tabs.currentChanged.connect(side.setCurrentIndex)
        self.log.setReadOnly(True)
        self.log.setTabChangesFocus(True)
        self.log.setMaximumBlockCount(_LOG_LINES)
        self.log.setAccessibleName(tr("Log"))
        self.log.setPlaceholderText(tr("The log"))
        below = splitter("run-below", Qt.Orientation.Horizontal, (self.chart, 340), (self.log, 480))
        left = splitter("run-down", Qt.Orientation.Vertical, (self.queues, 410), (below, 170))
        right = panel(column(row(self.side_tabs, None), side, spacing=6))
        self.setLayout(column(splitter("run-across", Qt.Orientation.Horizontal, (left, 830), (right, 420))))
        self.search_box = self.queues.search_box
        self._reading, self._summing = Refresher(self, self._read_history), Refresher(self, self._read_receipt)
        crawling.changed.connect(self._show_workers)
        crawling.store_changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._refresh()

    def _refresh(self) -> None:
        if self.isVisible():
            self._reading.request()
            self._summing.request()

    def _show_workers(self) -> None:
        if self._crawling.is_running != self._was_running:
            self._was_running = self._crawling.is_running
            self.side_tabs.setCurrentIndex(_WORKERS if self._was_running else _RECEIPT)
            if not self._was_running and self.queues.current == "run" and not self._crawling.counts["run"]:
                self.queues.tabs.setCurrentIndex(1 if self._crawling.counts["done"] else 2)
        active = self._crawling.progress.workers if self._crawling.progress else ()
        rows = [
            (one.worker, one.step, tr("{seconds:.1f} s", seconds=one.seconds) if one.url else "", one.url)
            for one in active
        ]
        is_first = not self.workers.length
        self.workers.show((tr("No."), tr("Doing"), tr("For"), tr("Address")), rows)
        for at, sample in (
            enumerate((tr("No."), tr("waiting for the headers##a long step"), tr("{seconds:.1f} s", seconds=10)))
            if is_first
            else ()
        ):
            self._worker_grid.setColumnWidth(at, self.fontMetrics().horizontalAdvance(sample) + 24)

    async def _read_receipt(self) -> None:
        path, summary = self._crawling.store, None
        if path and self._crawling.state in ("finished", "interrupted"):
            with suppress(StoreError):  # The window's banner reports it.
                summary = (await in_thread(lambda: read_summary(path)))[1]
        if summary != self.receipt.summary:
            self.receipt.show_summary(summary)

    async def _read_history(self) -> None:
        path, (known_run, known_event) = self._crawling.store, self._logged

        def read() -> _History:
            with suppress(StoreError):
                if path:
                    with reading(path) as store:
                        if store and (run := runs.latest_run(store)):
                            after = known_event if (path, run.started_at) == known_run else 0
                            found = runs.events_after(store, run, after, _LOG_LINES)
                            redact = runs.job_of(run).redactor.text if found else str
                            events = [(number, at, redact(text)) for number, at, text in found]
                            return _History((path, run.started_at), tuple(runs.samples(store, run)), tuple(events))
            return _History()

        history = await in_thread(read)
        if history.run != known_run:
            self.log.clear()
            known_event = 0
        if history.events:
            lines = (
                f"{time.strftime('%H:%M:%S', time.localtime(at))}  {event_in_words(message)}"
                for _, at, message in history.events
            )
            self.log.appendPlainText("\n".join(lines))
        self._logged = history.run, history.events[-1][0] if history.events else known_event
        self.chart.show_samples(history.samples)
        if self._crawling.is_running:
            await asyncio.sleep(0.4)
