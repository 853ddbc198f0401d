"""The sample shop's pages behind a login."""

import secrets
import threading
from collections.abc import Sequence

from spidergui.core.sample_site.pages import (
    BOOKS_ON_A_PAGE,
    NOT_FOUND,
    Book,
    SiteRequest,
    SiteResponse,
    filled,
    page_of,
    see_other,
)

HOME = "/members/"
USER, PASSWORD, CODE = "reader", "bookworm", "246810"
_PAGES_FOR_A_LOGIN = 20  # Fewer than the area has, so that the example shows what happens then.
_MEMBERS_PAGES = 2


class Members:
    """The members' area, behind a password and a one-time code. A login expires after a number of pages."""

    def __init__(self, books: Sequence[Book]) -> None:
        self._books = books[: BOOKS_ON_A_PAGE * _MEMBERS_PAGES]
        self._lock = threading.Lock()
        self._awaiting_code: set[str] = set()
        self._pages_left: dict[str, int] = {}

    def respond_to(self, request: SiteRequest) -> SiteResponse:
        token, form = request.cookie("member"), request.form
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
        books = page_of(self._books, number)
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
    return see_other(HOME + name, *headers)
