"""The sample shop, made from resources/site and served on loopback."""

import csv
import html
import json
import math
import re
import secrets
import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from hashlib import blake2b
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer
from string import Template
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, quote

from spidergui import RESOURCES

SITE = RESOURCES / "site"
Book = dict[str, str]

HOME = "/members/"
USER, PASSWORD, CODE = "reader", "bookworm", "246810"
_PAGES_FOR_A_LOGIN = 20  # Fewer than the area has, so that the example shows what happens then.
_MEMBERS_PAGES = 2

_FILES = {"/robots.txt": "text/plain", "/style.css": "text/css", "/list.js": "text/javascript"}
_BOOKS_ON_A_PAGE = 10
_FEED_LENGTH = 5

_LONGEST_BODY = 10_000


class SiteRequest(NamedTuple):
    """A request, as the shop's pages see it."""

    path: str
    query: dict[str, str]
    body: bytes
    cookies: str


class SiteResponse(NamedTuple):
    """A response of the shop."""

    body: bytes
    content_type: str = "text/html; charset=utf-8"
    status: int = 200
    headers: tuple[tuple[str, str], ...] = ()


NOT_FOUND = SiteResponse(b"<h1>There is no such page</h1>", status=404)


def filled(template: str, **values: object) -> str:
    """Fill a template. Only the values whose names end in "html" are markup."""
    escaped = {name: value if name.endswith("html") else html.escape(str(value)) for name, value in values.items()}
    return Template((SITE / template).read_text(encoding="utf-8")).substitute(escaped).rstrip("\n")


def listing(heading: str, books: Iterable[Book], item: str = "item.html", pager_html: str = "") -> SiteResponse:
    """Return a page that lists books, each in the given template."""
    items = "\n".join(filled(item, **book) for book in books)
    return SiteResponse(filled("list.html", heading=heading, items_html=items, pager_html=pager_html).encode())


class Shop:
    """The shop's pages, including a dead link, a stall and a page in GBK for the demo to cope with."""

    def __init__(self) -> None:
        self.closing = threading.Event()
        self._has_stalled = False
        self._feeds_served = 0
        with (SITE / "books.csv").open(encoding="utf-8", newline="") as file:
            self.books = {book["code"]: book for book in csv.DictReader(file)}
        self._members = Members(list(self.books.values()))
        self._pages: dict[str, Callable[[SiteRequest], SiteResponse]] = {
            "/": self._list,
            "/books/": self._list,
            "/search": self._search,
            "/api/books": self._api,
            "/leaflets/": lambda _: listing("Leaflets", self._page_of_books(1), "leaflet-item.html"),
            "/scripted/": lambda _: _scripted_list("A list that a script builds", "once"),
            "/endless/": lambda _: _scripted_list("An endless list", "scroll"),
            "/more/": lambda _: _scripted_list("A list with a button", "click"),
            "/news/feed.xml": self._feed,
        }
        self._book_pages: dict[str, Callable[[Book], SiteResponse]] = {
            "/books": self._book,
            "/leaflets": _leaflet,
            "/news": lambda book: SiteResponse(filled("news.html", **book).encode()),
        }

    def respond_to(self, request: SiteRequest) -> SiteResponse:
        if request.path in _FILES:
            return SiteResponse((SITE / request.path[1:]).read_bytes(), _FILES[request.path])
        if request.path in self._pages:
            return self._pages[request.path](request)
        if request.path.startswith(HOME):
            return self._members.respond_to(request)
        folder, _, name = request.path.rpartition("/")
        book = self.books.get(name.removesuffix(".html"))
        return self._book_pages[folder](book) if book and folder in self._book_pages else NOT_FOUND

    def _page_of_books(self, number: object) -> list[Book]:
        first = (int(str(number)[:9]) - 1) * _BOOKS_ON_A_PAGE if str(number).isdecimal() else -1
        return list(self.books.values())[first:][:_BOOKS_ON_A_PAGE] if first >= 0 else []

    def _list(self, request: SiteRequest) -> SiteResponse:
        if not (books := self._page_of_books(request.query.get("page", 1))):
            return NOT_FOUND
        number = int(request.query.get("page", 1))
        last = math.ceil(len(self.books) / _BOOKS_ON_A_PAGE)
        next_link = f'<a class="next" href="?page={number + 1}">Next page</a>' if number < last else ""
        return listing("The Sample Bookshop", books, pager_html=f"Page {number} of {last} {next_link}")

    def _search(self, request: SiteRequest) -> SiteResponse:
        words = request.query.get("q", "")
        found = (book for book in self.books.values() if words.casefold() in book["title"].casefold())
        return listing(f"Books with “{words}”", found)

    def _api(self, request: SiteRequest) -> SiteResponse:
        try:
            number = (json.loads(request.body) if request.body else request.query).get("page", 1)
        except (ValueError, AttributeError):
            return SiteResponse(b'{"error": "The body must be a JSON object."}', "application/json", 400)
        books = [
            {name: book[name] for name in ("code", "title", "price")}
            | {"about": {"subject": book["subject"], "pages": int(book["pages"])}}
            for book in self._page_of_books(number)
        ]
        return SiteResponse(
            json.dumps({"total": len(self.books), "books": books}, indent=1).encode(), "application/json"
        )

    def _feed(self, _: SiteRequest) -> SiteResponse:
        """Return the feed, which has one more item each time, so that a second run has something to show."""
        first = self._feeds_served
        self._feeds_served += 1
        books = list(self.books.values())[: first + _FEED_LENGTH][-_FEED_LENGTH:]
        items = "\n".join(filled("feed-item.xml", **book) for book in reversed(books))
        return SiteResponse(filled("feed.xml", items_html=items).encode(), "application/rss+xml")

    def _book(self, book: Book) -> SiteResponse:
        if book["quirk"] == "dead":
            return NOT_FOUND
        if book["quirk"] == "stall" and not self._has_stalled:
            self._has_stalled = True
            self.closing.wait(60)
        charset, language = ("gbk", "zh") if book["quirk"] == "gbk" else ("utf-8", "en")
        return SiteResponse(
            filled("book.html", charset=charset, language=language, **book).encode(charset), "text/html"
        )


def _scripted_list(heading: str, way: str) -> SiteResponse:
    return SiteResponse(filled("scripted.html", heading=heading, way=way).encode())


def _leaflet(book: Book) -> SiteResponse:
    text = "{title}\n{subject}, {pages} pages, {price}\n".format_map(book)
    disposition = f"attachment; filename*=UTF-8''{quote('Leaflet {code}.txt'.format_map(book))}"
    return SiteResponse(text.encode(), "text/plain; charset=utf-8", headers=(("Content-Disposition", disposition),))


class Members:
    """The members' area, behind a password and a one-time code. A login expires after a number of pages."""

    def __init__(self, books: Sequence[Book]) -> None:
        self._books = books[: _BOOKS_ON_A_PAGE * _MEMBERS_PAGES]
        self._lock = threading.Lock()
        self._awaiting_code: set[str] = set()
        self._pages_left: dict[str, int] = {}

    def respond_to(self, request: SiteRequest) -> SiteResponse:
        cookie = re.search(r"\bmember=(\w+)", request.cookies)
        token = cookie[1] if cookie else ""
        form = dict(parse_qsl(request.body.decode(errors="replace")))
        name = request.path.removeprefix(HOME)
        with self._lock:
            if name == "login":
                return self._check_password(form)
            if name == "code" and token in self._awaiting_code:
                return self._check_code(form, token)
            if name == "logout":
                self._pages_left.pop(token, None)
            if not self._pages_left.get(token):
                return _redirect("login")
            self._pages_left[token] -= 1
        return self._book(name) if name else self._list(request.query.get("page", "1"))

    def _check_password(self, form: dict[str, str]) -> SiteResponse:
        if (form.get("user"), form.get("password")) != (USER, PASSWORD):
            fault = "The name or the password is wrong." if form else ""
            return _page("Log in", filled("members-login.html", user=USER, password=PASSWORD, fault=fault))
        token = secrets.token_hex(24)
        self._awaiting_code.add(token)
        return _redirect("code", ("Set-Cookie", f"member={token}; Path={HOME}; HttpOnly; SameSite=Lax"))

    def _check_code(self, form: dict[str, str], token: str) -> SiteResponse:
        if form.get("code") != CODE:
            fault = "The code is wrong." if form else ""
            return _page("Enter your code", filled("members-code.html", code=CODE, fault=fault))
        self._awaiting_code.remove(token)
        self._pages_left[token] = _PAGES_FOR_A_LOGIN
        return _redirect("")

    def _list(self, number: str) -> SiteResponse:
        if number not in map(str, range(1, _MEMBERS_PAGES + 1)):
            return NOT_FOUND
        books = self._books[(int(number) - 1) * _BOOKS_ON_A_PAGE :][:_BOOKS_ON_A_PAGE]
        items = "\n".join(filled("members-item.html", **book) for book in books)
        pager = f'<a class="next" href="?page={int(number) + 1}">Next page</a>' if int(number) < _MEMBERS_PAGES else ""
        return _logged_in_page("Books for members", f'<ul class="books">\n{items}\n</ul>\n<p class="pager">{pager}</p>')

    def _book(self, name: str) -> SiteResponse:
        book = next((book for book in self._books if f"{book['code']}.html" == name), None)
        return _logged_in_page(book["title"], filled("members-book.html", **book)) if book else NOT_FOUND


def _page(heading: str, content: str, links: str = "") -> SiteResponse:
    page = filled("members.html", heading=heading, content_html=content, links_html=links)
    return SiteResponse(page.encode(), headers=(("Cache-Control", "no-store"),))


def _logged_in_page(heading: str, content: str) -> SiteResponse:
    return _page(heading, content, f'<a href="{HOME}logout">Log out</a>')


def _redirect(name: str, *headers: tuple[str, str]) -> SiteResponse:
    return SiteResponse(b"", status=303, headers=(("Location", HOME + name), *headers))


class SampleSite(ThreadingHTTPServer):
    """An HTTP server for the shop, on a free loopback port."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.shop = Shop()

    def server_bind(self) -> None:
        TCPServer.server_bind(self)  # HTTPServer's own would ask DNS for this computer's name.


class _Handler(BaseHTTPRequestHandler):
    """Passes each request to the shop, and answers 304 if the page's ETag matches."""

    server: SampleSite

    def do_GET(self) -> None:
        path, _, query = self.path.partition("?")
        body = self.rfile.read(min(int(self.headers.get("Content-Length", 0)), _LONGEST_BODY))
        response = self.server.shop.respond_to(
            SiteRequest(path, dict(parse_qsl(query)), body, self.headers.get("Cookie", ""))
        )
        etag = f'"{blake2b(response.body, digest_size=8).hexdigest()}"'
        is_unchanged = response.status == 200 and self.headers.get("If-None-Match") == etag
        headers = {"Content-Type": response.content_type, "Content-Length": str(len(response.body)), "ETag": etag}
        with suppress(ConnectionError):
            self.send_response(304 if is_unchanged else response.status)
            for name, value in (headers | dict(response.headers)).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(b"" if is_unchanged else response.body)

    do_POST = do_GET

    def log_message(self, format: str, *args: Any) -> None:
        """Log nothing, since the site is part of the program."""
