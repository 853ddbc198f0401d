"""From a click on a JSON value to a rule for all its like."""

from collections.abc import Sequence
from typing import Any

from spidergui.core import limits
from spidergui.core.job.model import TOP, Job
from spidergui.core.job.rules import Rule, on_page, read_rules
from spidergui.core.language import tr
from spidergui.core.propose.json.columns import column_at
from spidergui.core.propose.json.records import RecordList, find_records
from spidergui.core.propose.json.steps import EACH, steps_to
from spidergui.core.propose.json.suggestion import pager_for
from spidergui.core.propose.naming import names_in, unused
from spidergui.core.propose.proposal import Entry, Proposal
from spidergui.core.propose.trial import try_out
from spidergui.core.read.document import Document
from spidergui.core.read.json_finding import find_values
from spidergui.core.read.pieces import Fragment, JsonValue

_LISTS_TRIED = 8


def pick_value(job: Job, document: Document, kind: str, offset: int, wanted_name: str = "") -> Proposal | None:
    """Propose a column for the value at an offset. It is the last of the rules."""
    source = document.json
    if source is None or kind not in job.page_rules:
        return None
    lists, taken = find_records(source.value)[:_LISTS_TRIED], names_in(job)
    steps, value = steps_to(source, source.value, offset)
    if lists and not wanted_name and (proposal := _next_page(job, document, kind, lists[0], steps)):
        return proposal
    frame: dict[str, Entry] = {}
    parent, record = _innermost(job.page_rules[kind], document, offset) or (kind, source.value)
    headers = next((one.headers for one in lists if any(record is row for row in one.values)), ())
    if not any(rule.repeats for rule in on_page(job.page_rules[kind])):
        reserved = {*taken, wanted_name, *(step for step in steps if isinstance(step, str))}
        for records in lists:
            # On a row's own page, a short array is a fact about that row.
            is_fact = not isinstance(records.values[0], dict | list) and (kind != TOP or records is not lists[0])
            rules = read_rules(records.outermost.rules(TOP, reserved))
            if not is_fact and (found := _innermost(list(rules.values()), document, offset)):
                chosen = records if records.outer and _holds(records, found[1], document, offset) else records.outermost
                frame, headers = chosen.rules(kind, reserved), chosen.headers
                roots = [rule for rule in read_rules(chosen.rules(TOP, reserved)).values() if not rule.parent]
                parent, record = _innermost(roots, document, offset) or found
                break
    steps, value = steps_to(source, record, offset)
    column = column_at(steps, value, is_row=parent != kind)
    if parent == kind and EACH in column.steps and isinstance(steps[0], int) and len(record) < 3:
        column = column._replace(steps=steps, is_joined=isinstance(value, list))  # The parts of a wrapper are unlike.
    name = unused(wanted_name, taken | frame.keys()) if wanted_name else column.name(taken | frame.keys(), headers)
    addresses = {name: column.address} if column.address else {}
    proposal = Proposal(frame | {name: column.rule(parent)}, title=name, addresses=addresses)
    return proposal if try_out(proposal, document, job, kind, most_matches=1) else None


def _holds(records: RecordList, outer_record: Any, document: Document, offset: int) -> bool:
    assert document.json
    return steps_to(document.json, outer_record, offset)[0][: len(records.steps)] == records.steps


def _innermost(
    rules: Sequence[Rule], document: Document, offset: int, within: Fragment | None = None
) -> tuple[str, Any] | None:
    """Return the innermost rule that can hold a column and has a match around an offset, with that match."""
    for rule in rules:
        if rule.path and not rule.follow and rule.take != "joined" and (rule.repeats or rule.children):
            matches = find_values(rule, within or document.whole, document, limits.ROWS_ON_PAGE if rule.repeats else 1)
            if match := next((one for one in matches if _is_around(one, offset)), None):
                return _innermost(rule.children, document, offset, match) or (rule.name, match.value)
    return None


def _is_around(match: JsonValue, offset: int) -> bool:
    place = match.place()
    return place is not None and place[0] <= offset < place[1]


def _next_page(job: Job, document: Document, kind: str, records: RecordList, steps: object) -> Proposal | None:
    pager = pager_for(document, records)
    if isinstance(pager, str) or not pager.source or pager.source != steps:
        return None
    present = [rule.name for rule in job.page_rules[kind] if rule.follow == "next"]
    rule = pager.rule if kind == TOP else {"in": kind, **pager.rule}
    name = present[0] if present else unused("next", names_in(job))
    proposal = Proposal({name: rule}, title=tr("The next page"), warnings=pager.warnings)
    return proposal if try_out(proposal, document, job, kind, most_matches=1) else None
