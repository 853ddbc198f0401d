"""Running jobs on their schedules. The window and `watch` share this."""

import time
from collections import deque
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from spidergui.core.schedule.scheduled_job import JobState, ScheduledJob, ScheduleEntry
from spidergui.core.schedule.scheduled_run import ScheduledRun

MOST_AT_ONCE = 4
_CLOSING_SECONDS = 5


class Notice(NamedTuple):
    path: Path
    text: str
    is_trouble: bool


class Watcher:
    """Call `tick` about once a second, and all methods from one thread. Nothing here waits for a time to come.

    A timer would stand still while the computer sleeps, so each tick asks the wall clock anew.
    """

    def __init__(self, clock: Callable[[], float] = time.time, most_at_once: int = MOST_AT_ONCE) -> None:
        self._clock = clock
        self._most_at_once = most_at_once
        self._jobs: dict[Path, ScheduledJob] = {}
        self._turns: list[ScheduledRun] = []
        self._notices: deque[Notice] = deque()
        self._is_closed = False

    def watch(self, listings: Iterable[ScheduleEntry]) -> None:
        """Watch these and no others. The run of a job that is left out is stopped."""
        before, self._jobs = self._jobs, {}
        for listing in listings:
            job = before.pop(listing.path, None) or ScheduledJob(listing, partial(self._note, listing.path))
            job.listing, self._jobs[listing.path] = listing, job
        for job in before.values():
            if job.turn:
                job.turn.stop()

    def tick(self) -> list[JobState]:
        now = self._clock()
        for job in self._jobs.values():
            job.look(now)
        self._turns = [turn for turn in self._turns if turn.is_alive()]
        for job in sorted(self._jobs.values(), key=lambda job: job.due(now)):
            has_room = not self._is_closed and len(self._turns) < self._most_at_once
            if has_room and (turn := job.start_if_due(now)):
                self._turns.append(turn)
        return [job.standing(now) for job in self._jobs.values()]

    def take_notices(self) -> list[Notice]:
        return [self._notices.popleft() for _ in range(len(self._notices))]

    def run_now(self, path: Path) -> None:
        if (job := self._jobs.get(path)) and not job.turn:
            job.is_asked_for = True

    def stop(self, path: Path) -> None:
        """Stop a job's run, which then waits for the job's next time."""
        if (job := self._jobs.get(path)) and job.turn:
            job.turn.stop()

    def close(self) -> None:
        """Stop all runs, for the next watcher to go on with. An export that takes too long is left to it as well."""
        self._is_closed = True
        for turn in self._turns:
            turn.stop(with_watcher=True)
        deadline = time.monotonic() + _CLOSING_SECONDS
        for turn in self._turns:
            turn.join(max(deadline - time.monotonic(), 0))

    def _note(self, path: Path, text: str, is_trouble: bool) -> None:
        self._notices.append(Notice(path, text, is_trouble))
