"""One job on its schedule: its file, its store, and what became of the latest try."""

import math
from dataclasses import dataclass
from pathlib import Path

from spidergui.core.base.errors import JobError, SpiderError, unexpected
from spidergui.core.base.translation import tr
from spidergui.core.crawl.messages import Progress
from spidergui.core.job.file import parse_job, read_text, store_path
from spidergui.core.job.model import Job
from spidergui.core.job.settings import ScheduleSettings
from spidergui.core.schedule.last_run import LastRun, read_last_run, store_stamp
from spidergui.core.schedule.scheduled_run import ScheduledRun, Tell, is_taken
from spidergui.core.schedule.times import due_time, next_time
from spidergui.core.store.runs import StopReason

_REPLACING_SECONDS = 5
NO_SCHEDULE = tr("this job has no schedule. Give it every_minutes or cron, or use Job > Schedule in the window.")


@dataclass(frozen=True)
class ScheduleEntry:
    """A job that is to be watched."""

    path: Path
    since: float  # A cron job that has never run waits for its first time after this.
    is_paused: bool = False


@dataclass(frozen=True)
class JobState:
    """A watched job at one moment."""

    path: Path
    schedule: ScheduleSettings
    last: LastRun | None
    due: float  # Infinite while it is paused, or its file is broken.
    is_paused: bool
    is_running: bool
    runs_elsewhere: bool
    progress: Progress | None
    fault: str

    @property
    def failure(self) -> str:
        return self.fault or (self.last.in_words() if self.last and self.last.has_failed else "")

    @property
    def troubles(self) -> list[str]:
        return list(filter(None, (self.failure, *(self.last.alarms if self.last else ()))))


class ScheduledJob:
    def __init__(self, listing: ScheduleEntry, tell: Tell) -> None:
        self.listing = listing
        self.turn: ScheduledRun | None = None
        self.is_asked_for = False
        self._tell = tell
        self._store = store_path(listing.path)
        self._job: Job | None = None
        self._text: str | None = None
        self._last: LastRun | None = None
        self._stamp: object = None
        self._is_taken = self._export_failed = False
        self._file_fault = self._fault = ""
        self._since = math.inf
        self._turn_began = self._taken_at = -math.inf
        # When the latest try began and ended. One that failed may have left no trace in the store.
        self._tried: tuple[float, float] | None = None

    def look(self, now: float) -> None:
        self._since = min(self._since, now)
        if self._tried and self._tried[1] > now:  # The clock was set back.
            self._tried = now, now
        if self.turn and not self.turn.is_alive():
            self._end_turn(self.turn, now)
        self._read_job()
        if not self.turn:
            self._read_store(now)

    def due(self, now: float) -> float:
        if self._job is None:
            return math.inf
        if self.is_asked_for:
            return 0
        if self.listing.is_paused:
            return math.inf
        schedule = self._job.schedule
        due = due_time(schedule, self._last, min(self.listing.since, self._since), now)
        return max(due, next_time(schedule, *self._tried)) if self._tried else due

    def start_if_due(self, now: float) -> ScheduledRun | None:
        if self.turn or self._is_taken or self._job is None:
            return None
        if self._last and self._last.reason == StopReason.KILLED and 0 <= now - self._taken_at < _REPLACING_SECONDS:
            return None  # Whoever was running it may only be replacing the crawl process.
        crawls = self.due(now) <= now
        owes_export = self._job.schedule.export and self._last and self._last.owes_export
        if not crawls and (not owes_export or self._export_failed or self.listing.is_paused):
            return None
        self.is_asked_for, self._turn_began = False, now
        self.turn = ScheduledRun(self._job, self._store, self._last, self._tell, crawls=crawls)
        self.turn.start()
        return self.turn

    def standing(self, now: float) -> JobState:
        return JobState(
            self.listing.path,
            self._job.schedule if self._job else ScheduleSettings(),
            self._last,
            self.due(now),
            self.listing.is_paused,
            is_running=self.turn is not None,
            runs_elsewhere=self._is_taken,
            progress=self.turn.progress if self.turn else None,
            fault=self._file_fault or self._fault,
        )

    def _end_turn(self, turn: ScheduledRun, now: float) -> None:
        self.turn, self._stamp, self._last = None, None, turn.last
        if not turn.gave_way:
            self._fault, self._export_failed = turn.fault, bool(turn.fault)
            if turn.crawls:
                self._tried = None if turn.resumed else (min(self._turn_began, now), now)
            if turn.fault:  # The run that it left behind is no news, and must not clear the fault.
                self._read_store(now, is_own=True)

    def _read_job(self) -> None:
        text = None
        try:
            text = read_text(self.listing.path)
            if text == self._text:
                return
            self._job, self._text = None, text
            self._job = parse_job(text)
            fault = (
                ""
                if self._job.schedule.is_set
                else tr("It does not run by itself: {no_schedule}", no_schedule=NO_SCHEDULE)
            )
            if self._fault:  # The edit may be the cure.
                self._tried, self._export_failed = None, False
        except Exception as error:
            if text is None:  # It may come back unchanged.
                self._job = self._text = None
            fault = tr("The job cannot run: {value}", value=error if isinstance(error, JobError) else unexpected(error))
            self.is_asked_for = False
        if fault != self._file_fault:
            self._tell(fault or tr("The job file is in order again."), bool(fault))
        self._file_fault = fault

    def _read_store(self, now: float, *, is_own: bool = False) -> None:
        try:
            self._is_taken = is_taken(self._store)
            if self._is_taken:
                self.is_asked_for, self._taken_at = False, now
            elif (stamp := store_stamp(self._store)) != self._stamp:
                self._stamp, before = stamp, self._last
                last = self._last = read_last_run(self._store, before)
                is_news = not is_own and last is not None and last.version != (before and before.version)
                # Or two watchers would hand a run that keeps failing back and forth.
                if is_news and not (self._fault and last and last.reason == StopReason.KILLED):
                    self._fault, self._export_failed, self._tried = "", False, None
        except Exception as error:
            fault = str(error if isinstance(error, SpiderError) else unexpected(error))
            if fault != self._fault:
                self._tell(fault, True)
                self._fault, self._tried = fault, (now, now)
