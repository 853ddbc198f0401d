"""What a `json` rule finds inside a piece."""

from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any

from spidergui.core.job.rules import Rule
from spidergui.core.read.document import Document
from spidergui.core.read.json_paths import Node, Placed, entries_of, evaluate, placed
from spidergui.core.read.json_text import JsonText, Span
from spidergui.core.read.pieces import Attribute, Element, Fragment, JsonValue, TextSpan


class _Places:
    """Where the matches of one search stand. Only the preview asks, so it is worked out late."""

    __slots__ = ("_path", "_source", "_spans", "_start")

    def __init__(self, path: Node, source: JsonText, start: Fragment) -> None:
        self._path, self._source, self._start = path, source, start
        self._spans: list[Span | None] | None = None

    def span_of(self, index: int) -> Span | None:
        if self._spans is None:
            source, start = self._source, self._start
            if isinstance(start, JsonValue) and start.source is source:
                within = Placed(start.value, start.locate())
            else:
                within = Placed(source.value, source.span_of(source.value))
            found = placed(self._path, within, source)
            entries = entries_of(found, source) if isinstance(found.value, list) else [found]
            self._spans = [entry.span for entry in entries]
        return self._spans[index]


def find_values(rule: Rule, piece: Fragment, document: Document, most: int) -> list[JsonValue]:
    """Each entry of an array is a match. Null is none."""
    source, within = json_in(piece, document, is_itself=rule.path.expression.strip() == "@")
    if source is None:
        return []
    try:
        found = evaluate(rule.path.parsed, within)
    except (ValueError, RecursionError):  # As for a slice in steps of 0.
        return []
    locate, located = _Places(rule.path.parsed, source, piece).span_of, document.source.located
    entries = enumerate(found if isinstance(found, list) else [found])
    matches = (JsonValue(source, value, located, partial(locate, at)) for at, value in entries if value is not None)
    return list(islice(matches, most))


def count_entries(rule: Rule, piece: Fragment, document: Document) -> int:
    """Return how many entries the list that a rule reads has, with those that are null or lack what the path takes."""
    source, within = json_in(piece, document)
    path = rule.path.parsed
    if path["type"] == "subexpression" and (last := path["children"][-1])["type"] == "projection":
        path = path | {"children": [*path["children"][:-1], last["children"][0]]}
    elif path["type"] == "projection":  # As in edges[].node, which leaves out the nulls.
        path = path["children"][0]
    try:
        found = None if source is None else evaluate(path, within)
    except (ValueError, RecursionError):
        return 0
    return len(found) if isinstance(found, list) else int(found is not None)


def json_in(piece: Fragment, document: Document, *, is_itself: bool = False) -> tuple[JsonText | None, Any]:
    if piece is document.whole:
        return document.json, document.json and document.json.value
    if isinstance(piece, JsonValue) and (is_itself or not isinstance(piece.value, str)):
        return piece.source, piece.value
    # Each of a script's columns asks for it, and it may be megabytes.
    if document.inner_json is None or document.inner_json[0] is not piece:
        document.inner_json = piece, _read(piece)
    source = document.inner_json[1]
    return source, source and source.value


def _read(piece: Fragment) -> JsonText | None:
    with suppress(ValueError):
        if isinstance(piece, TextSpan):
            place = piece.place()
            return JsonText(piece.html(), place and place[0])
        if isinstance(piece, Element):
            text, written = piece.node.text(), piece.located()
            at, place = (written.html().find(text), written.place()) if written else (-1, None)
            return JsonText(text, place[0] + at if place and at >= 0 else None)
    with suppress(ValueError):  # In an attribute, its quotes are written as entities.
        return JsonText(piece.value if isinstance(piece, Attribute) else piece.address(), None)
    return None
