"""The requests of one page's scripts: which are made, which still hold the page up, and which brought its data."""

import re
import threading
import time
from collections import Counter
from dataclasses import dataclass, replace
from email.message import Message
from typing import NamedTuple

from spidergui.core.base import urls
from spidergui.core.base.faults import LOGS_OUT, Cause, Fault, PageError, skipped
from spidergui.core.base.page import Page
from spidergui.core.base.request import Request
from spidergui.core.base.text import shortened
from spidergui.core.base.translation import tr
from spidergui.core.fetch import block_detection
from spidergui.core.fetch.browser.domains import domain_of
from spidergui.core.fetch.browser.rate_limiter import RateLimiter
from spidergui.core.fetch.failures import status_fault
from spidergui.core.fetch.fetcher import Fetcher, RawResponse
from spidergui.core.fetch.transport import RequestHandle
from spidergui.core.job.model import Job
from spidergui.core.read import block_pages

_REPEATS_THAT_ARE_POLLING = 3
_VARYING = re.compile(r"\d{10,}|0\.\d{6,}")
_CLOCK_SECONDS = 60
_LONGER_THAN_AN_OK = 20
_MOST_ANSWERS = 2000
_REFUSED = ("HTTP 401", "HTTP 403")
_MOST_AT_ONCE = 200
_DATA_REQUESTS_KEPT = 20
_CACHE_BYTES = 64 * 2**20


class DataRequest(NamedTuple):
    """A request that was answered with JSON."""

    method: str
    headers: tuple[tuple[str, str], ...]
    body: bytes
    reply: Page


class _Open(NamedTuple):
    url: str
    is_awaited: bool
    is_for_data: bool


@dataclass
class SharedNetwork:
    """What all pages of a job have in common. Scripts and styles are fetched once, since each costs a delay."""

    job: Job
    fetcher: Fetcher
    rate_limiter: RateLimiter
    files: dict[str, RawResponse]


class Interceptor:
    def __init__(self, shared: SharedNetwork, page: Page, document: RawResponse) -> None:
        self._shared, self._page, self._url = shared, page, page.url
        self._document: RawResponse | None = document
        self._lock = threading.Lock()
        self._open: dict[RequestHandle, _Open] = {}
        self._data_hosts: set[str] = set()
        self._answers: set[int] = set()
        self._asked: Counter[tuple[str, bytes]] = Counter()
        self._is_closed = False
        self.busy_at = time.monotonic()
        self.idle_requests = 0  # Those that brought nothing new.
        self.json_replies: list[DataRequest] = []
        self.fault: Fault | None = None  # The page lacks data, which another try may bring.
        self.refusal: Fault | None = None  # The first request for data that was refused, by us or by its site.
        self.own_refusal: Fault | None = None  # The same, to the page's own site and since `begin_anew`.

    @property
    def is_busy(self) -> bool:
        return bool(self._awaited())

    @property
    def is_held_back(self) -> bool:
        """Whether it is our own delay that the page is waiting for."""
        return any(handle.step == "turn" for handle in self._awaited())

    def is_only_hanging(self, seconds: float) -> bool:
        return len(self.unanswered(seconds)) == len(self._awaited())

    def unanswered(self, seconds: float) -> list[str]:
        now = time.monotonic()
        return [asked.url for handle, asked in self._awaited().items() if handle.has_stalled(0, seconds, now)]

    def give_up_on_strangers(self, seconds: float, seconds_for_data: float) -> None:
        """An advert or a font that never answers must not cost the page."""
        for handle, asked in self._awaited().items():
            patience = max(seconds, seconds_for_data if asked.is_for_data else 0)
            if not self._is_own(asked.url) and handle.has_stalled(0, patience, time.monotonic()):
                handle.abort()

    def begin_anew(self) -> None:
        """What follows our own click is awaited, even if it is the same request as last time."""
        with self._lock:
            self._asked.clear()
            self.own_refusal = None

    def _awaited(self) -> dict[RequestHandle, _Open]:
        with self._lock:
            return {handle: asked for handle, asked in self._open.items() if asked.is_awaited}

    def _is_own(self, url: str) -> bool:
        """The site's own, as api.shop.example is for search.shop.example, or one that has given the page data."""
        return urls.host_of(url) in self._data_hosts or domain_of(url) == domain_of(self._url)

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            for handle in self._open:
                handle.abort()

    def answer(self, method: str, url: str, headers: Message, body: bytes) -> RawResponse | None:
        handle = RequestHandle()
        handle.progressed_at = time.monotonic()
        with self._lock:
            if document := self._document:  # Chromium asks for nothing before the page itself.
                self._document = None
                return document
            if self._is_closed or len(self._open) >= _MOST_AT_ONCE or not urls.is_web(url):
                return None
            self._asked[same := (_VARYING.sub(_unless_a_clock, url), body)] += 1
            is_awaited = self._asked[same] < _REPEATS_THAT_ARE_POLLING
            # Across origins, only a script's own request has this header.
            asked = self._open[handle] = _Open(url, is_awaited, "origin" in headers)
        try:
            return self._relay(method, asked, headers, body, handle)
        except PageError as error:
            self._note(asked, error.fault)
            return None
        finally:
            with self._lock:
                del self._open[handle]
                self.busy_at = time.monotonic() if is_awaited else self.busy_at

    def _relay(self, method: str, asked: _Open, headers: Message, body: bytes, handle: RequestHandle) -> RawResponse:
        shared, may_be_private, url = self._shared, self._page.private, asked.url
        self._check_filters(url)
        if method == "GET" and (known := shared.files.get(url)) and (may_be_private or not known.private):
            return known
        shared.rate_limiter.check_allowed(url, handle, may_be_private=may_be_private)
        builder = shared.fetcher.builder
        is_trusted = (
            urls.site_of(url) == urls.site_of(self._url)
            or urls.origin_of(self._url) in shared.job.origins
            or builder.is_logged_in_at(self._url)
        )
        given = {name.title(): value for name, value in headers.items()}
        prepared = builder.for_a_script(method, url, given, is_trusted=is_trusted)
        prepared.body = body or None
        with shared.rate_limiter.turn(url, handle):
            reply = shared.fetcher.relay(prepared, handle, may_be_private=may_be_private, keeps_cookies=is_trusted)
        if method == "GET" and reply.status == 200 and re.search("javascript|css", reply.header("content-type")):
            size = sum(len(file.body) for file in (reply, *shared.files.copy().values()))
            if size <= _CACHE_BYTES and "no-store" not in reply.header("cache-control"):
                shared.files[url] = reply._replace(
                    headers=[one for one in reply.headers if one[0].lower() != "set-cookie"]
                )
        else:
            self._note_data(
                asked, DataRequest(method, tuple(given.items()), body, Page(Request(url), reply.body)), reply
            )
        return reply

    def _check_filters(self, url: str) -> None:
        job = self._shared.job
        if job.request.logs_in and block_pages.is_logout_address(url):
            raise PageError(LOGS_OUT)
        if word := next((word for word in job.links.must_not_contain_any if urls.has_keyword(url, word)), None):
            raise PageError(skipped(Cause.KEYWORD, tr('The address has the forbidden keyword "{word}".', word=word)))

    def _note_data(self, asked: _Open, data: DataRequest, reply: RawResponse) -> None:
        url = asked.url
        is_news = len(reply.body) > _LONGER_THAN_AN_OK and hash(reply.body) not in self._answers
        self.idle_requests += not (is_news and len(self._answers) < _MOST_ANSWERS)
        self._answers.add(hash(reply.body))
        is_sent_to_login = reply.status == 401 or block_pages.is_login_address(reply.header("location"))
        if is_sent_to_login and self._shared.fetcher.builder.is_logged_in_at(url):
            self.fault = block_detection.EXPIRED
        elif reply.status >= 400:
            self._note(asked, status_fault(reply.status, reply.header("retry-after")))
        elif reply.body.lstrip()[:1] in (b"{", b"[") and len(self.json_replies) < _DATA_REQUESTS_KEPT:
            page = Page(
                Request(url), reply.body, reply.header("content-type"), fetched_at=time.time(), private=reply.private
            )
            self.json_replies.append(data._replace(reply=page))
            if is_news:
                self._data_hosts.add(urls.host_of(url))

    def _note(self, asked: _Open, fault: Fault) -> None:
        """Without its data a page looks empty, or its list shorter than it is, and neither may pass for the truth."""
        reason = tr(
            "The page's scripts need {value}: {reason}",
            value=shortened(asked.url.partition("?")[0]),
            reason=fault.reason,
        )
        told, is_own = Fault(fault.cause, reason, retry=fault.retry), self._is_own(asked.url)
        if self._is_closed or not asked.is_awaited or not (fault.retry or fault.skip or fault.cause in _REFUSED):
            return
        if fault.retry and is_own:
            self.fault = self.fault or replace(told, host_wait=fault.host_wait)
        elif is_own or asked.is_for_data or fault.cause == Cause.PRIVATE:
            self.refusal = self.refusal or told
            self.own_refusal = self.own_refusal or (told if is_own else None)


def _unless_a_clock(number: re.Match[str]) -> str:
    """Clocks and random numbers only get past caches. Any other number may be a cursor."""
    return "" if "." in number[0] or abs(int(number[0][:10]) - time.time()) < _CLOCK_SECONDS else number[0]
