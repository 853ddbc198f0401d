"""Getting a page to try rules on, from the web or from a saved file."""

import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from spidergui.core.base import limits, urls
from spidergui.core.base.errors import UsageError
from spidergui.core.base.faults import PageError, too_large
from spidergui.core.base.page import Page
from spidergui.core.base.request import Request
from spidergui.core.base.translation import tr
from spidergui.core.fetch import block_detection, robots
from spidergui.core.fetch.cookies import Cookies
from spidergui.core.fetch.failures import stall_fault
from spidergui.core.fetch.fetcher import ENDLESS_REDIRECTS, Fetcher, RawResponse
from spidergui.core.fetch.robots import Robots
from spidergui.core.fetch.transport import RequestHandle
from spidergui.core.job.model import TOP, Job
from spidergui.core.secrets.keyring import StoredSecret

if TYPE_CHECKING:
    from spidergui.core.fetch.browser.browser import Rendering
    from spidergui.core.fetch.browser.interceptor import DataRequest

_LOADS_FOR_A_SAMPLE = 2  # Enough to see that it works.


@dataclass(frozen=True, eq=False)
class Sample:
    page: Page
    robots_txt: bytes = b""
    is_fresh: bool = False  # The user has just had it fetched, so showing it may fetch its images too.
    is_rendered: bool = False  # Its scripts have been run.
    remark: str = ""  # What kept its scripts from doing all that they would.
    json_replies: "tuple[DataRequest, ...]" = ()  # Those that its scripts got.


def saved_sample(path: Path, request: Request) -> Sample:
    """Read a saved page as if it had answered this request."""
    try:
        with path.open("rb") as file:
            body = file.read(limits.PAGE_BYTES + 1)
        saved_at = path.stat().st_mtime
    except OSError as error:
        raise UsageError(tr("{path}: the file cannot be read: {cause}.", path=path, cause=error.strerror)) from None
    if len(body) > limits.PAGE_BYTES:
        raise too_large()
    if path.suffix.lower() in (".mht", ".mhtml", ".webarchive"):
        raise UsageError(tr("{path}: this is a web archive. Save the page again as “HTML only”.", path=path))
    return Sample(Page(request, body, fetched_at=saved_at, private=False))


class Sampler:
    """Fetches as the crawl would, and keeps cookies from one sample to the next."""

    def __init__(self, secrets: Mapping[str, StoredSecret] | None = None) -> None:
        self._secrets = secrets  # By name. They need not be in the keyring.
        self._cookies = Cookies()
        self._robots: dict[str, Robots] = {}
        self._files: dict[str, RawResponse] = {}

    def fetch(self, job: Job, request: Request, *, may_be_private: bool = True) -> Sample:
        """Return the page at the end of any redirects, or raise PageError."""
        handle = RequestHandle()
        results: list[Sample | Exception] = []

        def work() -> None:
            fetcher = Fetcher(job, self._cookies)
            try:
                if self._secrets:
                    fetcher.builder.load_secrets(self._secrets)
                results.append(self._follow(job, fetcher, request, handle, may_be_private))
            except Exception as error:
                results.append(error)
            finally:
                self._cookies.save_login()
                fetcher.close()

        # On a thread that can be left behind, since a DNS look-up cannot be aborted.
        thread = threading.Thread(target=work, daemon=True)
        thread.start()
        began = time.monotonic()
        while thread.is_alive() and not handle.has_stalled(began, job.crawl.stall_seconds, time.monotonic()):
            thread.join(0.05)
        if not results:
            fault = stall_fault(handle.step, job.crawl.stall_seconds)
            handle.abort()
            raise PageError(fault)
        if isinstance(error := results[0], PageError):
            raise PageError(replace(error.fault, reason=job.redactor.text(error.fault.reason))) from error
        if isinstance(results[0], Exception):
            raise results[0]
        return results[0]

    def crawl_delay(self, url: str) -> float:
        rules = self._robots.get(urls.origin_of(url))
        return rules.delay if rules else 0

    def _follow(
        self, job: Job, fetcher: Fetcher, request: Request, handle: RequestHandle, may_be_private: bool
    ) -> Sample:
        for _ in range(limits.REDIRECTS + 1):
            rules = self._rules_for(fetcher, request.url, handle, may_be_private) if job.crawl.obey_robots else Robots()
            if not rules.allows(request.url):
                raise PageError(robots.FORBIDDEN)
            reply = fetcher.fetch(request, handle, may_be_private=may_be_private, may_be_feed=True)
            if isinstance(reply, Page) and job.request.browser:
                rendering = self._render(job, fetcher, reply, handle, rules)
                if isinstance(reply := rendering.result, Page):
                    remark = rendering.refusal.reason if rendering.refusal else ""
                    return Sample(reply, rules.content, True, True, remark, rendering.json_replies)
            if isinstance(reply, Page):
                return Sample(reply, rules.content, is_fresh=True)
            request, may_be_private = reply.request, reply.private
        raise PageError(ENDLESS_REDIRECTS)

    def _render(self, job: Job, fetcher: Fetcher, page: Page, handle: RequestHandle, rules: Robots) -> "Rendering":
        from spidergui.core.fetch.browser.browser import Browser

        block_detection.check_page(page, is_logged_in=False, was_redirected=False, is_start=True)
        browser = Browser(job, fetcher, self._files)
        browser.rate_limiter.learn_rules(page.url, rules)
        try:
            return browser.render(page, handle, [TOP], _LOADS_FOR_A_SAMPLE)
        finally:
            browser.close()

    def _rules_for(self, fetcher: Fetcher, url: str, handle: RequestHandle, may_be_private: bool) -> Robots:
        origin = urls.origin_of(url)
        if origin not in self._robots:
            try:
                self._robots[origin] = robots.fetch_robots(fetcher, url, handle, may_be_private=may_be_private)
            except PageError as error:
                raise PageError(robots.unread(error.fault)) from error
        return self._robots[origin]
