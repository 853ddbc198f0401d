"""The writer's view of one run's rows, and of the detail pages that they wait for."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from spidergui.core.base.cells import Value, first_missing, key_of
from spidergui.core.job.model import Job
from spidergui.core.store.database import Store
from spidergui.core.store.position import IS_DISCOVERED, RowPosition
from spidergui.core.store.records import Records
from spidergui.core.store.schema import EXPORTED, IS_EXPORTED, RowState

_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


class AwaitedPage(NamedTuple):
    visit: int
    pager: int = 0
    number: int = 1
    has_rows: bool = False


@dataclass(slots=True)
class PendingRow:
    """A row, with all that decides where it stands and what it still lacks."""

    position: RowPosition
    cells: dict[str, Value]
    unread: list[str]
    pages: list[int]
    waits: dict[str, AwaitedPage]


def count_rows(store: Store, run_id: int) -> int:
    total: int = store.value(f"SELECT count(*) FROM table_row WHERE run = ? AND {IS_EXPORTED}", run_id)
    return total


class Rows:
    def __init__(self, store: Store, run_id: int, job: Job) -> None:
        self._store = store
        self._run = run_id
        self._job = job
        self.records = Records(store, run_id, job)
        self.records.name_anew_if_needed()
        self.count = count_rows(store, run_id)

    def add(self, pending: PendingRow) -> None:
        self._insert(pending, *self._verdict(pending))

    def add_bare(self, pending: PendingRow, reason: str) -> None:
        self._insert(pending, RowState.BARE, None, reason)

    def _insert(self, pending: PendingRow, state: RowState, key: bytes | None, lacks: str | None) -> None:
        lacks_a_page = bool(lacks or pending.waits.keys() - self._job.downloads.keys())
        change = self.records.change_of(
            pending.cells, is_partial=bool(pending.waits or lacks), lacks_a_page=lacks_a_page
        )
        row_id = self._store.sql(
            """INSERT INTO table_row
            (run, state, page_place, place, cells, unread, top_page, pages, last_page, key, lacks, change)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)""",
            *(self._run, state, *pending.position),
            _encode([pending.cells.get(column, "") for column in self._job.columns]),
            _encode(pending.unread) if pending.unread else None,
            *(
                pending.pages[0],
                _encode(pending.pages),
                next(filter(None, reversed(pending.pages)), 0),
                key,
                lacks,
                change,
            ),
        ).lastrowid
        for rule, wait in pending.waits.items():
            self._store.sql(
                "INSERT INTO wait (row_id, rule, visit, pager, number, has_rows) VALUES (?, ?, ?, ?, ?, ?)",
                row_id,
                rule,
                *wait,
            )
        self.count += state in EXPORTED

    def _verdict(self, pending: PendingRow) -> tuple[RowState, bytes | None, str | None]:
        if pending.waits:
            return (
                RowState.PAGING if any(wait.has_rows for wait in pending.waits.values()) else RowState.OPEN,
                None,
                None,
            )
        if lacks := first_missing(pending.cells, self._job.require):
            return RowState.INCOMPLETE, None, lacks
        # Which of two duplicates comes first is known only when the run is settled.
        key = key_of(pending.cells, self._job.key)
        is_known = key and self._store.value("SELECT 1 FROM table_row WHERE run = ? AND key = ?", self._run, key)
        return RowState.DUPLICATE if is_known else RowState.KEPT, key, None

    def awaited_rules(self, visit_id: int) -> list[str]:
        if not self._job.has_waits:
            return []
        return [rule for (rule,) in self._store.sql("SELECT DISTINCT rule FROM wait WHERE visit = ?", visit_id)]

    def take_waiting(self, visit_id: int, rule: str) -> Iterator[PendingRow]:
        """Remove and yield the rows that wait for a page under a rule."""
        waiting = self._store.sql("SELECT row_id FROM wait WHERE visit = ? AND rule = ?", visit_id, rule).fetchall()
        for (row_id,) in waiting:
            yield self.take(row_id)

    def take(self, row_id: int) -> PendingRow:
        """Remove a row, and return it."""
        state, page_place, place, cells, unread, pages = self._store.sql(
            "SELECT state, page_place, place, cells, unread, pages FROM table_row WHERE id = ?", row_id
        ).fetchone()
        found = self._store.sql("SELECT rule, visit, pager, number, has_rows FROM wait WHERE row_id = ?", row_id)
        waits = {name: AwaitedPage(*wait) for name, *wait in found}
        self._store.sql("DELETE FROM table_row WHERE id = ?", row_id)
        self._store.sql("DELETE FROM wait WHERE row_id = ?", row_id)
        self.count -= state in EXPORTED
        by_column = dict(zip(self._job.columns, json.loads(cells), strict=True))
        position = RowPosition(page_place, place)
        return PendingRow(position, by_column, json.loads(unread or "[]"), json.loads(pages), waits)

    def remove_page(self, visit_id: int) -> int:
        """Remove the rows that began on a page, and return how many there were. Not those that waited for it."""
        of_page = "FROM table_row WHERE run = ? AND top_page = ?"
        if self._job.input.file:
            of_page = f"FROM table_row WHERE +run = ? AND top_page = ? AND {IS_DISCOVERED}"
        self.count -= self._store.value(f"SELECT count(*) {of_page} AND {IS_EXPORTED}", self._run, visit_id)
        self._store.sql(f"DELETE FROM wait WHERE row_id IN (SELECT id {of_page})", self._run, visit_id)
        return self._store.sql(f"DELETE {of_page}", self._run, visit_id).rowcount

    def redirect(self, old_visit: int, new_visit: int) -> None:
        self._store.sql("UPDATE wait SET visit = ? WHERE visit = ?", new_visit, old_visit)
