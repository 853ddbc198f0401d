"""The store's format version, and the steps that bring an older store up to it."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from peewee import SchemaManager, SqliteDatabase

from spidergui.core.store.schema import MODELS, VIEWS

if TYPE_CHECKING:
    from playhouse.migrate import SqliteMigrator

APPLICATION_ID = int.from_bytes(b"SpGU")

# The first step leads from format 1 to format 2, and so on. A released step is never changed.
STEPS: list[Callable[["SqliteMigrator"], None]] = []


def current_format() -> int:
    return 1 + len(STEPS)


def bring_up_to_date(database: SqliteDatabase, found: int) -> None:
    """Create the schema, or migrate it from the format found, all or nothing."""
    from playhouse.migrate import SqliteMigrator

    with database.atomic():
        if found == 0:
            for model in MODELS:
                SchemaManager(model, database).create_all()
            for view in VIEWS:
                database.execute_sql(view)
            database.execute_sql(f"PRAGMA application_id = {APPLICATION_ID}")
        else:
            for step in STEPS[found - 1 :]:
                step(SqliteMigrator(database))
        database.execute_sql(f"PRAGMA user_version = {current_format()}")
