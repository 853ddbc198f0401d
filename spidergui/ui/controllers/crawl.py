"""The window's hold on a crawl: its own, or one that something else is running.

An empty window has this too, so the store and its libraries are imported only when they are used.
"""

from __future__ import annotations

import asyncio
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from spidergui.core.base.errors import SpiderError, unexpected
from spidergui.core.job.model import Job
from spidergui.ui.background import Refresher, Tasks, in_thread

if TYPE_CHECKING:
    from spidergui.core.crawl.messages import Failed, Progress, RetryErrors
    from spidergui.core.crawl.resume import RunMode
    from spidergui.core.crawl.supervisor import Supervisor
    from spidergui.core.report.status import Status

_POLL_SECONDS = 0.05
_WATCH_MILLISECONDS = 1000


class CrawlController(QObject):
    changed = Signal()  # The state or the counts.
    store_changed = Signal()
    ended = Signal()
    barred = Signal()  # A login or a captcha has held up the window's own run.
    said = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.store: Path | None = None
        self._status: Status | None = None
        self.progress: Progress | None = None
        self.store_fault = ""
        self.supervisor: Supervisor | None = None
        self.is_paused = self.is_rebuilding = False
        self.table_job: Job | None = None  # The job that made the latest rows.
        self._tasks = Tasks(self)
        self._following: asyncio.Task[None] | None = None
        self._looking = Refresher(self, self._look)
        self._last_seen: object = None
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._looking.request)
        self._timer.start(_WATCH_MILLISECONDS)

    @property
    def status(self) -> Status:
        from spidergui.core.report.status import Status

        return self._status or Status()

    @property
    def state(self) -> str:
        return self._status.state if self._status else "new"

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
        self._looking.cancel()
        self.store, self._status, self.store_fault, self._last_seen = store, None, "", None
        self.table_job = None
        self.changed.emit()
        self.store_changed.emit()
        self._looking.request()

    def look_again(self) -> None:
        self._looking.request()

    async def check_resumable(self, job: Job, mode: RunMode) -> None:
        """Raise RulesChangedError here, where the user can be asked, and not in the crawl process."""
        from spidergui.ui.controllers.run_snapshot import check_resumable

        assert self.store
        await in_thread(partial(check_resumable, self.store, job, mode))

    def start(self, job: Job, mode: RunMode, retry: RetryErrors | None = None, *, skips_barred: bool = False) -> None:
        from spidergui.core.crawl.messages import StartCrawl
        from spidergui.core.crawl.resume import RunMode
        from spidergui.core.crawl.supervisor import Supervisor
        from spidergui.core.report.status import Status

        assert self.store
        self._looking.cancel()
        order = StartCrawl(job.text, self.store, mode, retry, skips_barred=skips_barred)
        self.supervisor, self.is_paused = Supervisor(job, order), False
        self.is_rebuilding = mode == RunMode.REBUILD
        self._status = Status("running", None, self.status.counts)
        self._following = self._tasks.start(self._follow(self.supervisor, job))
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

    async def _follow(self, supervisor: Supervisor, job: Job) -> None:
        from spidergui.core.crawl.messages import Failed, Finished, Logged, Progress
        from spidergui.core.store.runs import StopReason

        ending = None
        while ending is None:
            await asyncio.sleep(_POLL_SECONDS)
            news = supervisor.poll(0)
            ending = next((item for item in news if isinstance(item, Finished | Failed)), None)
            lines = [line for item in news if isinstance(item, Logged) for line in item.messages]
            if lines and self.is_rebuilding:
                self.said.emit(" ".join(lines))
            if progress := [item for item in news if isinstance(item, Progress)]:
                self.progress = progress[-1]
                self.changed.emit()
                self.store_changed.emit()
        if isinstance(ending, Finished) and ending.reason.finishes and not self.is_rebuilding:
            ending = await self._deliver(job.schedule.export) or ending
        await self._read_status()
        self.supervisor = self.progress = None
        self.changed.emit()
        self.store_changed.emit()
        self.ended.emit()
        if isinstance(ending, Failed):
            raise ending.error
        if ending.reason in (StopReason.LOGIN, StopReason.BLOCKED):
            self.barred.emit()

    async def _deliver(self, template: str) -> Failed | None:
        from spidergui.core.crawl.messages import Failed
        from spidergui.core.schedule.auto_export import deliver
        from spidergui.core.store.locks import StoreBusyError

        path, messages = self.store, list[str]()
        assert path
        try:
            await in_thread(lambda: deliver(path, template, messages.append))
        except StoreBusyError:
            return None  # A watcher has been quicker, and sees to it.
        except Exception as error:
            return Failed(error if isinstance(error, SpiderError) else unexpected(error))
        if messages:
            self.said.emit(" ".join(messages))
        return None

    async def _look(self) -> None:
        if not self.is_running and await self._read_status():
            self.changed.emit()
            self.store_changed.emit()

    async def _read_status(self) -> bool:
        """Return whether the store has changed since the last look."""
        if self.store is None:
            return False
        from spidergui.ui.controllers.run_snapshot import look_at

        if look := await in_thread(partial(look_at, self.store, None if self.is_running else self._last_seen)):
            self._last_seen, self._status, self.table_job, self.store_fault = look
        return look is not None
