"""An export's rows in a temporary file, where their types and identities are settled before the database changes."""

import json
import math
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from spidergui.core.errors import SpiderError
from spidergui.core.export.database.columns import ColumnType, kind_of
from spidergui.core.job.model import Job
from spidergui.core.language import tr
from spidergui.core.store.records import filled_cells, is_on_the_list
from spidergui.core.store.tables import Table
from spidergui.core.table import Value, digest, key_of

KEYED, KEYLESS = "key-", "job-"
_MOST_OWNERS = 2  # No more marks fit into an origin.
_MANY_OWNERS = "many"  # Stands for the marks that did not fit. No job has it, so the row is never deleted.
_SCHEMA = """
    PRAGMA journal_mode = off;
    CREATE TABLE new (id TEXT UNIQUE, stub TEXT, is_keyed, is_partial, cells, other_owners);
    CREATE TABLE twins (cells PRIMARY KEY, count) WITHOUT ROWID;
    CREATE TABLE old (id TEXT PRIMARY KEY, stub TEXT, is_replaceable, is_partial, other_owners) WITHOUT ROWID;
    BEGIN;
"""


class ExportSource(NamedTuple):
    job: Job
    marks: Sequence[str]  # Of the job's own rows, today's first.
    replaces: bool  # The rows are meant to be all that the job has, so that one which is not among them is gone.
    doubts: Sequence[str] = ()  # Why they may not be.
    suspect_columns: Collection[str] = ()  # Their empty cells may be a broken rule's, and so blank nothing.
    most_replaced: float = math.inf  # Beside more rows than this, the run counts as collapsed.


class BatchRow(NamedTuple):
    id: str
    origin: str
    is_partial: bool
    values: list[Value]


class Batch:
    """A row is *partial* if it has an `_error`, and its *stub* is the cells that it had before any detail page.

    A row's origin is a mark and its stub. The mark names the key's columns or, for a row without a key, the jobs
    that have it.
    """

    def __init__(self, table: Table, source: ExportSource) -> None:
        self._table, self._source = table, source
        self._file = sqlite3.connect("", isolation_level=None)
        self._file.executescript(_SCHEMA)
        self._key = sorted(table.key)
        self.key_mark = f"{KEYED}{digest(self._key).hex()[:12]}-"
        self.kinds: list[set[ColumnType]] = [set() for _ in table.columns]
        self.has_keyless_partial_rows = False
        self.rows_owned = 0  # In the database.

    def read(self) -> None:
        table, job = self._table, self._source.job
        list_columns = job.input_columns or [column for column in job.columns if is_on_the_list(job, column)]
        are_dates = [column in table.date_columns for column in table.columns]
        for values in table.rows:
            for kinds, value, is_date in zip(self.kinds, values, are_dates, strict=True):
                if value != "":
                    kinds.add(kind_of(value, is_date))
            cells = dict(zip(table.columns, values, strict=True))
            key, is_partial = key_of(cells, self._key), bool(cells["_error"])
            self.has_keyless_partial_rows |= is_partial and not key
            identity = key or self._numbered(digest(filled_cells(cells, job.columns)))
            self._sql(
                """INSERT INTO new VALUES (?, ?, ?, ?, ?, '') ON CONFLICT (id) DO UPDATE
                SET stub = excluded.stub, is_partial = 0, cells = excluded.cells
                WHERE is_partial AND NOT excluded.is_partial""",
                *(identity.hex(), digest(filled_cells(cells, list_columns)).hex(), bool(key), is_partial),
                json.dumps(values),
            )

    def compare(self, old_rows: Iterable[tuple[str, str, bool]]) -> None:
        """Take the id, origin and partialness of rows that the database has, and work out which of them are stale."""
        for identity, origin, is_partial in old_rows:
            _, *owners, stub = origin.split("-")
            others = [owner for owner in owners if owner not in self._source.marks]
            is_ours = origin.startswith(KEYLESS) and others != owners
            self.rows_owned += is_ours
            self._sql("INSERT INTO old VALUES (?, ?, ?, ?, ?)", identity, stub, is_ours, is_partial, "-".join(others))
        self._sql(
            "UPDATE new SET other_owners = old.other_owners FROM old WHERE old.id = new.id AND old.other_owners != ''"
        )
        self._sql("DELETE FROM old WHERE NOT is_partial AND id IN (SELECT id FROM new)")
        # Where a page is missing today, the whole rows that it gave before stand in for the partial one.
        self._sql(
            """UPDATE old SET is_replaceable = 0
            WHERE NOT is_partial AND stub IN (SELECT stub FROM new WHERE is_partial AND NOT is_keyed)"""
        )
        self._sql(
            "DELETE FROM new WHERE is_partial AND NOT is_keyed AND stub IN (SELECT stub FROM old WHERE NOT is_partial)"
        )

    def stale_rows(self, *, is_complete: bool) -> Iterator[tuple[str, str]]:
        """Yield the id of each row that the job no longer has, with its new origin if another job still has it."""
        found = self._sql(
            """SELECT id, other_owners, stub FROM old WHERE is_replaceable AND id NOT IN (SELECT id FROM new)
            AND (? OR is_partial AND stub IN (SELECT stub FROM new))""",
            is_complete,
        )
        return ((identity, others and f"{KEYLESS}{others}-{stub}") for identity, others, stub in found)

    def rows(self) -> Iterator[tuple[BatchRow, int]]:
        """Yield each row, with about how many bytes it takes."""
        for identity, stub, is_keyed, is_partial, cells, others in self._sql("SELECT * FROM new ORDER BY rowid"):
            origin = (self.key_mark if is_keyed else self._job_mark(others)) + stub
            yield BatchRow(identity, origin, bool(is_partial), json.loads(cells)), len(cells)

    def close(self) -> None:
        self._file.close()

    def _job_mark(self, other_owners: str) -> str:
        owners = [*filter(None, other_owners.split("-")), self._source.marks[0]]
        return f"{KEYLESS}{'-'.join(owners) if len(owners) <= _MOST_OWNERS else _MANY_OWNERS}-"

    def _numbered(self, cells: bytes) -> bytes:
        """Without a key, no row is a duplicate: the second of two alike is always the second."""
        self._sql("INSERT INTO twins VALUES (?, 1) ON CONFLICT (cells) DO UPDATE SET count = count + 1", cells)
        return digest({cells.hex(): self._sql("SELECT count FROM twins WHERE cells = ?", cells).fetchone()[0]})

    def _sql(self, statement: str, *values: Any) -> sqlite3.Cursor:
        try:
            return self._file.execute(statement, values)
        except sqlite3.OperationalError as error:
            raise SpiderError(
                tr("The folder for temporary files failed: {error}. Nothing was changed.", error=error)
            ) from error
