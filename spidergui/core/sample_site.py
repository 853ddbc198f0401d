"""The bookshop that `spidergui demo` crawls, served on loopback from resources/site."""

import csv
import html
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from socketserver import TCPServer
from string import Template
from tempfile import TemporaryDirectory
from typing import Any

from spidergui.core.files import RESOURCES

_SITE = RESOURCES / "site"
_BOOKS_ON_A_PAGE = 10


def _filled(template: str, **values: object) -> str:
    """Fill a template. Only the values whose names end in "html" are markup."""
    escaped = {name: value if name.endswith("html") else html.escape(str(value)) for name, value in values.items()}
    return Template((_SITE / template).read_text(encoding="utf-8")).substitute(escaped).rstrip("\n")


class SampleSite(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.closing = threading.Event()
        self.has_stalled = False
        with (_SITE / "books.csv").open(encoding="utf-8", newline="") as file:
            self.books = {f"/books/{book['code']}.html": book for book in csv.DictReader(file)}

    def server_bind(self) -> None:
        TCPServer.server_bind(self)  # HTTPServer's own would ask DNS for this computer's name.

    def list_page(self, number: int) -> str | None:
        books = list(self.books.items())
        last = -(-len(books) // _BOOKS_ON_A_PAGE)
        if not 1 <= number <= last:
            return None
        shown = books[(number - 1) * _BOOKS_ON_A_PAGE :][:_BOOKS_ON_A_PAGE]
        items = "\n".join(_filled("item.html", link=path, **book) for path, book in shown)
        next_link = f'<a class="next" href="/books/?page={number + 1}">Next page</a>' if number < last else ""
        return _filled("list.html", items_html=items, number=number, last=last, next_html=next_link)


class _Handler(BaseHTTPRequestHandler):
    server: SampleSite

    def do_GET(self) -> None:
        path, _, query = self.path.partition("?")
        number = query.removeprefix("page=") or "1"
        book = self.server.books.get(path)
        if path in ("/robots.txt", "/style.css"):
            self._send((_SITE / path[1:]).read_bytes(), "text/css" if path.endswith("css") else "text/plain")
        elif path in ("/", "/books/") and number.isdecimal() and (page := self.server.list_page(int(number[:9]))):
            self._send(page.encode(), "text/html; charset=utf-8")
        elif book is None or book["quirk"] == "dead":
            self.send_error(404)
        elif book["quirk"] == "stall" and not self.server.has_stalled:
            self.server.has_stalled = True
            self.server.closing.wait(60)
        else:
            charset, language = ("gbk", "zh") if book["quirk"] == "gbk" else ("utf-8", "en")
            self._send(_filled("book.html", charset=charset, language=language, **book).encode(charset), "text/html")

    def _send(self, body: bytes, content_type: str) -> None:
        with suppress(ConnectionError):
            self.send_response(200)
            self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """The site is part of the program, and keeps no log."""


@contextmanager
def example_job() -> Iterator[Path]:
    """Serve the site, and yield a job for it in a folder that is removed afterwards."""
    with SampleSite() as site, TemporaryDirectory(prefix="spidergui-", ignore_cleanup_errors=True) as folder:
        threading.Thread(target=site.serve_forever, args=(0.05,), daemon=True).start()
        path = Path(folder) / "books.toml"
        text = (RESOURCES / "examples" / "books.toml").read_text(encoding="utf-8")
        path.write_text(text.replace("http://shop.example", site.url), encoding="utf-8")
        try:
            yield path
        finally:
            site.closing.set()
            site.shutdown()
