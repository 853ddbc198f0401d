"""The workers, and the monitor that replaces those that stall."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable
from itertools import count
from queue import SimpleQueue

from PySide6.QtCore import QCoreApplication, QObject, QThread, QTimer, Signal, Slot

from spidergui.core.base.processes import Ended
from spidergui.core.base.translation import tr
from spidergui.core.crawl.executor import Attempt, TaskExecutor
from spidergui.core.crawl.messages import Activity, Finished, Logged, MarkPages, Pause, Replace, RetryErrors, Stop
from spidergui.core.crawl.session import CrawlSession
from spidergui.core.crawl.tasks import Outcome, TaskKind
from spidergui.core.fetch.robots import robots_url
from spidergui.core.fetch.transport import STEP_NAMES
from spidergui.core.store.runs import StopReason

_MONITOR_MILLISECONDS = 25
_IDLE = tr("idle")
_COMMIT_SECONDS = 0.2
# More workers than this starve the engine of the GIL, unless it goes first. With fewer, that only costs overlap.
_CROWD = 16
_GIVE_WAY_SECONDS = 0.02
# How long a killed worker's thread may go on reading before only a new process can be rid of it.
_GRACE_SECONDS = 2


class Worker(QThread):
    def __init__(
        self, number: int, executor: TaskExecutor, report: Callable[["Worker", Attempt, Outcome], None]
    ) -> None:
        super().__init__()
        self.number = number
        self.attempt: Attempt | None = None
        self._executor = executor
        self._report = report
        self._inbox: SimpleQueue[Attempt | None] = SimpleQueue()

    def give(self, attempt: Attempt) -> None:
        self.attempt = attempt
        self._inbox.put(attempt)

    def kill(self) -> None:
        """QThread.terminate() would freeze Python. This frees the thread if it can, and disowns its result."""
        if self.attempt:
            self.attempt.handle.abort()
        self.attempt = None
        self._inbox.put(None)

    def run(self) -> None:
        while attempt := self._inbox.get():
            self._report(self, attempt, self._executor.perform(attempt))


class Runner(QObject):
    """Must stay alive until the process ends, since destroying a QThread that is stuck aborts it."""

    _reported = Signal()

    def __init__(
        self, session: CrawlSession, executor: TaskExecutor, controls: deque[object], send: Callable[[object], None]
    ) -> None:
        self._application = QCoreApplication.instance() or QCoreApplication([])
        super().__init__()
        self._session = session
        self._engine = session.engine
        self._settings = session.job.crawl
        self._executor = executor
        self._controls = controls
        self._send = send
        self._numbers = count(1)
        self._workers: list[Worker] = []
        self._idle: list[Worker] = []
        self._killed: dict[Worker, tuple[Attempt, float]] = {}
        self._results: deque[tuple[Worker, Attempt, Outcome]] = deque()
        self._is_woken = False
        self._busy = threading.Lock()
        self._committed = -math.inf
        self._ending: Finished | Replace | BaseException | None = None
        self._monitor = QTimer(self)
        self._alarm = QTimer(self)
        self._alarm.setSingleShot(True)
        self._monitor.timeout.connect(self._on_tick)
        self._alarm.timeout.connect(self._on_news)
        self._reported.connect(self._on_news)  # Queued, since it comes from another thread.

    def run(self) -> Finished | Replace:
        self._monitor.start(_MONITOR_MILLISECONDS)
        self._alarm.start(0)
        self._application.exec()
        if isinstance(self._ending, BaseException):
            raise self._ending
        assert self._ending
        return self._ending

    def _report(self, worker: Worker, attempt: Attempt, outcome: Outcome) -> None:
        """Called on a worker's thread. One signal stands for all results that come before it is handled."""
        self._results.append((worker, attempt, outcome))
        if not self._is_woken:
            self._is_woken = True
            self._reported.emit()

    @Slot()
    def _on_news(self) -> None:
        self._take_steps(self._collect, self._hand_out)

    @Slot()
    def _on_tick(self) -> None:
        self._take_steps(self._collect, self._obey, self._kill_stalled, self._budget_killed, self._hand_out)

    def _take_steps(self, *steps: Callable[[], None]) -> None:
        try:
            with self._busy:
                for step in (*steps, self._commit_if_due):
                    if self._ending is None:
                        step()
        except BaseException as error:  # Qt would print it and carry on.
            self._end(error)

    def _collect(self) -> None:
        self._is_woken = False
        for _ in range(len(self._results)):
            worker, attempt, outcome = self._results.popleft()
            if worker.attempt is attempt:
                worker.attempt = None
                self._idle.append(worker)
                self._engine.accept(attempt.task, outcome)
                if len(self._workers) > _CROWD:  # Or they would fall into step, and all wait for each other.
                    self._give_tasks()

    def _give_tasks(self) -> None:
        while (
            not self._session.paused
            and (self._idle or len(self._workers) < self._settings.threads)
            and (task := self._engine.next_task())
        ):
            attempt = self._executor.attempt(task)
            if len(self._workers) > _CROWD:
                attempt.handle.give_way = self._let_the_engine_finish
            (self._idle.pop() if self._idle else self._hire()).give(attempt)

    def _let_the_engine_finish(self) -> None:
        """Called on a worker's thread. The engine lets go of the GIL at each statement, and would queue behind all."""
        if self._busy.acquire(timeout=_GIVE_WAY_SECONDS):
            self._busy.release()

    def _hand_out(self) -> None:
        self._give_tasks()
        if not self._session.paused:
            # Anything further off is met by a tick of the monitor first.
            wait = (self._engine.next_due() - time.monotonic()) * 1000
            if -1 < wait < _MONITOR_MILLISECONDS and (self._idle or not self._workers):
                self._alarm.start(max(math.ceil(wait), 0))
        if reason := self._session.stop_reason():
            self._finish(reason)

    def _hire(self) -> Worker:
        worker = Worker(next(self._numbers), self._executor, self._report)
        self._workers.append(worker)
        worker.start()
        return worker

    def _obey(self) -> None:
        while self._controls and self._ending is None:
            match self._controls.popleft():
                case Pause(paused):
                    self._session.pause(paused)
                case RetryErrors() as retry:
                    self._session.retry(retry)
                case MarkPages() as mark:
                    self._engine.mark(mark)
                case Stop() | Ended():
                    self._finish(StopReason.STOPPED)

    def _kill_stalled(self) -> None:
        now, patience = time.monotonic(), self._settings.stall_seconds
        for worker in list(self._workers):
            attempt = worker.attempt
            if attempt is None or not attempt.handle.has_stalled(attempt.began, patience, now):
                continue
            fault = attempt.stall_fault(patience, now)
            worker.kill()
            self._workers.remove(worker)
            self._killed[worker] = attempt, now
            self._idle.append(successor := self._hire())
            self._session.run.restarts += 1
            self._session.log(
                tr(
                    "Worker {number} was killed, and worker {other_number} takes its place. {reason} ({attempt})",
                    number=worker.number,
                    other_number=successor.number,
                    reason=fault.reason,
                    attempt=_url_of(attempt),
                )
            )
            self._engine.accept(attempt.task, attempt.failure(fault))

    def _budget_killed(self) -> None:
        for worker, (attempt, killed_at) in list(self._killed.items()):
            if worker.isFinished():
                worker.wait()
                del self._killed[worker]
            elif (
                not self._session.is_rebuild
                and attempt.handle.step == "read"
                and time.monotonic() - killed_at > _GRACE_SECONDS
            ):
                self._commit()
                self._end(Replace())
                return

    def _commit_if_due(self) -> None:
        if time.monotonic() - self._committed >= _COMMIT_SECONDS:
            self._commit()

    def _commit(self) -> None:
        self._committed = time.monotonic()
        self._session.commit()
        self._tell()

    def _tell(self) -> None:
        if self._session.unsent_log:
            self._send(Logged(self._session.unsent_log))
            self._session.unsent_log = []
        self._send(self._session.progress(tuple(map(_activity, self._workers))))

    def _finish(self, reason: StopReason) -> None:
        for worker in self._workers:
            worker.kill()
        reason = self._session.finish(reason)
        self._tell()
        self._end(Finished(reason))

    def _end(self, ending: Finished | Replace | BaseException) -> None:
        self._ending = ending
        self._application.quit()


def _url_of(attempt: Attempt) -> str:
    url = attempt.task.queued.url
    return robots_url(url) if attempt.task.work == TaskKind.ROBOTS else url


def _activity(worker: Worker) -> Activity:
    if (attempt := worker.attempt) is None:
        return Activity(worker.number, "", _IDLE, 0)
    return Activity(worker.number, _url_of(attempt), STEP_NAMES[attempt.handle.step], time.monotonic() - attempt.began)
