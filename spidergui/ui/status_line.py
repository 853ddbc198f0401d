"""The bottom of the window: where the run stands, and a passing note."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from spidergui.core.language import tr
from spidergui.ui.crawling import CrawlController
from spidergui.ui.widgets import label, one_line, row

if TYPE_CHECKING:
    from spidergui.core.schedule.watched import JobState

_NOTE_MILLISECONDS = 12_000


class StatusLine(QWidget):
    def __init__(self, crawling: CrawlController) -> None:
        super().__init__()
        self._crawling = crawling
        self.status, self.note, self._progress = label(), one_line(role="muted"), QProgressBar()
        self._progress.setTextVisible(False)
        self._progress.setFixedWidth(160)
        layout = row(self.status, self.note, self._progress, spacing=16)
        layout.setContentsMargins(10, 0, 10, 2)
        self.setLayout(layout)
        self._timer = QTimer(self)
        self._timer.setSingleShot(True)
        self._timer.timeout.connect(self.note.clear)

    def say(self, text: str) -> None:
        self.note.setText(text)
        self._timer.start(_NOTE_MILLISECONDS)

    def refresh(self, scheduled: JobState | None) -> None:
        progress, lead = self._crawling.progress, tr("Rebuilding: ") * self._crawling.is_rebuilding
        if not progress and scheduled and scheduled.progress:
            progress, lead = scheduled.progress, tr("Scheduled run: ")
        self.status.setText(lead + progress.in_words() if progress else "   ".join(self._words()))
        self._progress.setVisible(self._crawling.state == "running" and progress is not None)
        if progress:
            pages = progress.counts["done"] + progress.counts["error"]
            self._progress.setValue(100 * pages // max(pages + progress.pages_left, 1))

    def _words(self) -> Iterator[str]:
        if self._crawling.is_running:
            yield tr("Starting…")
        elif self._crawling.state == "new":
            yield tr("Not run yet")
        else:
            from spidergui.core.store.status import counts_in_words
            from spidergui.core.store.summary import HEADLINES

            status = self._crawling.status
            yield from (HEADLINES[status.stop_reason], counts_in_words(status.counts))
