"""Stored pages."""

from dataclasses import replace
from pathlib import Path

from spidergui.core import urls
from spidergui.core.page import Page, decompress
from spidergui.core.store import runs
from spidergui.core.store.database import Store, reading


def load_page(store: Store, visit_id: int) -> Page | None:
    """Return a stored page, its body still compressed."""
    found = store.sql(
        """SELECT url, body, content_type, language, fetched_at, private
        FROM page JOIN visit ON visit.id = page.visit WHERE page.visit = ?""",
        visit_id,
    ).fetchone()
    return Page(*found) if found else None


def saved_page(path: Path, url: str) -> Page | None:
    """Return the page that the latest rows' run has for a URL."""
    with reading(path) as store:
        run = runs.run_with_table(store) if store else None
        if store is None or run is None:
            return None
        statement = "SELECT coalesce(target, id) FROM visit WHERE run = ? AND hash = ?"
        page = load_page(store, store.value(statement, run.id, urls.request_hash(url)))
        return replace(page, body=decompress(page.body)) if page else None
