"""One worker's go at one task: fetch, then read."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from spidergui.core.base import limits
from spidergui.core.base.errors import unexpected
from spidergui.core.base.faults import Cause, Fault, PageError
from spidergui.core.base.page import Page, packed, unpacked
from spidergui.core.base.text import duration
from spidergui.core.base.translation import tr
from spidergui.core.crawl.messages import NowReading
from spidergui.core.crawl.tasks import FailedRead, Outcome, PageRead, Task, TaskKind
from spidergui.core.fetch import block_detection
from spidergui.core.fetch.failures import stall_fault
from spidergui.core.fetch.fetcher import Fetcher, Redirect
from spidergui.core.fetch.robots import Robots, fetch_robots
from spidergui.core.fetch.transport import RequestHandle
from spidergui.core.job.model import TOP, Job
from spidergui.core.read import links
from spidergui.core.read.budget import ReadBudget
from spidergui.core.read.document import Document, needs_locations
from spidergui.core.read.page_reader import PageResult, read_page
from spidergui.core.read.refusals import BARE_LINKS, layout_of

if TYPE_CHECKING:
    from spidergui.core.fetch.browser.browser import Browser
    from spidergui.core.topic.observation import Observation

_PAGE_ENDINGS = {".html", ".htm", ".shtml", ".xhtml"}


@dataclass(slots=True, eq=False)
class Attempt:
    task: Task
    budget: ReadBudget
    began: float
    handle: RequestHandle = field(default_factory=RequestHandle)
    reading_began: float = 0.0
    page: Page | None = None

    def failure(self, fault: Fault) -> Fault | FailedRead:
        return FailedRead(packed(self.page), fault) if self.page else fault

    def stall_fault(self, stall_seconds: float, now: float) -> Fault:
        if self.handle.step != "read" or now - self.reading_began < stall_seconds / 2:
            return stall_fault(self.handle.step, stall_seconds)
        # The reading took the time, and would again.
        if rule := self.budget.rule:
            return Fault(
                Cause.RULE,
                tr(
                    'Stalled for {time} in the rule "{rule}", which is too slow here.',
                    time=duration(stall_seconds),
                    rule=rule,
                ),
            )
        return Fault(Cause.HANG, tr("Stalled for {time} while parsing the page.", time=duration(stall_seconds)))


class TaskExecutor:
    """What all workers share."""

    def __init__(
        self,
        job: Job,
        fetcher: Fetcher,
        browser: "Browser | None",
        staging: Path,
        announce: Callable[[NowReading], None] | None,
    ) -> None:
        self._browser = browser
        self._staging = staging
        self._job = job
        self._fetcher = fetcher
        self._announce = announce
        self._one_at_a_time = threading.Lock()
        self._located = needs_locations(job)
        # Just past the monitor's patience, so that a killed worker's thread ends soon after.
        self._pattern_seconds = min(limits.PATTERN_SECONDS, job.crawl.stall_seconds + 0.5)

    def attempt(self, task: Task) -> Attempt:
        return Attempt(task, ReadBudget(self._pattern_seconds), time.monotonic())

    def perform(self, attempt: Attempt) -> Outcome:
        try:
            return self._perform(attempt)
        except PageError as error:
            return attempt.failure(error.fault)
        except BaseException as error:  # A bug that one odd page sets off, a Rust panic even, must cost no other.
            return attempt.failure(Fault(Cause.BUG, str(unexpected(error))))

    def _perform(self, attempt: Attempt) -> Outcome:
        task, queued = attempt.task, attempt.task.queued
        if task.work == TaskKind.ROBOTS:
            rules = fetch_robots(self._fetcher, queued.url, attempt.handle, may_be_private=queued.may_be_private)
            if self._browser:
                self._browser.rate_limiter.learn_rules(queued.url, rules)
            return rules
        if task.stored:
            return self._read(attempt, unpacked(task.stored))
        if task.work == TaskKind.PROBE:
            self._fetcher.fetch(queued.request, attempt.handle, may_be_private=queued.may_be_private)
            return Robots()
        reply, rendering = self._fetch(task, attempt.handle), None
        # First, since a challenge's scripts are not ours to run.
        self._check_for_barrier(task, reply, is_final=not self._browser)
        if self._browser and isinstance(reply, Page) and not queued.request.is_download:
            rendering = self._browser.render(reply, attempt.handle, task.kinds)
            self._check_for_barrier(task, reply := rendering.result)
        if isinstance(reply, Redirect):
            return reply
        outcome = self._read(attempt, reply)
        if rendering and isinstance(outcome, PageRead):
            has_rows = any(reading.rows for reading in outcome.result.readings)
            if rendering.refusal and not has_rows and not self._job.links.discover:
                raise PageError(rendering.refusal)
            return replace(outcome, note=rendering.note or outcome.note)
        return outcome

    def _fetch(self, task: Task, handle: RequestHandle) -> Page | Redirect:
        request, private, earlier = (
            task.queued.request,
            task.queued.may_be_private,
            task.earlier and unpacked(task.earlier),
        )
        with self._browser.rate_limiter.turn(request.url, handle) if self._browser else nullcontext():
            if request.is_download:
                may_be_page = self._may_save_a_page(task)
                return self._fetcher.download(
                    request, handle, self._staging, may_be_private=private, earlier=earlier, may_be_page=may_be_page
                )
            return self._fetcher.fetch(
                request, handle, may_be_private=private, may_be_feed=task.may_be_feed, earlier=earlier
            )

    def _check_for_barrier(self, task: Task, reply: Page | Redirect, *, is_final: bool = True) -> None:
        queued, login = task.queued, self._fetcher.cookies.login
        is_logged_in = self._fetcher.builder.is_logged_in_at(queued.url)
        if isinstance(reply, Page):
            # A link to "My account" may well lead to a login. That is a fault only where a rule wanted the page.
            was_redirected = queued.hops > 0 and (is_logged_in or not self._job.links.discover)
            block_detection.check_page(
                reply, is_logged_in=is_logged_in, was_redirected=was_redirected, is_start=task.may_be_feed
            )
            # Discovered pages are of any template, and a site may serve its public ones from a cache.
            if is_logged_in and is_final and (task.may_be_feed or not self._job.links.discover):
                self._fetcher.builder.login_signs.check(reply, task.kinds)
        elif is_logged_in:
            block_detection.check_redirect(queued.url, reply.url, login.form_urls if login else ())

    def _may_save_a_page(self, task: Task) -> bool:
        """A site sends its login or error page in place of a file, and that must not get the file's name."""
        ending = PurePosixPath(urlsplit(task.link).path).suffix.lower()
        endings = {PurePosixPath(rule.save_as).suffix.lower() for rule in self._job.downloads.values()}
        if _PAGE_ENDINGS & {ending, *endings}:
            return True
        return not (task.queued.hops or ending or all(one[1:].isalnum() for one in endings))

    def _read(self, attempt: Attempt, page: Page) -> Outcome:
        job, stored, is_first = self._job, attempt.task.stored, attempt.task.work != TaskKind.REREAD
        if page.request.is_download:
            return PageRead(stored or packed(page), PageResult([], []))
        attempt.page = None if stored else page
        with self._turn(attempt):
            attempt.reading_began, attempt.handle.step = time.monotonic(), "read"
            document = Document(page, job.request.encoding, located=self._located)
            discover = job.links.discover and is_first
            result = read_page(job, document, attempt.task.kinds, attempt.budget, discover=discover)
            nofollow = links.nofollow(document) if is_first and not job.needs_no_link_scores else set()
            seen = _observed(document, job) if job.topic.is_set and is_first and not result.feed else None
            # A page with several links to discover is no refusal, and most of a site's pages may be blank.
            is_any_page = attempt.task.kinds == (TOP,) and len(result.discovered) > BARE_LINKS
            blank = layout_of(document) if is_first and result.is_blank and not is_any_page else None
        if result.forward and not stored:
            return Redirect(result.forward.request, "meta refresh", page.private)
        return PageRead(stored or packed(page), result, nofollow, seen, result.note, blank)

    @contextmanager
    def _turn(self, attempt: Attempt) -> Iterator[None]:
        """After a crash, let the supervisor know which one page is being read, in case it happens again."""
        if self._announce is None:
            yield
            return
        attempt.handle.step, queued = "turn", time.monotonic()
        with self._one_at_a_time:
            attempt.began += time.monotonic() - queued
            self._announce(NowReading(attempt.task.queued.visit))
            try:
                yield
            finally:
                self._announce(NowReading(None))


def _observed(document: Document, job: Job) -> "Observation":
    from spidergui.core.topic.observation import observe

    return observe(document, job.topic.words)
