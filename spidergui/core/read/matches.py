"""What one rule finds inside one fragment."""

from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any, NamedTuple, assert_never

import regex

from spidergui.core.base import limits
from spidergui.core.job.finders import AutoFinder, CellFinder, CssFinder, JsonFinder, RegexFinder, XPathFinder
from spidergui.core.job.rules import Rule, Take
from spidergui.core.read.budget import ReadBudget
from spidergui.core.read.document import Document
from spidergui.core.read.fragments import Derived, Element, Fragment, JsonValue, TextSpan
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


def find_values(finder: JsonFinder, fragment: Fragment, document: Document, most: int) -> list[JsonValue]:
    """Each entry of an array is a match. Null is none."""
    source, within = json_in(fragment, document, is_itself=finder.expression.strip() == "@")
    if source is None:
        return []
    try:
        found = evaluate(finder.tree, within)
    except (ValueError, RecursionError):  # As for a slice in steps of 0.
        return []
    locate, located = _Places(finder.tree, source, fragment).span_of, document.source.located
    entries = enumerate(found if isinstance(found, list) else [found])
    matches = (JsonValue(source, value, located, partial(locate, at)) for at, value in entries if value is not None)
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
        return JsonText(fragment.address(), None)
    return None


class Match(NamedTuple):
    fragment: Fragment
    groups: tuple[Fragment, ...] = ()  # Of a pattern with several, or the parts of a derived text.


def find(
    rule: Rule, fragment: Fragment, document: Document, budget: ReadBudget, most: int | None = None
) -> list[Match]:
    """Return a rule's matches in a fragment. `most` cuts a list short."""
    budget.rule = rule.name
    most = 1 if rule.take is Take.FIRST else most or limits.ROWS_ON_PAGE + 1
    matches = _matches(rule, fragment, document, budget, most)
    budget.count_matches(len(matches))
    return matches


def _matches(rule: Rule, fragment: Fragment, document: Document, budget: ReadBudget, most: int) -> list[Match]:
    match rule.finder:
        case CssFinder(selector):
            return _first(fragment.select(selector, None if rule.attr else most), rule.attr, most)
        case XPathFinder() as finder:
            from spidergui.core.read.xpath import find_by_xpath

            return _first(find_by_xpath(finder, fragment, document, budget), rule.attr, most)
        case RegexFinder(pattern):
            return _search(pattern, fragment.text_span(), most, budget)
        case CellFinder(number):
            return _cell(fragment, number)
        case JsonFinder() as finder:
            return list(map(Match, find_values(finder, fragment, document, most)))
        case AutoFinder(part):
            from spidergui.core.read.article.auto import find_automatically

            found = find_automatically(part, fragment, document)
            return _first([found] if found else [], "", most)
        case None:  # A pager that counts goes on from every page.
            return [Match(Derived("", str, ()))]
        case _:
            assert_never(rule.finder)


def _first(found: Iterable[Fragment], attribute: str, most: int) -> list[Match]:
    """Return the first fragments as matches. With an attribute, an element gives that, and is skipped without it."""
    if attribute:
        taken = (fragment.attribute(attribute) if isinstance(fragment, Element) else fragment for fragment in found)
        found = filter(None, taken)
    return [Match(first, first.parts if isinstance(first, Derived) else ()) for first in islice(found, most)]


def _cell(fragment: Fragment, number: int) -> list[Match]:
    row = fragment.table_row()
    if row is None:
        return []
    cell = row.source.tables.cell(row.node, number)
    return [] if cell is None else [Match(Element(row.source, cell))]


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
