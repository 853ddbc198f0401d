"""The differences between SQLite, PostgreSQL and MySQL that matter to an export."""

import importlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any, ClassVar

from peewee import MySQLDatabase, PeeweeException, PostgresqlDatabase, SqliteDatabase

from spidergui.core.base.cells import Value, as_text, digest
from spidergui.core.base.errors import SpiderError
from spidergui.core.base.translation import tr
from spidergui.core.export.database.batch import ID, ORIGIN, POSITION, ColumnType
from spidergui.core.export.targets import DatabaseTarget

WAIT_SECONDS = 10  # For a server to answer, and for another program to let go of the table.


class Dialect:
    """A connection to a database, and the SQL that is particular to it.

    Statements are put together here, because peewee's builder would cost more for each row than the database.
    """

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

    def accepts_name(self, name: str) -> bool:
        """Tell whether a table or a column can have this name."""
        return True

    def sql(self, statement: str, values: Sequence[object] = ()) -> Any:
        return self.database.execute_sql(statement, values)

    def quoted(self, name: str) -> str:
        mark = self.database.quote[0]
        escaped = name.replace("%", "%%") if self.database.param == "%s" else name
        return f"{mark}{escaped.replace(mark, mark * 2)}{mark}"

    def columns(self) -> dict[str, str]:
        """Return the type of each column. The result is empty if there is no such table."""
        return {column.name: column.data_type.upper() for column in self.database.get_columns(self.target.table)}

    def to_database(self, value: Value, column_type: str) -> object:
        """Convert a value for a column of this SQL type."""
        is_numeric = column_type in (self.types[ColumnType.INTEGER], self.types[ColumnType.FLOAT])
        return value if is_numeric else as_text(value)

    @contextmanager
    def locked(self) -> Iterator[None]:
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
            columns = ", ".join(f"{self.quoted(name)} {sql_type}" for name, sql_type in changes.items())
            self.sql(f"CREATE TABLE {table} ({columns}, {self.own_columns}) {self.table_options}")
            return
        for name, sql_type in changes.items():
            column = self.quoted(name)
            change = self._retype_clause(column, sql_type) if name in old else f"ADD COLUMN {column} {sql_type}"
            self.sql(f"ALTER TABLE {table} {change}")

    def _retype_clause(self, column: str, sql_type: str) -> str:
        raise NotImplementedError

    def _connection_options(self, module: str, extra: str) -> dict[str, Any]:
        """Return the arguments for connecting to a server, or raise SpiderError if its driver is missing."""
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
        filled = {name: value for name, value in login.items() if value}
        return filled | dict(target.options) | {"connect_timeout": WAIT_SECONDS}


class Sqlite(Dialect):
    """SQLite, in which a column holds values of any type and so is never retyped."""

    # Numbers get no type: under INTEGER or REAL, SQLite would turn a later export's "007" into 7.
    types: ClassVar = dict.fromkeys(ColumnType, "") | dict.fromkeys(
        (ColumnType.TEXT, ColumnType.DATE, ColumnType.TIME), "TEXT"
    )

    def _database(self) -> Any:
        return SqliteDatabase(str(self.target.file), timeout=WAIT_SECONDS, lock_type="IMMEDIATE")

    def to_database(self, value: Value, column_type: str) -> object:
        is_too_large = isinstance(value, int) and abs(value) >= 2**63
        return as_text(value) if column_type == "TEXT" or is_too_large else value


class Postgresql(Dialect):
    """PostgreSQL, through psycopg 3."""

    types: ClassVar = dict.fromkeys(ColumnType, "TEXT") | {
        ColumnType.INTEGER: "BIGINT",
        ColumnType.LARGE_INTEGER: "BIGINT",
        ColumnType.FLOAT: "DOUBLE PRECISION",
        ColumnType.DATE: "DATE",
        ColumnType.TIME: "TIMESTAMP WITHOUT TIME ZONE",
    }
    holds_nul = False

    def _database(self) -> Any:
        login = self._connection_options("psycopg", "postgres")
        return PostgresqlDatabase(self.target.name, prefer_psycopg3=True, encoding="utf8", **login)

    def accepts_name(self, name: str) -> bool:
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
    def locked(self) -> Iterator[None]:
        with self.database.atomic():
            # The last two decide how dates and floats read once their column has become text.
            for setting in (f"lock_timeout = '{WAIT_SECONDS}s'", "DateStyle = ISO", "extra_float_digits = 3"):
                self.sql(f"SET LOCAL {setting}")
            self.sql("SELECT pg_advisory_xact_lock(%s)", [int.from_bytes(digest(self.target.table)[:7])])
            yield

    def _retype_clause(self, column: str, sql_type: str) -> str:
        return f"ALTER COLUMN {column} TYPE {sql_type} USING CAST(CAST({column} AS TEXT) AS {sql_type})"


class Mysql(Dialect):
    """MySQL and MariaDB, which cannot roll back a change of columns."""

    types: ClassVar = dict.fromkeys(ColumnType, "LONGTEXT") | {
        ColumnType.INTEGER: "BIGINT",
        ColumnType.LARGE_INTEGER: "BIGINT",
        ColumnType.FLOAT: "DOUBLE",
        ColumnType.DATE: "DATE",
        ColumnType.TIME: "DATETIME",
    }
    # InnoDB keeps rows in the order of the primary key, and that of a digest would shuffle them.
    own_columns = (
        f"{ID} VARCHAR(32) NOT NULL UNIQUE, {ORIGIN} VARCHAR(64), {POSITION} BIGINT AUTO_INCREMENT PRIMARY KEY"
    )
    table_options = "ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin"
    # A clash in a unique index that somebody added counts as a duplicate too. The NULL makes it fail, and not merge.
    on_conflict = f"ON DUPLICATE KEY UPDATE {ID} = IF({ID} = VALUES({ID}), {ID}, NULL),"
    incoming = "VALUES({})"

    def _database(self) -> Any:
        login = self._connection_options("pymysql", "mysql")
        if "ssl_ca" in login:
            login |= {"ssl_verify_cert": True, "ssl_verify_identity": True}
        if "password" in login:  # PyMySQL would send a text as Latin-1.
            login["password"] = login["password"].encode()
        # Without strictness, a value that does not fit is cut to size.
        return MySQLDatabase(self.target.name, sql_mode="STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION", **login)

    def accepts_name(self, name: str) -> bool:
        return len(name) <= 64

    def columns(self) -> dict[str, str]:
        # peewee's own fails where there is no such table.
        found = self.sql(
            """SELECT column_name, upper(data_type) FROM information_schema.columns
            WHERE table_schema = DATABASE() AND table_name = %s""",
            [self.target.table],
        )
        return dict(found.fetchall())

    @property
    def _staging_table(self) -> str:
        return f"_spidergui_draft_{digest([self.target.name, self.target.table]).hex()[:16]}"

    @contextmanager
    def locked(self) -> Iterator[None]:
        self.sql(f"SET lock_wait_timeout = {WAIT_SECONDS}, innodb_lock_wait_timeout = {WAIT_SECONDS}")
        if not self.sql("SELECT GET_LOCK(%s, %s)", [self._staging_table, WAIT_SECONDS]).fetchone()[0]:
            raise SpiderError(
                tr("Another export is writing to {target}. Try again when it has ended.", target=self.target)
            )
        self._drop_staging_tables()  # An export that was killed leaves its own behind.
        yield  # The lock ends with the connection.

    @contextmanager
    def changing(self, old: Mapping[str, str], changes: Mapping[str, str]) -> Iterator[str]:
        """Change the columns in a copy of the table, which one RENAME puts in place.

        MySQL commits each ALTER at once, so a transaction could not undo it.
        """
        table = self.quoted(self.target.table)
        staging = self._staging_table
        if not changes:
            with self.database.atomic():
                yield table
            return
        try:
            if old:
                self._check_no_triggers_or_foreign_keys()
                checksum = self._checksum()
                self.sql(f"CREATE TABLE {staging} LIKE {table}")
                self.sql(f"INSERT INTO {staging} SELECT * FROM {table}")
            self._reshape(staging, old, changes)
            with self.database.atomic():
                yield staging
            if old and checksum != self._checksum():
                raise SpiderError(
                    tr(
                        "Another program wrote to {target} meanwhile. Nothing was changed: try again.",
                        target=self.target,
                    )
                )
            move_old_aside = f"{table} TO {staging}_old, " if old else ""
            self.sql(f"RENAME TABLE {move_old_aside}{staging} TO {table}")
        finally:
            with suppress(PeeweeException):
                self._drop_staging_tables()

    def _retype_clause(self, column: str, sql_type: str) -> str:
        return f"MODIFY {column} {sql_type}"

    def _checksum(self) -> object:
        return self.sql(f"CHECKSUM TABLE {self.quoted(self.target.table)}").fetchone()[1]

    def _drop_staging_tables(self) -> None:
        for name in {self._staging_table, f"{self._staging_table}_old"}.intersection(self.database.get_tables()):
            self.sql(f"DROP TABLE {name}")

    def _check_no_triggers_or_foreign_keys(self) -> None:
        found = self.sql(
            """SELECT 1 FROM information_schema.triggers
            WHERE event_object_schema = DATABASE() AND event_object_table = %s
            UNION ALL SELECT 1 FROM information_schema.referential_constraints
            WHERE constraint_schema = DATABASE() AND table_name = %s
            OR unique_constraint_schema = DATABASE() AND referenced_table_name = %s""",
            [self.target.table] * 3,
        )
        if found.fetchone():
            raise SpiderError(
                tr(
                    "The rows need a new or wider column in {target}, which would lose its triggers or foreign keys. "
                    "Nothing was changed. Export to another table, or change the columns in the database first.",
                    target=self.target,
                )
            )
