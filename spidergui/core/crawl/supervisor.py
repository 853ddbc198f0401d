"""Starting the crawl process, and starting it again when it dies or hangs. The window and `run` share this."""

import time
from collections import Counter
from dataclasses import replace

from spidergui.core.base.errors import SpiderError
from spidergui.core.base.processes import Child, Ended
from spidergui.core.base.translation import tr
from spidergui.core.crawl import PROCESS, messages
from spidergui.core.crawl.messages import Failed, Finished, Logged, Progress, StartCrawl
from spidergui.core.crawl.resume import RunMode
from spidergui.core.job.model import Job
from spidergui.core.store.runs import StopReason

News = Progress | Logged | Finished | Failed

_STOP_SECONDS = 1.0
_START_SECONDS = 60
_HUNG = tr("The crawl process hung, and was started again.")
_DIED = tr("The crawl process died, and was started again.")
_FRUITLESS_STARTS = 8


class Supervisor:
    """Call `poll` until it gives Finished or Failed."""

    def __init__(self, job: Job, order: StartCrawl, started: Child | None = None) -> None:
        """A process that was started beforehand has had time to load."""
        self._order = order
        self._hang_seconds = messages.hang_seconds(job.crawl.stall_seconds)
        self._suspects: Counter[int] = Counter()
        self._stop_by: float | None = None
        self._fruitless = 0
        self._counts: tuple[int, ...] = ()
        self._patience = self._polled = 0.0
        self._start(started)

    @property
    def pid(self) -> int:
        return self._child.pid

    def pause(self, paused: bool) -> None:
        self._order = replace(self._order, paused=paused)
        self._child.send(messages.Pause(paused))

    def retry(self, ids: list[int] | None) -> None:
        self._child.send(messages.RetryErrors(ids))

    def mark(self, mark: messages.MarkPages) -> None:
        self._child.send(mark)

    def stop(self) -> None:
        if self._stop_by is None:
            self._stop_by = time.monotonic() + _STOP_SECONDS
            self._child.send(messages.Stop())

    def close(self) -> None:
        """End the process now. What it had committed is safe."""
        self._child.kill()

    def poll(self, timeout: float) -> list[News]:
        news: list[News] = []
        message = self._child.receive(timeout)
        while message is not None:
            self._patience = self._hang_seconds
            if item := self._handle(message):
                news.append(item)
            if isinstance(item, Finished | Failed):
                self.close()
                return news
            message = self._child.receive(0)
        now = time.monotonic()
        # A long gap between polls is this process's doing, or the computer's sleep, and not the child's silence.
        self._patience -= min(now - self._polled, 1)
        self._polled = now
        is_overdue = self._stop_by is not None and now > self._stop_by
        if (is_overdue or self._patience < 0) and (item := self._recover(_HUNG)):
            news.append(item)
        return news

    def _start(self, started: Child | None = None) -> None:
        self._child = started or Child(PROCESS)
        self._child.send(self._order)
        self._reading: int | None = None
        self._patience = _START_SECONDS
        self._polled = time.monotonic()

    def _handle(self, message: object) -> News | None:
        match message:
            case messages.Began():
                if self._order.mode != RunMode.REBUILD:  # That begins anew, having committed nothing.
                    self._order = replace(self._order, mode=RunMode.RESUME, retry=None)
            case messages.NowReading(visit):
                self._reading = visit
            case messages.Replace():
                return self._start_again(tr("A killed worker was stuck, so the crawl process was replaced."))
            case Ended():
                return self._recover(_DIED)
            case Progress(counts):
                if (now := (counts["done"], counts["error"], counts["restarts"])) != self._counts:
                    self._counts, self._fruitless = now, 0
                return message
            case Logged() | Finished() | Failed():
                return message
        return None

    def _recover(self, what_happened: str) -> Finished | Failed | None:
        # Once may be chance: something else can kill the process while an innocent page is being read.
        if self._reading is not None:
            self._suspects[self._reading] += 1
            if self._suspects[self._reading] > 1:
                self._order = replace(self._order, poison_pages=self._order.poison_pages | {self._reading})
        self._order = replace(self._order, careful=True)
        return self._start_again(what_happened)

    def _start_again(self, why: str) -> Finished | Failed | None:
        self.close()
        self._fruitless += 1
        if self._stop_by is not None:
            return Finished(StopReason.STOPPED)
        if self._fruitless > _FRUITLESS_STARTS:
            return Failed(
                SpiderError(tr("The crawl process ends each time before it has done a page. What was saved is kept."))
            )
        self._order = replace(self._order, replaces=why)
        self._start()
        return None
