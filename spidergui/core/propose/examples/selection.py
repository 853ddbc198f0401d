"""A regex rule for a range that the user selected in the source."""

import re
from itertools import islice

from spidergui.core.job.model import Job
from spidergui.core.job.rules import descend
from spidergui.core.propose.examples.contexts import patterns_around, with_group_named
from spidergui.core.propose.examples.finder import (
    FinderCandidate,
    Scope,
    column_kept,
    scope_of_rule,
    scopes_of,
    with_finder,
)
from spidergui.core.propose.examples.labels import name_from
from spidergui.core.propose.naming import free_name, names_in
from spidergui.core.propose.proposal import Proposal
from spidergui.core.propose.trial import try_out
from spidergui.core.read.document import Document
from spidergui.core.read.pieces import Span

_SHORTLIST = 40
_LABEL = re.compile(r"""(?:([^\W\d][\w ]{0,29})(?:[:：]|</(?:dt|th)>)(?:\s|<[^>]*>)*|class="([a-z_-]+)">\s*)$""")


def pattern_for(
    job: Job | None, document: Document, kind: str, start: int, end: int, rule: str = ""
) -> Proposal | None:
    """Return None if no short pattern takes exactly that range. With `rule`, replace that rule's finder."""
    if not (0 <= start < end <= len(document.text) and document.text[start:end].strip()):
        return None
    place = start, end
    old = job.data["rules"][rule] if job and rule in job.rules else {}
    name = rule or free_name(_name_before(document.text, start), names_in(job))
    columns = [one for one in job.rules[rule].columns if one != rule] if job and old else []
    scopes = [scope_of_rule(job, document, kind, rule)] if job and old else []
    # A rule can move to the list around the selection, but not into itself or what is in it.
    inner = {one.name for one in descend([job.rules[rule]])} if job and old else set()
    lists = [scope for scope in scopes_of(job, document, kind) if scope.parent not in inner]
    for scope in lists[:-1] + scopes + lists[-1:]:
        for finder in _patterns(document, scope, place, takes_all=old.get("take", "first") != "first"):
            entry = with_finder(old, FinderCandidate(regex=_named(finder.regex, columns)))
            if scope.parent != old.get("in", ""):
                kept = {key: value for key, value in entry.items() if key not in ("in", "on_url")}
                entry = ({"in": scope.parent} if scope.parent else {}) | kept
            proposal = Proposal(column_kept(job, scope.parent, {name, *names_in(job)}) | {name: entry}, title=name)
            trial = try_out(proposal, document, job, kind)
            if trial and any(match.piece.place() == place for match in trial.trace.matches.get(name, [])):
                return proposal
    return None


def _patterns(document: Document, scope: Scope, place: Span, *, takes_all: bool) -> list[FinderCandidate]:
    within = scope.around(place)
    if within is None:
        return []
    untried = sorted(set(patterns_around(document.text, place, within.place() or place)), key=_rank)
    exact = (one for one in untried if (found := one.pieces(document, [within])[0]) and found.place() == place)
    # A rule that takes every match need not meet the selection first.
    shortlist = untried[:_SHORTLIST] if takes_all else list(islice(exact, _SHORTLIST if scope.pieces[1:] else 3))
    if scope.pieces[1:]:
        shortlist.sort(key=lambda finder: -scope.filled_by(finder, document))
    return shortlist


def _named(pattern: str, columns: list[str]) -> str:
    """A column that was a pattern's only named group keeps its name."""
    return with_group_named(pattern, columns[0]) if len(columns) == 1 else pattern


def _rank(finder: FinderCandidate) -> tuple[float, int, str]:
    return finder.cost, len(finder.regex), finder.regex


def _name_before(text: str, start: int) -> str:
    label = _LABEL.search(text[max(start - 200, 0) : start])
    return name_from(label[1] or label[2]) if label else "value"
