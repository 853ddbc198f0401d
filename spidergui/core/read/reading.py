"""`read_page`: the one way in which the crawl and the preview get rows and links from a page."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from spidergui.core.job.model import TOP, Job
from spidergui.core.job.rules import Rule, descend, on_page
from spidergui.core.read import links
from spidergui.core.read.cleaning import clean
from spidergui.core.read.document import Document, Link
from spidergui.core.read.finding import Match
from spidergui.core.read.memo import Memo
from spidergui.core.read.pieces import Piece
from spidergui.core.read.rows import Extraction, RawRow
from spidergui.core.read.watch import Watch
from spidergui.core.table import Value, digest

# A page that moves on this soon, and holds nothing, is only a signpost.
_SIGNPOST_SECONDS = 10
# A detail page that lingers is there to be read, as "Sold out" is, and what follows it is not the row's.
_DETAIL_SIGNPOST_SECONDS = 1


@dataclass(slots=True)
class Row:
    """The cells that one page gives to a row. Empty ones are left out."""

    cells: dict[str, Value] = field(default_factory=dict)
    unread: list[str] = field(default_factory=list)  # Columns that a cleaning step could not read.
    details: dict[str, Link] = field(default_factory=dict)  # By the rule that follows them.


@dataclass(slots=True)
class Reading:
    """A page under the top-level rules, or under those in one detail rule."""

    rule: str
    rows: list[Row]
    next: list[Link]
    blank: Row  # What a parent row gets from a detail page without rows.
    fingerprint: bytes | None  # Shared by pages of a pager that repeat each other. None for an empty list.


@dataclass(slots=True)
class PageResult:
    readings: list[Reading]
    discovered: list[Link]
    forward: Link | None = None  # The page is nothing but a meta refresh to this.


@dataclass(slots=True)
class Trace:
    """Where everything came from, for showing it."""

    memo: Memo
    most_matches: int | None = None  # Of each list, for a first glance at a long one.
    matches: dict[str, list[Match]] = field(default_factory=dict)
    pieces: list[dict[str, Piece]] = field(default_factory=list)  # For each row, by column.


def read_page(
    job: Job, document: Document, kinds: Sequence[str], watch: Watch, *, discover: bool, trace: Trace | None = None
) -> PageResult:
    """Read a document as each of these kinds of page: TOP, or the name of a detail rule."""
    discovered = links.discover(document) if discover else []
    refresh = links.refresh(document)
    if refresh and refresh.seconds == 0:
        return PageResult([], [], refresh.link)
    readings = [_read(job, document, kind, watch, trace) for kind in kinds]
    watch.rule = ""
    if refresh and refresh.seconds <= (_SIGNPOST_SECONDS if set(kinds) <= {TOP} else _DETAIL_SIGNPOST_SECONDS):
        has_rows = any(reading.rows or reading.next for reading in readings)
        if not has_rows and all(link == refresh.link for link in discovered):
            return PageResult(readings, discovered, refresh.link)
    return PageResult(readings, discovered)


def _read(job: Job, document: Document, kind: str, watch: Watch, trace: Trace | None) -> Reading:
    rules = job.page_rules[kind]
    memo = trace.memo if trace else Memo()
    extraction = Extraction(document, watch, memo, trace.most_matches if trace else None)
    raw_rows = extraction.page_rows(rules)
    if trace:
        trace.matches |= extraction.matches
        trace.pieces += ({column: cell.piece for column, cell in row.items()} for row in raw_rows)
    cleaner = _Cleaner(job, rules, document, watch, memo)
    rows = list(map(cleaner.row, raw_rows))
    fingerprint = _fingerprint(job, document, extraction, raw_rows) if kind in job.paged else None
    return Reading(kind, rows, list(extraction.next_links.values()), cleaner.row({}), fingerprint)


def _fingerprint(job: Job, document: Document, extraction: Extraction, rows: list[RawRow]) -> bytes | None:
    cells = [[(column, cell.text) for column, cell in row.items()] for row in rows]
    lists = [matches for name, matches in extraction.matches.items() if job.rules[name].repeats]
    if any(lists) and rows:
        return digest(cells)
    if lists and not job.links.discover:
        return None
    # Without a list, equal rows prove little: every page of a section may have the same heading.
    other_links = [link.url for link in links.discover(document) if link.url not in extraction.next_links]
    return digest([cells, document.whole.text(), other_links])


class _Cleaner:
    def __init__(self, job: Job, rules: Sequence[Rule], document: Document, watch: Watch, memo: Memo) -> None:
        self._memo = memo
        self._document = document
        self._watch = watch
        # Each column that has steps, its steps and their name, its rule,
        # and the detail rule that will fill it if the row has that link.
        self._cleaned = [
            (column, job.clean[column], repr(job.clean[column]), inner.name, "" if inner is rule else rule.name)
            for rule in on_page(rules)
            for inner in (descend([rule]) if rule.follow else [rule])
            for column in inner.columns
            if job.clean.get(column)
        ]

    def row(self, raw: RawRow) -> Row:
        row = Row({column: cell.text for column, cell in raw.items()})
        row.details = dict(cell.detail for cell in raw.values() if cell.detail)
        self._watch.count_characters(sum(len(cell.text) for cell in raw.values()))
        for column, steps, steps_name, rule, detail_rule in self._cleaned:
            if detail_rule in row.details:
                continue
            text = raw[column].text if column in raw else ""
            self._watch.rule = rule
            work = partial(clean, text, steps, self._document, self._watch)
            row.cells[column], unread = self._memo.recall((steps_name, text), work)
            if unread:
                row.unread.append(column)
            if row.cells[column] == "":
                del row.cells[column]
        return row
