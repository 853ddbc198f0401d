"""Rules never run on a feed or sitemap, but on the pages in it, so one of those is the sample to write them on."""

from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

from spidergui.core.faults import PageError
from spidergui.core.fetch.sampling import Sample
from spidergui.core.job.model import Job
from spidergui.core.language import tr, tr_count
from spidergui.core.preview.previewer import Previewer
from spidergui.core.read.document import Document
from spidergui.core.read.feeds import feed_in
from spidergui.core.read.gate import LinkFilter

_ENTRIES_TRIED = 3
_MOST_FETCHES = 8


class _Listing(NamedTuple):
    in_words: str
    first_urls: list[str]


class FirstEntry(NamedTuple):
    sample: Sample  # The feed itself, if no entry could be had.
    note: str
    is_entry: bool


def first_entry(
    job: Job, sample: Sample, previewer: Previewer, load: Callable[[str, bool], Sample | None]
) -> FirstEntry | None:
    """Return None if the sample is no feed. `load` takes a URL, and whether it may be private."""
    if (listing := previewer.ask(job, sample, _listing_in)) is None:
        return None
    waiting, fault = [(url, sample.page.private) for url in listing.first_urls], ""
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
            waiting[:0] = [(url, entry.page.private) for url in inner.first_urls]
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
    gate, count = LinkFilter(job), len(feed.entries)
    usable = (
        link.url
        for link in feed.entries
        if not (link.fault or gate.refusal(link.url, discovered=False, is_entry=not feed.is_index))
    )
    if feed.is_index:
        in_words = tr_count(count, "an index of {count:,} sitemap", "an index of {count:,} sitemaps")
    elif "urlset" in document.text[:2000]:
        in_words = tr_count(count, "a sitemap of {count:,} page", "a sitemap of {count:,} pages")
    else:
        in_words = tr_count(count, "a feed of {count:,} page", "a feed of {count:,} pages")
    return _Listing(in_words, list(islice(usable, _ENTRIES_TRIED)))
