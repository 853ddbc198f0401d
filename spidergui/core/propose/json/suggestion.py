"""From a JSON reply to whole sets of rules."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from spidergui.core.job.model import TOP, Job
from spidergui.core.language import tr, tr_count
from spidergui.core.propose.json.columns import JsonColumn, columns_in
from spidergui.core.propose.json.pager import JsonPager, find_pagers
from spidergui.core.propose.json.records import RecordList, find_records
from spidergui.core.propose.json.steps import EACH, path_of, plain
from spidergui.core.propose.naming import names_in, unused
from spidergui.core.propose.proposal import Entry, Proposal
from spidergui.core.propose.trial import try_out
from spidergui.core.read.document import Document

_MOST_LISTS = 5
_MOST_COLUMNS = 60
_NAMES_SHOWN = 8
_ROWS_TRIED = 20
NO_RECORDS = tr("No list of records was found, so these rules take the reply as one row.")
KEYS_LEFT_OUT = tr("The records stand under keys that they do not repeat, and no column has those.")


def for_reply(document: Document, *, is_entry: bool = False) -> list[Proposal]:
    top = document.json.value if document.json else None
    found = find_records(top)[:_MOST_LISTS]
    lists = []
    for records in found:
        proposal = for_records(records, TOP, names_in(None))
        if has_rows(proposal, document):
            lists.append(proposal if is_entry else _with_pager(proposal, document, records))
    whole = for_record(top, TOP, names_in(None))
    if not lists:
        return [replace(whole, warnings=(NO_RECORDS, *whole.warnings))]
    if not isinstance(top, dict):
        return lists
    return [whole, *lists] if _is_one_thing(top, found[0]) else [*lists, whole]


def for_detail(job: Job, document: Document, kind: str) -> Proposal:
    top = document.json.value if document.json else None
    # A hundred rules may be there already, and a job has room for only so many.
    proposal = for_record(top, kind, names_in(job), _MOST_COLUMNS // 2)
    return proposal if try_out(proposal, document, job, kind) else Proposal()


def for_record(
    value: Any, parent: str, taken: Collection[str], most: int = _MOST_COLUMNS, *, rows: int = 1
) -> Proposal:
    columns = [(parent, one, ()) for one in columns_in([value]) if one.steps]
    return _with_columns({}, columns, taken, tr_count(rows, "{count:,} row", "{count:,} rows"), most)


def for_records(records: RecordList, parent: str, taken: Collection[str]) -> Proposal:
    levels = [(records.outer, records.steps), (records, ())] if records.outer else [(records, ())]
    found = [(one, columns_in(one.values, without)) for one, without in levels]
    rules = records.rules(parent, {*taken, *(column.name(()) for _, columns in found for column in columns)})
    columns = [(name, column, one.headers) for name, (one, own) in zip(rules, found, strict=True) for column in own]
    where = path_of([step for one, _ in levels for step in one.steps if step is not EACH])
    rows = tr("Rows") if records.outer else tr_count(len(records.values), "{count:,} row", "{count:,} rows")
    proposal = _with_columns(
        rules, columns, taken, rows if where == "@" else tr("{rows} in {where}", rows=rows, where=where), _MOST_COLUMNS
    )
    if records.keys and records.keys[0] not in map(str, records.values[0].values()):
        return replace(proposal, warnings=(*proposal.warnings, KEYS_LEFT_OUT))
    return proposal


def has_rows(proposal: Proposal, document: Document) -> bool:
    trial = try_out(proposal, document, most_matches=_ROWS_TRIED)
    return bool(trial and trial.reading.rows)


def pager_for(document: Document, records: RecordList) -> JsonPager | str:
    """Return the surest pager that leads somewhere new or rightly nowhere, or else what to tell the user."""
    pagers, if_none = find_pagers(document, records)
    frame = records.outermost.rules(TOP, ())
    for pager in pagers:
        trial = try_out(Proposal(frame | {"next": pager.rule}), document, most_matches=_ROWS_TRIED)
        if trial and not any(link.fault or link.url == document.page.url for link in trial.reading.next):
            return pager
    return if_none


def _with_pager(proposal: Proposal, document: Document, records: RecordList) -> Proposal:
    pager = pager_for(document, records)
    if isinstance(pager, str):
        return replace(proposal, warnings=(*proposal.warnings, pager))
    rules = {**proposal.rules, unused("next", proposal.rules): pager.rule}
    return replace(proposal, rules=rules, warnings=proposal.warnings + pager.warnings)


def _with_columns(
    frame: dict[str, Entry],
    columns: Sequence[tuple[str, JsonColumn, Sequence[str]]],
    taken: Collection[str],
    rows: str,
    most: int,
) -> Proposal:
    # A record's own fields get the room, and the plain names, before those of what is in it.
    nearest = sorted(range(len(columns)), key=lambda at: (EACH in columns[at][1].steps, len(columns[at][1].steps)))
    used, names = {*taken, *frame}, {}
    for at in nearest[:most]:
        names[at] = columns[at][1].name(used, columns[at][2])
        used.add(names[at])
    kept = {names[at]: columns[at] for at in sorted(names)}
    left_out = len(columns) - len(kept)
    more = tr(" and {number} more", number=len(kept) - _NAMES_SHOWN) if len(kept) > _NAMES_SHOWN else ""
    shown = ", ".join(list(kept)[:_NAMES_SHOWN]) or tr("no values")
    return Proposal(
        frame | {name: column.rule(parent) for name, (parent, column, _) in kept.items()},
        title=tr("{rows}: {columns}", rows=rows, columns=shown + more),
        warnings=(tr("The first {most} columns are taken, and {left_out:,} left out.", most=most, left_out=left_out),)
        if left_out
        else (),
        addresses={name: column.address for name, (_, column, _) in kept.items() if column.address},
    )


def _is_one_thing(top: dict[str, Any], best: RecordList) -> bool:
    """A product has a name of its own, and its pictures or tags are not what the reply is about."""
    keys = set(map(plain, top))
    is_named = "id" in keys and keys & {"name", "title"} and not keys & {"total", "count", "page", "next"}
    is_only_tags = not isinstance(best.values[0], dict | list) and len(best.values) < len(top)
    return bool(is_named or is_only_tags)
