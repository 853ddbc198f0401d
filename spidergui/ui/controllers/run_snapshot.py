"""What the window asks of a store about its run. Each of these is for another thread."""

from pathlib import Path
from typing import NamedTuple

from spidergui.core.base.errors import SpiderError
from spidergui.core.crawl import resume
from spidergui.core.job.model import Job
from spidergui.core.report.status import Status, read_status
from spidergui.core.schedule.last_run import store_stamp
from spidergui.core.store import runs
from spidergui.core.store.database import reading
from spidergui.core.store.finalize import finalize_if_killed
from spidergui.core.store.locks import is_locked


class RunSnapshot(NamedTuple):
    stamp: object
    status: Status
    table_job: Job | None = None
    fault: str = ""


def look_at(path: Path, known_stamp: object) -> RunSnapshot | None:
    """Return None if the store is as it was."""
    running = is_locked(path)
    stamp = running, store_stamp(path)
    if stamp == known_stamp:
        return None
    try:
        if not running:
            finalize_if_killed(path)
        with reading(path) as store:
            run = runs.run_with_table(store)
            return RunSnapshot(stamp, read_status(store, running=running), runs.job_of(run) if run else None)
    except SpiderError as error:
        return RunSnapshot(stamp, Status(), fault=str(error))


def check_resumable(path: Path, job: Job, mode: resume.RunMode) -> None:
    with reading(path) as store:
        if store and mode != resume.RunMode.REBUILD:
            resume.run_to_resume(store, job, mode)
