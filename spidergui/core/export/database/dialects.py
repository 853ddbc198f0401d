"""What an export needs of a database, and how SQLite and PostgreSQL give it."""

import importlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar

from peewee import PostgresqlDatabase, SqliteDatabase

from spidergui.core.base.cells import Value, as_text, digest
from spidergui.core.base.errors import SpiderError
from spidergui.core.base.translation import tr
from spidergui.core.export.database.batch import ID, ORIGIN, ColumnType
from spidergui.core.export.targets import DatabaseTarget

WAIT_SECONDS = 10  # For a server to answer, and for another program to let go of the table.


class Dialect:
    """Statements are put together here, because peewee's builder would cost more for each row than the database."""

    types: ClassVar[Mapping[ColumnType, str]]
    holds_nul = True
    own_columns = f"{ID} VARCHAR(32) PRIMARY KEY, {ORIGIN} VARCHAR(64)"
    table_options = ""
    on_conflict = f"ON CONFLICT ({ID}) DO UPDATE SET"
    incoming = "excluded.{}"

    def __init__(self, target: DatabaseTarget) -> None:
        self.target = target
        self.database: Any = self._database()

    def _database(self) -> Any:
        raise NotImplementedError

    def takes(self, name: str) -> bool:
        return True

    def sql(self, statement: str, values: Sequence[object] = ()) -> Any:
        return self.database.execute_sql(statement, values)

    def quoted(self, name: str) -> str:
        mark = self.database.quote[0]
        escaped = name.replace("%", "%%") if self.database.param == "%s" else name
        return f"{mark}{escaped.replace(mark, mark * 2)}{mark}"

    def columns(self) -> dict[str, str]:
        """Return the type of each column, and nothing if there is no such table."""
        return {one.name: one.data_type.upper() for one in self.database.get_columns(self.target.table)}

    def stored(self, value: Value, column_type: str) -> object:
        return (
            value if column_type in (self.types[ColumnType.INTEGER], self.types[ColumnType.FLOAT]) else as_text(value)
        )

    @contextmanager
    def alone(self) -> Iterator[None]:
        """Keep other exports out of the table."""
        with self.database.atomic():
            yield

    @contextmanager
    def changing(self, old: Mapping[str, str], changes: Mapping[str, str]) -> Iterator[str]:
        """Give columns these types, and yield the table to write to. A failure undoes both."""
        table = self.quoted(self.target.table)
        self._reshape(table, old, changes)
        yield table

    def _reshape(self, table: str, old: Mapping[str, str], changes: Mapping[str, str]) -> None:
        if not old:
            columns = ", ".join(f"{self.quoted(name)} {kind}" for name, kind in changes.items())
            self.sql(f"CREATE TABLE {table} ({columns}, {self.own_columns}) {self.table_options}")
            return
        for name, kind in changes.items():
            column = self.quoted(name)
            change = self._retyping(column, kind) if name in old else f"ADD COLUMN {column} {kind}"
            self.sql(f"ALTER TABLE {table} {change}")

    def _retyping(self, column: str, kind: str) -> str:
        raise NotImplementedError

    def _login(self, module: str, extra: str) -> dict[str, Any]:
        try:
            importlib.import_module(module)
        except ImportError:
            raise SpiderError(
                tr(
                    "{url} needs the driver {module}, which is not installed. "
                    'Install SpiderGUI with it, from its folder: pip install ".[{extra}]"',
                    url=self.target.url,
                    module=module,
                    extra=extra,
                )
            ) from None
        target = self.target
        login = {"host": target.host, "port": target.port, "user": target.user, "password": target.password}
        given = {name: value for name, value in login.items() if value}
        return given | dict(target.options) | {"connect_timeout": WAIT_SECONDS}


class Sqlite(Dialect):
    # Numbers get no type: under INTEGER or REAL, SQLite would turn a later export's "007" into 7.
    types: ClassVar = dict.fromkeys(ColumnType, "") | dict.fromkeys(
        (ColumnType.TEXT, ColumnType.DATE, ColumnType.TIME), "TEXT"
    )

    def _database(self) -> Any:
        return SqliteDatabase(str(file_of(self.target)), timeout=WAIT_SECONDS, lock_type="IMMEDIATE")

    def stored(self, value: Value, column_type: str) -> object:
        is_too_large = isinstance(value, int) and abs(value) >= 2**63
        return as_text(value) if column_type == "TEXT" or is_too_large else value


class Postgresql(Dialect):
    types: ClassVar = dict.fromkeys(ColumnType, "TEXT") | {
        ColumnType.INTEGER: "BIGINT",
        ColumnType.LARGE_INTEGER: "BIGINT",
        ColumnType.FLOAT: "DOUBLE PRECISION",
        ColumnType.DATE: "DATE",
        ColumnType.TIME: "TIMESTAMP WITHOUT TIME ZONE",
    }
    holds_nul = False

    def _database(self) -> Any:
        login = self._login("psycopg", "postgres")
        return PostgresqlDatabase(self.target.name, prefer_psycopg3=True, encoding="utf8", **login)

    def takes(self, name: str) -> bool:
        return len(name.encode()) <= 63 and name not in ("tableoid", "xmin", "cmin", "xmax", "cmax", "ctid")

    def columns(self) -> dict[str, str]:
        # By the search path, as every other statement finds the table.
        found = self.sql(
            """SELECT attname, upper(format_type(atttypid, atttypmod)) FROM pg_attribute
            WHERE attrelid = to_regclass(quote_ident(%s)) AND attnum > 0 AND NOT attisdropped""",
            [self.target.table],
        )
        return dict(found.fetchall())

    @contextmanager
    def alone(self) -> Iterator[None]:
        with self.database.atomic():
            # The last two decide how dates and floats read once their column has become text.
            for setting in (f"lock_timeout = '{WAIT_SECONDS}s'", "DateStyle = ISO", "extra_float_digits = 3"):
                self.sql(f"SET LOCAL {setting}")
            self.sql("SELECT pg_advisory_xact_lock(%s)", [int.from_bytes(digest(self.target.table)[:7])])
            yield

    def _retyping(self, column: str, kind: str) -> str:
        return f"ALTER COLUMN {column} TYPE {kind} USING CAST(CAST({column} AS TEXT) AS {kind})"


def file_of(target: DatabaseTarget) -> Path:
    return Path(target.name).expanduser().resolve()
