"""Marking pages as relevant or not while no crawl is running. A running one is sent a Mark."""

import time
from collections.abc import Sequence
from pathlib import Path

from spidergui.core.crawl.engine import Engine
from spidergui.core.crawl.messages import MarkPages
from spidergui.core.errors import UsageError
from spidergui.core.language import tr
from spidergui.core.store import runs
from spidergui.core.store.database import writing
from spidergui.core.store.runs import StopReason
from spidergui.core.store.schema import State


def mark_pages(store_path: Path, page_urls: Sequence[str], is_relevant: bool | None) -> None:
    if not store_path.exists():
        raise UsageError(tr("Only the pages of a run can be marked, and this job has had none."))
    with writing(store_path) as store, store.database.atomic():
        run = runs.latest_run(store)
        if run is None or not (job := runs.job_of(run)).topic.is_set:
            raise UsageError(tr("Only the pages of a run with a topic can be marked."))
        engine = Engine(job, store, run, time.monotonic, lambda message: runs.add_event(store, run, message))
        if unknown := engine.mark(MarkPages(tuple(page_urls), is_relevant)):
            raise UsageError(tr("{unknown} is not a done page of the latest run.", unknown=unknown[0]))
        if run.stop_reason == StopReason.COMPLETED and engine.visits.counts[State.WAITING]:
            runs.update_run(store, run, stop_reason=StopReason.STOPPED)  # Skipped links have come back.
