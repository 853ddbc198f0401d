"""A drawn sample's images, style sheets and fonts, fetched as the crawl would fetch a link on it."""

import asyncio

from spidergui.core.base import limits, urls
from spidergui.core.base.errors import SpiderError
from spidergui.core.base.faults import PageError
from spidergui.core.base.page import Page
from spidergui.core.base.request import Request
from spidergui.core.fetch.fetcher import Fetcher
from spidergui.core.fetch.transport import RequestHandle
from spidergui.ui.background import in_thread
from spidergui.ui.document import JobDocument

_AT_ONCE = 6
_SECONDS_EACH = 10
MOST_RESOURCES = 500
_MOST_BYTES = 64 * 2**20


class Resources:
    """One for each drawing of a sample."""

    def __init__(self, document: JobDocument, *, may_be_private: bool) -> None:
        self._document = document
        self._may_be_private = may_be_private
        self._job = document.last_good
        self._fetcher = Fetcher(self._job)
        self._turns = asyncio.Semaphore(_AT_ONCE)
        self._count = self._bytes = 0

    async def fetch(self, url: str) -> Page | None:
        """Return what is at the end of any redirects. Cancelling this aborts the request."""
        async with self._turns:
            self._count += 1
            if self._count > MOST_RESOURCES or self._bytes > _MOST_BYTES or len(url) > limits.URL_LENGTH:
                return None
            fetcher, handle = self._current_fetcher(), RequestHandle()
            try:
                page = await asyncio.wait_for(in_thread(lambda: self._follow(fetcher, url, handle)), _SECONDS_EACH)
            except (PageError, SpiderError, TimeoutError, ValueError):
                return None
            finally:
                handle.abort()
            self._bytes += len(page.body) if page else 0
            return page

    def close(self) -> None:
        self._fetcher.close()

    def _current_fetcher(self) -> Fetcher:
        """An image may be asked for long after the page was drawn, and after the proxy was changed."""
        job = self._document.last_good
        if (job.request, job.origins) != (self._job.request, self._job.origins):
            self._fetcher.close()
            self._job, self._fetcher = job, Fetcher(job)
        return self._fetcher

    def _follow(self, fetcher: Fetcher, url: str, handle: RequestHandle) -> Page | None:
        url, may_be_private = urls.for_request(urls.resolve(url, "")), self._may_be_private
        for _ in range(limits.REDIRECTS + 1):
            reply = fetcher.fetch(Request(url), handle, may_be_private=may_be_private, any_type=True)
            if isinstance(reply, Page):
                return reply
            url, may_be_private = reply.url, may_be_private and reply.private
        return None
