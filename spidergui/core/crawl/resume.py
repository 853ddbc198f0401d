"""Whether to go on with the latest run or begin a new one."""

import math
from enum import Enum

from spidergui.core.base.errors import UsageError
from spidergui.core.base.faults import Cause
from spidergui.core.base.text import listed
from spidergui.core.base.translation import tr
from spidergui.core.input.files import is_unchanged_since
from spidergui.core.input.requests import read_input
from spidergui.core.job.headers import content_headers
from spidergui.core.job.model import Job
from spidergui.core.store import runs
from spidergui.core.store.database import Store
from spidergui.core.store.inputs import input_notes
from spidergui.core.store.notes import ALL_RUNS, load_note, save_note
from spidergui.core.store.runs import StopReason
from spidergui.core.store.schema import Run, State, StoredVisit

_HEADERS_NOTE = "headers"


class RunMode(Enum):
    AUTO = "auto"
    RESUME = "resume"
    RESTART = "restart"
    REBUILD = "rebuild"


class RulesChangedError(UsageError):
    pass


class HeadersChangedError(RulesChangedError):
    """A change that no rebuild can apply, since the site would have sent other pages."""


def run_to_resume(store: Store, job: Job, mode: RunMode, *, is_under_way: bool = False) -> Run | None:
    """A run whose process is only being replaced keeps to its copy of the input."""
    run = runs.latest_run(store)
    if run is None or mode == RunMode.RESTART:
        return None
    earlier = runs.job_of(run)
    if mode == RunMode.AUTO and runs.is_finished(run) and not _limit_was_raised(store, run, earlier, job):
        return None
    if job.request.browser != earlier.request.browser:  # No rebuild can make up for that.
        if mode == RunMode.RESUME and run.read_start_page:
            raise UsageError(
                tr("“Run the pages’ scripts” has been switched since the latest run began. Start a new run.")
            )
        return None
    if names := _changed_headers(store, run, job):
        if not run.read_start_page:
            return None
        raise HeadersChangedError(
            tr(
                "These headers have changed since the latest run began: {names}. The site may now send other pages, "
                "and one table cannot mix the two. Put the headers back, or start a new run.",
                names=listed(names),
            )
        )
    if job.reads_like(earlier) and (is_under_way or _has_the_same_input(store, run, job)):
        return run
    if not run.read_start_page:
        return None
    raise RulesChangedError(
        tr(
            "The rules or start pages have changed since the latest run began, and one table cannot mix the two. "
            "Apply the change to the stored pages with `spidergui rebuild`, or start a new run with --restart."
        )
    )


def remember_headers(store: Store) -> None:
    """Call this before a rebuild, which gives the run today's job while its pages stay as they were fetched."""
    if run := runs.run_with_table(store):
        save_note(store, ALL_RUNS, _HEADERS_NOTE, [run.id, _headers_of(store, run)])


def _headers_of(store: Store, run: Run) -> dict[str, str]:
    run_id, headers = load_note(store, ALL_RUNS, _HEADERS_NOTE) or (None, {})
    return dict(headers) if run_id == run.id else content_headers(runs.job_of(run))


def _changed_headers(store: Store, run: Run, job: Job) -> list[str]:
    before, now = _headers_of(store, run), content_headers(job)
    return sorted(name.title() for name in before | now if before.get(name) != now.get(name))


def _has_the_same_input(store: Store, run: Run, job: Job) -> bool:
    if not job.input.file:
        return True
    # A run without notes is from an earlier release, which may have made other rows of the very same file.
    if input_notes(store, run.id) is None and is_unchanged_since(store.path.parent / job.input.file, run.started_at):
        return True
    return read_input(job, store.path.parent).digest == run.input_digest


def _limit_was_raised(store: Store, run: Run, earlier: Job, job: Job) -> bool:
    def raised(name: str) -> bool:
        before, now = (
            math.inf if value is None else value for value in (getattr(one.limits, name) for one in (earlier, job))
        )
        return bool(now > before)

    def has_skipped(cause: Cause) -> bool:
        query = StoredVisit.select().where(
            StoredVisit.run == run.id, StoredVisit.state == State.SKIPPED, StoredVisit.cause == cause
        )
        return bool(query.exists(store.database))

    return (
        (run.stop_reason == StopReason.PAGE_LIMIT and raised("pages"))
        or (run.stop_reason == StopReason.TIME_LIMIT and raised("minutes"))
        or (raised("depth") and has_skipped(Cause.DEPTH))
        or (job.topic.threshold < earlier.topic.threshold and has_skipped(Cause.OFF_TOPIC))
    )


def filters_differ(earlier: Job, job: Job) -> bool:
    def filters(one: Job) -> tuple[object, ...]:
        return one.links, one.limits.depth, one.crawl.obey_robots, one.topic.threshold

    return filters(earlier) != filters(job)
