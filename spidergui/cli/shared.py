"""What several commands have in common."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from spidergui.core.wording import counted, printable

INTERRUPTED = 130
PATH = click.Path(path_type=Path)
job_argument: Callable[[Any], Any] = click.argument("job_path", metavar="JOB", type=PATH)


def store_of(job_path: Path) -> Path:
    """A store holds its own copy of the job, so it can be read even while the job file is broken."""
    from spidergui.core.job.file import load_job, store_path

    store = store_path(job_path)
    if not (job_path.is_file() and store.exists()):
        load_job(job_path)
    return store


def export_rows(store: Path, file: Path, which: str = "latest") -> None:
    from spidergui.core.export.exporting import export
    from spidergui.core.store.tables import Which

    click.echo(printable(f"Wrote {counted(export(store, file, which=Which(which)), 'row')} to {file}."), err=True)
