"""One way to find a value, and the fragments of a page in which it is tried."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, assert_never

from spidergui.core.base.errors import JobError
from spidergui.core.base.faults import PageError
from spidergui.core.base.text import Span
from spidergui.core.job.finders import FINDERS, AutoFinder, CellFinder, CssFinder, JsonFinder, RegexFinder, XPathFinder
from spidergui.core.job.model import Job
from spidergui.core.job.rules import Rule, on_page, read_rules
from spidergui.core.propose.naming import free_name
from spidergui.core.propose.proposal import Entry, Proposal, try_out
from spidergui.core.read import links
from spidergui.core.read.budget import ReadBudget
from spidergui.core.read.document import Document
from spidergui.core.read.fragments import Fragment
from spidergui.core.read.matches import find

_PATTERN_SECONDS = 0.1
_SAMPLED_ROWS = 40


@dataclass(frozen=True)
class FinderCandidate:
    """With `regex` and also `css` or `cell`, the pattern runs inside the element."""

    css: str = ""
    attr: str = ""
    regex: str = ""
    cell: int = 0
    auto: str = ""
    cost: float = field(default=0, compare=False)  # The lower, the likelier it is to hold on other pages.

    def dearer(self, extra: float) -> "FinderCandidate":
        return replace(self, cost=self.cost + extra)

    @property
    def keys(self) -> Entry:
        given = {"css": self.css, "attr": self.attr, "regex": self.regex, "cell": self.cell, "auto": self.auto}
        return {key: value for key, value in given.items() if value}

    def rules(self, name: str, parent: str, taken: Container[str]) -> dict[str, Entry]:
        where = {"in": parent} if parent else {}
        if not ((self.css or self.cell) and self.regex):
            return {name: where | self.keys}
        area = free_name(f"{name}_area", taken)
        return {area: where | replace(self, regex="").keys, name: {"in": area, "regex": self.regex}}

    def fragments(self, document: Document, within: Sequence[Fragment]) -> list[Fragment | None]:
        """Return what it finds in each fragment. This sifts many finders quickly; `try_out` has the last word."""
        found: list[Fragment | None] = list(within)
        budget = ReadBudget(_PATTERN_SECONDS)
        try:
            rules = read_rules({"row": {"regex": "."}} | self.rules("value", "row", ()))
            for rule in list(rules.values())[1:]:
                matches = [find(rule, fragment, document, budget) if fragment else [] for fragment in found]
                found = [first[0].fragment if first else None for first in matches]
        except (JobError, PageError):
            return [None] * len(within)
        return found

    def texts(self, document: Document, within: Sequence[Fragment]) -> list[str]:
        is_address = self.attr in ("href", "src") and not self.regex
        return [
            "" if fragment is None else links.absolute(document, fragment.address()) if is_address else fragment.text()
            for fragment in self.fragments(document, within)
        ]


class Scope(NamedTuple):
    """Where a new rule would stand: its parent's name, and that parent's fragments on the page."""

    parent: str
    fragments: Sequence[Fragment]

    def around(self, place: Span) -> Fragment | None:
        for fragment in self.fragments:
            if (bounds := fragment.place()) and bounds[0] <= place[0] and place[1] <= bounds[1]:
                return fragment
        return None

    def filled_by(self, finder: FinderCandidate, document: Document) -> float:
        """Return the share of the fragments that give a value. The same one in all is a caption, and counts less."""
        sample = self.fragments[:: len(self.fragments) // _SAMPLED_ROWS + 1]
        texts = list(filter(None, finder.texts(document, sample)))
        return len(texts) / len(sample) - 0.1 * (len(set(texts)) == 1)


def scopes_of(job: Job | None, document: Document, kind: str) -> list[Scope]:
    """Return the lists on the page, innermost first, and then the page itself."""
    page = Scope(kind, [document.whole])
    lists = [rule.name for rule in on_page(job.page_rules[kind]) if rule.repeats and not rule.follow] if job else []
    trial = try_out(Proposal(), document, job, kind) if lists else None
    if trial is None:
        return [page]
    found = [Scope(name, [match.fragment for match in trial.trace.matches.get(name, [])]) for name in reversed(lists)]
    return [scope for scope in found if scope.fragments] + [page]


def scope_of_rule(job: Job, document: Document, kind: str, rule: str) -> Scope:
    parent = job.rules[rule].parent
    if parent == kind:
        return Scope(kind, [document.whole])
    trial = try_out(Proposal(), document, job, kind)
    return Scope(parent, [match.fragment for match in trial.trace.matches.get(parent, [])] if trial else [])


def column_kept(job: Job | None, parent: str, taken: Container[str]) -> dict[str, Entry]:
    """A rule stops being a column once another is in it, so its text moves to a rule of its own."""
    rule = job.rules.get(parent) if job else None
    if rule is None or rule.children or rule.follow or parent not in rule.columns:
        return {}
    return {free_name(f"{parent}_text", taken): {"in": parent} | _whole_match_of(rule)}


def _whole_match_of(rule: Rule) -> Entry:
    """Return a finder that, inside a rule, takes all of that rule's match."""
    match rule.finder:
        case JsonFinder():
            return {"json": "@"}
        case XPathFinder():
            return {"xpath": "."}
        case CssFinder() if not rule.attr:
            return {"css": ":scope"}
        case CssFinder() | RegexFinder() | CellFinder() | AutoFinder() | None:
            return {"regex": ".+"}
        case _:
            assert_never(rule.finder)


def with_finder(entry: Entry, finder: FinderCandidate) -> Entry:
    """Return a rule that finds its fragment in another way, with its other keys as they were."""
    where = {key: entry[key] for key in ("in", "on_url") if key in entry}
    return where | finder.keys | {key: value for key, value in entry.items() if key not in (*FINDERS, "attr")}
