"""The commands that change a store."""

import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING

import click

from spidergui.cli.options import INTERRUPTED, force_option, job_argument, store_of, table_option
from spidergui.core.base.errors import SpiderError, UsageError
from spidergui.core.sample_site import EXAMPLES, example_job

if TYPE_CHECKING:
    from spidergui.core.base.processes import Child


def _crawl_process() -> "Child":
    """Start it before anything else is imported, so that both processes load at once."""
    from spidergui.core.base.processes import Child
    from spidergui.core.crawl import PROCESS

    return click.get_current_context().with_resource(Child(PROCESS))


@click.command()
@click.argument("name", type=click.Choice(list(EXAMPLES)), default="books")
@click.option("--out", metavar="FILE|URL", help="Crawl straight into this file or database, without the window.")
@click.option(
    "--serve", is_flag=True, help="Print the job's path, and serve its site until Ctrl+C, for other commands."
)
@click.pass_context
def demo(ctx: click.Context, name: str, out: str | None, serve: bool) -> None:
    """Open an example on the bundled site.

    Example: spidergui demo --out books.csv
    """
    if out is None and not serve:
        from spidergui.ui.application import open_window

        open_window(example=name)
        return
    with example_job(name) as job_path:
        if out is not None:
            ctx.invoke(run, job_path=job_path, out=out)
        if serve:
            click.echo(job_path)
        while serve:
            time.sleep(1)


@click.command()
@job_argument
@click.option(
    "--out", metavar="FILE|URL", help="At the end, export the rows to this file or database, as `export` does."
)
@table_option
@force_option
@click.option("--resume", is_flag=True, help="Go on with the latest run, even if it has finished.")
@click.option("--restart", is_flag=True, help="Start a new run, even if the latest was interrupted.")
@click.option("--retry-errors", is_flag=True, help="Go on with the latest run, and try its error queue again.")
@click.option("--skip-barred", is_flag=True, help="Count the page whose login or captcha paused the run as an error.")
def run(
    job_path: Path,
    out: str | None,
    table: str | None,
    force: bool,
    resume: bool,
    restart: bool,
    retry_errors: bool,
    skip_barred: bool,
) -> None:
    """Crawl, going on with an interrupted run if there is one.

    Example: spidergui run books.toml --out books.csv
    """
    process = _crawl_process()
    from spidergui.cli.progress import crawl, export_rows, print_receipt
    from spidergui.core.crawl.messages import RetryErrors, StartCrawl
    from spidergui.core.crawl.resume import RunMode
    from spidergui.core.export.exporter import check_target
    from spidergui.core.export.targets import target_named
    from spidergui.core.job.file import load_job, naming, store_path
    from spidergui.core.store.runs import StopReason

    if restart and (resume or retry_errors):
        raise UsageError("--restart begins anew, so it cannot go with --resume or --retry-errors.")
    if table is not None and out is None:
        raise UsageError("--table goes with --out and the URL of a database.")
    if force and out is None:
        raise UsageError("--force goes with --out.")
    job, store = load_job(job_path), store_path(job_path)
    target = None if out is None else target_named(out, table, job_path.stem)
    if target:
        check_target(target, store, job_path)
    mode = RunMode.RESTART if restart else RunMode.RESUME if resume or retry_errors else RunMode.AUTO
    with naming(job_path):
        reason = crawl(
            job,
            StartCrawl(job.text, store, mode, RetryErrors() if retry_errors else None, skips_barred=skip_barred),
            process,
        )
    print_receipt(store, reason)
    if reason == StopReason.STOPPED:
        sys.exit(INTERRUPTED)
    if reason.is_failure:
        sys.exit(1)
    if target:
        export_rows(store, job_path, target, force=force)


@click.command()
@job_argument
def rebuild(job_path: Path) -> None:
    """Apply today's rules to the stored pages, with no network.

    Example: spidergui rebuild books.toml
    """
    process = _crawl_process()
    from spidergui.cli.output import say
    from spidergui.cli.progress import crawl, print_receipt
    from spidergui.core.crawl.messages import StartCrawl
    from spidergui.core.crawl.resume import RunMode
    from spidergui.core.job.file import load_job, naming, store_path
    from spidergui.core.store.runs import StopReason

    job, store = load_job(job_path), store_path(job_path)
    if not store.exists():
        raise SpiderError("There is nothing to rebuild: this job has had no run.")
    with naming(job_path):
        if crawl(job, StartCrawl(job.text, store, RunMode.REBUILD), process) == StopReason.STOPPED:
            say("The rebuild was stopped, and nothing was changed.")
            sys.exit(INTERRUPTED)
    print_receipt(store, StopReason.COMPLETED)


@click.command()
@job_argument
@click.argument("verdict", type=click.Choice(["relevant", "irrelevant", "undecided"]))
@click.argument("page_urls", metavar="URL...", nargs=-1, required=True)
def mark(job_path: Path, verdict: str, page_urls: tuple[str, ...]) -> None:
    """Tell a topic's classifier what you think of done pages.

    Example: spidergui mark news.toml irrelevant https://news.example/sport
    """
    from spidergui.cli.preview import typed_address
    from spidergui.core.crawl.session import mark_pages

    is_relevant = None if verdict == "undecided" else verdict == "relevant"
    mark_pages(store_of(job_path), [typed_address(url, "URL") for url in page_urls], is_relevant)


@click.command()
@job_argument
@click.option("--free", type=click.Choice(["earlier", "all"]), help="Delete those of earlier runs, or all. Rows stay.")
def pages(job_path: Path, free: str | None) -> None:
    """Show, or free, the space that stored pages take.

    Example: spidergui pages books.toml --free earlier
    """
    from spidergui.core.store.pages import free_pages, space_taken

    store = store_of(job_path)
    if free:
        free_pages(store, keep_latest=free == "earlier")
    for name, space in zip(("latest run", "earlier runs"), space_taken(store), strict=True):
        click.echo(f"{name}: {space.in_words()}")
