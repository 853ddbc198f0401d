"""What one rule finds inside one piece."""

from itertools import islice
from typing import NamedTuple

import regex

from spidergui.core import limits
from spidergui.core.job.rules import Rule
from spidergui.core.read.document import Document
from spidergui.core.read.json_finding import find_values
from spidergui.core.read.pieces import Attribute, Derived, Element, Fragment, TextSpan
from spidergui.core.read.watch import ReadBudget


class Match(NamedTuple):
    piece: Fragment
    groups: tuple[Fragment, ...] = ()  # Of a pattern with several, or the paragraphs of an article.


def find(rule: Rule, piece: Fragment, document: Document, watch: ReadBudget, most: int | None = None) -> list[Match]:
    most = 1 if rule.take == "first" else most or limits.ROWS_ON_PAGE + 1
    watch.rule = rule.name
    if rule.pattern:
        matches = _search(rule.pattern, piece.stretch(), most, watch)
    elif rule.path:
        matches = list(map(Match, find_values(rule, piece, document, most)))
    elif not rule.has_finder:
        matches = [Match(Derived("", str, ()))]
    elif rule.auto:
        from spidergui.core.read.automatic import find_automatically

        found = find_automatically(rule.auto, piece, document)
        matches = [Match(found, found.parts)] if found else []
    elif rule.cell:
        row = piece.table_row()
        cell = row.source.tables.cell(row.node, rule.cell) if row else None
        matches = [] if row is None or cell is None else [Match(Element(row.source, cell))]
    elif rule.attr:
        having = (element for element in piece.select(rule.selector) if rule.attr in element.node.attrs)
        matches = [Match(Attribute(one, rule.attr, one.node.attrs[rule.attr] or "")) for one in islice(having, most)]
    else:
        matches = list(map(Match, piece.select(rule.selector, most)[:most]))
    watch.count_matches(len(matches))
    return matches


def _search(pattern: regex.Pattern[str], within: TextSpan, most: int, watch: ReadBudget) -> list[Match]:
    text = within.html()
    # The timeout runs on between matches, so they are collected before anything is done with them.
    found = watch.timed(lambda seconds: list(islice(pattern.finditer(text, timeout=seconds, concurrent=True), most)))

    def group(match: "regex.Match[str]", number: int) -> TextSpan:
        start, end = match.span(number)
        if start < 0:  # An optional group that took no part.
            start = end = match.start()
        return TextSpan(within.source, within.start + start, within.start + end, start == match.start())

    if pattern.groups <= 1:
        return [Match(group(match, pattern.groups)) for match in found]
    numbers = range(1, pattern.groups + 1)
    return [Match(group(match, 0), tuple(group(match, number) for number in numbers)) for match in found]
