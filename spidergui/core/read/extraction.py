"""Applies a tree of rules to one page, for its rows and the requests for its next pages."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeVar

from spidergui.core.base import limits, urls
from spidergui.core.base.cells import as_text
from spidergui.core.base.faults import Cause, Fault, PageError, skipped
from spidergui.core.base.request import Request
from spidergui.core.base.translation import tr
from spidergui.core.job.finders import JsonFinder
from spidergui.core.job.rules import BY_ROWS, Rule, Take, on_page, repeats_on_page
from spidergui.core.read import links
from spidergui.core.read.budget import ReadBudget
from spidergui.core.read.document import Document, Link
from spidergui.core.read.fragments import Attribute, Derived, Element, Fragment, JsonValue
from spidergui.core.read.json_matches import count_entries
from spidergui.core.read.json_text import json_as_text
from spidergui.core.read.matches import Match, find

_NO_MORE = ("0", "0.0", "false", "no", "n")
_MOST_DIGITS = 18

Result = TypeVar("Result")

_ADDRESS_ATTRIBUTES = ("href", *links.IMAGE_ATTRIBUTES)


def by_link(current: Request, link: Link) -> Link:
    """Return the request for a linked page, with the method and body of the current one."""
    return link if link.fault else Link(current.with_url(link.url))


def by_parameter(current: Request, rule: Rule, fragment: Fragment, rows: int, encoding: str) -> Link | None:
    """Return the current request with its parameter moved on, or None if the match says that there is no more."""
    value: str | int | float = fragment.text()
    if isinstance(fragment, JsonValue) and isinstance(fragment.value, int | float):
        value = fragment.value
    if rule.has_finder and _means_no_more(value, rule):
        return None
    url, body = current.url, current.fields
    holder, name = _place_in(body, rule.param)
    if holder is not None and name not in holder and urls.parameter(url, rule.param) is not None:
        holder = None  # An API may take its search in the body, and its page in the query.
    now = urls.parameter(url, rule.param) if holder is None else holder.get(name)
    if rule.step:
        # Offsets start at 0, but page numbers at either 0 or 1, and the wrong guess would lose a page.
        count = "0" if now in (None, "") and rule.step != 1 else str(now)
        if not _is_whole_number(count):
            reason = tr(
                'The request has no number in "{param}" to count on from. Give it the first page\'s.', param=rule.param
            )
            return Link(Request(f"{rule.param}={'' if now is None else now}"), skipped(Cause.BAD_LINK, reason))
        value = int(count) + (rows if rule.step == BY_ROWS else rule.step)
    if holder is None:
        url = urls.with_parameter(url, rule.param, as_text(value), encoding)
    elif not rule.step and (cursor := _array_cursor(fragment)):
        holder[name] = cursor
    else:
        holder[name] = _typed_like(now, value)
    if len(url) > limits.URL_LENGTH:
        reason = tr("The address is longer than the limit of {limit:,} characters.", limit=limits.URL_LENGTH)
        return Link(Request(url[:200]), skipped(Cause.LIMIT, reason))
    return Link(Request.with_fields(url, body))


def _means_no_more(value: str | int | float, rule: Rule) -> bool:
    """Tell whether a value ends the paging. For a pager that does not count, 0 may be a cursor."""
    return value is False or value == "" or (bool(rule.step) and str(value).lower() in _NO_MORE)


def _is_whole_number(text: str) -> bool:
    return text.isdecimal() and len(text) <= _MOST_DIGITS


def _place_in(body: Any, param: str) -> tuple[dict[str, Any] | None, str]:
    """Return the table that holds a parameter, and its key. Dots lead into inner tables, as in variables.after."""
    if not (isinstance(body, dict) and body):
        return None, param
    outer, dot, rest = param.partition(".")
    while dot and param not in body and isinstance(body.get(outer), dict):
        body, param = body[outer], rest
        outer, dot, rest = param.partition(".")
    return body, param


def _array_cursor(fragment: Fragment) -> list[Any]:
    """Return a cursor that is an array of plain values, as Elasticsearch's search_after is, or an empty list."""
    values = fragment.value if isinstance(fragment, JsonValue) and isinstance(fragment.value, list) else []
    return [json_as_text(value) if isinstance(value, str | dict | list) else value for value in values]


def _typed_like(earlier: Any, value: str | int | float) -> str | int | float:
    """Return a value in the type of the earlier one. An API that was sent "1" may refuse 2, and the other way round."""
    if isinstance(earlier, str) and earlier:
        return as_text(value)
    if type(earlier) is int and isinstance(value, str) and _is_whole_number(value):
        return int(value)
    return value


class Memo:
    """A cache of results that lasts for as long as each pass over a page uses them."""

    def __init__(self) -> None:
        self._earlier: dict[Hashable, Any] = {}
        self._current: dict[Hashable, Any] = {}

    def begin_pass(self) -> None:
        """Forget whatever the last pass did not use."""
        self._earlier, self._current = self._current, {}

    def recall(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        """Return the result for a key, computing it unless this pass or the last has it."""
        result: Result | None = self._current.get(key)
        if result is None:
            result = self._current[key] = self._earlier.get(key) or compute()
        return result


class RawCell(NamedTuple):
    """A cell before cleaning, with the fragment that it came from."""

    text: str
    fragment: Fragment
    detail: tuple[str, Link] | None = None  # The rule that follows this cell, and where to.
    number: int | float | None = None  # Of a JSON value or a computed one that is a number.


RawRow = dict[str, RawCell]


class Extraction:
    """One pass of rules over a document."""

    def __init__(self, document: Document, budget: ReadBudget, memo: Memo, most_matches: int | None) -> None:
        self._memo = memo
        self._most_matches = most_matches
        self._document = document
        self._budget = budget
        self._counts_entries = False
        self._pager_matches: list[tuple[Rule, Fragment]] = []
        self.matches: defaultdict[str, list[Match]] = defaultdict(list)
        self.entries: Counter[str] = Counter()  # The length of each JSON list. Its nulls are entries, but no matches.

    def page_rows(self, rules: Sequence[Rule]) -> list[RawRow]:
        """Return the rows that the outermost rules give, without the empty ones."""
        url = self._document.url
        self._counts_entries = any(rule.step == BY_ROWS for rule in on_page(rules))
        rules = [rule for rule in rules if not rule.on_url or urls.has_keyword(url, rule.on_url)]
        lists = [rule.name for rule in rules if repeats_on_page(rule)]
        if len(lists) > 1:
            reason = tr(
                'The lists "{lists}" and "{other_lists}" both apply to this address, and would pair wrongly.',
                lists=lists[0],
                other_lists=lists[1],
            )
            raise PageError(Fault(Cause.RULE, reason))
        return [row for row in self._rows(rules, self._document.whole) if row]

    def next_links(self, rows: int, encoding: str) -> list[Link]:
        """Return the next pages, once it is known how many rows this one has."""
        current = self._document.page.request
        found = {}
        for rule, fragment in self._pager_matches:
            if rule.param:
                link = by_parameter(current, rule, fragment, rows, encoding)
            elif link := self._link(self._address(fragment)):
                link = by_link(current, link)
            if link:
                found[link.request] = link
        return list(found.values())

    def _rows(self, rules: Sequence[Rule], fragment: Fragment) -> list[RawRow]:
        """Return the rows that sibling rules find in a fragment.

        A rule that finds nothing keeps the row: a book with no price is still a book.
        """
        rows: list[RawRow] = [{}]
        for rule in rules:
            most = self._most_matches if rule.repeats else None
            key = rule.identity, id(fragment), most, self._document.link_settings
            _, matches, found = self._memo.recall(key, partial(self._apply, rule, fragment, most))
            self.matches[rule.name] += matches
            if self._counts_entries and rule.repeats and isinstance(rule.finder, JsonFinder):
                self.entries[rule.name] += count_entries(rule.finder, fragment, self._document)
            if rule.is_pager:
                self._pager_matches += ((rule, match.fragment) for match in matches)
                continue
            if children := rule.same_page_children:
                pairs = zip(matches, found, strict=True)
                found = [cells | inner for match, cells in pairs for inner in self._rows(children, match.fragment)]
            if rule.take is Take.JOINED:
                found = [_joined(found)]
            # Repeating rules lie on one chain, so this product never pairs two unrelated lists.
            if found:
                rows = [row | cells for row in rows for cells in found]
        return rows

    def _apply(self, rule: Rule, fragment: Fragment, most: int | None) -> tuple[Fragment, list[Match], list[RawRow]]:
        """Return a rule's matches and the cells of each, with the fragment, whose id must stay its own in the memo."""
        matches = find(rule, fragment, self._document, self._budget, most)
        return fragment, matches, [self._cells(rule, match) for match in matches]

    def _cells(self, rule: Rule, match: Match) -> RawRow:
        cells = {}
        for column, group in rule.columns.items():
            cell = self._cell(rule, match.fragment if group is None else match.groups[group - 1])
            if cell.text:
                self._budget.count_characters(len(cell.text))
                cells[column] = cell
        return cells

    def _cell(self, rule: Rule, fragment: Fragment) -> RawCell:
        if rule.follow:
            address = self._address(fragment)
            if link := self._link(address):
                if rule.is_download and not link.fault:
                    link = Link(Request(link.url, is_download=True))
                return RawCell(links.absolute(self._document, address), fragment, (rule.name, link))
            return RawCell("", fragment)
        if isinstance(fragment, JsonValue):
            return RawCell(fragment.text(), fragment, None, fragment.number)
        if isinstance(fragment, Attribute) and fragment.name in _ADDRESS_ATTRIBUTES:
            return RawCell(links.absolute(self._document, fragment.address()), fragment)
        text = fragment.html() if rule.html else fragment.text()
        if isinstance(fragment, Derived):
            # Only its parts are marked in the source, so the cell points at the first of them.
            return RawCell(text, fragment.parts[0] if fragment.parts else fragment, None, fragment.number)
        return RawCell(text, fragment)

    def _link(self, address: str) -> Link | None:
        return links.link_to(self._document, address) or links.scripted(address)

    def _address(self, fragment: Fragment) -> str:
        """Return where a click on the fragment would lead: a dummy href leaves that to the onclick."""
        address = "" if isinstance(fragment, JsonValue) and fragment.value is False else fragment.address()
        element = fragment.element if isinstance(fragment, Attribute) else fragment
        if isinstance(element, Element) and "onclick" in element.node.attrs:
            clicked = links.clicked_address(element.node)
            if address == element.node.attrs["onclick"] or links.link_to(self._document, address) is None:
                return clicked or f"javascript:{element.node.attrs['onclick'] or ''}"
        return address


def _joined(rows: list[RawRow]) -> RawRow:
    """Return the rows as one, with each column's cells separated by semicolons."""
    by_column = defaultdict(list)
    for row in rows:
        for column, cell in row.items():
            by_column[column].append(cell)
    return {
        column: RawCell("; ".join(cell.text for cell in cells), cells[0].fragment)
        for column, cells in by_column.items()
    }
