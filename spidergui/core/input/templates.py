"""Putting a row's values into an address and a body, so that they stay text."""

import json
import re
import unicodedata
from collections.abc import Callable, Mapping
from typing import Any

from spidergui.core.base import limits, urls
from spidergui.core.base.translation import tr
from spidergui.core.input.cells import Cell, Marked, address_in, is_address, text_of
from spidergui.core.job import request_fields, templates, validation

Cells = Mapping[str, Cell]  # By field.
_HOST_PART = re.compile(r"[\w-]+(?:\.[\w-]+)*")
# In a body, braces with a space or a quote just inside are those of GraphQL or JSON.
_BODY_FIELD = re.compile(r'\{(?![\s"])([^{}"]+)(?<!\s)\}')
_IN_CODE = re.compile(rf'"(?:[^"\\]|\\.)*+"|(?P<colon>:\s*){_BODY_FIELD.pattern}')
_OPERATION = re.compile(r"\s*(?:query|mutation)\b\s*\w*\s*[({]")

_USUAL_PARAMETERS = "q|query|search|searchterm|search_query|keywords?|key|kw|k|wd|word|term|text|s"


class Unusable(ValueError):
    """Why a row has no request."""

    def __init__(self, field: str, cause: str, cell: Cell = "") -> None:
        shown = f": {validation.quoted(text_of(cell))}" if text_of(cell) and "@" not in text_of(cell) else ""
        super().__init__(tr('The cell in "{field}" {cause}{shown}.', field=field, cause=cause, shown=shown))


class Blank(Unusable):
    def __init__(self, field: str) -> None:
        super().__init__(field, tr("is blank, so the row has no address"))


def filled_address(template: str, cells: Cells, encoding: str) -> str:
    """Return a row's URL, with its #/route, or raise ValueError with a sentence that says why it has none."""

    def as_text(part: str, read: Callable[[str, Cells], str] = _text) -> str:
        return templates.filled(part, lambda field: urls.encoded(read(field, cells), encoding))

    def as_segment(part: str) -> str:
        if (segment := as_text(part)) in (".", "..") and segment != part:
            field = templates.fields_in(part)[0]
            raise Unusable(field, tr("would lead to another folder of the site"), cells[field])
        return segment

    head, segments, query = templates.address_parts(template)
    path, query = "/".join(map(as_segment, segments)), as_text(query, _keyword)
    if whole := templates.FIELD.fullmatch(head):
        url = _extended(_address(whole[1], cells), path, query)
    else:
        url = templates.filled(head, lambda field: _host_part(field, cells, head)) + path + query
    if len(url) > limits.URL_LENGTH:
        raise ValueError(tr("The address is longer than the limit of {limit:,} characters.", limit=limits.URL_LENGTH))
    try:
        return url if head == template and whole else urls.from_typed(url, keeps_route=True)
    except ValueError as error:
        raise ValueError(tr("The address {error}.", error=error)) from None


def fields_in_body(body: Any) -> list[str]:
    found = []

    def note(field: str) -> str:
        found.append(field)
        return ""

    for leaf in request_fields.leaves(body):
        if isinstance(leaf, str):
            _filled_leaf(leaf, note)
    return found


def filled_body(body: Any, cells: Cells) -> Any:
    """Only texts change, and into texts, so no cell can add a field or name a secret."""

    def value_of(field: str) -> str:
        return _keyword(field, cells) if field in cells else f"{{{field}}}"

    return request_fields.with_leaves(
        body, lambda leaf: _filled_leaf(leaf, value_of) if isinstance(leaf, str) else leaf
    )


def _filled_leaf(text: str, value_of: Callable[[str], str]) -> str:
    """In GraphQL or JSON, a field stands in quotes or after a colon. Other braces are the language's own."""
    if not (_OPERATION.match(text) or "{" in _BODY_FIELD.sub("", text)):
        return _BODY_FIELD.sub(lambda field: value_of(field[1]), text)

    def spelled(field: str) -> str:
        return json.dumps(value_of(field), ensure_ascii=False)

    def fill(part: re.Match[str]) -> str:
        if not part["colon"]:
            return _BODY_FIELD.sub(lambda field: spelled(field[1])[1:-1], part[0])
        if (value := value_of(part[2])) == f"{{{part[2]}}}":
            return part[0]
        is_number = re.fullmatch(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?", value)
        return part["colon"] + (value if is_number else json.dumps(value, ensure_ascii=False))

    return _IN_CODE.sub(fill, text)


def _text(field: str, cells: Cells) -> str:
    cell = cells[field]
    if isinstance(cell, Marked) and cell.fault:
        raise Unusable(field, cell.fault)
    if not (text := text_of(cell).strip("\u200b\ufeff")):
        raise Blank(field)
    if "\ufffd" in text:
        raise Unusable(field, tr("has characters that could not be read"), cell)
    return text


def _keyword(field: str, cells: Cells) -> str:
    """Return a value as it would be typed into a search box: with plain spaces, and é as one character."""
    return unicodedata.normalize("NFC", _text(field, cells)).replace("\u00a0", " ")


def _address(field: str, cells: Cells) -> str:
    _text(field, cells)
    try:
        return address_in(cells[field])
    except ValueError as error:
        raise Unusable(field, str(error), cells[field]) from None


def _extended(url: str, path: str, query: str) -> str:
    """Add to a cell's address. Another path replaces its query and its route, and another route its own."""
    address, _, own_query = urls.for_request(url).partition("?")
    if path:
        return (address.rstrip("/") if path.startswith("/") else address) + path + query
    added = "&" + query[1:] if own_query and query.startswith("?") else query
    return urls.for_request(url) + added + ("" if "#" in query else urls.route_of(url))


def _host_part(field: str, cells: Cells, head: str) -> str:
    """Escapes do not work in a host, so a value that would need any is refused."""
    text = _text(field, cells)
    if head.endswith(f"//{{{field}}}"):
        fits = re.fullmatch(rf"{_HOST_PART.pattern}(?::\d+)?", text) and is_address(text)
    else:
        fits = _HOST_PART.fullmatch(text) and bool(text.strip("-_"))
    if not fits:
        raise Unusable(field, tr("cannot stand in the name of a site"), text)
    return text


def with_field(address: str, field: str) -> str:
    """Put a field where the keyword stands, or where the last field stood. Where that is unclear, change nothing."""
    if len(templates.fields_in(address)) == 1:
        return templates.filled(address, lambda _: field)
    value = (
        re.search(rf"[?&](?:{_USUAL_PARAMETERS})=([^&#]*)", address, re.IGNORECASE)
        or re.fullmatch(r"[^?#]*\?[^&=]+=([^&#]*)", address)
        or re.search(r"=()$", address)
    )
    return address[: value.start(1)] + field + address[value.end(1) :] if value and "{" not in address else address
