"""Rules on many pages: finding such pages, and counting where each column is filled."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from spidergui.core.faults import PageError
from spidergui.core.fetch.sampling import Sample
from spidergui.core.input.starts import start_requests
from spidergui.core.job.model import TOP, Job
from spidergui.core.job.rules import on_page
from spidergui.core.language import tr
from spidergui.core.preview.previewer import Previewer
from spidergui.core.preview.result import PreviewRow
from spidergui.core.read.document import Document
from spidergui.core.read.feeds import feed_in

PAGES_TO_TRY = 20
STORED_PAGES_TO_TRY = 200
Load = Callable[[str, bool], Sample | None]  # From a URL, and whether it may be private.


class Fill(NamedTuple):
    column: str
    filled: int
    total: int  # Rows. A page without any counts as one, since that is a miss too.
    misses: list[int]  # The numbers of the pages that have one.

    def in_words(self) -> str:
        return tr("filled on {filled:,} of {total:,}", filled=self.filled, total=self.total)


def fills(job: Job, kind: str, pages: Sequence[Sequence[PreviewRow]]) -> list[Fill]:
    here = {column for rule in on_page(job.page_rules.get(kind, ())) for column in rule.columns}
    total = sum(len(rows) or 1 for rows in pages)
    result = []
    for column in (column for column in job.columns if column in here):
        counts = [sum(column in row.cells and column not in row.unread for row in rows) for rows in pages]
        misses = [number for number, rows in enumerate(pages) if counts[number] < (len(rows) or 1)]
        result.append(Fill(column, sum(counts), total, misses))
    return result


def _is_feed(_: Job, document: Document) -> bool:
    return feed_in(document) is not None


def gather(
    job: Job, kind: str, previewer: Previewer, load: Load, most: int, input_folder: Path | None = None
) -> Iterator[Sample]:
    """Yield pages of a kind, as the crawl would come to them. A page that cannot be had is passed over."""
    if kind == TOP:
        firsts: Iterator[tuple[str, bool]] = (
            (one, True) for one in start_requests(job, input_folder or previewer.job_folder)
        )
    else:
        above = job.page_of(kind)
        firsts = (
            (link.url, parent.page.private)
            for parent in gather(job, above, previewer, load, most, input_folder)
            for link in previewer.preview(job, parent, above).links
            if link.rule == kind and not link.refusal
        )
    asked: set[str] = set()
    found: set[str] = set()
    further: deque[tuple[str, bool]] = deque()
    # Dead links must not make this a crawl of the whole site.
    while len(found) < most and len(asked) < 3 * most:
        url, may_be_private = next(firsts, None) or (further.popleft() if further else ("", False))
        if not url:
            return
        if url in asked:
            continue
        asked.add(url)
        with suppress(PageError):
            if (sample := load(url, may_be_private)) and sample.page.url not in found:
                found.add(sample.page.url)
                if not previewer.ask(job, sample, _is_feed):
                    yield sample
                links = (link for link in previewer.preview(job, sample, kind).links if not link.refusal)
                onward = (link.url for link in links if link.is_next or (kind == TOP and not link.rule))
                further += ((url, sample.page.private) for url in islice(onward, 3 * most))
