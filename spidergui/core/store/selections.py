"""The readers' queries: which visits or rows, in which order, and with which columns."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from peewee import JOIN, SQL, Cast, Expression, fn

from spidergui.core.job.model import Job
from spidergui.core.job.rules import OWN_COLUMNS
from spidergui.core.store.schema import EXPORTED, QUEUES, PagerPage, RowState, State, TableRow, Visit, Wait
from spidergui.core.table import Value

NOT_REACHED = "The detail page was not reached."
VISIT_COLUMNS = ("url", "depth", "reason", "state", "attempts", "found_on")
RowKind = Literal["all", "open", "filled", "empty", "unread", "incomplete", "duplicate", "repeated"]


@dataclass(frozen=True)
class VisitSelection:
    queue: str
    cause: str | None = None
    ids: tuple[int, ...] = ()
    repeated_pages: bool = False

    def columns(self, job: Job) -> tuple[str, ...]:
        return VISIT_COLUMNS

    def query(self, run_id: int, job: Job) -> Any:
        return self.visits(run_id)

    def visits(self, run_id: int) -> Any:
        """Select each visit's id and then its columns."""
        parent = Visit.alias("parent")
        query = (
            Visit.select(Visit.id, Visit.url, Visit.depth, Visit.reason, Visit.state, Visit.attempts, parent.url)
            .join(parent, JOIN.LEFT_OUTER, on=parent.id == Visit.parent)
            .where(Visit.run == run_id, Visit.state.in_(QUEUES[self.queue]))
        )
        if self.cause is not None:
            query = query.where(Visit.cause == self.cause)
        if self.ids:
            query = query.where(Visit.id.in_(self.ids))
        if self.repeated_pages:
            query = query.where(Visit.id.in_(PagerPage.select(PagerPage.visit).where(PagerPage.repeats.is_null(False))))
        if self.queue == "run":
            return query.order_by(Visit.state, Visit.priority, Visit.id)
        return query.order_by(Visit.id)

    def narrowed(self, query: Any, job: Job, search: str, column: int | None, *, descending: bool) -> Any:
        if search:
            query = query.where(_contains(Visit.url, search) | _contains(Visit.reason, search))
        if column is not None:
            field = query.selected_columns[1 + column]
            query = query.order_by(field.desc() if descending else field, Visit.id)
        return query

    def values(self, found: Sequence[Any]) -> list[Value]:
        return ["" if value is None else value for value in found[1:]]

    @property
    def id_field(self) -> Any:
        return Visit.id


@dataclass(frozen=True)
class RowSelection:
    kind: RowKind = "all"
    column: str = ""

    def columns(self, job: Job) -> tuple[str, ...]:
        return *job.columns, *OWN_COLUMNS

    def query(self, run_id: int, job: Job) -> Any:
        """Select each row's id, cells, URL and error, in the export's order."""
        awaited = Visit.alias("awaited")
        reason = fn.iif(awaited.state.in_((State.ERROR, State.SKIPPED)), awaited.reason, NOT_REACHED)
        errors = (
            Wait.select(fn.group_concat(reason, "; "))
            .join(awaited, on=awaited.id == Wait.visit)
            .where(Wait.row_id == TableRow.id)
        )
        url = Visit.select(Visit.url).where(Visit.id == TableRow.last_page)
        return (
            TableRow.select(TableRow.id, TableRow.cells, url, errors)
            .where(TableRow.run == run_id, self._condition(run_id, job))
            .order_by(TableRow.page_place, TableRow.place)
        )

    def _condition(self, run_id: int, job: Job) -> Any:
        exported = TableRow.state.in_(EXPORTED)
        match self.kind:
            case "open" | "duplicate":
                return TableRow.state == self.kind
            case "incomplete":
                return (TableRow.state == RowState.INCOMPLETE) & (TableRow.lacks == self.column)
            case "filled":
                return exported & (cell_at(job.columns.index(self.column)) != "")
            case "empty":
                return exported & (cell_at(job.columns.index(self.column)) == "")
            case "unread":
                return exported & is_unread(self.column)
            case "repeated":
                twin = TableRow.alias("twin")
                kept = twin.select(twin.cells).where(twin.run == run_id, twin.state == RowState.KEPT)
                return exported & TableRow.cells.in_(kept.group_by(twin.cells).having(fn.count(twin.id) > 1))
        return exported

    def narrowed(self, query: Any, job: Job, search: str, column: int | None, *, descending: bool) -> Any:
        url, errors = query.selected_columns[2:]
        if search:
            in_cells = SQL("EXISTS (SELECT 1 FROM json_each(cells) WHERE value GLOB ?)", [_glob(search)])
            query = query.where(in_cells | _contains(url, search) | _contains(errors, search))
        if column is not None:
            value = [*map(cell_at, range(len(job.columns))), fn.trim(url), fn.trim(errors)][column]
            # By number first, so that "9" comes before "10" even in a column that was not cleaned.
            keys = [Cast(value, "REAL"), fn.lower(value)]
            query = query.order_by(
                *(key.desc() if descending else key for key in keys), TableRow.page_place, TableRow.place
            )
        return query

    def values(self, found: Sequence[Any]) -> list[Value]:
        return [*json.loads(found[1]), found[2], found[3] or ""]

    @property
    def id_field(self) -> Any:
        return TableRow.id


Selection = VisitSelection | RowSelection


def cell_at(index: int) -> Any:
    return fn.json_extract(TableRow.cells, f"$[{index}]")


def is_unread(column: str) -> Any:
    return SQL("(unread IS NOT NULL AND EXISTS (SELECT 1 FROM json_each(unread) WHERE value = ?))", [column])


def _contains(field: Any, search: str) -> Any:
    return Expression(field, "GLOB", _glob(search))


def _glob(search: str) -> str:
    """Return a pattern for the text in either letter case. LIKE would know only English letters."""
    return f"*{''.join(map(_either_case, search[:200]))}*"


def _either_case(character: str) -> str:
    cases = {case for case in (character, character.lower(), character.upper()) if len(case) == 1}
    return f"[{''.join(cases)}]" if len(cases) > 1 or character in "*?[" else character
