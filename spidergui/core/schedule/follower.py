"""Follows a crawl to its end and then makes its scheduled export, for `run`, the window and the watcher alike."""

from collections.abc import Callable
from contextlib import suppress

from spidergui.core.base.processes import Child
from spidergui.core.crawl.messages import Failed, Finished, Logged, Progress, StartCrawl
from spidergui.core.crawl.resume import RunMode
from spidergui.core.crawl.supervisor import Supervisor
from spidergui.core.job.model import Job
from spidergui.core.schedule.auto_export import export_pending
from spidergui.core.store.locks import StoreBusyError
from spidergui.core.store.runs import StopReason

POLL_SECONDS = 0.05


class CrawlFollower:
    """Starts a crawl, and passes on its progress and its log.

    Call `wait`, or from an event loop `poll` until it gives a reason. Then call `export`.
    """

    def __init__(
        self,
        job: Job,
        start: StartCrawl,
        on_progress: Callable[[Progress], None],
        on_log: Callable[[list[str]], None] | None = None,
        process: Child | None = None,
    ) -> None:
        self.supervisor = Supervisor(job, start, process)
        self._job = job
        self._start = start
        self._on_progress = on_progress
        self._on_log = on_log
        self._reason: StopReason | None = None

    def poll(self, timeout: float = 0) -> StopReason | None:
        """Pass on what has happened, and return why the crawl ended once it has. Raise its error if it failed."""
        updates = self.supervisor.poll(timeout)
        lines = [line for update in updates if isinstance(update, Logged) for line in update.messages]
        if lines and self._on_log:
            self._on_log(lines)
        if progress := [update for update in updates if isinstance(update, Progress)]:
            self._on_progress(progress[-1])
        match updates:
            case [*_, Failed(error)]:
                raise error
            case [*_, Finished(reason)]:
                self._reason = reason
        return self._reason

    def wait(self, should_stop: Callable[[], bool]) -> StopReason:
        """Poll until the crawl has ended, and stop it early if asked to."""
        try:
            while True:
                if should_stop():
                    self.supervisor.stop()
                if reason := self.poll(POLL_SECONDS):
                    return reason
        finally:
            self.supervisor.close()

    def export(self, report: Callable[[str], object]) -> None:
        """Make the job's scheduled export, if the crawl has finished its run."""
        if self._reason and self._reason.finishes and self._start.mode != RunMode.REBUILD:
            with suppress(StoreBusyError):  # A watcher has been quicker, and makes it.
                export_pending(self._start.store_path, self._job.schedule.export, report)
