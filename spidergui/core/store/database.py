"""Opening a store, and its faults in plain words."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from peewee import PeeweeException, SqliteDatabase

from spidergui.core.errors import StoreError
from spidergui.core.language import tr
from spidergui.core.store import migrations
from spidergui.core.store.lock import locked

_BUSY_SECONDS = 5
_ADVICE = {
    "SQLITE_FULL": tr("the disk is full. Free some space and run the job again: all that was saved is kept."),
    "SQLITE_IOERR": tr("the disk failed or is full. Mend that and run the job again: all that was saved is kept."),
    "SQLITE_BUSY": tr("another program has the store locked. Close it there, and try again."),
    "SQLITE_READONLY": tr("the store is read-only."),
    "SQLITE_CANTOPEN": tr("the store cannot be opened. Check that it and its folder may be written to."),
    "SQLITE_CORRUPT": tr("the store is damaged. Put back a copy, or move it away to start afresh."),
    "SQLITE_NOTADB": tr("the store is damaged, or no SQLite file. Put back a copy, or move it away to start afresh."),
}


class Store:
    """One connection, for one thread."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.database = SqliteDatabase(
            str(path),
            timeout=_BUSY_SECONDS,
            lock_type="IMMEDIATE",
            thread_safe=False,
            check_same_thread=False,
            pragmas={"synchronous": "normal", "cache_size": -32_000},
        )

    def sql(self, statement: str, *values: Any) -> sqlite3.Cursor:
        """Run a fixed statement. Where one runs for every page, building it with peewee would cost more than it."""
        return self._connection.execute(statement, values)

    @cached_property
    def _connection(self) -> sqlite3.Connection:
        connection: sqlite3.Connection = self.database.connection()
        return connection

    def value(self, statement: str, *values: Any) -> Any:
        found = self.sql(statement, *values).fetchone()
        return found and found[0]

    def many(self, statement: str, rows: Iterator[Sequence[Any]] | Sequence[Sequence[Any]]) -> None:
        self.database.cursor().executemany(statement, rows)

    def rows(self, query: Any) -> sqlite3.Cursor:
        """Stream the tuples of a peewee query."""
        cursor: sqlite3.Cursor = self.database.execute(query)
        return cursor

    def begin(self) -> None:
        self.sql("BEGIN IMMEDIATE")

    def commit(self) -> None:
        self.sql("COMMIT")

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Let several queries see one moment of a running crawl."""
        with self.database.atomic("DEFERRED"):
            yield

    def close(self) -> None:
        self.database.close()

    def found_format(self) -> int:
        """Return the format of the file, 0 if it is still empty. A file that is not ours is left untouched."""
        with self.snapshot():
            version: int = self.value("PRAGMA user_version")
            owner, tables = self.value("PRAGMA application_id"), self.value("SELECT count(*) FROM sqlite_master")
        if tables == 0:
            return 0
        if owner != migrations.APPLICATION_ID:
            raise StoreError(
                tr("{path}: this database is not SpiderGUI's. Move it away, or rename the job.", path=self.path)
            )
        if version > migrations.current_format():
            raise StoreError(
                tr(
                    "{path}: this store is in format {version}, from a newer SpiderGUI. Please upgrade.",
                    path=self.path,
                    version=version,
                )
            )
        return version


@contextmanager
def explaining(path: Path) -> Iterator[None]:
    """Turn SQLite's complaints about the file or the disk into StoreErrors."""
    try:
        yield
    except (PeeweeException, sqlite3.Error) as error:
        cause: BaseException | None = error
        while cause is not None:  # A failed rollback can hide the first fault.
            name = "_".join(getattr(cause, "sqlite_errorname", "").split("_")[:2])
            if name in _ADVICE:
                raise StoreError(f"{path}: {_ADVICE[name]}") from error
            cause = cause.__context__
        raise StoreError(
            tr("{path}: the store failed, and may be damaged: {error}.", path=path, error=error)
        ) from error


@contextmanager
def writing(path: Path, patience: float = 1.0) -> Iterator[Store]:
    """Take the lock and open the store, creating or migrating it. What is not committed is dropped."""
    with locked(path, patience), explaining(path):
        store = Store(path)
        try:
            found = store.found_format()
            store.sql("PRAGMA journal_mode = wal").fetchall()
            if found < migrations.current_format():
                migrations.bring_up_to_date(store.database, found)
            yield store
        finally:
            store.close()


def open_to_read(path: Path) -> Store | None:
    """Return the store, or None if no run has made one yet."""
    if not path.exists():
        return None
    store = Store(path)
    try:
        with explaining(path):
            found = store.found_format()
        if 0 < found < migrations.current_format():
            with writing(path):
                pass
    except BaseException:
        store.close()
        raise
    if found == 0:
        store.close()
        return None
    return store


@contextmanager
def reading(path: Path) -> Iterator[Store | None]:
    store = open_to_read(path)
    if store is None:
        yield None
        return
    try:
        with explaining(path), store.snapshot():
            yield store
    finally:
        store.close()
