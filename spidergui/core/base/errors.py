"""Errors caused by the user's input or environment. Any other exception is a bug."""

import traceback
from pathlib import Path

from spidergui.core.base.translation import tr


class SpiderError(Exception):
    """A problem whose message can be shown as it is."""

    exit_status = 1


class UsageError(SpiderError):
    """A mistake in a command, a job or other input."""

    exit_status = 2


class StoreError(SpiderError):
    """The store cannot be opened, read or written."""


class JobError(UsageError):
    """A job that cannot run. `key` is the path to the entry at fault, such as ("rules", "price")."""

    def __init__(self, key: tuple[str, ...], problem: str, file: str = "") -> None:
        super().__init__(key, problem, file)
        self.key = key
        self.problem = problem
        self.file = file

    def __str__(self) -> str:
        return ": ".join(filter(None, (self.file, ".".join(self.key), self.problem)))


class StrayKeyError(JobError):
    """A key that is unknown or in the wrong table, so that no form shows it."""


def unexpected(error: BaseException) -> SpiderError:
    """Turn a bug's exception into a message that a user can report."""
    frames = traceback.extract_tb(error.__traceback__)
    place = ""
    if frames:
        place = tr(" in {name}, line {lineno}", name=Path(frames[-1].filename).name, lineno=frames[-1].lineno)
    return SpiderError(tr("SpiderGUI met a fault of its own{place}: {error!r:.300}", place=place, error=error))
