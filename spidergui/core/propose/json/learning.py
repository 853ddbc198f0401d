"""Rules that find given values in JSON."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from spidergui.core.job.model import NO_START, Job, read_job
from spidergui.core.language import tr
from spidergui.core.propose.examples.text import folded
from spidergui.core.propose.json.columns import column_at
from spidergui.core.propose.json.picking import pick_value
from spidergui.core.propose.json.records import find_records
from spidergui.core.propose.json.steps import Steps, entries, path_of
from spidergui.core.propose.json.suggestion import pager_for
from spidergui.core.propose.naming import names_in, unused
from spidergui.core.propose.proposal import Entry, Proposal, not_learned
from spidergui.core.propose.trial import try_out
from spidergui.core.read.document import Document
from spidergui.core.read.json_finding import json_in
from spidergui.core.read.json_text import spelled
from spidergui.core.read.pieces import Fragment

_PLACES_COMPARED = 200


def learn_values(job: Job | None, document: Document, values: dict[str, str], kind: str) -> Proposal:
    assert document.json
    source, growing = document.json, job or read_job("", {"start": NO_START})
    is_new = not growing.rules
    rules: dict[str, Entry] = {}
    columns, warnings = [], []
    places = {
        name: [
            source.spans_in(holder)[key][0] for (*_, key), holder in _places_of(value, source.value) if key is not None
        ]
        for name, value in values.items()
    }
    # The values are of one record, so the rarest tells which of the others' places is meant.
    anchor = min(filter(None, places.values()), key=len, default=[0])[0]
    for wanted, offsets in places.items():
        nearest = min(offsets, key=lambda offset: abs(offset - anchor), default=None)
        picked = None if nearest is None else pick_value(growing, document, kind, nearest, wanted.strip() or "value")
        trial = picked and try_out(picked, document, growing, kind, most_matches=1)
        if not (picked and trial):
            warnings.append(not_learned(wanted, values[wanted], is_on_page=bool(offsets)))
            continue
        growing, rules = trial.job, {**rules, **picked.rules}
        columns.append(picked.title)
        if picked.title != wanted.strip():
            warnings.append(
                tr(
                    'The name "{wanted}" cannot be used, so the new column is "{title}".',
                    wanted=wanted,
                    title=picked.title,
                )
            )
    proposal = Proposal(rules, title=", ".join(columns), warnings=tuple(warnings))
    return _with_pager(proposal, growing, document) if is_new else proposal


def paths_to(value: str, pieces: Sequence[Fragment], document: Document) -> Iterator[str]:
    """Yield the paths that give a value inside any of some pieces."""
    seen = set()
    for piece in pieces:
        for steps, _ in _places_of(value, json_in(piece, document)[1]):
            for path in (path_of(column_at(steps, value, is_row=True).steps), path_of(steps)):
                if path not in seen:
                    seen.add(path)
                    yield path


def _with_pager(proposal: Proposal, job: Job, document: Document) -> Proposal:
    """The pager goes before the last column, which callers take the last rule to be."""
    assert document.json
    paths = {rule["json"] for rule in proposal.rules.values() if rule.get("take") == "each"}
    for records in find_records(document.json.value)[:1]:
        is_taken = any(rule["json"] in paths for rule in records.outermost.rules("", ()).values())
        if is_taken and not isinstance(pager := pager_for(document, records), str):
            *first, last = proposal.rules.items()
            rules = dict([*first, (unused("next", names_in(job)), pager.rule), last])
            return replace(proposal, rules=rules, warnings=proposal.warnings + pager.warnings)
    return proposal


def _places_of(typed: str, top: Any) -> Iterator[tuple[Steps, Any]]:
    """Yield the way to each value that reads as typed, with what holds it. Those nearest to the top come first."""
    wanted, left = folded(typed), _PLACES_COMPARED
    holders: deque[tuple[Steps, Any]] = deque([((), top)] if wanted else [])
    while holders and left > 0:
        steps, holder = holders.popleft()
        for key, entry in entries(holder):
            if isinstance(entry, dict | list):
                holders.append(((*steps, key), entry))
            elif _reads_as(entry, wanted):
                left -= 1
                yield (*steps, key), holder


def _reads_as(value: Any, wanted: str) -> bool:
    if type(value) is float and "." in wanted:  # 9.50 is written so, and read as 9.5.
        return repr(value).rstrip("0") == wanted.rstrip("0")
    return folded(value if isinstance(value, str) else str(value) if type(value) is int else spelled(value)) == wanted
