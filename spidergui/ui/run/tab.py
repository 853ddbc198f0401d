"""The Run tab: the workers, the chart, the log and the receipt."""

import asyncio
import math
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QPen, QShowEvent
from PySide6.QtWidgets import QFrame, QPlainTextEdit, QStackedWidget, QTabBar, QTreeWidget, QTreeWidgetItem, QWidget

from spidergui.core.base.errors import StoreError
from spidergui.core.base.text import duration
from spidergui.core.base.translation import tr
from spidergui.core.report.summary import Summary, SummaryLine, read_summary
from spidergui.core.schedule.last_run import event_in_words
from spidergui.core.store import runs
from spidergui.core.store.database import reading
from spidergui.core.store.queries import Selection
from spidergui.core.store.runs import ProgressPoint
from spidergui.ui import theme
from spidergui.ui.background import Refresher, in_thread
from spidergui.ui.controllers.crawl import CrawlController
from spidergui.ui.document import JobDocument
from spidergui.ui.run.queues import Queues
from spidergui.ui.widgets.basic import Banner, column, is_theme_change, label, panel, row, splitter, tooltip
from spidergui.ui.widgets.grid import CellPainter, Grid, ListModel

_LEAD = Qt.ItemDataRole.UserRole

_LOG_LINES = 2000
_RECEIPT, _WORKERS = 0, 1


class Chart(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.samples: Sequence[ProgressPoint] = ()
        self.setProperty("role", "card")
        self.setAccessibleName(tr("Chart of pages and errors over time"))
        self.setMinimumSize(220, 110)

    def show_samples(self, samples: Sequence[ProgressPoint]) -> None:
        self.samples = samples
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            painter.setPen(theme.colour("muted"))
            if len(self.samples) < 2:
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, tr("Pages and errors over time"))
                return
            top = _round_up(max(max(sample.done, sample.errors) for sample in self.samples))
            left = self.fontMetrics().horizontalAdvance(f"{top:,}") + 18
            area = QRectF(self.rect()).adjusted(left, 16, -108, -self.fontMetrics().height() - 12)
            self._draw_axes(painter, area, top)
            self._draw_lines(painter, area, top)

    def _draw_axes(self, painter: QPainter, area: QRectF, top: int) -> None:
        for value in (0, top // 2, top):
            height = area.bottom() - area.height() * value / top
            painter.setPen(theme.colour("hover"))
            painter.drawLine(QPointF(area.left(), height), QPointF(area.right(), height))
            painter.setPen(theme.colour("muted"))
            flags = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
            painter.drawText(QRectF(0, height - 10, area.left() - 8, 20), flags, f"{value:,}")
        below = QRectF(area.left(), area.bottom() + 5, area.width(), 24)
        painter.drawText(below, Qt.AlignmentFlag.AlignLeft, "0")
        painter.drawText(below, Qt.AlignmentFlag.AlignRight, duration(self.samples[-1][0]))

    def _draw_lines(self, painter: QPainter, area: QRectF, top: int) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        last = self.samples[-1]
        # Each line's heights from 0 to 1, its label and its colour. The share has the whole height for 100%.
        lines = [
            ([sample.done / top for sample in self.samples], tr("{done:,} done", done=last.done), "link"),
            ([sample.errors / top for sample in self.samples], tr("{errors:,} failed", errors=last.errors), "error"),
        ]
        if last.relevant is not None:
            shares = [(sample.relevant or 0) / max(sample.done, 1) for sample in self.samples]
            lines.append((shares, tr("{share:.0%} relevant", share=shares[-1]), "warning"))
        across = [area.left() + area.width() * sample.seconds / max(last.seconds, 0.001) for sample in self.samples]
        line_height, label_at = self.fontMetrics().height(), math.inf
        for heights, text, colour in sorted(lines, key=lambda line: line[0][-1]):
            points = [
                QPointF(x, area.bottom() - area.height() * height) for x, height in zip(across, heights, strict=True)
            ]
            painter.setPen(QPen(theme.colour(colour), 2))
            painter.drawPolyline(points)
            label_at = min(points[-1].y(), label_at - line_height + 3)
            painter.drawText(QPointF(area.right() + 8, max(label_at, 7) + line_height / 4), text)


def _round_up(value: float) -> int:
    power = 10 ** int(math.log10(max(value, 1)))
    return next(int(step * power) for step in (2, 4, 6, 8, 10) if step * power >= value)


class ReceiptPane(QWidget):
    followed = Signal(object)  # A selection of pages or rows.

    def __init__(self, document: JobDocument) -> None:
        super().__init__()
        self._document = document
        self._leads: list[Selection | None] = []
        self.summary: Summary | None = None
        self.headline, self.advice, self.tree = label(role="heading", wrap=True), Banner(), QTreeWidget()
        self.tree.setAccessibleName(tr("Receipt"))
        self.tree.setHeaderHidden(True)
        self.tree.setRootIsDecorated(False)
        self.tree.setItemsExpandable(False)
        self.tree.setIndentation(14)
        self.tree.setWordWrap(True)
        self.tree.setStyleSheet("QTreeView::item { padding: 1px 0; }")
        self.tree.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.tree.itemClicked.connect(self._follow)
        self.tree.itemActivated.connect(self._follow)
        self.setLayout(column(self.headline, self.advice, self.tree))
        self.show_summary(None)

    def show_summary(self, summary: Summary | None) -> None:
        self.summary, self._leads = summary, []
        self.headline.setText(summary.headline if summary else tr("When a run ends, its receipt appears here."))
        scrolled = self.tree.verticalScrollBar().value()
        self.tree.clear()
        for heading, lines in summary.sections.items() if summary else ():
            section = QTreeWidgetItem(self.tree, [heading])
            section.setForeground(0, theme.colour("muted"))
            self._add(section, lines)
        self.tree.expandAll()
        self.tree.verticalScrollBar().setValue(scrolled)
        if summary and not summary.receipt.alarms and (key := summary.receipt.suggested_key):
            self.advice.tell(
                tr(
                    "Some rows are the same as earlier ones. A key ({names}) keeps only the first.",
                    names=", ".join(key),
                ),
                tr("Use it"),
                self._use_key,
            )
        else:
            self.advice.tell(summary.advice if summary else "")

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if is_theme_change(event) and self.summary:
            self.show_summary(self.summary)

    def _add(self, parent: QTreeWidgetItem, lines: Iterable[SummaryLine]) -> None:
        for line in lines:
            item = QTreeWidgetItem(parent, [line.text])
            item.setToolTip(0, tooltip(line.text))
            item.setData(0, _LEAD, len(self._leads))
            item.setForeground(0, theme.colour("warning" if line.warns else "link" if line.leads_to else "text"))
            self._leads.append(line.leads_to)
            self._add(item, line.lines)

    def _follow(self, item: QTreeWidgetItem) -> None:
        if (index := item.data(0, _LEAD)) is not None and (lead := self._leads[index]):
            self.followed.emit(lead)

    def _use_key(self) -> None:
        assert self.summary
        self._document.set(tr("Set Key"), {("records", "key"): self.summary.receipt.suggested_key})
        self.advice.tell(tr("The key is set. It applies from the next run, or after a rebuild."))


class _History(NamedTuple):
    run: tuple[Path | None, float] = None, 0
    samples: tuple[runs.ProgressPoint, ...] = ()
    events: tuple[tuple[int, float, str], ...] = ()


class RunTab(QWidget):
    def __init__(self, document: JobDocument, crawl_controller: CrawlController) -> None:
        super().__init__()
        self._crawl_controller = crawl_controller
        self._logged: tuple[tuple[Path | None, float], int] = (None, 0), 0
        self._was_running = False
        self.queues, self.receipt, self.chart, self.log = (
            Queues(crawl_controller),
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
        crawl_controller.changed.connect(self._show_workers)
        crawl_controller.store_changed.connect(self._refresh)

    def show_receipt(self) -> None:
        self.side_tabs.setCurrentIndex(_RECEIPT)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._refresh()

    def _refresh(self) -> None:
        if self.isVisible():
            self._reading.request()
            self._summing.request()

    def _show_workers(self) -> None:
        if self._crawl_controller.is_running != self._was_running:
            self._was_running = self._crawl_controller.is_running
            self.side_tabs.setCurrentIndex(_WORKERS if self._was_running else _RECEIPT)
            if not self._was_running and self.queues.current == "run" and not self._crawl_controller.counts["run"]:
                self.queues.tabs.setCurrentIndex(1 if self._crawl_controller.counts["done"] else 2)
        active = self._crawl_controller.progress.workers if self._crawl_controller.progress else ()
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
        path, summary = self._crawl_controller.store, None
        if path and self._crawl_controller.state in ("finished", "interrupted"):
            with suppress(StoreError):  # The window's banner reports it.
                summary = (await in_thread(lambda: read_summary(path)))[1]
        if summary != self.receipt.summary:
            self.receipt.show_summary(summary)

    async def _read_history(self) -> None:
        path, (known_run, known_event) = self._crawl_controller.store, self._logged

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
        if self._crawl_controller.is_running:
            await asyncio.sleep(0.4)
