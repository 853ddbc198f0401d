"""What a `json` rule finds inside a piece."""

import re
from collections import Counter
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any

from spidergui.core.job.rules import Rule
from spidergui.core.read.document import Document
from spidergui.core.read.json_text import JsonText
from spidergui.core.read.pieces import Attribute, Element, JsonValue, Piece, Stretch

_LAST_NAME = re.compile(r'(?:"([^"]*)"|(\w+))(?:\[[^\[\]]*\])*\s*$')


def find_values(rule: Rule, piece: Piece, document: Document, most: int) -> list[JsonValue]:
    """Each entry of an array is a match. Null is none."""
    source, within = _json_in(piece, document, is_itself=rule.path.expression.strip() == "@")
    if source is None:
        return []
    try:
        found = rule.path.search(within)
    except (ValueError, TypeError):  # As when a function meets a null: a missing value is an empty cell.
        return []
    named = _LAST_NAME.search(rule.path.expression[-300:])
    last_name, seen = (named[1] or named[2]) if named else "", Counter[int]()

    def match(index: int, value: Any) -> JsonValue:
        seen[id(value)] += 1
        if isinstance(found, list) and not isinstance(value, dict | list):
            locate = partial(source.span_in_list, found, index, within, last_name, seen[id(value)] - 1)
        else:
            locate = partial(source.span_of, value, within, last_name)
        return JsonValue(source, value, document.source.located, locate)

    entries = enumerate(found if isinstance(found, list) else [found])
    return list(islice((match(index, value) for index, value in entries if value is not None), most))


def _json_in(piece: Piece, document: Document, *, is_itself: bool) -> tuple[JsonText | None, Any]:
    if piece is document.whole:
        return document.json, document.json and document.json.value
    if isinstance(piece, JsonValue) and (is_itself or not isinstance(piece.value, str)):
        return piece.source, piece.value
    # Each of a script's columns asks for it, and it may be megabytes.
    if document.inner_json is None or document.inner_json[0] is not piece:
        document.inner_json = piece, _read(piece)
    source = document.inner_json[1]
    return source, source and source.value


def _read(piece: Piece) -> JsonText | None:
    with suppress(ValueError):
        if isinstance(piece, Stretch):
            place = piece.place()
            return JsonText(piece.html(), place and place[0])
        if isinstance(piece, Element):
            text, written = piece.node.text(), piece.located()
            at, place = (written.html().find(text), written.place()) if written else (-1, None)
            return JsonText(text, place[0] + at if place and at >= 0 else None)
    with suppress(ValueError):  # In an attribute, its quotes are written as entities.
        return JsonText(piece.value if isinstance(piece, Attribute) else piece.address(), None)
    return None
