"""The sample shop's search form, which works as many older sites' do."""

import secrets
from collections.abc import Sequence
from html import escape

from spidergui.core.sample_site.pages import (
    NOT_FOUND,
    Book,
    SiteRequest,
    SiteResponse,
    filled,
    linked_pager,
    list_html,
    page_of,
    see_other,
    shop_page,
)

FORM = "/find/"
RESULTS = "/find/results"


class BookSearch:
    """Takes a POST with a one-time token, keeps the search in the visitor's session, and shows it at one address."""

    def __init__(self, books: Sequence[Book]) -> None:
        self._books = books
        self._visitor_by_token: dict[str, str] = {}
        self._found_by_visitor: dict[str, list[Book]] = {}

    def form(self, request: SiteRequest) -> SiteResponse:
        if request.body:
            return self._search(request)
        visitor, token = request.cookie("visitor") or secrets.token_hex(16), secrets.token_hex(16)
        self._visitor_by_token[token] = visitor
        subjects = sorted({book["subject"] for book in self._books})
        options = "".join(f"<option>{escape(subject)}</option>" for subject in subjects)
        page = shop_page("Find a book", filled("find.html", token=token, options_html=options))
        cookie = f"visitor={visitor}; Path={FORM}; HttpOnly; SameSite=Lax"
        return page._replace(headers=(("Set-Cookie", cookie), ("Cache-Control", "no-store")))

    def results(self, request: SiteRequest) -> SiteResponse:
        found = self._found_by_visitor.get(request.cookie("visitor"))
        if found is None:
            return see_other(FORM)
        number = request.query.get("page", "1")
        books = page_of(found, number)
        if not books and number != "1":
            return NOT_FOUND
        total = f'  <p class="total">{len(found)} {"result" if len(found) == 1 else "results"} found</p>\n'
        page = shop_page("Search results", total + list_html(books, pager_html=linked_pager(found, int(number))))
        return page._replace(headers=(("Cache-Control", "no-store"),))

    def _search(self, request: SiteRequest) -> SiteResponse:
        form, visitor = request.form, request.cookie("visitor")
        if self._visitor_by_token.pop(form.get("token", ""), None) != visitor:
            page = shop_page("The form has expired", f'  <p><a href="{FORM}">Open it again.</a></p>')
            return page._replace(status=403)
        words, subject = form.get("q", "").casefold(), form.get("subject", "")
        self._found_by_visitor[visitor] = [
            book for book in self._books if words in book["title"].casefold() and subject in ("", book["subject"])
        ]
        return see_other(RESULTS)
