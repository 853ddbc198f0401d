"""Getting a page to try rules on, from the web or from a saved file."""

import threading
from dataclasses import dataclass
from pathlib import Path

from spidergui.core import limits, urls
from spidergui.core.errors import UsageError
from spidergui.core.faults import PageError, too_large
from spidergui.core.fetch import robots
from spidergui.core.fetch.cookies import Cookies
from spidergui.core.fetch.failures import stall_fault
from spidergui.core.fetch.fetcher import ENDLESS_REDIRECTS, Fetcher
from spidergui.core.fetch.line import Line
from spidergui.core.fetch.robots import Robots
from spidergui.core.job.model import Job
from spidergui.core.page import Page


@dataclass(frozen=True, eq=False)
class Sample:
    page: Page
    robots_txt: bytes = b""
    is_fresh: bool = False  # The user has just had it fetched, so showing it may fetch its images too.


def saved_sample(path: Path, url: str) -> Sample:
    """Read a saved page as if it had come from this URL."""
    try:
        with path.open("rb") as file:
            body = file.read(limits.PAGE_BYTES + 1)
        saved_at = path.stat().st_mtime
    except OSError as error:
        raise UsageError(f"{path}: the file cannot be read: {error.strerror}.") from None
    if len(body) > limits.PAGE_BYTES:
        raise too_large()
    if path.suffix.lower() in (".mht", ".mhtml", ".webarchive"):
        raise UsageError(f"{path}: this is a web archive. Save the page again as “HTML only”.")
    return Sample(Page(url, body, fetched_at=saved_at, private=False))


class Sampler:
    """Fetches as the crawl would, and keeps cookies from one sample to the next."""

    def __init__(self) -> None:
        self._cookies = Cookies()
        self._robots: dict[str, Robots] = {}

    def fetch(self, job: Job, url: str, *, may_be_private: bool = True) -> Sample:
        """Return the page at the end of any redirects, or raise PageError."""
        line = Line()
        results: list[Sample | Exception] = []

        def work() -> None:
            fetcher = Fetcher(job, self._cookies)
            try:
                results.append(self._follow(job, fetcher, url, line, may_be_private))
            except Exception as error:
                results.append(error)
            finally:
                fetcher.close()

        # On a thread that can be left behind, since a DNS look-up cannot be aborted.
        thread = threading.Thread(target=work, daemon=True)
        thread.start()
        thread.join(job.crawl.stall_seconds)
        if not results:
            fault = stall_fault(line.step, job.crawl.stall_seconds)
            line.abort()
            raise PageError(fault)
        if isinstance(results[0], Exception):
            raise results[0]
        return results[0]

    def crawl_delay(self, url: str) -> float:
        rules = self._robots.get(urls.origin_of(url))
        return rules.delay if rules else 0

    def _follow(self, job: Job, fetcher: Fetcher, url: str, line: Line, may_be_private: bool) -> Sample:
        for _ in range(limits.REDIRECTS + 1):
            rules = self._rules_for(fetcher, url, line, may_be_private) if job.crawl.obey_robots else Robots()
            if not rules.allows(url):
                raise PageError(robots.FORBIDDEN)
            reply = fetcher.fetch(url, line, may_be_private=may_be_private, may_be_feed=True)
            if isinstance(reply, Page):
                return Sample(reply, rules.content, is_fresh=True)
            url, may_be_private = reply.url, reply.private
        raise PageError(ENDLESS_REDIRECTS)

    def _rules_for(self, fetcher: Fetcher, url: str, line: Line, may_be_private: bool) -> Robots:
        origin = urls.origin_of(url)
        if origin not in self._robots:
            try:
                self._robots[origin] = robots.fetch_robots(fetcher, url, line, may_be_private=may_be_private)
            except PageError as error:
                raise PageError(robots.unread(error.fault)) from error
        return self._robots[origin]
