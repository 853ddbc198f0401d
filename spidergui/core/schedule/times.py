"""When a schedule's times come. Moments are seconds since the epoch, and cron lines are in local time."""

import math
from datetime import datetime

from spidergui.core.job.settings import Schedule
from spidergui.core.schedule.last_run import LastRun
from spidergui.core.store.runs import StopReason

_CLOCK_SLACK_SECONDS = 60


def next_time(schedule: Schedule, began: float, ended: float | None = None) -> float:
    """Return the first time after a run. Those that passed while it was at work are left out."""
    after = max(began, ended or began)
    if schedule.every_minutes:
        interval = schedule.every_minutes * 60
        return began + ((after - began) // interval + 1) * interval
    if not schedule.cron:
        return math.inf
    from cronsim import CronSim
    from dateutil.tz import tzlocal

    # In the hour that autumn repeats, cronsim can answer with a time in the first of the two.
    times = (time.timestamp() for time in CronSim(schedule.cron, datetime.fromtimestamp(after, tzlocal())))
    return next((time for time in times if time > after), math.inf)


def due_time(schedule: Schedule, last: LastRun | None, since: float, now: float) -> float:
    """Return when a job that was put on its schedule at `since` is next to run. A moment gone by means at once."""
    if not schedule.is_set:
        return math.inf
    if last is None:
        return since if schedule.every_minutes else next_time(schedule, since)
    if last.reason == StopReason.KILLED or last.ended_with_watcher:
        return min(last.began, now)
    # The seconds of work leave out sleep and interruptions, so a time that fell into those is still made up.
    ended = last.began + last.seconds if last.reason.finishes else last.ended
    if max(last.began, last.ended) > now + _CLOCK_SLACK_SECONDS:
        return now  # The clock was set back, so nothing tells how old that run is.
    return next_time(schedule, last.began, ended)


def coming_times(schedule: Schedule, last: LastRun | None, now: float, count: int) -> list[float]:
    times = [max(due_time(schedule, last, now, now), now)]
    while len(times) < count and math.isfinite(times[-1]):
        times.append(next_time(schedule, times[-1]))
    return list(filter(math.isfinite, times))


def schedule_in_words(schedule: Schedule) -> str:
    if minutes := schedule.every_minutes:
        size, unit = next((one for one in ((1440, "day"), (60, "hour")) if minutes % one[0] == 0), (1, "minute"))
        return f"Every {unit}" if minutes == size else f"Every {minutes / size:g} {unit}s"
    if not schedule.cron:
        return "No schedule"
    from cronsim import CronSim

    return CronSim(schedule.cron, datetime.now()).explain()


def moment_in_words(moment: float, now: float) -> str:
    then, today = datetime.fromtimestamp(moment), datetime.fromtimestamp(now).date()
    near = {-1: "yesterday", 0: "today", 1: "tomorrow"}.get((then.date() - today).days)
    return f"{near or then.date().isoformat()} {then:%H:%M}"
