"""The window's hold on a crawl: its own, or one that something else is running."""

import asyncio
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from spidergui.core.crawl import plan
from spidergui.core.crawl.messages import Failed, Finished, Logged, Order, Progress, Retry
from spidergui.core.crawl.plan import Mode
from spidergui.core.crawl.supervisor import Supervisor
from spidergui.core.errors import SpiderError, unexpected
from spidergui.core.job.model import Job
from spidergui.core.schedule.delivery import deliver
from spidergui.core.schedule.last_run import store_stamp
from spidergui.core.store import runs
from spidergui.core.store.database import reading
from spidergui.core.store.lock import StoreBusyError, is_locked
from spidergui.core.store.runs import StopReason
from spidergui.core.store.settling import settle_if_killed
from spidergui.core.store.status import Status, read_status
from spidergui.ui.background import Refresher, Tasks, in_thread

_POLL_SECONDS = 0.05
_WATCH_MILLISECONDS = 1000


class Crawling(QObject):
    changed = Signal()  # The state or the counts.
    store_changed = Signal()
    ended = Signal()
    barred = Signal()  # A login or a captcha has held up the window's own run.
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
        self._looking = Refresher(self, self._look)
        self._last_seen: object = None
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._looking.request)
        self._timer.start(_WATCH_MILLISECONDS)

    @property
    def is_running(self) -> bool:
        return self.supervisor is not None

    @property
    def runs_elsewhere(self) -> bool:
        return self.status.state == "running" and not self.is_running

    @property
    def counts(self) -> dict[str, int]:
        return self.progress.counts if self.progress else self.status.counts

    def watch(self, store: Path | None) -> None:
        self._looking.cancel()
        self.store, self.status, self.store_fault, self._last_seen = store, Status(), "", None
        self.table_job = None
        self.changed.emit()
        self.store_changed.emit()
        self._looking.request()

    def look_again(self) -> None:
        self._looking.request()

    async def check_resumable(self, job: Job, mode: Mode) -> None:
        """Raise RulesChangedError here, where the user can be asked, and not in the crawl process."""
        path = self.store
        assert path

        def check() -> None:
            with reading(path) as store:
                if store and mode != Mode.REBUILD:
                    plan.run_to_resume(store, job, mode)

        await in_thread(check)

    def start(self, job: Job, mode: Mode, retry: Retry | None = None, *, skips_barred: bool = False) -> None:
        assert self.store
        self._looking.cancel()
        order = Order(job.text, self.store, mode, retry, skips_barred=skips_barred)
        self.supervisor, self.is_paused = Supervisor(job, order), False
        self.is_rebuilding = mode == Mode.REBUILD
        self.status = Status("running", None, self.status.counts)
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
        path, last_seen = self.store, self._last_seen
        if path is None:
            return False

        def look() -> tuple[object, Status | None, Job | None, str]:
            running = is_locked(path)
            seen = running, store_stamp(path)
            if seen == last_seen and not self.is_running:
                return seen, None, None, ""
            try:
                if not running:
                    settle_if_killed(path)
                with reading(path) as store:
                    run = runs.run_with_table(store)
                    return seen, read_status(store, running=running), runs.job_of(run) if run else None, ""
            except SpiderError as error:
                return seen, Status(), None, str(error)

        self._last_seen, status, job, fault = await in_thread(look)
        if status is not None:
            self.status, self.table_job, self.store_fault = status, job, fault
        return status is not None
