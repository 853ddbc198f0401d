"""MySQL and MariaDB, which cannot undo a change of columns."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, ClassVar

from peewee import MySQLDatabase, PeeweeException

from spidergui.core.base.cells import digest
from spidergui.core.base.errors import SpiderError
from spidergui.core.base.translation import tr
from spidergui.core.export.database.batch import ID, ORIGIN, POSITION, ColumnType
from spidergui.core.export.database.dialects import WAIT_SECONDS, Dialect


class Mysql(Dialect):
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
        login = self._login("pymysql", "mysql")
        if "ssl_ca" in login:
            login |= {"ssl_verify_cert": True, "ssl_verify_identity": True}
        if "password" in login:  # PyMySQL would send a text as Latin-1.
            login["password"] = login["password"].encode()
        # Without strictness, a value that does not fit is cut to size.
        return MySQLDatabase(self.target.name, sql_mode="STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION", **login)

    def takes(self, name: str) -> bool:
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
    def _draft(self) -> str:
        return f"_spidergui_draft_{digest([self.target.name, self.target.table]).hex()[:16]}"

    @contextmanager
    def alone(self) -> Iterator[None]:
        self.sql(f"SET lock_wait_timeout = {WAIT_SECONDS}, innodb_lock_wait_timeout = {WAIT_SECONDS}")
        if not self.sql("SELECT GET_LOCK(%s, %s)", [self._draft, WAIT_SECONDS]).fetchone()[0]:
            raise SpiderError(
                tr("Another export is writing to {target}. Try again when it has ended.", target=self.target)
            )
        self._drop_drafts()  # An export that was killed leaves its own behind.
        yield  # The lock ends with the connection.

    @contextmanager
    def changing(self, old: Mapping[str, str], changes: Mapping[str, str]) -> Iterator[str]:
        """MySQL commits each change of columns at once. So they are made in a copy, which one RENAME puts in place."""
        table, draft = self.quoted(self.target.table), self._draft
        if not changes:
            with self.database.atomic():
                yield table
            return
        try:
            if old:
                self._refuse_if_tied()
                checksum = self._checksum()
                self.sql(f"CREATE TABLE {draft} LIKE {table}")
                self.sql(f"INSERT INTO {draft} SELECT * FROM {table}")
            self._reshape(draft, old, changes)
            with self.database.atomic():
                yield draft
            if old and checksum != self._checksum():
                raise SpiderError(
                    tr(
                        "Another program wrote to {target} meanwhile. Nothing was changed: try again.",
                        target=self.target,
                    )
                )
            self.sql(f"RENAME TABLE {f'{table} TO {draft}_old, ' if old else ''}{draft} TO {table}")
        finally:
            with suppress(PeeweeException):
                self._drop_drafts()

    def _retyping(self, column: str, kind: str) -> str:
        return f"MODIFY {column} {kind}"

    def _checksum(self) -> object:
        return self.sql(f"CHECKSUM TABLE {self.quoted(self.target.table)}").fetchone()[1]

    def _drop_drafts(self) -> None:
        for name in {self._draft, f"{self._draft}_old"}.intersection(self.database.get_tables()):
            self.sql(f"DROP TABLE {name}")

    def _refuse_if_tied(self) -> None:
        ties = self.sql(
            """SELECT 1 FROM information_schema.triggers
            WHERE event_object_schema = DATABASE() AND event_object_table = %s
            UNION ALL SELECT 1 FROM information_schema.referential_constraints
            WHERE constraint_schema = DATABASE() AND table_name = %s
            OR unique_constraint_schema = DATABASE() AND referenced_table_name = %s""",
            [self.target.table] * 3,
        )
        if ties.fetchone():
            raise SpiderError(
                tr(
                    "The rows need a new or wider column in {target}, which would lose its triggers or foreign keys. "
                    "Nothing was changed. Export to another table, or change the columns in the database first.",
                    target=self.target,
                )
            )
