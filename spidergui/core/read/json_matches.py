"""What a json rule finds in a page or in JSON inside one, and where each value stands."""

from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from jmespath.visitor import TreeInterpreter

from spidergui.core.base.text import Span
from spidergui.core.job.finders import JsonFinder
from spidergui.core.read.document import Document
from spidergui.core.read.fragments import Element, Fragment, JsonValue, TextSpan
from spidergui.core.read.json_text import JsonText

Node = Any  # Of the tree that jmespath parses a path into.


class _Interpreter(TreeInterpreter):
    """Evaluates a JMESPath, and gives null where jmespath would raise.

    One record with a null or a text where the others have a number must not cost a filter all its rows.
    """

    def visit_comparator(self, node: Node, value: Any) -> Any:
        try:
            return super().visit_comparator(node, value)
        except TypeError:
            return None

    def visit_function_expression(self, node: Node, value: Any) -> Any:
        try:
            return super().visit_function_expression(node, value)
        except (ValueError, TypeError, ArithmeticError):
            return None


evaluate = _Interpreter().visit


class Placed(NamedTuple):
    """A value with its place in the JSON text."""

    value: Any
    span: Span | None = None
    parts: "list[Placed] | None" = None  # Of an array that the path has put together.


def placed(node: Node, at: Placed, source: JsonText) -> Placed:
    """Return what `evaluate` does, with places. A value that is worked out, such as a sum, has none."""
    kind, children = node["type"], node["children"]
    if kind == "field":
        if not isinstance(at.value, dict):
            return Placed(None)
        return Placed(at.value.get(node["value"]), source.spans_in(at.value).get(node["value"]))
    if kind in ("subexpression", "index_expression", "pipe"):
        for child in children:
            at = placed(child, at, source)
        return at
    if kind in ("current", "identity"):
        return at
    if kind == "index" and isinstance(at.value, list) and -len(at.value) <= node["value"] < len(at.value):
        index = node["value"] % len(at.value)
        return at.parts[index] if at.parts else Placed(at.value[index], source.spans_in(at.value).get(index))
    if kind in ("or_expression", "and_expression"):
        left = placed(children[0], at, source)
        return placed(children[1], at, source) if _is_false(left.value) == (kind == "or_expression") else left
    if kind == "function_expression" and node["value"] == "not_null":
        options = (placed(child, at, source) for child in children)
        return next((option for option in options if option.value is not None), Placed(None))
    if (parts := _put_together(node, at, source)) is not None:
        return Placed([part.value for part in parts], None, parts)
    return Placed(value := evaluate(node, at.value), source.span_of(value))


def entries_of(at: Placed, source: JsonText) -> list[Placed]:
    """Return the entries of an array or object, each with its place."""
    if at.parts is not None:
        return at.parts
    spans = source.spans_in(at.value)
    pairs = at.value.items() if isinstance(at.value, dict) else enumerate(at.value)
    return [Placed(entry, spans.get(key) or source.span_of(entry)) for key, entry in pairs]


def _put_together(node: Node, at: Placed, source: JsonText) -> list[Placed] | None:
    """Return the entries of an array that the path builds, or None if this node builds none."""
    kind, children = node["type"], node["children"]
    if kind == "slice" and isinstance(at.value, list):
        return entries_of(at, source)[slice(*children)]
    if kind == "multi_select_list" and at.value is not None:
        return [placed(child, at, source) for child in children]
    if kind not in ("flatten", "projection", "filter_projection", "value_projection"):
        return None
    base = placed(children[0], at, source)
    if not isinstance(base.value, dict if kind == "value_projection" else list):
        return None
    entries = entries_of(base, source)
    if kind == "flatten":
        return [
            inner
            for entry in entries
            for inner in (entries_of(entry, source) if type(entry.value) is list else [entry])
        ]
    if kind == "filter_projection":
        entries = [entry for entry in entries if not _is_false(evaluate(children[2], entry.value))]
    return [found for entry in entries if (found := placed(children[1], entry, source)).value is not None]


def _is_false(value: Any) -> bool:
    """Tell whether JMESPath takes a value for false. Zero is true."""
    return value is None or value is False or value in ("", [], {})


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
