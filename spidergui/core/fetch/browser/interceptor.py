"""The requests of a page's scripts: which are made, which the page still waits for, and which brought its data."""

import re
import threading
import time
from collections import Counter
from dataclasses import dataclass, replace
from email.message import Message
from typing import NamedTuple
from urllib.parse import urlsplit

from tldextract import TLDExtract

from spidergui.core.base import urls
from spidergui.core.base.faults import Cause, Fault, PageError
from spidergui.core.base.page import Page
from spidergui.core.base.request import Request
from spidergui.core.base.text import shortened
from spidergui.core.base.translation import tr
from spidergui.core.fetch import block_detection, robots
from spidergui.core.fetch.failures import status_fault
from spidergui.core.fetch.fetcher import Fetcher
from spidergui.core.fetch.politeness import Politeness
from spidergui.core.fetch.redirects import Hop
from spidergui.core.fetch.responses import DataRequest, RawResponse
from spidergui.core.fetch.transport import RequestHandle, RequestPhase
from spidergui.core.read import block_pages
from spidergui.core.read.link_filter import LinkFilter

# Only the list that comes with the library: nothing is fetched, and no cache is written.
_split_host = TLDExtract(cache_dir=None, suffix_list_urls=(), include_psl_private_domains=True)

_REPEATS_THAT_ARE_POLLING = 3
_VARYING = re.compile(r"\d{10,}|0\.\d{6,}")
_CLOCK_SECONDS = 60
_LONGER_THAN_AN_OK = 20
_MOST_ANSWERS = 2000
_REFUSALS = (401, 403)
_MOST_AT_ONCE = 200
_DATA_REQUESTS_KEPT = 20
_CACHE_BYTES = 64 * 2**20


def domain_of(url: str) -> tuple[str, int | None]:
    """Return the domain that a URL's owner has registered, such as shop.co.uk for api.shop.co.uk, and the port."""
    address, host = urlsplit(url), _split_host(url)
    if host.suffix:
        return f"{host.domain}.{host.suffix}", address.port
    # An ending that is not on the list counts as a suffix of one label. An IP address has no subdomain.
    return f"{host.subdomain.rpartition('.')[2]}.{host.domain}".lstrip("."), address.port


class _PendingRequest(NamedTuple):
    """A request that has not been answered yet."""

    url: str
    is_awaited: bool
    is_for_data: bool


@dataclass
class SharedNetwork:
    """What all pages of a job have in common. Scripts and styles are fetched once, since each costs a delay."""

    fetcher: Fetcher
    politeness: Politeness
    script_cache: dict[str, RawResponse]


class Interceptor:
    """Answers the requests of one page's scripts, and tracks which of them the page still waits for."""

    def __init__(self, shared: SharedNetwork, page: Page, document: RawResponse) -> None:
        self._shared = shared
        self._page = page
        self._url = page.url
        self._link_filter = LinkFilter(shared.fetcher.job)
        self._document: RawResponse | None = document
        self._lock = threading.Lock()
        self._open: dict[RequestHandle, _PendingRequest] = {}
        self._data_hosts: set[str] = set()
        self._answers: set[int] = set()
        self._repeats: Counter[tuple[str, bytes]] = Counter()
        self._is_closed = False
        self.busy_at = time.monotonic()
        self.idle_requests = 0  # Those that brought nothing new.
        self.json_replies: list[DataRequest] = []
        self.fault: Fault | None = None  # The page lacks data, which another try may bring.
        self.refusal: Fault | None = None  # The first request for data that was refused, by us or by its site.
        self.own_refusal: Fault | None = None  # The same, to the page's own site and since `reset_after_click`.

    @property
    def is_busy(self) -> bool:
        return bool(self._awaited())

    @property
    def is_held_back(self) -> bool:
        """Whether it is our own delay that the page is waiting for."""
        return any(handle.step == RequestPhase.TURN for handle in self._awaited())

    def is_only_hanging(self, seconds: float) -> bool:
        """Tell whether every awaited request has gone unanswered for this long."""
        return len(self.unanswered(seconds)) == len(self._awaited())

    def unanswered(self, seconds: float) -> list[str]:
        """Return the URLs of the awaited requests that have gone unanswered for this long."""
        now = time.monotonic()
        return [pending.url for handle, pending in self._awaited().items() if handle.has_stalled(0, seconds, now)]

    def abort_third_parties(self, seconds: float, seconds_for_data: float) -> None:
        """Abort slow requests to other sites. An advert or a font that never answers must not cost the page."""
        for handle, pending in self._awaited().items():
            patience = max(seconds, seconds_for_data if pending.is_for_data else 0)
            if not self._is_own(pending.url) and handle.has_stalled(0, patience, time.monotonic()):
                handle.abort()

    def reset_after_click(self) -> None:
        """Await what follows our own click or scroll, even if it is the same request as last time."""
        with self._lock:
            self._repeats.clear()
            self.own_refusal = None

    def _awaited(self) -> dict[RequestHandle, _PendingRequest]:
        with self._lock:
            return {handle: pending for handle, pending in self._open.items() if pending.is_awaited}

    def _is_own(self, url: str) -> bool:
        """Tell whether a URL is under the page's own domain, or on a host that has given the page data."""
        return urls.host_of(url) in self._data_hosts or domain_of(url) == domain_of(self._url)

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            for handle in self._open:
                handle.abort()

    def answer(self, method: str, url: str, headers: Message, body: bytes) -> RawResponse | None:
        """Return the response to one of Chromium's requests, or None if it is refused or fails."""
        handle = RequestHandle()
        handle.progressed_at = time.monotonic()
        with self._lock:
            if document := self._document:  # Chromium asks for nothing before the page itself.
                self._document = None
                return document
            if self._is_closed or len(self._open) >= _MOST_AT_ONCE or not urls.is_web(url):
                return None
            identity = _VARYING.sub(_unless_a_clock, url), body
            self._repeats[identity] += 1
            is_awaited = self._repeats[identity] < _REPEATS_THAT_ARE_POLLING
            # Across origins, only a script's own request has this header.
            pending = self._open[handle] = _PendingRequest(url, is_awaited, "origin" in headers)
        try:
            return self._relay(method, pending, headers, body, handle)
        except PageError as error:
            self._note_fault(pending, error.fault)
            return None
        finally:
            with self._lock:
                del self._open[handle]
                self.busy_at = time.monotonic() if is_awaited else self.busy_at

    def _relay(
        self, method: str, pending: _PendingRequest, headers: Message, body: bytes, handle: RequestHandle
    ) -> RawResponse:
        shared, url = self._shared, pending.url
        may_be_private = self._page.private
        if fault := self._link_filter.redirect_refusal(url, discovered=False):
            raise PageError(fault)
        cached = shared.script_cache.get(url) if method == "GET" else None
        if cached and (may_be_private or not cached.private):
            return cached
        if not shared.politeness.rules_for(shared.fetcher, Hop(Request(url), may_be_private), handle).allows(url):
            raise PageError(robots.FORBIDDEN)
        builder = shared.fetcher.builder
        is_trusted = (
            urls.site_of(url) == urls.site_of(self._url)
            or urls.origin_of(self._url) in shared.fetcher.job.origins
            or builder.is_logged_in_at(self._url)
        )
        given = {name.title(): value for name, value in headers.items()}
        prepared = builder.for_a_script(method, url, given, is_trusted=is_trusted)
        prepared.body = body or None
        with shared.politeness.rate_limiter.turn(url, handle, shared.fetcher.job.crawl):
            reply = shared.fetcher.relay(prepared, handle, may_be_private=may_be_private, keeps_cookies=is_trusted)
        if method == "GET" and reply.status == 200 and re.search("javascript|css", reply.header("content-type")):
            self._cache(url, reply)
        else:
            self._note_data(
                pending, DataRequest(method, tuple(given.items()), body, Page(Request(url), reply.body)), reply
            )
        return reply

    def _cache(self, url: str, reply: RawResponse) -> None:
        cache = self._shared.script_cache
        size = sum(len(file.body) for file in (reply, *cache.copy().values()))
        if size <= _CACHE_BYTES and "no-store" not in reply.header("cache-control"):
            headers = [(name, value) for name, value in reply.headers if name.lower() != "set-cookie"]
            cache[url] = reply._replace(headers=headers)

    def _note_data(self, pending: _PendingRequest, data: DataRequest, reply: RawResponse) -> None:
        url = pending.url
        is_news = len(reply.body) > _LONGER_THAN_AN_OK and hash(reply.body) not in self._answers
        if not is_news or len(self._answers) >= _MOST_ANSWERS:
            self.idle_requests += 1
        self._answers.add(hash(reply.body))
        is_sent_to_login = reply.status == 401 or block_pages.is_login_address(reply.header("location"))
        if is_sent_to_login and self._shared.fetcher.builder.is_logged_in_at(url):
            self.fault = block_detection.EXPIRED
        elif reply.status >= 400:
            self._note_fault(pending, status_fault(reply.status, reply.header("retry-after")))
        elif reply.body.lstrip()[:1] in (b"{", b"[") and len(self.json_replies) < _DATA_REQUESTS_KEPT:
            page = Page(
                Request(url), reply.body, reply.header("content-type"), fetched_at=time.time(), private=reply.private
            )
            self.json_replies.append(data._replace(reply=page))
            if is_news:
                self._data_hosts.add(urls.host_of(url))

    def _note_fault(self, pending: _PendingRequest, fault: Fault) -> None:
        """Record a failed request. Without its data a page looks empty or short, which must not pass for the truth."""
        reason = tr(
            "The page's scripts need {value}: {reason}",
            value=shortened(pending.url.partition("?")[0]),
            reason=fault.reason,
        )
        page_fault = Fault(fault.cause, reason, retry=fault.retry, status=fault.status)
        is_own = self._is_own(pending.url)
        if self._is_closed or not pending.is_awaited or not (fault.retry or fault.skip or fault.status in _REFUSALS):
            return
        if fault.retry and is_own:
            self.fault = self.fault or replace(page_fault, host_wait=fault.host_wait)
        elif is_own or pending.is_for_data or fault.cause == Cause.PRIVATE:
            self.refusal = self.refusal or page_fault
            self.own_refusal = self.own_refusal or (page_fault if is_own else None)


def _unless_a_clock(number: re.Match[str]) -> str:
    """Drop a timestamp or a random number, which only gets past caches. Any other number may be a cursor."""
    return "" if "." in number[0] or abs(int(number[0][:10]) - time.time()) < _CLOCK_SECONDS else number[0]
