"""What one rule finds inside one fragment."""

from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import regex

from spidergui.core.base import limits
from spidergui.core.job.rules import Rule
from spidergui.core.read.budget import ReadBudget
from spidergui.core.read.document import Document
from spidergui.core.read.fragments import Attribute, Derived, Element, Fragment, JsonValue, TextSpan
from spidergui.core.read.json_paths import Node, Placed, entries_of, evaluate, placed
from spidergui.core.read.json_text import JsonText, Span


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


def find_values(rule: Rule, fragment: Fragment, document: Document, most: int) -> list[JsonValue]:
    """Each entry of an array is a match. Null is none."""
    source, within = json_in(fragment, document, is_itself=rule.path.expression.strip() == "@")
    if source is None:
        return []
    try:
        found = evaluate(rule.path.parsed, within)
    except (ValueError, RecursionError):  # As for a slice in steps of 0.
        return []
    locate, located = _Places(rule.path.parsed, source, fragment).span_of, document.source.located
    entries = enumerate(found if isinstance(found, list) else [found])
    matches = (JsonValue(source, value, located, partial(locate, at)) for at, value in entries if value is not None)
    return list(islice(matches, most))


def count_entries(rule: Rule, fragment: Fragment, document: Document) -> int:
    """Return how many entries the list that a rule reads has, with those that are null or lack what the path takes."""
    source, within = json_in(fragment, document)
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


def json_in(fragment: Fragment, document: Document, *, is_itself: bool = False) -> tuple[JsonText | None, Any]:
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
    with suppress(ValueError):
        if isinstance(fragment, TextSpan):
            place = fragment.place()
            return JsonText(fragment.html(), place and place[0])
        if isinstance(fragment, Element):
            text, written = fragment.node.text(), fragment.located()
            at, place = (written.html().find(text), written.place()) if written else (-1, None)
            return JsonText(text, place[0] + at if place and at >= 0 else None)
    with suppress(ValueError):  # In an attribute, its quotes are written as entities.
        return JsonText(fragment.value if isinstance(fragment, Attribute) else fragment.address(), None)
    return None


class Match(NamedTuple):
    fragment: Fragment
    groups: tuple[Fragment, ...] = ()  # Of a pattern with several, or the paragraphs of an article.


def find(
    rule: Rule, fragment: Fragment, document: Document, budget: ReadBudget, most: int | None = None
) -> list[Match]:
    most = 1 if rule.take == "first" else most or limits.ROWS_ON_PAGE + 1
    budget.rule = rule.name
    if rule.pattern:
        matches = _search(rule.pattern, fragment.text_span(), most, budget)
    elif rule.path:
        matches = list(map(Match, find_values(rule, fragment, document, most)))
    elif not rule.has_finder:
        matches = [Match(Derived("", str, ()))]
    elif rule.auto:
        from spidergui.core.read.article.auto import find_automatically

        found = find_automatically(rule.auto, fragment, document)
        matches = [Match(found, found.parts)] if found else []
    elif rule.cell:
        row = fragment.table_row()
        cell = row.source.tables.cell(row.node, rule.cell) if row else None
        matches = [] if row is None or cell is None else [Match(Element(row.source, cell))]
    elif rule.attr:
        having = (element for element in fragment.select(rule.selector) if rule.attr in element.node.attrs)
        matches = [Match(Attribute(one, rule.attr, one.node.attrs[rule.attr] or "")) for one in islice(having, most)]
    else:
        matches = list(map(Match, fragment.select(rule.selector, most)[:most]))
    budget.count_matches(len(matches))
    return matches


def _search(pattern: regex.Pattern[str], within: TextSpan, most: int, budget: ReadBudget) -> list[Match]:
    text = within.html()
    # The timeout runs on between matches, so they are collected before anything is done with them.
    found = budget.timed(lambda seconds: list(islice(pattern.finditer(text, timeout=seconds, concurrent=True), most)))

    def group(match: "regex.Match[str]", number: int) -> TextSpan:
        start, end = match.span(number)
        if start < 0:  # An optional group that took no part.
            start = end = match.start()
        return TextSpan(within.source, within.start + start, within.start + end, start == match.start())

    if pattern.groups <= 1:
        return [Match(group(match, pattern.groups)) for match in found]
    numbers = range(1, pattern.groups + 1)
    return [Match(group(match, 0), tuple(group(match, number) for number in numbers)) for match in found]
