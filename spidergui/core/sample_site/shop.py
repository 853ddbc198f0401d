"""The shop's pages, made from resources/site."""

import csv
import json
import threading
from collections.abc import Callable, Iterable
from urllib.parse import quote

from spidergui.core.sample_site import members
from spidergui.core.sample_site.replies import NOT_FOUND, SITE, Book, SiteRequest, SiteResponse, filled

_FILES = {"/robots.txt": "text/plain", "/style.css": "text/css", "/list.js": "text/javascript"}
_BOOKS_ON_A_PAGE = 10
_FEED_LENGTH = 5


def listing(heading: str, books: Iterable[Book], item: str = "item.html", pager_html: str = "") -> SiteResponse:
    items = "\n".join(filled(item, **book) for book in books)
    return SiteResponse(filled("list.html", heading=heading, items_html=items, pager_html=pager_html).encode())


class Shop:
    def __init__(self) -> None:
        self.closing = threading.Event()
        self._has_stalled = False
        self._feeds_served = 0
        with (SITE / "books.csv").open(encoding="utf-8", newline="") as file:
            self.books = {book["code"]: book for book in csv.DictReader(file)}
        self._members = members.Members(list(self.books.values()))
        self._pages: dict[str, Callable[[SiteRequest], SiteResponse]] = {
            "/": self._list,
            "/books/": self._list,
            "/search": self._search,
            "/api/books": self._api,
            "/leaflets/": lambda _: listing("Leaflets", self._page_of_books(1), "leaflet-item.html"),
            "/scripted/": lambda _: SiteResponse(
                filled("scripted.html", heading="A list that a script builds", way="once").encode()
            ),
            "/endless/": lambda _: SiteResponse(
                filled("scripted.html", heading="An endless list", way="scroll").encode()
            ),
            "/more/": lambda _: SiteResponse(
                filled("scripted.html", heading="A list with a button", way="click").encode()
            ),
            "/news/feed.xml": self._feed,
        }
        self._of_a_book: dict[str, Callable[[Book], SiteResponse]] = {
            "/books": self._book,
            "/leaflets": _leaflet,
            "/news": lambda book: SiteResponse(filled("news.html", **book).encode()),
        }

    def reply_to(self, asked: SiteRequest) -> SiteResponse:
        if asked.path in _FILES:
            return SiteResponse((SITE / asked.path[1:]).read_bytes(), _FILES[asked.path])
        if asked.path in self._pages:
            return self._pages[asked.path](asked)
        if asked.path.startswith(members.HOME):
            return self._members.reply_to(asked)
        folder, _, name = asked.path.rpartition("/")
        book = self.books.get(name.removesuffix(".html"))
        return self._of_a_book[folder](book) if book and folder in self._of_a_book else NOT_FOUND

    def _page_of_books(self, number: object) -> list[Book]:
        first = (int(str(number)[:9]) - 1) * _BOOKS_ON_A_PAGE if str(number).isdecimal() else -1
        return list(self.books.values())[first:][:_BOOKS_ON_A_PAGE] if first >= 0 else []

    def _list(self, asked: SiteRequest) -> SiteResponse:
        if not (books := self._page_of_books(asked.query.get("page", 1))):
            return NOT_FOUND
        number, last = int(asked.query.get("page", 1)), -(-len(self.books) // _BOOKS_ON_A_PAGE)
        next_link = f'<a class="next" href="?page={number + 1}">Next page</a>' if number < last else ""
        return listing("The Sample Bookshop", books, pager_html=f"Page {number} of {last} {next_link}")

    def _search(self, asked: SiteRequest) -> SiteResponse:
        words = asked.query.get("q", "")
        found = (book for book in self.books.values() if words.casefold() in book["title"].casefold())
        return listing(f"Books with “{words}”", found)

    def _api(self, asked: SiteRequest) -> SiteResponse:
        try:
            number = (json.loads(asked.body) if asked.body else asked.query).get("page", 1)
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
        """Each reading finds one more piece of news, so that a second run has something to show."""
        first, self._feeds_served = self._feeds_served, self._feeds_served + 1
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


def _leaflet(book: Book) -> SiteResponse:
    text = "{title}\n{subject}, {pages} pages, {price}\n".format_map(book)
    disposition = f"attachment; filename*=UTF-8''{quote('Leaflet {code}.txt'.format_map(book))}"
    return SiteResponse(text.encode(), "text/plain; charset=utf-8", headers=(("Content-Disposition", disposition),))
