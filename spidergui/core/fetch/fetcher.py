"""One HTTP request, from a URL to a page, a redirect or a fault."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPException
from urllib.parse import quote, urlsplit

from requests import PreparedRequest
from requests.structures import CaseInsensitiveDict
from requests.utils import get_environ_proxies, select_proxy
from urllib3 import BaseHTTPResponse
from urllib3.exceptions import HTTPError

from spidergui import __version__
from spidergui.core import limits, urls
from spidergui.core.faults import Cause, Fault, PageError, skipped
from spidergui.core.fetch import addresses, bodies, failures
from spidergui.core.fetch.cookies import Cookies
from spidergui.core.fetch.line import Line
from spidergui.core.fetch.transport import Call, Transport
from spidergui.core.job.model import Job
from spidergui.core.page import Page
from spidergui.core.wording import printable, shortened

AGENT = "SpiderGUI"
_DEFAULT_HEADERS = {
    "User-Agent": f"Mozilla/5.0 (compatible; {AGENT}/{__version__})",
    "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
    "Accept-Encoding": bodies.ACCEPT_ENCODING,
}
_REDIRECTS = (301, 302, 303, 307, 308)
_READABLE_TYPE = re.compile(r"text/|application/(?:[\w.-]+\+)?(?:x-)?(?:xml|json|x?html|javascript)$|[^/]*$")
_KEPT_HOSTS = 64


@dataclass(frozen=True, slots=True)
class Redirect:
    url: str
    how: str  # Such as "HTTP 301".
    private: bool  # It came from a private address, so it may lead to another.


class Fetcher:
    """One for all threads of a crawl."""

    def __init__(self, job: Job, cookies: Cookies | None = None) -> None:
        self._job = job
        self._cookies = cookies or Cookies()
        self._transport = Transport(_KEPT_HOSTS, min(job.crawl.per_host, job.crawl.threads) + 1)
        self._proxies: dict[str, str | None] = {}
        self._private_behind_proxy: dict[str, bool] = {}

    def fetch(self, url: str, line: Line, *, may_be_private: bool, any_type: bool = False) -> Page | Redirect:
        """Make one request, or raise PageError."""
        call = Call(url, line, may_be_private, self._proxy_for(url))
        try:
            with self._reply_to(call) as reply:
                self._cookies.keep(url, reply)
                result = self._result(call, reply, any_type=any_type)
        except (OSError, HTTPError, HTTPException, UnicodeError) as error:
            raise PageError(failures.network_fault(error, urls.host_of(url), line.step)) from error
        if line.aborted:  # A shut socket can look like the end of a body.
            raise PageError(Fault(Cause.NETWORK, "The request was aborted.", retry=True))
        return result

    def close(self) -> None:
        self._transport.close()

    @contextmanager
    def _reply_to(self, call: Call) -> Iterator[BaseHTTPResponse]:
        if call.proxy:
            self._judge_behind_proxy(call)
        request = PreparedRequest()
        request.method, request.url, request.headers = "GET", call.url, self._headers_for(call.url)
        try:
            # The monitor is the deadline. This timeout only ends threads that it has given up on.
            reply = self._transport.call(call, request, timeout=self._job.crawl.stall_seconds + 5).raw
            try:
                yield reply
            finally:
                reply.close()
                reply.release_conn()
        finally:
            call.line.release()

    def _result(self, call: Call, reply: BaseHTTPResponse, *, any_type: bool) -> Page | Redirect:
        headers = reply.headers
        call.line.step = "body"
        if not 200 <= reply.status < 300:
            if reply.length_remaining == 0:
                reply.drain_conn()
            if reply.status in _REDIRECTS and "Location" in headers:
                return Redirect(_target(call.url, headers.getlist("Location")[0]), f"HTTP {reply.status}", call.private)
            raise PageError(failures.status_fault(reply.status, headers.get("Retry-After")))
        if reply.status == 206:
            raise PageError(Fault(Cause.BODY, "The server sent only a part of the page (HTTP 206).", retry=True))
        content_type = headers.get("Content-Type", "")
        media_type = re.split("[;,]", content_type)[0].strip().lower()
        if not (any_type or _READABLE_TYPE.match(media_type)):
            kind = printable(shortened(media_type, 80))
            raise PageError(skipped(Cause.NOT_A_PAGE, f"This is a file of the type {kind}, and no page."))
        body = bodies.read_body(reply)
        return Page(call.url, body, content_type, headers.get("Content-Language", ""), time.time(), call.private)

    def _headers_for(self, url: str) -> CaseInsensitiveDict[str | bytes]:
        headers = CaseInsensitiveDict[str | bytes](_DEFAULT_HEADERS)
        cookie = self._cookies.header(url).encode("latin-1", "replace")
        for name, value in self._job.request.headers:
            lower = name.lower()
            if lower == "user-agent" or lower.split("-")[0] == "accept" or urls.origin_of(url) in self._job.origins:
                if lower == "cookie":
                    cookie = b"; ".join(filter(None, (value.encode(), cookie)))
                else:
                    headers[name] = value.encode()
        if cookie:
            headers["Cookie"] = cookie
        return headers

    def _proxy_for(self, url: str) -> str | None:
        if self._job.request.proxy:
            return self._job.request.proxy
        origin = urls.origin_of(url)
        if origin not in self._proxies:
            is_local = addresses.is_this_computer(urlsplit(url).hostname or "")
            self._proxies[origin] = None if is_local else select_proxy(url, get_environ_proxies(url))
        return self._proxies[origin]

    def _judge_behind_proxy(self, call: Call) -> None:
        hostname = urlsplit(call.url).hostname or ""
        if hostname not in self._private_behind_proxy:
            call.line.step = "dns"
            self._private_behind_proxy[hostname] = addresses.looks_private(hostname)
        call.private = self._private_behind_proxy[hostname]
        if call.private and not call.may_be_private:
            raise addresses.private_refusal(hostname)


ENDLESS_REDIRECTS = Fault(Cause.REDIRECT_LOOP, f"The address still redirects after {limits.REDIRECTS} hops.")


def _target(url: str, location: str) -> str:
    # The header's bytes arrive as Latin-1, and go back to the server as they came.
    escaped = re.sub(r"[^\x00-\x7f]+", lambda match: quote(match[0].encode("latin-1", "replace")), location)
    try:
        target = urls.resolve(url, escaped)
    except ValueError:
        target = escaped
    else:
        if urls.is_web(target) and len(target) <= limits.URL_LENGTH:
            return urls.for_request(target)
    reason = f"It redirects to {printable(shortened(target))}, which is no http or https address that can be followed."
    raise PageError(skipped(Cause.BAD_LINK, reason))
