"""Every record that a job has seen, and whether a row is new, changed or unchanged against them."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from spidergui.core.job.model import TOP, Job
from spidergui.core.store.database import Store
from spidergui.core.store.schema import Change, Run
from spidergui.core.store.selections import RowSelection
from spidergui.core.store.standings import load_note, save_note
from spidergui.core.table import Value, as_text, digest, key_of

Cells = Mapping[str, Value]
_OF_ALL_RUNS = 0
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


class Fills(NamedTuple):
    rows: int
    filled: dict[str, int]


class _Record(NamedTuple):
    id: int
    cells: dict[str, Value]
    error: str
    first_run: int
    changed_run: int


class Records:
    """A row is *partial* if a page of it is missing. Its empty cells then say nothing, and change nothing."""

    def __init__(self, store: Store, run_id: int, job: Job, table: str = "record") -> None:
        self._store, self._run, self._job, self._table = store, run_id, job, table
        self._list_columns = [column for column in job.columns if _is_on_the_list(job, column)]
        self._has_any = bool(store.value(f"SELECT 1 FROM {table}"))

    def name_anew_if_needed(self) -> None:
        """Under another key, records that differed may be one. All are kept, since the key may be changed back."""
        naming = [list(self._job.key), list(self._job.columns), self._list_columns]
        if naming != load_note(self._store, _OF_ALL_RUNS, "record names"):
            self.name_anew()
            save_note(self._store, _OF_ALL_RUNS, "record names", naming)

    def name_anew(self) -> None:
        after = 0
        select = f"SELECT id, cells FROM {self._table} WHERE id > ? ORDER BY id LIMIT 1000"
        while batch := [(number, json.loads(cells)) for number, cells in self._store.sql(select, after)]:
            self._store.many(
                f"UPDATE {self._table} SET identity = ?, stub = ? WHERE id = ?",
                [(self._identity(cells), self._stub(cells), number) for number, cells in batch],
            )
            after = batch[-1][0]

    def change_of(self, cells: Cells, *, is_partial: bool) -> Change:
        record = self._find(cells, is_partial=is_partial)
        if record is None or record.first_run == self._run:
            return Change.NEW
        is_changed = record.changed_run == self._run or self._differs(record, cells, is_partial=is_partial)
        return Change.CHANGED if is_changed else Change.UNCHANGED

    def had_whole(self, list_cells: Cells) -> bool:
        """Tell whether an earlier run had this row of a list, with all its pages."""
        # The stub of an input's row is the same for all that its pages give, so it proves nothing.
        is_by_stub = not self._job.input.file or key_of(list_cells, self._job.key) is not None
        record = self._find(list_cells, is_partial=is_by_stub)
        return record is not None and record.first_run < self._run and not record.error

    def take_in(self, run: Run) -> Fills:
        """Add a run's rows."""
        selection, filled, rows = RowSelection(), Counter[str](), 0
        columns = selection.columns(run, self._job)
        for found in self._store.rows(selection.query(run, self._job)):
            cells = dict(zip(columns, selection.values(found), strict=True))
            self._note(cells, str(cells.pop("_url")), str(cells.pop("_error")))
            filled.update(column for column, value in cells.items() if value != "")
            rows += 1
        return Fills(rows, {column: filled[column] for column in self._job.columns})

    def count(self) -> int:
        count: int = self._store.value(f"SELECT count(DISTINCT identity) FROM {self._table}")
        return count

    def all(self) -> Iterator[dict[str, Value]]:
        """Yield each record once, in the order in which they were first seen."""
        found = self._store.sql(
            f"""SELECT cells, url, error FROM {self._table} AS one
            WHERE id = (SELECT id FROM {self._table} WHERE identity = one.identity ORDER BY last_run DESC, id LIMIT 1)
            ORDER BY id"""
        )
        return (json.loads(cells) | {"_url": url, "_error": error} for cells, url, error in found)

    def _note(self, cells: dict[str, Value], url: str, error: str) -> None:
        record = self._find(cells, is_partial=bool(error))
        if record is None:
            self._has_any = True
            self._store.sql(
                f"""INSERT INTO {self._table} (identity, stub, cells, url, error, first_run, changed_run, last_run)
                VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?6, ?6)""",
                *(self._identity(cells), self._stub(cells), _encode(cells), url, error, self._run),
            )
            return
        changed_run = self._run if self._differs(record, cells, is_partial=bool(error)) else record.changed_run
        merged = record.cells | {column: value for column, value in cells.items() if value != "" or not error}
        self._store.sql(
            f"""UPDATE {self._table} SET identity = ?, stub = ?, cells = ?, url = coalesce(?, url), error = ?,
            changed_run = ?, last_run = ? WHERE id = ?""",
            *(self._identity(merged), self._stub(merged), _encode(merged), None if error else url),
            *(record.error and error, changed_run, self._run, record.id),
        )

    def _find(self, cells: Cells, *, is_partial: bool) -> _Record | None:
        if not self._has_any:
            return None
        if is_partial and key_of(cells, self._job.key) is None:
            return self._latest("stub = ?", self._stub(cells))
        found = self._latest("identity = ?", self._identity(cells))
        if found is None and not is_partial and self._job.has_waits:
            return self._latest("stub = ? AND error != ''", self._stub(cells))
        return found

    def _latest(self, condition: str, value: bytes) -> _Record | None:
        found = self._store.sql(
            f"""SELECT id, cells, error, first_run, changed_run FROM {self._table}
            WHERE {condition} ORDER BY last_run DESC, id LIMIT 1""",
            value,
        ).fetchone()
        return _Record(found[0], json.loads(found[1]), *found[2:]) if found else None

    def _differs(self, record: _Record, cells: Cells, *, is_partial: bool) -> bool:
        pairs = (
            (as_text(cells.get(column, "")), as_text(record.cells.get(column, ""))) for column in self._job.columns
        )
        return any(now != before and (now or not is_partial) for now, before in pairs)

    def _identity(self, cells: Cells) -> bytes:
        return key_of(cells, self._job.key) or digest({"cells": _filled(cells, self._job.columns)})

    def _stub(self, cells: Cells) -> bytes:
        return digest(_filled(cells, self._list_columns))


def _filled(cells: Cells, columns: Sequence[str]) -> list[tuple[str, str]]:
    return sorted((column, text) for column in columns if (text := as_text(cells.get(column, ""))))


def _is_on_the_list(job: Job, column: str) -> bool:
    """Tell whether a column is filled before any page or file that its row waits for."""
    if job.input.file:
        return column in job.input_columns
    rule = job.rule_of(column)
    return job.page_of(rule) == TOP and rule not in job.downloads
