"""A searched and sorted table that is read a block at a time, however long it is."""

from dataclasses import dataclass
from typing import NamedTuple

from spidergui.core.job.model import Job
from spidergui.core.store.database import Store
from spidergui.core.store.schema import Run
from spidergui.core.store.selections import Selection
from spidergui.core.table import Value


@dataclass(frozen=True)
class QueryOptions:
    selection: Selection
    search: str = ""
    sort_column: int | None = None
    descending: bool = False


class QueryRow(NamedTuple):
    id: int
    values: list[Value]


class StoreQuery:
    """Holds only the ids, in a temporary table, so that any position is one look-up away."""

    def __init__(self, store: Store, run: Run, job: Job, view: QueryOptions, most: int | None = None) -> None:
        """The first few of a long table are found much sooner than all."""
        self._store = store
        self._selection = view.selection
        self._redactor = job.redactor
        self._query = view.selection.query(run, job)
        self.columns = view.selection.columns(run, job)
        chosen = view.selection.narrowed(self._query, job, view.search, view.sort_column, descending=view.descending)
        statement, values = (
            store.database.get_sql_context().sql(chosen.select(view.selection.id_field).limit(most)).query()
        )
        store.sql("DROP TABLE IF EXISTS temp.listing")
        store.sql(f"CREATE TEMP TABLE listing AS {statement}", *values)
        self.length: int = store.value("SELECT max(rowid) FROM temp.listing") or 0
        self.may_have_more = self.length == most

    def ids_between(self, first: int, last: int) -> list[int]:
        found = self._store.sql(
            "SELECT id FROM temp.listing WHERE rowid > ? AND rowid <= ? ORDER BY rowid", first, last + 1
        )
        return [entry_id for (entry_id,) in found]

    def positions(self, ids: list[int]) -> list[int]:
        found = self._store.sql(f"SELECT rowid - 1 FROM temp.listing WHERE id IN ({', '.join('?' * len(ids))})", *ids)
        return [position for (position,) in found]

    def block(self, start: int, size: int) -> list[QueryRow | None]:
        """Return the entries from a position on. One that a running crawl has moved away since is None."""
        ids = self.ids_between(start, start + size - 1)
        rows = self._store.rows(self._query.where(self._selection.id_field.in_(ids)).order_by())
        entries = {row[0]: QueryRow(row[0], self._redactor.row(self._selection.values(row))) for row in rows}
        return list(map(entries.get, ids))
