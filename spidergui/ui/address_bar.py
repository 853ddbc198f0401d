"""The address of the page to preview, and how it becomes the job's start."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit

from spidergui.core.errors import JobError
from spidergui.core.job import start
from spidergui.core.job.editing import as_list
from spidergui.core.job.model import NO_START, TOP
from spidergui.ui.design.previews import Previews
from spidergui.ui.document import JobDocument
from spidergui.ui.widgets import Banner


class AddressBar(QLineEdit):
    fetching = Signal()
    began_job = Signal()  # A job without rules has got its start.

    def __init__(self, document: JobDocument, previews: Previews) -> None:
        super().__init__()
        self._document = document
        self._previews = previews
        self._asked = ""  # What was typed for the page that is being fetched.
        self.banner = Banner()
        self.setAccessibleName("Address")
        self.setPlaceholderText("Paste the address of a page, such as https://shop.example/books")
        self.setProperty("stretch", 1)
        self.returnPressed.connect(self.fetch)
        document.opened.connect(self._show_start)
        document.changed.connect(self._follow_start)
        previews.fetched.connect(self._on_fetched)

    def fetch(self) -> None:
        if url := self._typed_url():
            self._asked = self.text().strip()
            self._previews.fetch(url)
            self.fetching.emit()

    def open_saved_page(self, path: Path) -> None:
        """Preview a file as if it had come from the address in the bar."""
        sample = self._previews.sample if self._previews.kind != TOP else None
        if url := sample.page.url if sample else self._typed_url() if self.text().strip() else NO_START:
            self._previews.open_file(path, url)
            self.fetching.emit()

    def _starts(self) -> list[str]:
        return [str(entry).strip() for entry in as_list(self._document.value("start"))]

    def _typed_url(self) -> str:
        try:
            url = next(start.expand(start.read_start(self.text())[0]))
        except JobError as error:
            self.banner.tell(
                error.problem if self.text().strip() else "Paste the address of a page into the bar first."
            )
            self.setFocus()
            return ""
        self.banner.tell("")
        return url

    def _show_start(self) -> None:
        self.setText(next(iter(self._starts()), ""))
        self.banner.tell("")

    def _follow_start(self) -> None:
        if TOP not in self._previews.samples and not self.hasFocus() and self._starts():
            self._show_start()

    def _on_fetched(self, url: str) -> None:
        if not self._starts() and self._document.fits_forms:
            self._start_here()
            if not self._document.rules:
                self.began_job.emit()
        elif self._asked not in self._starts() and url != self._document.last_good.first_url:
            self.banner.tell(
                "This page is only being previewed. The job starts elsewhere.",
                "Start from here instead",
                self._start_here,
            )

    def _start_here(self) -> None:
        self._document.set("Set Start Page", {("start",): [self._asked]})
        self.banner.tell("")
