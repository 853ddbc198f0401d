"""The address of the page to preview, and how it becomes the job's start."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QLineEdit

from spidergui.core.base.errors import JobError, SpiderError
from spidergui.core.base.translation import tr
from spidergui.core.base.urls import NO_START
from spidergui.core.curl.command import LONGEST_COMMAND, command_in
from spidergui.core.job import start_urls, url_keys
from spidergui.core.job.editing import as_list
from spidergui.core.job.model import TOP
from spidergui.ui.background import Tasks
from spidergui.ui.design.previews import PreviewController
from spidergui.ui.document import JobDocument
from spidergui.ui.widgets.basic import Banner

_HINT = tr("Paste the address of a page, such as https://shop.example/books, or a request copied as cURL")
_HINT_WITH_INPUT = tr("Paste the address of a page to try the rules on. The job starts from its spreadsheet")


class AddressBar(QLineEdit):
    fetching = Signal()
    began_job = Signal()  # A job without rules has got its start.

    def __init__(self, document: JobDocument, previews: PreviewController) -> None:
        super().__init__()
        self._document = document
        self._previews = previews
        self._asked = ""  # What was typed for the page that is being fetched.
        self._proposes_rules = False  # On the page that is being fetched.
        self._is_typing = False
        self._tasks = Tasks(self)
        self.banner = Banner()
        self.setAccessibleName(tr("Address"))
        self.setPlaceholderText(_HINT)
        self.setMaxLength(2 * LONGEST_COMMAND + 2)  # So that a longer command is refused, and not cut.
        self.setProperty("stretch", 1)
        self.returnPressed.connect(self.fetch)
        self.textEdited.connect(self._on_edited)
        document.opened.connect(self._tasks.cancel)
        document.opened.connect(self._show_start)
        document.changed.connect(self._follow_start)
        document.input_read.connect(lambda: self._show_start() if document.input_table else None)
        previews.fetched.connect(self._on_fetched)
        previews.request_found.connect(self._take_command)

    def fetch(self) -> None:
        if command := command_in(self.text()):
            self._take_command(command)
        elif self._typed_url() and (starts := self._starts_with_typed_key()):
            self._take_keys(starts)
        else:
            self._fetch_typed()

    def paste_as_curl(self) -> None:
        """Fill in the job's request from the command on the clipboard, and fetch its page."""
        self._take_command(QGuiApplication.clipboard().text())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste) and command_in(QGuiApplication.clipboard().text()):
            self.paste_as_curl()
            return
        self._is_typing = True
        super().keyPressEvent(event)
        self._is_typing = False

    def open_saved_page(self, path: Path) -> None:
        """Preview a file as if it had come from the address in the bar."""
        sample = self._previews.sample if self._previews.kind != TOP else None
        if url := sample.page.url if sample else self._typed_url() if self.text().strip() else NO_START:
            self._previews.open_file(path, url)
            self.fetching.emit()

    def _fetch_typed(self) -> None:
        if url := self._typed_url():
            self._asked, self._proposes_rules = self.text().strip(), False
            self._previews.fetch_typed(url)
            self.fetching.emit()

    def _starts_with_typed_key(self) -> list[str]:
        """Return the starts to give the job, if the typed address has a key and is the job's first or its own."""
        typed, starts = self.text().strip(), self._starts()
        plain = url_keys.without_keys(typed)
        if plain == typed or typed in starts or self._has_input() or not self._document.fits_forms:
            return []
        if not starts:
            return [typed]
        own = url_keys.split_keys(starts)[0]  # Keys that differ from start to start stay, and then none matches.
        is_own = _first_url(plain) in map(_first_url, own)
        return [url_keys.with_keys_of(typed, one) for one in starts] if is_own else []

    def _take_keys(self, starts: list[str]) -> None:
        self._tasks.cancel()
        self._tasks.start(self._start_with_keys(starts))

    async def _start_with_keys(self, starts: list[str]) -> None:
        from spidergui.ui.controllers.paste import keep_keys

        plain = url_keys.without_keys(self.text().strip())
        try:
            changes, note, lack = await keep_keys(self._document, ("start",), starts)
        except SpiderError as error:
            self.banner.tell(str(error))
            return
        self._document.set(tr("Set Start Page"), changes)
        self.setText(plain)  # This also empties the bar's own undo history.
        if not lack:
            self._fetch_typed()
            self._proposes_rules = True
        self.banner.tell(lack or note, "OK", lambda: self.banner.tell(""))

    def _on_edited(self, text: str) -> None:
        """Catch a command that came by the mouse. It ends at the cursor, which counts in UTF-16."""
        before_cursor = text.encode("utf-16-le", "replace")[: 2 * self.cursorPosition()].decode("utf-16-le", "replace")
        if not self._is_typing and (command := command_in(text if self.hasSelectedText() else before_cursor)):
            self._take_command(command)

    def _take_command(self, command: str) -> None:
        self._show_start()  # This also empties the bar's own undo history.
        self._tasks.cancel()
        self._tasks.start(self._adopt(command))

    async def _adopt(self, command: str) -> None:
        from spidergui.ui.controllers.paste import paste_request

        try:
            adopted = await paste_request(self.window(), self._document, command)
        except SpiderError as error:
            self.banner.tell(tr("Nothing was pasted. {error}", error=error))
            return
        if adopted is None:
            return
        self._show_start()
        if not adopted.lack:
            self._fetch_typed()
            self._proposes_rules = True
        self.banner.tell(adopted.lack or " ".join(adopted.notes), "OK", lambda: self.banner.tell(""))

    def _has_input(self) -> bool:
        return bool(self._document.value("input", "file"))

    def _starts(self) -> list[str]:
        if self._document.input_table:
            return [self._document.first_request.url]
        return [str(entry).strip() for entry in as_list(self._document.value("start"))]

    def _typed_url(self) -> str:
        try:
            url = next(start_urls.expand(start_urls.read_start(self.text())[0], keeps_route=True))
        except JobError as error:
            self.banner.tell(
                error.problem if self.text().strip() else tr("Paste the address of a page into the bar first.")
            )
            self.setFocus()
            return ""
        self.banner.tell("")
        return url

    def _show_start(self) -> None:
        self.setText(next(iter(self._starts()), ""))
        self.banner.tell("")

    def _follow_start(self) -> None:
        self.setPlaceholderText(_HINT_WITH_INPUT if self._has_input() else _HINT)
        if TOP not in self._previews.samples and not self.hasFocus() and self._starts():
            self._show_start()

    def _on_fetched(self, url: str) -> None:
        begins, self._proposes_rules = self._proposes_rules, False
        if self._has_input():
            begins = True
        elif not self._starts() and self._document.fits_forms:
            self._start_here()
            begins = True
        elif self._asked not in self._starts() and url != self._document.last_good.first_url:
            self.banner.tell(
                tr("This page is only being previewed. The job starts elsewhere."),
                tr("Start from here instead"),
                self._start_here,
            )
        if begins and not self._document.rules:
            self.began_job.emit()

    def _start_here(self) -> None:
        if self._asked != url_keys.without_keys(self._asked):
            self.setText(self._asked)
            self._take_keys([self._asked])
            return
        self._document.set(tr("Set Start Page"), {("start",): [self._asked]})
        self.banner.tell(url_keys.left_in_warning([self._asked]), "OK", lambda: self.banner.tell(""))


def _first_url(entry: str) -> str:
    try:
        return next(start_urls.expand(*start_urls.read_start(entry), keeps_route=True))
    except JobError:
        return ""
