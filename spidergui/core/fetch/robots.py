"""robots.txt, as RFC 9309 has it."""

from dataclasses import replace

from protego import Protego

from spidergui.core.base import limits, urls
from spidergui.core.base.faults import Cause, Fault, PageError, skipped
from spidergui.core.base.page import Page
from spidergui.core.base.request import Request
from spidergui.core.base.translation import tr
from spidergui.core.fetch.fetcher import Fetcher
from spidergui.core.fetch.request_builder import AGENT
from spidergui.core.fetch.transport import RequestHandle

FORBIDDEN = skipped(Cause.ROBOTS, tr("The site's robots.txt forbids this address."))
_LONGEST_DELAY = 86_400


class Robots:
    def __init__(self, content: bytes = b"", agent: str = AGENT) -> None:
        self.content = content[: limits.ROBOTS_BYTES]
        self._rules = Protego.parse(self.content.decode("utf-8-sig", "replace"))
        self._agent = agent

    def allows(self, url: str) -> bool:
        return self._rules.can_fetch(url.partition("#")[0], self._agent)

    @property
    def delay(self) -> float:
        seconds = self._rules.crawl_delay(self._agent) or 0
        return min(seconds, _LONGEST_DELAY) if seconds > 0 else 0


def robots_url(url: str) -> str:
    return f"{urls.origin_of(url)}/robots.txt"


def fetch_robots(fetcher: Fetcher, url: str, handle: RequestHandle, *, may_be_private: bool) -> Robots:
    """Return the rules for a URL's origin. Raise PageError if there may be some, but they cannot be had."""
    url = robots_url(url)
    try:
        for _ in range(limits.REDIRECTS):
            reply = fetcher.fetch(Request(url), handle, may_be_private=may_be_private, any_type=True)
            if isinstance(reply, Page):
                return Robots(reply.body)
            url, may_be_private = reply.url, reply.private
    except PageError as error:
        if error.fault.retry or error.fault.cause in (Cause.NETWORK, Cause.CERTIFICATE, Cause.PRIVATE):
            raise
    return Robots()


def unread(fault: Fault) -> Fault:
    """Reword a fault of robots.txt for the page that had to wait for it."""
    if fault.silent or not fault.retry:
        return fault
    reason = tr("The site's robots.txt could not be read, so nothing is fetched from it: {reason}", reason=fault.reason)
    return replace(fault, cause=Cause.ROBOTS_UNREAD, reason=reason)
