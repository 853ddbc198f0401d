"""The pages of each pager, in order. A pager is named by its first page and the rule whose page that is."""

from dataclasses import dataclass

from spidergui.core.store.database import Store
from spidergui.core.store.schema import PagerStop

_WHERE = "FROM pager_page WHERE pager = ? AND rule = ?"
_OF_VISIT = "FROM pager_page INDEXED BY pagerpage_visit WHERE visit = ? AND pager = ? AND rule = ?"


@dataclass(frozen=True, slots=True)
class Pager:
    """One chain of next pages in the store."""

    store: Store
    run_id: int
    first: int
    rule: str

    def append(self, visit_id: int) -> int | None:
        """Add a page at the end, unless the pager has it. Return its number if it was added."""
        if self.store.value(f"SELECT 1 {_OF_VISIT}", visit_id, self.first, self.rule):
            return None
        last: int = self.store.value(f"SELECT max(number) {_WHERE}", self.first, self.rule) or 0
        self.store.sql(
            "INSERT INTO pager_page (run, pager, rule, number, visit) VALUES (?, ?, ?, ?, ?)",
            self.run_id,
            self.first,
            self.rule,
            last + 1,
            visit_id,
        )
        return last + 1

    def visit_at(self, number: int) -> int | None:
        found: int | None = self.store.value(f"SELECT visit {_WHERE} AND number = ?", self.first, self.rule, number)
        return found

    def repeated_by(self, number: int, fingerprint: bytes) -> int | None:
        """Return the number of another page with this fingerprint, whose rows were kept."""
        found: int | None = self.store.value(
            f"SELECT number {_WHERE} AND fingerprint = ? AND number != ? AND repeats IS NULL",
            self.first,
            self.rule,
            fingerprint,
            number,
        )
        return found

    def empty_pages_before(self, visit_id: int, most: int) -> int:
        """Count the empty pages in a row that led to a page. Those of the pager's other branches do not count."""
        count = 0
        while count < most:
            visit_id = self.store.value("SELECT parent FROM visit WHERE id = ?", visit_id)
            if not visit_id:
                break
            if self.store.value(f"SELECT 1 {_OF_VISIT} AND +fingerprint IS NULL", visit_id, self.first, self.rule):
                count += 1
            elif not self.store.value("SELECT target FROM visit WHERE id = ?", visit_id):
                break
        return count

    def record(self, number: int, fingerprint: bytes | None, rows: int, stop: PagerStop, repeats: int | None) -> None:
        """Save what a page held, and why paging would end there if no page follows."""
        self.store.sql(
            """UPDATE pager_page SET fingerprint = ?, row_count = ?, stop = ?, repeats = ?
            WHERE pager = ? AND rule = ? AND number = ?""",
            fingerprint,
            rows,
            stop,
            repeats,
            self.first,
            self.rule,
            number,
        )


def place_in_pager(store: Store, visit_id: int, rule: str) -> tuple[int, int] | None:
    """Return the first page and the number under which a pager expects this page."""
    found: tuple[int, int] | None = store.sql(
        "SELECT pager, number FROM pager_page WHERE visit = ? AND rule = ? ORDER BY pager, number", visit_id, rule
    ).fetchone()
    return found


def follows_a_short_page(store: Store, rule: str, first: int, number: int) -> bool:
    """Tell whether the page before this one had fewer rows than the one before that, as a last page has."""
    found = store.sql(f"SELECT row_count {_WHERE} AND number < ? ORDER BY number DESC LIMIT 2", first, rule, number)
    counts = [count or 0 for (count,) in found]
    return len(counts) == 2 and counts[0] < counts[1]


def redirect(store: Store, old_visit: int, new_visit: int) -> None:
    store.sql("UPDATE pager_page SET visit = ? WHERE visit = ?", new_visit, old_visit)
