"""How far a pager has come, beside how long its pages say that the list is."""

from typing import NamedTuple

from spidergui.core.store.database import Store


class ListProgress(NamedTuple):
    """The records and pages that have been read, and the latest totals that the site has stated."""

    records: int
    pages: int
    total_records: int | None
    total_pages: int | None

    @property
    def has_all_that_is_stated(self) -> bool | None:
        """Whether each stated total has been reached, or None if there is none."""
        pairs = (self.records, self.total_records), (self.pages, self.total_pages)
        reached = [count >= total for count, total in pairs if total is not None]
        return all(reached) if reached else None


def progress_before(store: Store, rule: str, first: int, number: int) -> ListProgress:
    """Return the progress of a pager before one of its pages."""
    pages = store.sql(
        """SELECT coalesce(signs.items, row_count, 0), signs.page, signs.total, signs.pages
        FROM pager_page LEFT JOIN signs USING (visit, rule)
        WHERE pager = ? AND rule = ? AND number < ? ORDER BY number""",
        *(first, rule, number),
    )
    progress = ListProgress(0, 0, None, None)
    for records, page, total_records, total_pages in pages:
        progress = ListProgress(
            progress.records + records,
            max(progress.pages + 1, page or 0),
            total_records or progress.total_records,
            total_pages or progress.total_pages,
        )
    return progress
