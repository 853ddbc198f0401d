"""Computes when a schedule is due. Moments are seconds since the epoch, and cron lines are in local time."""

import math
import re
from datetime import datetime

from spidergui.core.base.text import listed
from spidergui.core.base.translation import ENGLISH, current_language, tr
from spidergui.core.job.settings import ScheduleSettings
from spidergui.core.schedule.last_run import LastRun
from spidergui.core.store.runs import StopReason

DAYS = {1: tr("Mon"), 2: tr("Tue"), 3: tr("Wed"), 4: tr("Thu"), 5: tr("Fri"), 6: tr("Sat"), 0: tr("Sun")}
PLAIN_CRON = re.compile(r"(\d\d?) (\d\d?) \* \* (\*|1-5|[0-6](?:,[0-6])*)")

_CLOCK_SLACK_SECONDS = 60


def next_time(schedule: ScheduleSettings, began: float, ended: float | None = None) -> float:
    """Return the first time after a run. Those that passed while it was at work are left out."""
    after = max(began, ended or began)
    if schedule.every_minutes:
        interval = schedule.every_minutes * 60
        return began + ((after - began) // interval + 1) * interval
    if not schedule.cron:
        return math.inf
    from cronsim import CronSim  # Only for jobs with a cron line.
    from dateutil.tz import tzlocal

    # In the hour that autumn repeats, cronsim can answer with a time in the first of the two.
    times = (time.timestamp() for time in CronSim(schedule.cron, datetime.fromtimestamp(after, tzlocal())))
    return next((time for time in times if time > after), math.inf)


def due_time(schedule: ScheduleSettings, last: LastRun | None, since: float, now: float) -> float:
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


def coming_times(schedule: ScheduleSettings, last: LastRun | None, now: float, count: int) -> list[float]:
    """Return the next few times at which a job would run."""
    times = [max(due_time(schedule, last, now, now), now)]
    while len(times) < count and math.isfinite(times[-1]):
        times.append(next_time(schedule, times[-1]))
    return list(filter(math.isfinite, times))


def schedule_in_words(schedule: ScheduleSettings) -> str:
    if minutes := schedule.every_minutes:
        if minutes % 1440 == 0:
            return tr("Every day") if minutes == 1440 else tr("Every {days:g} days", days=minutes / 1440)
        if minutes % 60 == 0:
            return tr("Every hour") if minutes == 60 else tr("Every {hours:g} hours", hours=minutes / 60)
        return tr("Every minute") if minutes == 1 else tr("Every {minutes:g} minutes", minutes=minutes)
    if not schedule.cron:
        return tr("No schedule")
    if current_language() != ENGLISH:  # cronsim explains in English only.
        return _cron_in_words(schedule.cron)
    from cronsim import CronSim

    return CronSim(schedule.cron, datetime.now()).explain()


def _cron_in_words(line: str) -> str:
    if not (plain := PLAIN_CRON.fullmatch(line)):
        return tr("By the cron line {line}", line=line)
    time = f"{int(plain[2]):02}:{int(plain[1]):02}"
    if plain[3] == "*":
        return tr("At {time} every day", time=time)
    days = listed(DAYS[int(day)] for day in plain[3].replace("1-5", "1,2,3,4,5").split(","))
    return tr("At {time} on {days}", time=time, days=days)


def moment_in_words(moment: float, now: float) -> str:
    then = datetime.fromtimestamp(moment)
    today = datetime.fromtimestamp(now).date()
    near = {-1: tr("yesterday"), 0: tr("today"), 1: tr("tomorrow")}.get((then.date() - today).days)
    return f"{near or then.date().isoformat()} {then:%H:%M}"
