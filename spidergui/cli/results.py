"""The commands that read a store."""

import sys
from pathlib import Path

import click

from spidergui.cli.options import force_option, job_argument, store_of, table_option
from spidergui.core.base.errors import UsageError
from spidergui.core.base.text import printable


@click.command()
@job_argument
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, for scripts.")
def status(job_path: Path, as_json: bool) -> None:
    """Show where the job stands, and the receipt of its latest run.

    Example: spidergui status books.toml --json
    """
    from dataclasses import asdict

    from spidergui.cli.output import summary_text
    from spidergui.core.export.text_formats import json_line
    from spidergui.core.report.summary import read_summary

    found, summary = read_summary(store_of(job_path))
    figures = {"state": found.state, "stop_reason": found.stop_reason, **found.counts}
    if as_json:
        sys.stdout.write(
            json_line(figures | {"receipt": summary and asdict(summary.receipt) | {"advice": summary.advice}})
        )
        return
    for name, value in figures.items():
        click.echo(f"{name}: {'none' if value is None else value}")
    if summary:
        click.echo(f"\n{summary_text(summary)}")


@click.command()
@job_argument
@click.argument("name", type=click.Choice(["run", "done", "error", "skipped"]))
def queue(job_path: Path, name: str) -> None:
    """Print a queue of the latest run as CSV.

    Example: spidergui queue books.toml error
    """
    from spidergui.core.export.text_formats import write_csv
    from spidergui.core.store.database import reading
    from spidergui.core.store.queries import VISIT_COLUMNS, VisitSelection
    from spidergui.core.store.runs import job_of, latest_run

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
@click.argument("destination", metavar="FILE|URL")
@table_option
@click.option("--new", is_flag=True, help="Only the rows that are new or changed since the runs before.")
@click.option("--all-runs", is_flag=True, help="Every record ever seen, once, with its latest values.")
@force_option
def export(job_path: Path, destination: str, table: str | None, new: bool, all_runs: bool, force: bool) -> None:
    """Write the latest run's rows to an .xlsx, .csv or .jsonl file, or into a database.

    A database is sqlite:///FILE, postgresql://USER@HOST/NAME or mysql://USER@HOST/NAME. Its rows are updated by the
    job's key. A password goes into SPIDERGUI_DATABASE_PASSWORD, or after USER and a colon.

    Example: spidergui export books.toml books.xlsx
    """
    from spidergui.cli.progress import export_rows
    from spidergui.core.export.targets import target_named
    from spidergui.core.store.tables import RowScope

    if new and all_runs:
        raise UsageError("Give --new or --all-runs, and not both.")
    target = target_named(destination, table, job_path.stem)
    which = RowScope.NEW if new else RowScope.ALL_RUNS if all_runs else RowScope.LATEST
    export_rows(store_of(job_path), job_path, target, which, force=force)


@click.command()
@job_argument
@click.argument("row", type=click.IntRange(1, 10**12))
@click.argument("column")
def evidence(job_path: Path, row: int, column: str) -> None:
    """Show where a cell came from. Rows count from 1, as in the export.

    Example: spidergui evidence books.toml 12 price
    """
    from spidergui.cli.preview import print_evidence

    print_evidence(store_of(job_path), row, column)
