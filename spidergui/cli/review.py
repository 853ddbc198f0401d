"""The commands for going over a run's pages: `evidence` and `mark`."""

from pathlib import Path

import click

from spidergui.cli.options import job_argument
from spidergui.cli.preview import print_evidence, typed_address
from spidergui.cli.results import store_of
from spidergui.core.crawl.session import mark_pages


@click.command()
@job_argument
@click.argument("row", type=click.IntRange(1, 10**12))
@click.argument("column")
def evidence(job_path: Path, row: int, column: str) -> None:
    """Show where a cell came from. Rows count from 1, as in the export.

    Example: spidergui evidence books.toml 12 price
    """
    print_evidence(store_of(job_path), row, column)


@click.command()
@job_argument
@click.argument("verdict", type=click.Choice(["relevant", "irrelevant", "undecided"]))
@click.argument("page_urls", metavar="URL...", nargs=-1, required=True)
def mark(job_path: Path, verdict: str, page_urls: tuple[str, ...]) -> None:
    """Tell a topic's classifier what you think of done pages.

    Example: spidergui mark news.toml irrelevant https://news.example/sport
    """
    is_relevant = None if verdict == "undecided" else verdict == "relevant"
    mark_pages(store_of(job_path), [typed_address(url, "URL") for url in page_urls], is_relevant)
