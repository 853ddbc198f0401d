"""The command that runs jobs on their schedules."""

import sys
from pathlib import Path

import click

from spidergui.cli.options import INTERRUPTED, PATH


@click.command()
@click.argument("job_paths", metavar="JOB...", nargs=-1, required=True, type=PATH)
def watch(job_paths: tuple[Path, ...]) -> None:
    """Run jobs on their schedules, until Ctrl+C.

    Example: spidergui watch news.toml prices.toml
    """
    from spidergui.cli.watch_log import watch_jobs

    watch_jobs(job_paths)
    sys.exit(INTERRUPTED)
