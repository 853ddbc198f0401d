"""What a json rule finds in a page, or in JSON that stands inside one."""

from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any

from spidergui.core.job.finders import JsonFinder
from spidergui.core.read.document import Document
from spidergui.core.read.fragments import Element, Fragment, JsonValue, TextSpan
from spidergui.core.read.json_paths import Node, Placed, entries_of, evaluate, placed
from spidergui.core.read.json_text import JsonText, Span


class _Places:
    """Where the matches of one search stand. Only the preview needs that, so it is computed on demand."""

    __slots__ = ("_path", "_source", "_spans", "_start")

    def __init__(self, path: Node, source: JsonText, start: Fragment) -> None:
        self._path = path
        self._source = source
        self._start = start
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


def find_values(finder: JsonFinder, fragment: Fragment, document: Document, most: int) -> list[JsonValue]:
    """Return the values at a path. Each entry of an array is a match, and null is none."""
    source, within = json_in(fragment, document, is_itself=finder.expression.strip() == "@")
    if source is None:
        return []
    try:
        found = evaluate(finder.tree, within)
    except (ValueError, RecursionError):  # As for a slice in steps of 0.
        return []
    places = _Places(finder.tree, source, fragment)
    matches = (
        JsonValue(source, value, document.source.located, partial(places.span_of, index))
        for index, value in enumerate(found if isinstance(found, list) else [found])
        if value is not None
    )
    return list(islice(matches, most))


def count_entries(finder: JsonFinder, fragment: Fragment, document: Document) -> int:
    """Return how many entries the list that a rule reads has, with those that are null or lack what the path takes."""
    source, within = json_in(fragment, document)
    path = finder.tree
    if path["type"] == "subexpression" and (last := path["children"][-1])["type"] == "projection":
        path = path | {"children": [*path["children"][:-1], last["children"][0]]}
    elif path["type"] == "projection":  # As in edges[].node, which leaves out the nulls.
        path = path["children"][0]
    try:
        found = None if source is None else evaluate(path, within)
    except (ValueError, RecursionError):
        return 0
    return len(found) if isinstance(found, list) else int(found is not None)


def json_in(fragment: Fragment, document: Document, *, is_itself: bool = False) -> tuple[JsonText | None, Any]:
    """Return the JSON text that a fragment is or holds, and the value from which paths start."""
    if fragment is document.whole:
        return document.json, document.json and document.json.value
    if isinstance(fragment, JsonValue) and (is_itself or not isinstance(fragment.value, str)):
        return fragment.source, fragment.value
    # Each of a script's columns asks for it, and it may be megabytes.
    if document.inner_json is None or document.inner_json[0] is not fragment:
        document.inner_json = fragment, _read(fragment)
    source = document.inner_json[1]
    return source, source and source.value


def _read(fragment: Fragment) -> JsonText | None:
    """Parse a fragment's text as JSON, keeping its place in the page where that is known."""
    with suppress(ValueError):
        if isinstance(fragment, TextSpan):
            place = fragment.place()
            return JsonText(fragment.html(), place[0] if place else None)
        if isinstance(fragment, Element):
            text = fragment.node.text()
            place = fragment.place()
            index = fragment.html().find(text) if place else -1
            return JsonText(text, place[0] + index if place and index >= 0 else None)
    with suppress(ValueError):  # In an attribute, its quotes are written as entities.
        return JsonText(fragment.address(), None)
    return None
