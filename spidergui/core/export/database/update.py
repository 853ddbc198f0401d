"""Bringing a database's table up to date with an export, all or nothing, and knowing which rows are the job's own.

A row is marked with where its job's store was and what the job started from, and the store remembers those marks.
So a job still owns its rows after it was moved, renamed, copied or edited.
"""

import os
import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from peewee import PeeweeException

from spidergui.core.base.cells import digest
from spidergui.core.base.errors import SpiderError, StoreError, UsageError
from spidergui.core.base.text import shortened
from spidergui.core.base.translation import tr, tr_count
from spidergui.core.export.database.batch import (
    EXACT_IN_A_FLOAT,
    ID,
    KEYED,
    KEYLESS,
    ORIGIN,
    Batch,
    BatchRow,
    ColumnType,
    ExportSource,
    column_names,
    common_kind,
    is_plain,
)
from spidergui.core.export.database.dialects import Dialect, Postgresql, Sqlite, file_of
from spidergui.core.export.database.mysql import Mysql
from spidergui.core.export.targets import DatabaseTarget
from spidergui.core.store import runs
from spidergui.core.store.database import Store, reading, writing
from spidergui.core.store.migrations import APPLICATION_ID
from spidergui.core.store.ranking import load_note, save_note
from spidergui.core.store.tables import Table

_NOTE = 0, "homes"  # Of no run in particular.

_ENGINES: dict[str, type[Dialect]] = {"sqlite": Sqlite, "postgresql": Postgresql, "mysql": Mysql}
_VALUES_AT_ONCE = 2000
_BYTES_AT_ONCE = 1 << 20  # Well under the smallest packet that a MySQL server takes by default.
_OLD_ROWS_AT_ONCE = 10_000


class _Home(NamedTuple):
    path: str
    start: str  # A digest. Tables from the first release were marked by the path alone, and so with none.

    @property
    def mark(self) -> str:
        return digest(self if self.start else self.path).hex()[:12]


def claim_marks(path: Path) -> list[str]:
    """Return the marks of a job's rows, today's first, and have its store remember them."""
    with reading(path) as store:
        noted, present = (_noted(store), _present(store)) if store else ([], [])
    if not present:
        return []
    # Another place and another start at once: a copy that was made into a new job, whose original may be out of sight.
    is_new_job = bool(noted) and noted[0].path != present[0].path and noted[0].start != present[0].start
    former = [] if is_new_job else [home for home in noted if home not in present and not _is_taken(home, path)]
    homes = [*present, *former]
    if homes != noted:
        with suppress(StoreError), writing(path, patience=0.05) as store:  # During a crawl, the next export does it.
            save_note(store, *_NOTE, homes)
    return [home.mark for home in homes]


def _is_taken(home: _Home, own_store: Path) -> bool:
    """Tell whether another store lives there and has a claim to it, as the original of a copy does."""
    path = Path(home.path)
    try:
        if not path.exists() or path.samefile(own_store):
            return False
        with reading(path) as other:
            return other is not None and home in (*_noted(other), *_present(other))
    except (StoreError, OSError):
        return True


def _noted(store: Store) -> list[_Home]:
    return [_Home(*home) for home in load_note(store, *_NOTE) or ()]


def _present(store: Store) -> list[_Home]:
    if (run := runs.run_with_table(store)) is None:
        return []
    job, path = runs.job_of(run), os.path.realpath(store.path)
    return [_Home(path, digest([job.start, job.input.url, job.request.body]).hex()), _Home(path, "")]


class UpdateReport(NamedTuple):
    notes: list[str]  # On what was not simply added or updated.
    withheld: str  # What was left as it was because the run is in doubt, and why.


def check_database(target: DatabaseTarget) -> None:
    if target.engine == "sqlite":
        file = file_of(target)
        if not file.parent.is_dir():
            raise UsageError(tr("{file}: there is no folder {parent}.", file=file, parent=file.parent))
    with _connected(target) as engine:
        if not (is_plain(target.table) and engine.takes(target.table)):
            raise UsageError(
                tr('The database cannot have a table called "{table}". Give a short, plain name.', table=target.table)
            )
        if isinstance(engine, Sqlite) and engine.sql("PRAGMA application_id").fetchone()[0] == APPLICATION_ID:
            raise UsageError(
                tr("{file} is the store of a job. Export into a file of another name.", file=file_of(target))
            )
        _own_columns(engine)


def update_database(
    target: DatabaseTarget, table: Table, source: ExportSource, advance: Callable[[float], None]
) -> UpdateReport:
    with closing(Batch(table, source)) as batch:
        batch.read()
        with _connected(target) as engine, engine.alone():
            return _Update(engine, table, source, batch, advance).carry_out()


@contextmanager
def _connected(target: DatabaseTarget) -> Iterator[Dialect]:
    engine = _ENGINES[target.engine](target)
    new_file = file_of(target) if target.engine == "sqlite" and not file_of(target).exists() else None
    try:
        engine.database.connect()
        yield engine
    except (PeeweeException, sqlite3.Error) as error:
        cause = " ".join(str(_first_fault(error).args[-1]).split()).rstrip(".")
        if cause == f"Column '{ID}' cannot be null":
            cause = tr("two rows have the same value in a unique index that was added to the table")
        raise SpiderError(
            tr(
                "The export to {target} failed: {cause}. Nothing was changed.",
                target=target,
                cause=shortened(cause, 400),
            )
        ) from None
    finally:
        with suppress(PeeweeException):
            engine.database.close()
        with suppress(OSError):
            if new_file and new_file.stat().st_size == 0:
                new_file.unlink()


def _first_fault(error: BaseException) -> BaseException:
    """The rollback that fails on a lost connection would hide why it was lost."""
    first, cause = error, error.__context__
    while cause:
        first, cause = cause if isinstance(cause, PeeweeException) else first, cause.__context__
    return first


def _own_columns(engine: Dialect) -> dict[str, str]:
    columns = engine.columns()
    if columns and not {ID, ORIGIN} <= columns.keys():
        raise UsageError(
            tr(
                '{url} has a table "{table}" that SpiderGUI did not make, so it is left alone. '
                "Give another name for the table.",
                url=engine.target.url,
                table=engine.target.table,
            )
        )
    return columns


class _Update:
    def __init__(
        self, engine: Dialect, table: Table, source: ExportSource, batch: Batch, advance: Callable[[float], None]
    ) -> None:
        self._engine, self._table, self._batch, self._advance = engine, table, batch, advance
        self._name, self._mark = engine.quoted(engine.target.table), engine.database.param
        self._old = _own_columns(engine)
        self._names = column_names(table.columns, self._old, engine.takes)
        self._cells_with_nul = 0
        self._source = source
        by_name = dict(zip(self._names, table.columns, strict=True))
        self._spared = {name: column for name, column in by_name.items() if column in source.suspect_columns}

    def carry_out(self) -> UpdateReport:
        if self._old:
            self._refuse_another_key()
            self._batch.compare(self._old_rows())
        types = dict(zip(self._names, map(self._type_for, self._names, self._batch.kinds), strict=True))
        changes = {name: kind for name, kind in types.items() if kind != self._old.get(name)}
        notes = list(self._column_notes(changes))
        doubts = self._doubts()
        withheld = list(self._withheld()) if doubts else []
        with self._engine.changing(self._old, changes) as table:
            removed, done = self._remove_stale_rows(table, is_complete=self._source.replaces and not doubts), 0
            for rows in self._portions():
                self._advance(done / self._table.total)
                self._write(table, types, rows)
                done += len(rows)
            self._advance(1)
        if removed:
            notes.append(
                tr_count(
                    removed,
                    "Took out {count:,} row without a key, which the job no longer has in that form.",
                    "Took out {count:,} rows without a key, which the job no longer has in that form.",
                )
            )
        if self._cells_with_nul:
            notes.append(
                tr_count(
                    self._cells_with_nul,
                    "PostgreSQL cannot hold a NUL character, so it is ␀ in {count:,} cell.",
                    "PostgreSQL cannot hold a NUL character, so it is ␀ in {count:,} cells.",
                )
            )
        return UpdateReport(notes, "\n".join([*withheld, *doubts]) if withheld else "")

    def _doubts(self) -> Sequence[str]:
        if self._source.doubts or self._batch.rows_owned <= self._source.most_replaced:
            return self._source.doubts
        return [tr("The run found fewer than half as many rows as the table has.")]

    def _withheld(self) -> Iterator[str]:
        def stale(is_complete: bool) -> int:
            return sum(not origin for _, origin in self._batch.stale_rows(is_complete=is_complete))

        if kept := stale(self._source.replaces) - stale(False):
            yield tr_count(
                kept,
                "{count:,} row that this run lacks was left in the table, because the run may be incomplete.",
                "{count:,} rows that this run lacks were left in the table, because the run may be incomplete.",
            )
        if self._table.total and self._has_row_with_key():
            for name, column in self._spared.items():
                if name in self._old and self._has_row(f"{self._engine.quoted(name)} IS NOT NULL"):
                    yield tr('Where "{column}" is now empty, the table keeps its earlier values.', column=column)

    def _has_row_with_key(self) -> bool:
        return bool(self._old) and self._has_row(f"{ORIGIN} LIKE {self._mark}", f"{KEYED}%")

    def _has_row(self, condition: str, *values: object) -> bool:
        return bool(self._engine.sql(f"SELECT 1 FROM {self._name} WHERE {condition} LIMIT 1", values).fetchone())

    def _refuse_another_key(self) -> None:
        condition = f"{ORIGIN} LIKE {self._mark} AND {ORIGIN} NOT LIKE {self._mark}"
        if self._has_row(condition, f"{KEYED}%", f"{self._batch.key_mark}%"):
            raise UsageError(
                tr(
                    "The rows in {target} were exported under another key, so these cannot update them. "
                    "Give another name for the table.",
                    target=self._engine.target,
                )
            )

    def _old_rows(self) -> Iterator[tuple[str, str, bool]]:
        """In portions, since the servers' drivers hold a whole answer in memory."""
        origin = "%" if self._batch.has_keyless_partial_rows else f"{KEYLESS}%"
        query = f"""SELECT {ID}, {ORIGIN}, _error IS NOT NULL FROM {self._name}
            WHERE {ID} > {self._mark} AND {ORIGIN} LIKE {self._mark} ORDER BY {ID} LIMIT {_OLD_ROWS_AT_ONCE}"""
        after = ""
        while rows := self._engine.sql(query, (after, origin)).fetchall():
            self._advance(0)
            yield from rows
            after = rows[-1][0]

    def _type_for(self, name: str, kinds: set[ColumnType]) -> str:
        types, old, column = self._engine.types, self._old.get(name), self._engine.quoted(name)
        wanted = types[common_kind(kinds)]
        if old is None or old == wanted:
            return wanted
        # A type that is not among ours was somebody's choice.
        if not kinds or isinstance(self._engine, Sqlite) or old not in types.values():
            return old
        if not self._has_row(f"{column} IS NOT NULL"):
            return wanted
        held = next(kind for kind in ColumnType if kind != ColumnType.EMPTY and types[kind] == old)
        if held == ColumnType.INTEGER and self._has_row(
            f"{column} NOT BETWEEN -{EXACT_IN_A_FLOAT} AND {EXACT_IN_A_FLOAT}"
        ):
            held = ColumnType.LARGE_INTEGER
        return types[common_kind({held, *kinds})]

    def _column_notes(self, changes: Mapping[str, str]) -> Iterator[str]:
        for wanted, name in zip(self._table.columns, self._names, strict=True):
            if name != wanted and name not in self._old:
                yield tr(
                    'The column "{wanted}" is called "{name}", since the database would refuse or confuse its name.',
                    wanted=wanted,
                    name=name,
                )
            if name in self._old and changes.get(name) == self._engine.types[ColumnType.TEXT]:
                yield tr(
                    'The column "{name}" has become text, since its old type cannot hold the new values.', name=name
                )

    def _remove_stale_rows(self, table: str, *, is_complete: bool) -> int:
        """A row that another job has too is left to that job."""
        stale, count, mark = self._batch.stale_rows(is_complete=is_complete), 0, self._mark
        while rows := list(islice(stale, _VALUES_AT_ONCE)):
            self._advance(0)
            for identity, origin in rows:
                if origin:
                    self._engine.sql(f"UPDATE {table} SET {ORIGIN} = {mark} WHERE {ID} = {mark}", (origin, identity))
            if ids := [identity for identity, origin in rows if not origin]:
                self._engine.sql(f"DELETE FROM {table} WHERE {ID} IN ({', '.join([mark] * len(ids))})", ids)
            count += len(ids)
        return count

    def _portions(self) -> Iterator[list[BatchRow]]:
        """Yield rows that one statement can write: all whole, or all partial."""
        rows: list[BatchRow] = []
        total_size = 0
        for row, size in self._batch.rows():
            is_full = len(rows) * (len(self._names) + 2) >= _VALUES_AT_ONCE or total_size + size > _BYTES_AT_ONCE
            if rows and (is_full or row.is_partial != rows[0].is_partial):
                yield rows
                rows, total_size = [], 0
            rows.append(row)
            total_size += size
        if rows:
            yield rows

    def _write(self, table: str, types: Mapping[str, str], rows: Sequence[BatchRow]) -> None:
        engine, names = self._engine, [*self._names, ORIGIN]
        values: list[object] = []
        for row in rows:
            for value, kind in zip(row.values, types.values(), strict=True):
                if not engine.holds_nul and isinstance(value, str) and "\0" in value:
                    value, self._cells_with_nul = value.replace("\0", "␀"), self._cells_with_nul + 1
                values.append(None if value == "" else engine.stored(value, kind))
            values += row.origin, row.id
        marks = ", ".join([f"({', '.join([self._mark] * (len(names) + 1))})"] * len(rows))
        updates = ", ".join(self._assignment(table, name, rows[0].is_partial) for name in names)
        columns = ", ".join(map(engine.quoted, [*names, ID]))
        engine.sql(f"INSERT INTO {table} ({columns}) VALUES {marks} {engine.on_conflict} {updates}", values)

    def _assignment(self, table: str, name: str, is_partial: bool) -> str:
        """A partial row's empty cells say nothing, and a row that was whole stays whole, as in the store's records.

        Nor do the empty cells of a column whose rule may have broken.
        """
        column = self._engine.quoted(name)
        old, new = f"{table}.{column}", self._engine.incoming.format(column)
        if not is_partial and name not in self._spared:
            return f"{column} = {new}"
        if name == "_error":
            return f"{column} = CASE WHEN {old} IS NULL THEN NULL ELSE {new} END"
        return f"{column} = COALESCE({old}, {new})" if name == "_url" else f"{column} = COALESCE({new}, {old})"
