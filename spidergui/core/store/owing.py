"""The runs whose new and changed rows have yet to reach the schedule's export."""

from peewee import fn

from spidergui.core.store import runs
from spidergui.core.store.database import Store
from spidergui.core.store.schema import Event, Run


def owed_runs(store: Store) -> list[Run]:
    """Return them oldest first. A row is new only once, so every run of a job with an export counts.

    An interrupted run is owed once a later one has taken its place. One that went on after its export, as with a retry
    or a rebuild, has logged more since, and is owed again.
    """
    latest = runs.latest_run(store)
    last_event = Event.select(fn.max(Event.id)).where(Event.run == Run.id)
    query = Run.select().where(
        Run.read_start_page, Run.job.contains("export"), fn.coalesce(Run.exported_until, 0) != last_event
    )
    return [
        run
        for run in query.order_by(Run.id).execute(store.database)
        if (runs.is_finished(run) or run != latest) and runs.job_of(run).schedule.export
    ]


def runs_to_spare(store: Store) -> set[int]:
    """Return the runs that must outlast `keep_runs`. A job that has given up its export waits for none."""
    latest = runs.latest_run(store)
    return {run.id for run in owed_runs(store)} if latest and runs.job_of(latest).schedule.export else set()


def last_event(store: Store, run: Run) -> tuple[int, float, str]:
    return next(iter(runs.events_after(store, run, 0, 1)), (0, run.started_at, ""))
