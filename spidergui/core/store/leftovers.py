"""What a rebuild keeps of a run: each URL's outcome."""

from typing import NamedTuple

from spidergui.core.faults import BY_FILTERS, Cause
from spidergui.core.job.model import Job
from spidergui.core.store.carrying import carry_rows
from spidergui.core.store.database import Store
from spidergui.core.store.schema import Role, RowState, State

_FAR = 10**9
# The job's filters decided these, and today's will decide again.
_NO_OUTCOME = (*BY_FILTERS, Cause.REDIRECT_REFUSED)
_OF_RUN = "IN (SELECT id FROM visit WHERE run = ?)"


class PriorOutcome(NamedTuple):
    state: str
    cause: str
    reason: str
    target: int | None
    is_frozen: bool  # Its rows were carried over, so it must give no more.


def leads_the_same_way(store: Store, run_id: int, old: Job, new: Job) -> bool:
    """Tell whether today's rules would come to exactly the stored pages, because no rule has a say in the way."""

    def way(job: Job) -> tuple[object, ...]:
        return job.start, job.links, job.limits.depth, job.crawl.obey_robots, job.crawl.order, job.request

    if way(old) != way(new) or any(job.has_waits or job.paged or job.topic.is_set for job in (old, new)):
        return False
    # A page that is gone cannot be read again, and one that a rule failed on has yet to give its links.
    return not store.value(
        """SELECT 1 FROM visit WHERE run = ? AND state IN ('done', 'error')
        AND (state = 'done') != EXISTS (SELECT 1 FROM page WHERE visit = id)""",
        run_id,
    )


def take_rows_only(store: Store, run_id: int) -> None:
    """Leave the queues and the links as they are. The engine reads each done page again that is not listed."""
    store.sql("DELETE FROM table_row WHERE run = ?", run_id)
    store.sql("UPDATE visit SET listed = 0 WHERE run = ? AND state = 'done'", run_id)


def take_apart(store: Store, run_id: int, old: Job, new: Job) -> None:
    """Undo all that rules have made of a run. Its visits lie dormant until today's rules lead to them."""
    store.sql(
        f"""REPLACE INTO leftover (visit, state, cause, reason, target, is_frozen)
        SELECT id, state, cause, reason, target, listed AND NOT EXISTS (SELECT 1 FROM page WHERE page.visit = visit.id)
        FROM visit WHERE run = ? AND state IN ('done', 'error', 'redirect', 'skipped')
        AND cause NOT IN ({", ".join("?" * len(_NO_OUTCOME))})""",
        *(run_id, *_NO_OUTCOME),
    )
    carry_rows(store, run_id, old, new)
    store.sql("DELETE FROM wait WHERE row_id IN (SELECT id FROM table_row WHERE run = ?)", run_id)
    store.sql("DELETE FROM table_row WHERE run = ? AND state != ?", run_id, RowState.CARRIED)
    store.sql(
        f"DELETE FROM links WHERE visit {_OF_RUN} AND visit NOT IN (SELECT visit FROM leftover WHERE is_frozen)", run_id
    )
    store.sql(f"DELETE FROM standing WHERE visit {_OF_RUN}", run_id)
    store.sql("DELETE FROM pager_page WHERE run = ?", run_id)
    store.sql("DELETE FROM ranking_note WHERE run = ? AND name != 'examples'", run_id)
    store.sql(
        f"""UPDATE visit SET state = ?, roles = roles & {int(Role.INSIDE)}, depth = {_FAR}, priority = 0,
        target = NULL, listed = 0, promise = NULL, start_number = NULL WHERE run = ?""",
        *(State.DORMANT, run_id),
    )


def has_leftovers(store: Store, run_id: int) -> bool:
    return bool(store.value("SELECT 1 FROM leftover JOIN visit ON visit.id = leftover.visit WHERE run = ?", run_id))


def leftover_of(store: Store, visit_id: int) -> PriorOutcome | None:
    found = store.sql(
        "SELECT state, cause, reason, target, is_frozen FROM leftover WHERE visit = ?", visit_id
    ).fetchone()
    return PriorOutcome(*found) if found else None


def forget_used(store: Store, run_id: int) -> None:
    """Keep only the leftovers of pages that nothing leads to now. A later change of rules may want them again."""
    store.sql(
        """DELETE FROM leftover WHERE EXISTS (
            SELECT 1 FROM visit WHERE visit.id = leftover.visit AND run = ? AND (
            visit.state IN ('done', 'error', 'redirect')
            OR (visit.state = 'skipped' AND visit.cause = leftover.cause)))""",
        run_id,
    )


def forget_leftover(store: Store, visit_id: int) -> None:
    store.sql("DELETE FROM leftover WHERE visit = ?", visit_id)
