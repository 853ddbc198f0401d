"""A job's state and the counts of its latest run."""

from dataclasses import dataclass, field

from spidergui.core.base.translation import tr, tr_count
from spidergui.core.store import runs
from spidergui.core.store.database import Store
from spidergui.core.store.rows import count_rows
from spidergui.core.store.runs import StopReason
from spidergui.core.store.schema import QUEUES, Run
from spidergui.core.store.visits import count_states

COUNTS = (*QUEUES, "rows", "restarts")


@dataclass(frozen=True)
class Status:
    """Whether a job is new, running, finished or interrupted, with the sizes of its queues and its table."""

    state: str = "new"
    stop_reason: StopReason | None = None
    counts: dict[str, int] = field(default_factory=lambda: dict.fromkeys(COUNTS, 0))


def queue_counts(states: dict[str, int]) -> dict[str, int]:
    """Add up the counts of visits by state into counts by queue."""
    return {queue: sum(states.get(state, 0) for state in members) for queue, members in QUEUES.items()}


def counts_in_words(counts: dict[str, int]) -> str:
    parts = [
        tr("{done:,} done", done=counts["done"]),
        tr("{run:,} waiting", run=counts["run"]),
        tr_count(counts["error"], "{count:,} error", "{count:,} errors"),
    ]
    if counts["restarts"]:
        parts.append(tr_count(counts["restarts"], "{count:,} worker replaced", "{count:,} workers replaced"))
    return " · ".join([*parts, tr_count(counts["rows"], "{count:,} row", "{count:,} rows")])


def read_status(store: Store | None, *, running: bool) -> Status:
    run = runs.latest_run(store)
    if store is None or run is None:
        return Status("running" if running else "new")
    return status_of(store, run, running=running)


def status_of(store: Store, run: Run, *, running: bool) -> Status:
    counts = queue_counts(count_states(store, run.id)) | {"rows": count_rows(store, run.id), "restarts": run.restarts}
    if running:
        return Status("running", None, counts)
    reason = StopReason(run.stop_reason or StopReason.KILLED)
    return Status("finished" if reason.finishes else "interrupted", reason, counts)
