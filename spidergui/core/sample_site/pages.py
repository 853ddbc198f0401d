"""What the sample shop's pages have in common: requests, responses and the templates in resources/site."""

import html
import math
import re
from collections.abc import Iterable, Sequence
from string import Template
from typing import NamedTuple
from urllib.parse import parse_qsl

from spidergui import RESOURCES

SITE = RESOURCES / "site"
BOOKS_ON_A_PAGE = 10
Book = dict[str, str]


class SiteRequest(NamedTuple):
    """A request, as the shop's pages see it."""

    path: str
    query: dict[str, str]
    body: bytes
    cookies: str

    @property
    def form(self) -> dict[str, str]:
        return dict(parse_qsl(self.body.decode(errors="replace")))

    def cookie(self, name: str) -> str:
        found = re.search(rf"\b{name}=(\w+)", self.cookies)
        return found[1] if found else ""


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


def shop_page(heading: str, content_html: str) -> SiteResponse:
    """Return a page with the shop's menu and footer."""
    return SiteResponse(filled("shop.html", heading=heading, content_html=content_html).encode())


def list_html(books: Iterable[Book], item: str = "item.html", pager_html: str = "") -> str:
    """Return a list of books, each in the given template."""
    items = "\n".join(filled(item, **book) for book in books)
    return filled("list.html", items_html=items, pager_html=pager_html)


def page_of(books: Sequence[Book], number: object) -> Sequence[Book]:
    """Return the books on a page of a list, or none if there is no such page."""
    first = (int(str(number)[:9]) - 1) * BOOKS_ON_A_PAGE if str(number).isdecimal() else -1
    return books[first:][:BOOKS_ON_A_PAGE] if first >= 0 else []


def last_page(books: Sequence[Book]) -> int:
    return max(math.ceil(len(books) / BOOKS_ON_A_PAGE), 1)


def linked_pager(books: Sequence[Book], number: int) -> str:
    last = last_page(books)
    next_link = f'<a class="next" href="?page={number + 1}">Next page</a>' if number < last else ""
    return f"Page {number} of {last} {next_link}"


def see_other(path: str, *headers: tuple[str, str]) -> SiteResponse:
    return SiteResponse(b"", status=303, headers=(("Location", path), *headers))
