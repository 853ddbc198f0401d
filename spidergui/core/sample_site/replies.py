"""What the sample site's pages are made of."""

import html
from string import Template
from typing import NamedTuple

from spidergui.core.files import RESOURCES

SITE = RESOURCES / "site"
Book = dict[str, str]


class SiteRequest(NamedTuple):
    path: str
    query: dict[str, str]
    body: bytes
    cookies: str


class SiteResponse(NamedTuple):
    body: bytes
    content_type: str = "text/html; charset=utf-8"
    status: int = 200
    headers: tuple[tuple[str, str], ...] = ()


NOT_FOUND = SiteResponse(b"<h1>There is no such page</h1>", status=404)


def filled(template: str, **values: object) -> str:
    """Fill a template. Only the values whose names end in "html" are markup."""
    escaped = {name: value if name.endswith("html") else html.escape(str(value)) for name, value in values.items()}
    return Template((SITE / template).read_text(encoding="utf-8")).substitute(escaped).rstrip("\n")
