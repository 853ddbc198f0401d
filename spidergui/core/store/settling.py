"""Putting a run's rows in their final order, which must not depend on the order of fetching."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from spidergui.core.errors import StoreError
from spidergui.core.store import runs
from spidergui.core.store.database import Store, reading, writing
from spidergui.core.store.inputs import Inputs
from spidergui.core.store.schema import ADOPTED, IS_ADOPTED, LinkKind, Run
from spidergui.core.store.visits import links_from, redirects_of, requeue_unfinished


def settle(store: Store, run: Run) -> None:
    requeue_unfinished(store, run.id)
    job = runs.job_of(run)
    has_rows_to_order = store.value("SELECT min(top_page) < max(top_page) FROM table_row WHERE run = ?", run.id)
    walked = list(_walk(store, run.id)) if has_rows_to_order or not job.needs_true_depths else []
    (_order_adopted_pages if job.input.file else _order_pages)(store, run.id, walked)
    if not job.needs_true_depths:
        depths = ((depth, visit, depth) for _, visit, depth in walked)
        store.many("UPDATE visit SET depth = ? WHERE id = ? AND depth > ?", depths)
    store.sql(
        """UPDATE table_row SET state = ranked.state FROM (
            SELECT id,
                iif(row_number() OVER (PARTITION BY key ORDER BY page_place, place) = 1, 'kept', 'duplicate') AS state
            FROM table_row WHERE run = ? AND key IS NOT NULL
        ) AS ranked WHERE ranked.id = table_row.id AND ranked.state != table_row.state""",
        run.id,
    )
    if job.input.file:
        Inputs(store, run.id, job).add_bare_rows()
    runs.update_run(store, run, settled=True)


def settle_if_killed(path: Path) -> None:
    """Do what a killed crawl could not. While it runs, or the store cannot be written, the rows stay as they came."""
    with reading(path) as store:
        run = runs.run_with_table(store)
    if run is not None and not run.settled:
        with suppress(StoreError), writing(path, patience=0.05) as store, store.database.atomic():
            settle(store, run)


def _order_pages(store: Store, run_id: int, walked: list[tuple[int, int, int]]) -> None:
    place_of = dict(store.sql("SELECT DISTINCT top_page, page_place FROM table_row WHERE run = ?", run_id))
    by_start = sorted((entry for entry in walked if entry[1] in place_of), key=lambda entry: entry[0])
    in_order = dict.fromkeys([*(visit for _, visit, _ in by_start), *place_of])
    # The places already in use are dealt out anew, so a run that was fetched in order has nothing to rewrite.
    store.many(
        "UPDATE table_row SET page_place = ? WHERE run = ? AND page_place = ? AND top_page = ?",
        (
            (place, run_id, place_of[visit], visit)
            for visit, place in zip(in_order, sorted(place_of.values()), strict=True)
            if place != place_of[visit]
        ),
    )


def _order_adopted_pages(store: Store, run_id: int, walked: list[tuple[int, int, int]]) -> None:
    store.many(
        f"UPDATE table_row SET page_place = page_place - page_place % ? + ? WHERE top_page = ? AND {IS_ADOPTED}",
        ((ADOPTED, place, visit) for place, (_, visit, _) in enumerate(walked, 1)),
    )


def _walk(store: Store, run_id: int) -> Iterator[tuple[int, int, int]]:
    """Yield each visit between the number of its start page and its depth.

    The walk is breadth first, in link order, and a page's next pages, or a feed's entries, come right after it.
    """
    targets = redirects_of(store, run_id)

    def landing(visit: int) -> int:
        return targets.get(visit, visit)

    found = store.sql("SELECT id FROM visit WHERE run = ? AND start_number IS NOT NULL ORDER BY start_number", run_id)
    starts = dict.fromkeys(landing(visit) for (visit,) in found)
    queue = deque((number, start, 0) for number, start in enumerate(starts))
    queued, walked = set(starts), set()
    while queue:
        start, first, depth = queue.popleft()
        pager, entries = deque([first]), []
        while pager:
            if (visit := pager.popleft()) in walked:
                continue
            walked.add(visit)
            yield start, visit, depth
            for kind, linked in links_from(store, visit):
                if kind == LinkKind.NEXT:
                    pager.extend(target for target in map(landing, linked) if target not in starts)
                    continue
                for target in [landing(target) for target in linked if target not in queued]:
                    if target not in queued:
                        queued.add(target)
                        if kind == LinkKind.ENTRY:
                            entries.append((start, target, depth))
                        else:
                            queue.append((start, target, depth + 1))
        queue.extendleft(reversed(entries))
