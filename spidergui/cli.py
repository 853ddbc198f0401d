"""The `spidergui` command. Each command imports what it needs, so that the light ones start quickly."""

import io
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from spidergui import __version__
from spidergui.core.errors import SpiderError, UsageError, unexpected
from spidergui.core.wording import counted, printable

INTERRUPTED = 130
_PATH = click.Path(path_type=Path)
_job_argument: Callable[[Any], Any] = click.argument("job_path", metavar="JOB", type=_PATH)


class _Commands(click.Group):
    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        is_job = args[0] not in self.commands and (Path(args[0]).suffix or Path(args[0]).is_file())
        return super().resolve_command(ctx, ["window", *args] if is_job else args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, BrokenPipeError):
            raise
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)
        except Exception as error:
            known = error if isinstance(error, SpiderError) else unexpected(error)
            click.echo(printable(str(known)), err=True)
            ctx.exit(known.exit_status)


@click.group(cls=_Commands, invoke_without_command=True, subcommand_metavar="[JOB | COMMAND ...]")
@click.version_option(__version__, prog_name="SpiderGUI")
@click.help_option("-h", "--help")
@click.pass_context
def commands(ctx: click.Context) -> None:
    """Turn a website into a table. Without a command, this opens the window.

    To see it work, with no network: spidergui demo
    """
    if ctx.invoked_subcommand is None:
        ctx.invoke(window)


@commands.command(hidden=True)
@click.argument("job_path", required=False, type=_PATH)
def window(job_path: Path | None) -> None:
    from spidergui.ui.application import open_window

    open_window(job_path)


@commands.command()
@click.option("--out", type=_PATH, metavar="FILE", help="Crawl straight into this file, without the window.")
@click.pass_context
def demo(ctx: click.Context, out: Path | None) -> None:
    """Open the example on the bundled site.

    Example: spidergui demo --out books.csv
    """
    if out is None:
        from spidergui.ui.application import open_window

        open_window(example=True)
        return
    from spidergui.core.sample_site import example_job

    with example_job() as job_path:
        ctx.invoke(run, job_path=job_path, out=out)


@commands.command()
@_job_argument
@click.option("--out", type=_PATH, metavar="FILE", help="Export the rows to this .csv or .jsonl file at the end.")
@click.option("--resume", is_flag=True, help="Go on with the latest run, even if it has finished.")
@click.option("--restart", is_flag=True, help="Start a new run, even if the latest was interrupted.")
@click.option("--retry-errors", is_flag=True, help="Go on with the latest run, and try its error queue again.")
def run(job_path: Path, out: Path | None, resume: bool, restart: bool, retry_errors: bool) -> None:
    """Crawl, going on with an interrupted run if there is one.

    Example: spidergui run books.toml --out books.csv
    """
    from spidergui.core.crawl.messages import Order, Retry
    from spidergui.core.crawl.plan import Mode
    from spidergui.core.export.exporting import format_for
    from spidergui.core.job.file import load_job, naming, store_path
    from spidergui.core.store.runs import StopReason
    from spidergui.terminal.running import crawl, print_receipt

    if restart and (resume or retry_errors):
        raise UsageError("--restart begins anew, so it cannot go with --resume or --retry-errors.")
    job, store = load_job(job_path), store_path(job_path)
    if out:
        format_for(out)
    mode = Mode.RESTART if restart else Mode.RESUME if resume or retry_errors else Mode.AUTO
    with naming(job_path):
        reason = crawl(job, Order(job.text, store, mode, Retry() if retry_errors else None))
    print_receipt(store, reason)
    if reason == StopReason.STOPPED:
        sys.exit(INTERRUPTED)
    if reason in (StopReason.NO_START_PAGE, StopReason.OFFLINE):
        sys.exit(1)
    if out:
        _export(store, out)


@commands.command()
@_job_argument
def rebuild(job_path: Path) -> None:
    """Apply today's rules to the stored pages, with no network.

    Example: spidergui rebuild books.toml
    """
    from spidergui.core.crawl.messages import Order
    from spidergui.core.crawl.plan import Mode
    from spidergui.core.job.file import load_job, naming, store_path
    from spidergui.core.store.runs import StopReason
    from spidergui.terminal.output import say
    from spidergui.terminal.running import crawl, print_receipt

    job, store = load_job(job_path), store_path(job_path)
    if not store.exists():
        raise SpiderError("There is nothing to rebuild: this job has had no run.")
    with naming(job_path):
        if crawl(job, Order(job.text, store, Mode.REBUILD)) == StopReason.STOPPED:
            say("The rebuild was stopped, and nothing was changed.")
            sys.exit(INTERRUPTED)
    print_receipt(store, StopReason.COMPLETED)


@commands.command()
@_job_argument
@click.option("--free", type=click.Choice(["earlier", "all"]), help="Delete those of earlier runs, or all. Rows stay.")
def pages(job_path: Path, free: str | None) -> None:
    """Show, or free, the space that stored pages take.

    Example: spidergui pages books.toml --free earlier
    """
    from spidergui.core.store.pages import free_pages, space_taken

    store = _store_of(job_path)
    if free:
        free_pages(store, keep_latest=free == "earlier")
    for name, space in zip(("latest run", "earlier runs"), space_taken(store), strict=True):
        click.echo(f"{name}: {space.in_words()}")


@commands.command()
@_job_argument
@click.argument("row", type=click.IntRange(1, 10**12))
@click.argument("column")
def evidence(job_path: Path, row: int, column: str) -> None:
    """Show where a cell came from. Rows count from 1, as in the export.

    Example: spidergui evidence books.toml 12 price
    """
    from spidergui.terminal.inspecting import print_evidence

    print_evidence(_store_of(job_path), row, column)


@commands.command()
@_job_argument
@click.option("--detail", metavar="RULE", default="", help="Try the detail pages of this rule.")
@click.option("--stored", is_flag=True, help="Try up to 200 stored pages, and not 20 from the web.")
def survey(job_path: Path, detail: str, stored: bool) -> None:
    """Try the rules on many pages, and show how often each column is filled.

    Example: spidergui survey books.toml --detail link
    """
    from spidergui.terminal.inspecting import print_survey

    print_survey(job_path, detail, stored=stored)


@commands.command()
@_job_argument
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, for scripts.")
def status(job_path: Path, as_json: bool) -> None:
    """Show where the job stands, and the receipt of its latest run.

    Example: spidergui status books.toml --json
    """
    from dataclasses import asdict

    from spidergui.core.export.jsonl_format import json_line
    from spidergui.core.store.summary import read_summary
    from spidergui.terminal.output import summary_text

    found, summary = read_summary(_store_of(job_path))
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


@commands.command()
@_job_argument
@click.argument("name", type=click.Choice(["run", "done", "error", "skipped"]))
def queue(job_path: Path, name: str) -> None:
    """Print a queue of the latest run as CSV.

    Example: spidergui queue books.toml error
    """
    from spidergui.core.export.csv_format import write_csv
    from spidergui.core.store.database import reading
    from spidergui.core.store.runs import job_of, latest_run
    from spidergui.core.store.selections import VISIT_COLUMNS, VisitSelection

    selection = VisitSelection(name)
    with reading(_store_of(job_path)) as store:
        latest = latest_run(store) if store else None
        if store is None or latest is None:
            write_csv(sys.stdout, VISIT_COLUMNS, [])
            return
        job = job_of(latest)
        visits = map(selection.values, store.rows(selection.query(latest, job)))
        rows = ([printable(value) if isinstance(value, str) else value for value in visit] for visit in visits)
        write_csv(sys.stdout, selection.columns(latest, job), rows)


@commands.command()
@_job_argument
@click.argument("file", type=_PATH)
def export(job_path: Path, file: Path) -> None:
    """Write the latest run's rows to a .csv or .jsonl file.

    Example: spidergui export books.toml books.csv
    """
    _export(_store_of(job_path), file)


@commands.command()
@_job_argument
@click.argument("pages", metavar="PAGE...", nargs=-1, required=True)
@click.option("--base-url", metavar="URL", help="Where saved files came from. By default, the first start URL.")
@click.option("--detail", metavar="RULE", default="", help="Read the pages as the detail pages of this rule.")
@click.option("--refused", is_flag=True, help="Also list the links that would not be followed, with the reasons.")
def preview(job_path: Path, pages: tuple[str, ...], base_url: str | None, detail: str, refused: bool) -> None:
    """Try the rules on URLs or saved files, following and storing nothing.

    Example: spidergui preview books.toml saved-page.html
    """
    from spidergui.core.job.file import naming
    from spidergui.terminal.previewing import print_previews

    with naming(job_path):
        sys.exit(print_previews(job_path, pages, base_url, detail, refused=refused))


@commands.command()
@click.argument("page")
@click.argument("examples", metavar="COLUMN=VALUE...", nargs=-1, required=True)
@click.option("--base-url", metavar="URL", help="Where a saved file came from.")
def learn(page: str, examples: tuple[str, ...], base_url: str | None) -> None:
    """Print a job whose rules find these values on pages like this one.

    Example: spidergui learn book.html "title=Bread for Impatient People" pages=120
    """
    from spidergui.core.propose.examples import learning
    from spidergui.terminal.proposing import print_proposed_job

    values: dict[str, str] = {}
    for example in examples:
        column, equals, value = (part.strip() for part in example.partition("="))
        if not (column and equals):
            raise UsageError(f'"{example}" is not COLUMN=VALUE. Put quotes around one that has spaces.')
        if column in values:
            raise UsageError(f'The column "{column}" is given twice. One value for each is enough.')
        values[column] = value
    print_proposed_job(page, base_url, learning.learn, values)


@commands.command()
@_job_argument
@click.argument("verdict", type=click.Choice(["relevant", "irrelevant", "undecided"]))
@click.argument("page_urls", metavar="URL...", nargs=-1, required=True)
def mark(job_path: Path, verdict: str, page_urls: tuple[str, ...]) -> None:
    """Tell a topic's classifier what you think of done pages.

    Example: spidergui mark news.toml irrelevant https://news.example/sport
    """
    from spidergui.core.crawl.marking import mark_pages
    from spidergui.terminal.previewing import typed_address

    is_relevant = None if verdict == "undecided" else verdict == "relevant"
    mark_pages(_store_of(job_path), [typed_address(url, "URL") for url in page_urls], is_relevant)


@commands.command()
@click.argument("page")
@click.option("--base-url", metavar="URL", help="Where a saved file came from.")
@click.option("--list", "number", type=click.IntRange(min=1), default=1, metavar="N", help="Take another list.")
def suggest(page: str, base_url: str | None, number: int) -> None:
    """Print a job for the list and the pager of a URL or saved file.

    Example: spidergui suggest https://shop.example/books/ > books.toml
    """
    from spidergui.terminal.suggesting import print_suggestion

    print_suggestion(page, base_url, number)


def _store_of(job_path: Path) -> Path:
    """A store holds its own copy of the job, so it can be read even while the job file is broken."""
    from spidergui.core.job.file import load_job, store_path

    store = store_path(job_path)
    if not (job_path.is_file() and store.exists()):
        load_job(job_path)
    return store


def _export(store: Path, file: Path) -> None:
    from spidergui.core.export.exporting import export

    click.echo(printable(f"Wrote {counted(export(store, file), 'row')} to {file}."), err=True)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # Scripts get UTF-8 and CSV's own line ends on every system.
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    commands(prog_name="spidergui")
