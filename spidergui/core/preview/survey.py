"""Finding the pages to try rules on, from the web or the store, and counting where each column is filled."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from spidergui.core.base.faults import PageError
from spidergui.core.base.request import Request
from spidergui.core.base.translation import tr, tr_count
from spidergui.core.fetch.samples import Sample, Sampler
from spidergui.core.input.requests import start_requests
from spidergui.core.job.model import TOP, Job
from spidergui.core.job.rules import on_page
from spidergui.core.preview.client import Previewer
from spidergui.core.preview.results import PreviewRow
from spidergui.core.read.document import Document
from spidergui.core.read.feeds import feed_in
from spidergui.core.read.link_filter import LinkFilter
from spidergui.core.store.pages import saved_page

PAGES_TO_TRY = 20
STORED_PAGES_TO_TRY = 200
Load = Callable[[Request, bool], Sample | None]  # From a URL, and whether it may be private.

_ENTRIES_TRIED = 3
_MOST_FETCHES = 8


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
        firsts: Iterator[tuple[Request, bool]] = (
            (one, True) for one in start_requests(job, input_folder or previewer.job_folder)
        )
    else:
        above = job.page_of(kind)
        firsts = (
            (link.request, parent.page.private)
            for parent in gather(job, above, previewer, load, most, input_folder)
            for link in previewer.preview(job, parent, above).links
            if link.rule == kind and not link.refusal
        )
    asked: set[Request] = set()
    found: set[Request] = set()
    further: deque[tuple[Request, bool]] = deque()
    # Dead links must not make this a crawl of the whole site.
    while len(found) < most and len(asked) < 3 * most:
        if not (entry := next(firsts, None) or (further.popleft() if further else None)):
            return
        request, may_be_private = entry
        if request in asked:
            continue
        asked.add(request)
        with suppress(PageError):
            if (sample := load(request, may_be_private)) and sample.page.request not in found:
                found.add(sample.page.request)
                if not previewer.ask(job, sample, _is_feed):
                    yield sample
                links = (link for link in previewer.preview(job, sample, kind).links if not link.refusal)
                onward = (link.request for link in links if link.is_next or (kind == TOP and not link.rule))
                further += ((one, sample.page.private) for one in islice(onward, 3 * most))


def from_the_web(job: Job, sampler: Sampler, previewer: Previewer) -> Load:
    def load(request: Request, may_be_private: bool) -> Sample:
        time.sleep(max(job.crawl.delay_seconds, sampler.crawl_delay(request.url)))
        return previewer.past_refreshes(job, sampler.fetch(job, request, may_be_private=may_be_private), sampler)

    return load


def from_the_store(store: Path) -> Load:
    def load(request: Request, may_be_private: bool) -> Sample | None:
        page = saved_page(store, request)
        return Sample(page) if page else None

    return load


class _Listing(NamedTuple):
    in_words: str
    first_entries: list[Request]


class FirstEntry(NamedTuple):
    sample: Sample  # The feed itself, if no entry could be had.
    note: str
    is_entry: bool


def first_entry(
    job: Job, sample: Sample, previewer: Previewer, load: Callable[[Request, bool], Sample | None]
) -> FirstEntry | None:
    """Return None if the sample is no feed. `load` takes a URL, and whether it may be private."""
    if (listing := previewer.ask(job, sample, _listing_in)) is None:
        return None
    waiting, fault = [(one, sample.page.private) for one in listing.first_entries], ""
    for _ in range(_MOST_FETCHES):
        if not waiting:
            break
        try:
            entry = load(*waiting.pop(0))
            inner = entry and previewer.ask(job, entry, _listing_in)
        except PageError as error:
            fault = f" {error}"
            continue
        if entry and inner:
            waiting[:0] = [(one, entry.page.private) for one in inner.first_entries]
        elif entry:
            note = tr(
                "This is {what}. The rules run on each page in it, and are tried on {url}",
                what=listing.in_words,
                url=job.redactor.text(entry.page.url),
            )
            return FirstEntry(entry, note, True)
    return FirstEntry(
        sample,
        tr("This is {what}, but no page in it could be loaded.{fault}", what=listing.in_words, fault=fault),
        False,
    )


def _listing_in(job: Job, document: Document) -> _Listing | None:
    if (feed := feed_in(document)) is None:
        return None
    link_filter, count = LinkFilter(job), len(feed.entries)
    usable = (
        link.request
        for link in feed.entries
        if not (link.fault or link_filter.refusal(link.url, discovered=False, is_entry=not feed.is_index))
    )
    if feed.is_index:
        in_words = tr_count(count, "an index of {count:,} sitemap", "an index of {count:,} sitemaps")
    elif "urlset" in document.text[:2000]:
        in_words = tr_count(count, "a sitemap of {count:,} page", "a sitemap of {count:,} pages")
    else:
        in_words = tr_count(count, "a feed of {count:,} page", "a feed of {count:,} pages")
    return _Listing(in_words, list(islice(usable, _ENTRIES_TRIED)))
