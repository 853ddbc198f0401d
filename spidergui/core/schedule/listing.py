"""An entry of the list of scheduled jobs."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class ScheduleEntry:
    """A job that is to be watched."""

    path: Path
    since: float  # A cron job that has never run waits for its first time after this.
    is_paused: bool = False
