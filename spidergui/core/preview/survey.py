"""Finding the pages to try rules on, from the web or the store, and counting where each column is filled."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from spidergui.core.base.faults import PageError
from spidergui.core.base.request import Request
from spidergui.core.base.translation import tr, tr_count
from spidergui.core.fetch.redirects import Via
from spidergui.core.fetch.samples import Sample, Sampler, Target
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
Load = Callable[[Target], Sample | None]

_ENTRIES_TRIED = 3
_MOST_FETCHES = 8


class SurveyedColumn(NamedTuple):
    """How often a column is filled on the surveyed pages."""

    column: str
    filled: int
    total: int  # Rows. A page without any counts as one, since that is a miss too.
    misses: list[int]  # The numbers of the pages that have one.

    def in_words(self) -> str:
        return tr("filled on {filled:,} of {total:,}", filled=self.filled, total=self.total)


def fills(job: Job, kind: str, pages: Sequence[Sequence[PreviewRow]]) -> list[SurveyedColumn]:
    """Count how often each column of this kind of page is filled."""
    here = {column for rule in on_page(job.page_rules.get(kind, ())) for column in rule.columns}
    total = sum(len(rows) or 1 for rows in pages)
    result = []
    for column in (column for column in job.columns if column in here):
        counts = [sum(column in row.cells and column not in row.unread for row in rows) for rows in pages]
        misses = [number for number, rows in enumerate(pages) if counts[number] < (len(rows) or 1)]
        result.append(SurveyedColumn(column, sum(counts), total, misses))
    return result


def _is_feed(job: Job, document: Document) -> bool:
    return job.links.follow_feeds and feed_in(document) is not None


def gather(
    job: Job, kind: str, previewer: Previewer, load: Load, most: int, input_folder: Path | None = None
) -> Iterator[Sample]:
    """Yield pages of a kind, as the crawl would come to them. A page that cannot be had is passed over."""
    first_pages = _first_pages(job, kind, previewer, load, most, input_folder)
    further: deque[Target] = deque()
    tried: set[Request] = set()
    found: set[Request] = set()
    # Dead links must not make this a crawl of the whole site.
    while len(found) < most and len(tried) < 3 * most:
        target = next(first_pages, None) or (further.popleft() if further else None)
        if target is None:
            return
        if target.request in tried:
            continue
        tried.add(target.request)
        with suppress(PageError):
            sample = load(target)
            if sample is None or sample.page.request in found:
                continue
            found.add(sample.page.request)
            if not previewer.ask(job, sample, _is_feed):
                yield sample
            links = (link for link in previewer.preview(job, sample, kind).links if not link.refusal)
            onward = (link for link in links if link.is_next or (kind == TOP and not link.rule))
            further += (Target.linked(sample, link.request, link.via, kind) for link in islice(onward, 3 * most))


def _first_pages(
    job: Job, kind: str, previewer: Previewer, load: Load, most: int, input_folder: Path | None
) -> Iterator[Target]:
    """Yield the start pages, or the pages that a detail rule links to."""
    if kind == TOP:
        yield from map(Target, start_requests(job, input_folder or previewer.job_folder))
        return
    above = job.page_of(kind)
    for parent in gather(job, above, previewer, load, most, input_folder):
        for link in previewer.preview(job, parent, above).links:
            if link.rule == kind and not link.refusal:
                yield Target.linked(parent, link.request, link.via, kind)


def from_the_web(job: Job, sampler: Sampler, previewer: Previewer) -> Load:
    return partial(previewer.fetch, job, sampler)


def from_the_store(store: Path) -> Load:
    def load(target: Target) -> Sample | None:
        page = saved_page(store, target.request)
        return Sample(page) if page else None

    return load


class _Listing(NamedTuple):
    """What a feed or sitemap is, and its first usable entries."""

    in_words: str
    first_entries: list[Request]
    via: Via

    def targets(self, feed: Sample) -> list[Target]:
        return [Target.linked(feed, request, self.via) for request in self.first_entries]


class FirstEntry(NamedTuple):
    """The page that stands for a feed or sitemap in the preview."""

    sample: Sample  # The feed itself, if no entry could be had.
    note: str
    is_entry: bool
    feed: Sample


def first_entry(job: Job, sample: Sample, previewer: Previewer, load: Load) -> FirstEntry | None:
    """Load the first page that a feed or sitemap lists. Return None if the sample is neither."""
    listing = previewer.ask(job, sample, _listing_in)
    if listing is None:
        return None
    waiting = listing.targets(sample)
    fault = ""
    for _ in range(_MOST_FETCHES):
        if not waiting:
            break
        try:
            entry = load(waiting.pop(0))
            inner = entry and previewer.ask(job, entry, _listing_in)
        except PageError as error:
            fault = f" {error}"
            continue
        if entry and inner:
            waiting[:0] = inner.targets(entry)
        elif entry:
            note = tr(
                "This is {what}. The rules run on each page in it, and are tried on {url}",
                what=listing.in_words,
                url=job.redactor.text(entry.page.url),
            )
            return FirstEntry(entry, note, True, sample)
    return FirstEntry(
        sample,
        tr("This is {what}, but no page in it could be loaded.{fault}", what=listing.in_words, fault=fault),
        False,
        sample,
    )


def _listing_in(job: Job, document: Document) -> _Listing | None:
    if not job.links.follow_feeds or (feed := feed_in(document)) is None:
        return None
    link_filter = LinkFilter(job)
    count = len(feed.entries)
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
    return _Listing(in_words, list(islice(usable, _ENTRIES_TRIED)), Via.NEXT if feed.is_index else Via.DETAIL)
