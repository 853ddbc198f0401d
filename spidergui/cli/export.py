"""The `export` command, whose work `run --out` shares."""

import signal
import time
from pathlib import Path

import click

from spidergui.cli.options import force_option, job_argument, table_option
from spidergui.cli.output import say
from spidergui.cli.progress import SECONDS_BETWEEN_LINES, progress_bar
from spidergui.cli.results import store_of
from spidergui.core.base.errors import UsageError
from spidergui.core.base.translation import tr, tr_count
from spidergui.core.export import exporter
from spidergui.core.export.protection import CollapsedRunError
from spidergui.core.export.targets import Target, parse_target
from spidergui.core.store.tables import RowScope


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
    if new and all_runs:
        raise UsageError("Give --new or --all-runs, and not both.")
    target = parse_target(destination, table, job_path.stem)
    which = RowScope.LATEST
    if new:
        which = RowScope.NEW
    elif all_runs:
        which = RowScope.ALL_RUNS
    export_rows(store_of(job_path), job_path, target, which, force=force)


def export_rows(
    store: Path, job_path: Path, target: Target, which: RowScope = RowScope.LATEST, *, force: bool = False
) -> None:
    """Export under a progress bar, and print what was written and what was not."""
    notes: list[str] = []
    withheld: list[str] = []
    next_line_at = time.monotonic() + SECONDS_BETWEEN_LINES
    bar = progress_bar("exporting, {remaining} left")

    def report(done: int, total: int) -> None:
        nonlocal next_line_at
        if not bar.disable:
            bar.total = total
            bar.update(done - bar.n)
        elif time.monotonic() >= next_line_at:  # A log file gets a line now and then.
            next_line_at = time.monotonic() + SECONDS_BETWEEN_LINES
            say(f"Exporting: {done / total:.0%}")

    before = signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that it, too, leaves no draft behind.
    try:
        count = exporter.export(
            store, target, report, which, notes.append, job_path=job_path, force=force, withhold=withheld.append
        )
    except CollapsedRunError as error:
        advice = tr("Export to another name, or use `spidergui export` with --force to replace the file anyway.")
        raise CollapsedRunError(f"{error}\n{advice}") from None
    finally:
        signal.signal(signal.SIGTERM, before)
        bar.close()
    written = tr_count(count, "Wrote {count:,} row to {target}.", "Wrote {count:,} rows to {target}.", target=target)
    for line in (written, *notes, *withheld):
        say(line)
    if withheld:
        say(tr("To make the table match this run anyway, use `spidergui export` with --force."))
