"""The requests of one page's scripts: which are made, which still hold the page up, and which brought its data."""

import re
import threading
import time
from collections import Counter
from dataclasses import dataclass
from email.message import Message
from typing import NamedTuple

from spidergui.core import barriers, request, urls
from spidergui.core.faults import LOGS_OUT, Cause, Fault, PageError, skipped
from spidergui.core.fetch import admission
from spidergui.core.fetch.browser.pacing import Pacer
from spidergui.core.fetch.failures import status_fault
from spidergui.core.fetch.fetcher import Fetcher, Relayed
from spidergui.core.fetch.line import Line
from spidergui.core.job.model import Job
from spidergui.core.language import tr
from spidergui.core.page import Page
from spidergui.core.wording import shortened

_REPEATS_THAT_ARE_POLLING = 3
_VARYING = re.compile(r"\d{10,}|0\.\d{6,}")  # Clocks and random numbers, which only get past caches.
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


@dataclass
class Shared:
    """What all pages of a job have in common. Scripts and styles are fetched once, since each costs a delay."""

    job: Job
    fetcher: Fetcher
    pacer: Pacer
    files: dict[str, Relayed]


class Traffic:
    def __init__(self, shared: Shared, page: Page, document: Relayed) -> None:
        self._shared, self._page, self._url = shared, page, request.url_of(page.url)
        self._document: Relayed | None = document
        self._lock = threading.Lock()
        self._open: dict[Line, tuple[str, bool]] = {}  # Each with its URL, and whether the page waits for it.
        self._asked: Counter[tuple[str, bytes]] = Counter()
        self._is_closed = False
        self.busy_at = time.monotonic()
        self.data_requests = 0
        self.json_replies: list[DataRequest] = []
        self.fault: Fault | None = None  # The page lacks data, which another try may bring.
        self.refusal: Fault | None = None  # The first request that we would not make.

    @property
    def is_busy(self) -> bool:
        with self._lock:
            return any(is_awaited for _, is_awaited in self._open.values())

    @property
    def is_held_back(self) -> bool:
        """Whether it is our own delay that the page is waiting for."""
        with self._lock:
            return any(line.step == "turn" and is_awaited for line, (_, is_awaited) in self._open.items())

    def give_up_on_strangers(self, seconds: float) -> None:
        """An advert or a font that never answers must not cost the page."""
        for line, url in self.unanswered(seconds):
            if not self.is_own(url):
                line.abort()

    def unanswered(self, seconds: float) -> list[tuple[Line, str]]:
        with self._lock:
            now = time.monotonic()
            return [(line, url) for line, (url, _) in self._open.items() if line.has_stalled(0, seconds, now)]

    def is_own(self, url: str) -> bool:
        """The site's own, as api.shop.example is for www.shop.example and m.shop.example."""
        own = urls.site_of(self._url).removeprefix("m.")
        return f".{urls.site_of(url)}".endswith(f".{own}")

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            for line in self._open:
                line.abort()

    def answer(self, method: str, url: str, headers: Message, body: bytes) -> Relayed | None:
        line = Line()
        line.progressed_at = time.monotonic()
        with self._lock:
            if document := self._document:  # Chromium asks for nothing before the page itself.
                self._document = None
                return document
            if self._is_closed or len(self._open) >= _MOST_AT_ONCE or not urls.is_web(url):
                return None
            self._asked[same := (_VARYING.sub("", url), body)] += 1
            is_awaited = self._asked[same] < _REPEATS_THAT_ARE_POLLING
            self._open[line] = url, is_awaited
        try:
            return self._relay(method, url, headers, body, line)
        except PageError as error:
            self._note(url, error.fault, is_awaited=is_awaited)
            return None
        finally:
            with self._lock:
                del self._open[line]
                self.busy_at = time.monotonic() if is_awaited else self.busy_at

    def _relay(self, method: str, url: str, headers: Message, body: bytes, line: Line) -> Relayed:
        shared, may_be_private = self._shared, self._page.private
        self._check_filters(url)
        if method == "GET" and (known := shared.files.get(url)) and (may_be_private or not known.private):
            return known
        shared.pacer.check_allowed(url, line, may_be_private=may_be_private)
        composer = shared.fetcher.composer
        is_trusted = (
            urls.site_of(url) == urls.site_of(self._url)
            or urls.origin_of(self._url) in shared.job.origins
            or composer.is_logged_in_at(self._url)
        )
        given = {name.title(): value for name, value in headers.items()}
        prepared = composer.for_a_script(method, url, given, is_trusted=is_trusted)
        prepared.body = body or None
        with shared.pacer.turn(url, line):
            reply = shared.fetcher.relay(prepared, line, may_be_private=may_be_private, keeps_cookies=is_trusted)
        if method == "GET" and reply.status == 200 and re.search("javascript|css", reply.header("content-type")):
            size = sum(len(file.body) for file in (reply, *shared.files.copy().values()))
            if size <= _CACHE_BYTES and "no-store" not in reply.header("cache-control"):
                shared.files[url] = reply._replace(
                    headers=[one for one in reply.headers if one[0].lower() != "set-cookie"]
                )
        else:
            self._note_data(DataRequest(method, tuple(given.items()), body, Page(url, reply.body)), reply)
        return reply

    def _check_filters(self, url: str) -> None:
        job = self._shared.job
        if job.request.logs_in and barriers.is_logout_address(url):
            raise PageError(LOGS_OUT)
        if word := next((word for word in job.links.must_not_contain_any if urls.has_keyword(url, word)), None):
            raise PageError(skipped(Cause.KEYWORD, tr('The address has the forbidden keyword "{word}".', word=word)))

    def _note_data(self, asked: DataRequest, reply: Relayed) -> None:
        self.data_requests += 1
        url = asked.reply.url
        is_sent_to_login = reply.status == 401 or barriers.is_login_address(reply.header("location"))
        if is_sent_to_login and self._shared.fetcher.composer.is_logged_in_at(url):
            self.fault = admission.EXPIRED
        elif reply.status >= 400:
            self._note(url, status_fault(reply.status, reply.header("retry-after")), is_awaited=True)
        elif reply.body.lstrip()[:1] in (b"{", b"[") and len(self.json_replies) < _DATA_REQUESTS_KEPT:
            page = Page(url, reply.body, reply.header("content-type"), fetched_at=time.time(), private=reply.private)
            self.json_replies.append(asked._replace(reply=page))

    def _note(self, url: str, fault: Fault, *, is_awaited: bool) -> None:
        """Without its data a page looks empty, or its list shorter than it is, and neither may pass for the truth."""
        reason = tr(
            "The page's scripts need {value}: {reason}", value=shortened(url.partition("?")[0]), reason=fault.reason
        )
        if fault.retry and is_awaited and self.is_own(url) and not self._is_closed:
            self.fault = self.fault or Fault(fault.cause, reason, retry=True, host_wait=fault.host_wait)
        elif fault.cause == Cause.PRIVATE or (self.is_own(url) and (fault.skip or fault.cause in _REFUSED)):
            self.refusal = self.refusal or Fault(fault.cause, reason)
