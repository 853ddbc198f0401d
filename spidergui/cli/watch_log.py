"""Jobs on their schedules, with a dated line for all that happens."""

import math
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from spidergui.cli.output import say
from spidergui.cli.progress import stop_requests
from spidergui.core.base.errors import JobError
from spidergui.core.job.file import load_job, store_path
from spidergui.core.schedule.scheduled_job import NO_SCHEDULE, ScheduleEntry
from spidergui.core.schedule.times import moment_in_words
from spidergui.core.schedule.watcher import Watcher

_TICK_SECONDS = 0.25


def watch_jobs(paths: Sequence[Path]) -> None:
    """Return only once a signal has asked for it."""
    for path in paths:
        if not load_job(path).schedule.is_set:
            raise JobError(("schedule",), NO_SCHEDULE, str(path))
    each_once = {store_path(path).resolve(): path for path in paths}.values()
    watcher, announced = Watcher(), dict[Path, str]()
    watcher.watch(ScheduleEntry(path, time.time()) for path in each_once)
    with stop_requests() as requests:
        try:
            while not requests:
                standings, now = watcher.tick(), time.time()
                _log_notices(watcher)
                for one in standings:
                    if one.is_running:
                        announced.pop(one.path, None)
                    elif one.runs_elsewhere or now < one.due < math.inf:
                        state = "elsewhere" if one.runs_elsewhere else time.ctime(one.due)
                        if announced.get(one.path) != state:
                            announced[one.path] = state
                            _log(one.path, _outlook(one.runs_elsewhere, one.due, now))
                time.sleep(_TICK_SECONDS)
        finally:
            watcher.close()
            _log_notices(watcher)


def _outlook(runs_elsewhere: bool, due: float, now: float) -> str:
    return "Another window or terminal is running it." if runs_elsewhere else f"Next run: {moment_in_words(due, now)}."


def _log_notices(watcher: Watcher) -> None:
    for notice in watcher.take_notices():
        _log(notice.path, "Warning: " * notice.is_trouble + notice.text)


def _log(path: Path, text: str) -> None:
    with suppress(OSError):  # A log on a full disk, or a closed terminal, must not end the runs.
        say(f"{time.strftime('%Y-%m-%d %H:%M:%S')}  {path}: {text}")
