"""The stored page that a cell came from, with its match marked."""

import time
from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QWidget

from spidergui.core.errors import SpiderError
from spidergui.core.faults import PageError
from spidergui.core.fetch.sampling import Sample
from spidergui.core.language import tr
from spidergui.core.preview.evidence import locate_cell
from spidergui.core.preview.previewer import Previewer
from spidergui.core.preview.result import Span
from spidergui.core.store.pages import origin_of_cell
from spidergui.ui.background import Refresher, SerialExecutor
from spidergui.ui.source_view import SourceView
from spidergui.ui.widgets import column, icon_button, one_line, row


class EvidencePane(QWidget):
    def __init__(self, on_close: Callable[[], None]) -> None:
        super().__init__()
        self._cell: tuple[Path, int, str] | None = None
        self._lane, self._previewer = SerialExecutor(), Previewer()
        self._loading = Refresher(self, self._load)
        self.source, self.about = SourceView(tr("Saved page")), one_line(role="muted")
        self.setLayout(
            column(row(self.about, icon_button("close", tr("Hide the saved page"), on_close)), self.source, spacing=2)
        )

    def show_cell(self, store: Path, row_id: int, column_name: str) -> None:
        if self._cell != (store, row_id, column_name):
            self._cell = store, row_id, column_name
            self._loading.request()

    def forget(self) -> None:
        self._cell = None

    def shut_down(self) -> None:
        self._lane.close(self._previewer.interrupt)
        self._previewer.interrupt()

    async def _load(self) -> None:
        if (cell := self._cell) is None:
            return
        try:
            about, text, place = await self._lane.call(lambda: self._look_up(*cell))
        except (PageError, SpiderError) as error:
            about, text, place = str(error), "", None
        self.about.setText(about)
        if not text.startswith(self.source.source) or not self.source.source:
            self.source.show_source(text)
        self.source.reveal(place)

    def _look_up(self, store: Path, row_id: int, name: str) -> tuple[str, str, Span | None]:
        origin = origin_of_cell(store, row_id, name)
        if origin is None or origin.page is None:
            return tr("{url} is no longer stored.", url=origin.url) if origin else "", "", None
        text, place = self._previewer.ask(
            origin.job, Sample(origin.page), locate_cell, origin.kind, origin.row, origin.column
        )
        fetched = time.strftime("%Y-%m-%d at %H:%M:%S", time.localtime(origin.page.fetched_at))
        no_match = "" if place or not origin.column else tr(" The rule found nothing here.")
        return (
            tr("{url}, as fetched on {fetched}.{no_match}", url=origin.url, fetched=fetched, no_match=no_match),
            text,
            place,
        )
