"""Runs the window's crawl, and keeps the window up to date with a crawl that runs elsewhere."""

import asyncio
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from spidergui.core.base.errors import SpiderError, unexpected
from spidergui.core.crawl.messages import Progress, RetryErrors, StartCrawl
from spidergui.core.crawl.resume import RunMode
from spidergui.core.crawl.supervisor import Supervisor
from spidergui.core.job.model import Job
from spidergui.core.report.status import Status
from spidergui.core.schedule.auto_export import POLL_SECONDS, CrawlFollower
from spidergui.core.store.runs import StopReason
from spidergui.ui.background import Refresher, Tasks, in_thread
from spidergui.ui.controllers.run_snapshot import check_resumable, read_snapshot

_WATCH_MILLISECONDS = 1000


class CrawlController(QObject):
    """Starts, pauses and stops the open job's crawl, and holds its status."""

    changed = Signal()  # The state or the counts.
    store_changed = Signal()
    ended = Signal()
    blocked = Signal()  # A login or a captcha has held up the window's own run.
    said = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.store: Path | None = None
        self.status = Status()
        self.progress: Progress | None = None
        self.store_fault = ""
        self.supervisor: Supervisor | None = None
        self.is_paused = self.is_rebuilding = False
        self.table_job: Job | None = None  # The job that made the latest rows.
        self._tasks = Tasks(self)
        self._following: asyncio.Task[None] | None = None
        self._refresher = Refresher(self, self._refresh)
        self._last_seen: object = None
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._refresher.request)
        self._timer.start(_WATCH_MILLISECONDS)

    @property
    def state(self) -> str:
        return self.status.state

    @property
    def is_running(self) -> bool:
        return self.supervisor is not None

    @property
    def runs_elsewhere(self) -> bool:
        return self.state == "running" and not self.is_running

    @property
    def counts(self) -> dict[str, int]:
        return self.progress.counts if self.progress else self.status.counts

    def watch(self, store: Path | None) -> None:
        """Switch to another job's store, or to none."""
        self._refresher.cancel()
        self.store = store
        self.status = Status()
        self.store_fault = ""
        self.table_job = self._last_seen = None
        self._announce_changes()
        self._refresher.request()

    def look_again(self) -> None:
        """Read the store's status now, without waiting for the timer."""
        self._refresher.request()

    async def check_resumable(self, job: Job, mode: RunMode) -> None:
        """Raise RulesChangedError here, where the user can be asked, and not in the crawl process."""
        assert self.store
        await in_thread(partial(check_resumable, self.store, job, mode))

    def start(self, job: Job, mode: RunMode, retry: RetryErrors | None = None, *, skips_blocked: bool = False) -> None:
        assert self.store
        self._refresher.cancel()
        start = StartCrawl(job.text, self.store, mode, retry, skips_blocked=skips_blocked)
        follower = CrawlFollower(job, start, self._show_progress, self._show_log)
        self.supervisor = follower.supervisor
        self.is_paused = False
        self.is_rebuilding = mode == RunMode.REBUILD
        self.status = Status("running", None, self.status.counts)
        self._following = self._tasks.start(self._follow(follower))
        self.changed.emit()

    def toggle_pause(self) -> None:
        if self.supervisor:
            self.is_paused = not self.is_paused
            self.supervisor.pause(self.is_paused)
            self.changed.emit()

    async def stop(self) -> None:
        if self.supervisor and self._following:
            self.supervisor.stop()
            await asyncio.wait([self._following])

    def shut_down(self) -> None:
        self._timer.stop()
        if self.supervisor:
            self.supervisor.close()

    async def _follow(self, follower: CrawlFollower) -> None:
        try:
            while (reason := follower.poll()) is None:
                await asyncio.sleep(POLL_SECONDS)
            export_report: list[str] = []
            await in_thread(partial(follower.export, export_report.append))
        except Exception as error:
            follower.supervisor.close()
            await self._end()
            raise (error if isinstance(error, SpiderError) else unexpected(error)) from None
        if export_report:
            self.said.emit(" ".join(export_report))
        await self._end()
        if reason in (StopReason.LOGIN, StopReason.BLOCKED):
            self.blocked.emit()

    def _show_progress(self, progress: Progress) -> None:
        self.progress = progress
        self._announce_changes()

    def _show_log(self, lines: list[str]) -> None:
        if self.is_rebuilding:  # A crawl's log is read from the store, but a rebuild commits only at its end.
            self.said.emit(" ".join(lines))

    async def _end(self) -> None:
        await self._read_status()
        self.supervisor = self.progress = None
        self._announce_changes()
        self.ended.emit()

    def _announce_changes(self) -> None:
        self.changed.emit()
        self.store_changed.emit()

    async def _refresh(self) -> None:
        if not self.is_running and await self._read_status():
            self._announce_changes()

    async def _read_status(self) -> bool:
        """Read the store's status, and return whether the store has changed since the last time."""
        if self.store is None:
            return False
        known_stamp = None if self.is_running else self._last_seen
        snapshot = await in_thread(partial(read_snapshot, self.store, known_stamp))
        if snapshot:
            self._last_seen, self.status, self.table_job, self.store_fault = snapshot
        return snapshot is not None
