"""The light commands that read a store: `status`, `queue` and `pages`."""

import sys
from dataclasses import asdict
from pathlib import Path

import click

from spidergui.cli.options import job_argument
from spidergui.cli.output import summary_text
from spidergui.core.base.text import printable
from spidergui.core.export.text_formats import json_line, write_csv
from spidergui.core.job.file import load_job, store_path
from spidergui.core.report.summary import read_summary
from spidergui.core.store.database import reading
from spidergui.core.store.pages import free_pages, space_taken
from spidergui.core.store.queries import VISIT_COLUMNS, VisitSelection
from spidergui.core.store.runs import job_of, latest_run
from spidergui.core.store.schema import QUEUES


@click.command()
@job_argument
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, for scripts.")
def status(job_path: Path, as_json: bool) -> None:
    """Show where the job stands, and the receipt of its latest run.

    Example: spidergui status books.toml --json
    """
    found, summary = read_summary(store_of(job_path))
    figures = {"state": found.state, "stop_reason": found.stop_reason, **found.counts}
    if as_json:
        receipt = asdict(summary.receipt) | {"advice": summary.advice} if summary else None
        judged = {
            "completeness": summary.verdict.completeness if summary else None,
            "doubts": summary.verdict.sentences if summary else [],
        }
        sys.stdout.write(json_line(judged | figures | {"receipt": receipt}))
        return
    if summary:
        click.echo(f"completeness: {summary.verdict.completeness}")
    for name, value in figures.items():
        click.echo(f"{name}: {'none' if value is None else value}")
    if summary:
        click.echo(f"\n{summary_text(summary)}")


@click.command()
@job_argument
@click.argument("name", type=click.Choice(list(QUEUES)))
def queue(job_path: Path, name: str) -> None:
    """Print a queue of the latest run as CSV.

    Example: spidergui queue books.toml error
    """
    selection = VisitSelection(name)
    with reading(store_of(job_path)) as store:
        latest = latest_run(store)
        if store is None or latest is None:
            write_csv(sys.stdout, VISIT_COLUMNS, [])
            return
        job = job_of(latest)
        visits = map(job.redactor.row, map(selection.values, store.rows(selection.query(latest, job))))
        rows = ([printable(value) if isinstance(value, str) else value for value in visit] for visit in visits)
        write_csv(sys.stdout, selection.columns(latest, job), rows)


@click.command()
@job_argument
@click.option("--free", type=click.Choice(["earlier", "all"]), help="Delete those of earlier runs, or all. Rows stay.")
def pages(job_path: Path, free: str | None) -> None:
    """Show, or free, the space that stored pages take.

    Example: spidergui pages books.toml --free earlier
    """
    store = store_of(job_path)
    if free:
        free_pages(store, keep_latest=free == "earlier")
    for name, space in zip(("latest run", "earlier runs"), space_taken(store), strict=True):
        click.echo(f"{name}: {space.in_words()}")


def store_of(job_path: Path) -> Path:
    """Return the path of a job's store, and check the job only if there is no store yet.

    A store holds its own copy of the job, so it can be read even while the job file is broken.
    """
    store = store_path(job_path)
    if not (job_path.is_file() and store.exists()):
        load_job(job_path)
    return store
