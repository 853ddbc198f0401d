"""Stores a run's input rows. Each waits for its page, as a list's row does for a detail page."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import product

from spidergui.core.base import urls
from spidergui.core.base.cells import Value
from spidergui.core.base.request import Request
from spidergui.core.base.translation import tr
from spidergui.core.job.model import TOP, Job
from spidergui.core.store.database import Store
from spidergui.core.store.position import IS_DISCOVERED, IS_OF_INPUT_ROW, RowPosition
from spidergui.core.store.rows import AwaitedPage, PendingRow, Rows
from spidergui.core.store.runs import load_note, save_note
from spidergui.core.store.schema import IS_EXPORTED, RowState
from spidergui.core.store.visits import redirects_of

_OF_INPUT_ROW = f"FROM table_row WHERE table_row.run = input_row.run AND {IS_OF_INPUT_ROW}"
_UNREAD = tr("Nothing was found, but some pages of its site failed or were not reached.")
_SAME_KEY = tr("Its rows were dropped, because earlier rows have the same key.")
_NOTES = "input"


def save_input_notes(store: Store, run_id: int, notes: Sequence[str]) -> None:
    save_note(store, run_id, _NOTES, list(notes))


def input_notes(store: Store, run_id: int) -> list[str] | None:
    """Return what was guessed or left out when a run read its input, or None if the run kept no notes."""
    notes: list[str] | None = load_note(store, run_id, _NOTES)
    return notes


class Inputs:
    """The input rows of one run, and which pages belong to each."""

    def __init__(self, store: Store, run_id: int, job: Job) -> None:
        self._store = store
        self._run = run_id
        self._job = job

    def add(self, given: Iterable[tuple[Sequence[Value], Request | None, str]]) -> None:
        """Store each row's cells, with its request or else why it has none. The requests must be visits already."""
        rows = Rows(self._store, self._run, self._job)
        self._store.sql("DELETE FROM input_row WHERE run = ?", self._run)
        for number, (values, request, fault) in enumerate(given, 1):
            cells = json.dumps(values, ensure_ascii=False)
            find = "SELECT id FROM visit WHERE run = ? AND hash = ?"
            visit = self._store.value(find, self._run, request.fingerprint) if request else None
            site = urls.site_of(request.url) if request else ""
            self._store.sql(
                "INSERT INTO input_row (run, number, cells, visit, site, fault) VALUES (?, ?, ?, ?, ?, ?)",
                self._run,
                number,
                cells,
                visit,
                site,
                fault,
            )
            pending = self._pending(number, cells, visit or 0)
            if visit:
                pending.waits[TOP] = AwaitedPage(visit)
                rows.add(pending)
            else:
                rows.add_bare(pending, fault)

    def sites(self) -> Iterator[str]:
        """Yield an address for each site that the input leads to."""
        found = self._store.sql("SELECT DISTINCT site FROM input_row WHERE run = ? AND site != ''", self._run)
        return (f"http://{site}/" for (site,) in found)

    def redirect(self, old_visit: int, new_visit: int, new_url: str) -> None:
        statement = "UPDATE input_row SET visit = ?, site = ? WHERE visit = ?"
        self._store.sql(statement, new_visit, urls.site_of(new_url), old_visit)

    def owners_of(self, visit_id: int, url: str) -> list[PendingRow]:
        """Return the input rows from whose page this one was found. `assign_owners` has the last word."""
        start = self._store.value(
            """WITH RECURSIVE way(id) AS (VALUES (?) UNION SELECT parent FROM visit JOIN way USING (id))
            SELECT visit FROM way CROSS JOIN input_row ON visit = way.id LIMIT 1""",
            visit_id,
        )
        return self._owners(start, visit_id, url)

    def assign_owners(self, walked: Iterable[tuple[int, int]]) -> None:
        """Give each discovered page to the input row that is fewest links from it, and of those to the first.

        `walked` has each page after the place of that row's address among the start pages.
        """
        store = self._store
        rows = Rows(store, self._run, self._job)
        targets = redirects_of(store, self._run)
        found = store.sql(
            "SELECT id FROM visit WHERE run = ? AND start_number IS NOT NULL ORDER BY start_number", self._run
        )
        starts = [targets.get(visit, visit) for (visit,) in found]
        of_page = f"SELECT id, page_place, place FROM table_row WHERE top_page = ? AND {IS_DISCOVERED} ORDER BY id"
        for start, visit in walked:
            by_owner: dict[int, list[int]] = {}
            for row_id, page_place, place in store.sql(of_page, visit).fetchall():
                by_owner.setdefault(RowPosition(page_place, place).input_row, []).append(row_id)
            if not by_owner:
                continue
            owners = self._owners(starts[start], visit, store.value("SELECT url FROM visit WHERE id = ?", visit))
            if owners and by_owner.keys() != {owner.position.input_row for owner in owners}:
                page_rows = [rows.take(row_id) for row_id in by_owner[min(by_owner)]]
                rows.remove_page(visit)
                for owner, row in product(owners, page_rows):
                    position = RowPosition(owner.position.page_place, row.position.place)
                    rows.add(replace(row, position=position, cells=row.cells | owner.cells))

    def _owners(self, start: int | None, visit_id: int, url: str) -> list[PendingRow]:
        """Return the input rows of a start page or, for a page on another input row's site, the first of that site."""
        site = urls.site_of(url)
        if self._store.value("SELECT site FROM input_row WHERE visit = ?", start) != site:
            statement = "SELECT visit FROM input_row WHERE run = ? AND site = ? ORDER BY +number LIMIT 1"
            start = self._store.value(statement, self._run, site) or start
        found = self._store.sql("SELECT number, cells FROM input_row WHERE visit = ?", start).fetchall()
        owners = (self._pending(number, cells, visit_id) for number, cells in found)
        return [replace(owner, position=owner.position.at_discovered_page(visit_id)) for owner in owners]

    def drop_bare_rows(self) -> None:
        """Remove the rows that stand for input rows without a result. A resumed run may yet find some."""
        self._store.sql("DELETE FROM table_row WHERE run = ? AND state = ? AND top_page != 0", self._run, RowState.BARE)

    def add_bare_rows(self) -> None:
        """Add a row for each input row that has none, with the reason, so that every input row is exported."""
        self.drop_bare_rows()
        missing = self._store.sql(
            f"""SELECT number, cells, visit, site, (SELECT lacks {_OF_INPUT_ROW} AND state = ?),
            EXISTS (SELECT 1 {_OF_INPUT_ROW} AND state = ?)
            FROM input_row WHERE run = ? AND NOT EXISTS (SELECT 1 {_OF_INPUT_ROW} AND {IS_EXPORTED})""",
            RowState.INCOMPLETE,
            RowState.DUPLICATE,
            self._run,
        ).fetchall()
        rows = Rows(self._store, self._run, self._job)
        unread = self._unread_sites() if missing and self._job.links.discover else set()
        for number, cells, visit, site, lacks, has_duplicates in missing:
            if has_duplicates:
                reason = _SAME_KEY
            elif lacks:
                reason = tr('Its rows were dropped, because the required "{lacks}" is empty.', lacks=lacks)
            else:
                reason = _UNREAD if site in unread else ""
            rows.add_bare(self._pending(number, cells, visit), reason)

    def _unread_sites(self) -> set[str]:
        statement = "SELECT DISTINCT host FROM visit WHERE run = ? AND state IN ('error', 'waiting')"
        return {host.removeprefix("www.") for (host,) in self._store.sql(statement, self._run)}

    def _pending(self, number: int, cells: str, visit: int) -> PendingRow:
        levels = len(self._job.page_rules)
        by_column = dict(zip(self._job.input_columns, json.loads(cells), strict=True))
        pages = [visit, *[0] * (levels - 1)]
        return PendingRow(RowPosition.of_input_row(number, levels), by_column, [], pages, {})
