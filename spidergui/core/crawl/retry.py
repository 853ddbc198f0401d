"""What becomes of a visit that gave no page: another try later, the error queue, or the skipped links."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from heapq import heappop, heappush

from spidergui.core.base import urls
from spidergui.core.base.faults import BARRIERS, Cause, Fault
from spidergui.core.base.request import Request
from spidergui.core.base.text import duration
from spidergui.core.base.translation import tr
from spidergui.core.crawl.frontier import Frontier
from spidergui.core.crawl.scheduler import LinkScheduler
from spidergui.core.crawl.tasks import QueuedRequest
from spidergui.core.fetch import robots
from spidergui.core.fetch.robots import Robots
from spidergui.core.job.model import Job
from spidergui.core.store.prior_outcomes import forget_prior_outcome
from spidergui.core.store.schema import State
from spidergui.core.store.visits import Visit, Visits

_LONGEST_BACKOFF = 600
_PATIENT_TRIES = 11  # About half an hour.
_DEAD_ENDS_REMEMBERED = 100_000
_ROBOTS_LIFETIME = 86_400
_ROBOTS_FAULT_LIFETIME = 60


class RetryPolicy:
    def __init__(
        self, job: Job, visits: Visits, frontier: Frontier, scheduler: LinkScheduler, log: Callable[[str], None]
    ) -> None:
        self._retries = job.crawl.retries
        self._own_sites = {urls.site_of(origin) for origin in job.origins}
        self.barrier: Fault | None = None
        self._visits = visits
        self._frontier = frontier
        self._scheduler = scheduler
        self._log = log
        self._delayed: list[tuple[float, int]] = []
        self._robots: dict[str, tuple[Robots | Fault, float]] = {}
        self._robots_failures: Counter[str] = Counter()
        self.dead_ends: dict[Request, Fault] = {}  # So that a second redirect to one needs no request.

    def fail(self, visit: Visit, queued: QueuedRequest, fault: Fault, now: float) -> None:
        if self._holds_up_the_run(queued, fault):
            self._hold_up(visit, _with_hop(queued, fault))
            return
        visit.attempts += 1
        if fault.cause.startswith("HTTP") and not fault.retry and len(self.dead_ends) < _DEAD_ENDS_REMEMBERED:
            self.dead_ends[queued.request] = fault
        self._rest_host(queued, fault, now, _backoff(visit.attempts))
        if fault.retry and visit.attempts <= self._retries:
            self._visits.move(visit, State.RETRY, _with_hop(queued, fault))
            heappush(self._delayed, (now + _backoff(visit.attempts), visit.id))
        else:
            self.give_up(visit, queued, fault)

    def give_up_barred(self) -> None:
        for visit in self._barred():
            self._visits.move(visit, State.ERROR, keep_reason=True)

    def _hold_up(self, visit: Visit, fault: Fault) -> None:
        """Only one page bears the reason, so that the one that the analyst skips is the one that was named."""
        if self.barrier:
            self._visits.move(visit, State.WAITING)
            return
        for earlier in self._barred():
            self._visits.move(earlier, State.WAITING)
        self._visits.move(visit, State.WAITING, fault)
        self.barrier = fault

    def _barred(self) -> Iterator[Visit]:
        return self._visits.in_state(State.WAITING, "cause IN (?, ?)", *BARRIERS)

    def _holds_up_the_run(self, queued: QueuedRequest, fault: Fault) -> bool:
        """Of thousands of sites in a spreadsheet some always keep crawlers out, and those cost only their own rows."""
        if fault.cause == Cause.BLOCKED:
            return urls.site_of(queued.url) in self._own_sites or self._visits.has_pages_from(urls.host_of(queued.url))
        return fault.cause == Cause.LOGIN and fault.retry

    def give_up(self, visit: Visit, queued: QueuedRequest, fault: Fault) -> None:
        fault = _with_hop(queued, fault)
        self._visits.move(visit, State.SKIPPED if fault.skip else State.ERROR, fault)
        if not fault.skip:
            self._log(tr("{url} failed: {reason}", url=visit.url, reason=fault.reason))

    def requeue_due(self, now: float) -> None:
        while self._delayed and self._delayed[0][0] <= now:
            visit = self._visits.get(heappop(self._delayed)[1])
            if visit.state == State.RETRY:
                self._scheduler.requeue(visit, keep_reason=True)

    def next_due(self) -> float:
        return self._delayed[0][0] if self._delayed else math.inf

    def retry_errors(self, ids: list[int] | None) -> int:
        """Put these failed visits, or all of them, back into the run queue."""
        self._robots = {origin: entry for origin, entry in self._robots.items() if isinstance(entry[0], Robots)}
        self.dead_ends.clear()
        wanted, count = set(ids or ()), 0
        for visit in self._visits.in_state(State.ERROR):
            if ids is None or visit.id in wanted:
                visit.attempts = 0
                forget_prior_outcome(self._visits.store, visit.id)
                self._scheduler.requeue(visit)
                count += 1
        return count

    def robots_for(self, url: str, now: float) -> Robots | Fault | None:
        """Return the rules for a URL, or why there are none, or None if they have yet to be fetched."""
        verdict, expiry = self._robots.get(urls.origin_of(url), (None, now))
        return verdict if now < expiry else None

    def robots_read(self, queued: QueuedRequest, rules: Robots, now: float) -> None:
        self._robots[urls.origin_of(queued.url)] = rules, now + _ROBOTS_LIFETIME
        self._robots_failures.pop(urls.origin_of(queued.url), None)
        self._frontier.set_crawl_delay(urls.host_of(queued.url), rules.delay)
        if rules.delay:
            self._log(
                tr(
                    "The robots.txt of {host} asks for {time} between requests.",
                    host=urls.host_of(queued.url),
                    time=duration(rules.delay),
                )
            )

    def robots_failed(self, visit: Visit, queued: QueuedRequest, fault: Fault, now: float) -> None:
        """The tries are counted for the site, so that a thousand waiting pages do not ask a thousand times."""
        origin, fault = urls.origin_of(queued.url), robots.unread(fault)
        self._robots_failures[origin] += 1
        failures = self._robots_failures[origin]
        # A site that has given pages is worth more patience than a fault that would empty its whole queue.
        most = max(self._retries, _PATIENT_TRIES) if self._visits.has_pages_from(visit.host) else self._retries
        if fault.retry and failures <= most:
            self._rest_host(queued, replace(fault, host_wait=fault.host_wait or 0), now, _backoff(failures))
            self._visits.move(visit, State.WAITING, fault)
            self._frontier.offer(visit)
            return
        del self._robots_failures[origin]
        if fault.cause != Cause.PRIVATE:  # That depends on who asked.
            self._robots[origin] = fault, now + _ROBOTS_FAULT_LIFETIME
        visit.attempts += failures
        self.give_up(visit, queued, fault)

    def _rest_host(self, queued: QueuedRequest, fault: Fault, now: float, backoff: float) -> None:
        if fault.host_wait is not None:
            host, seconds = urls.host_of(queued.url), fault.host_wait or backoff
            self._frontier.hold(host, now + seconds)
            self._log(
                tr(
                    "Waiting {time} before asking {host} again: {reason}",
                    time=duration(seconds),
                    host=host,
                    reason=fault.reason,
                )
            )


def _backoff(attempts: int) -> float:
    return float(min(2 ** (attempts - 1), _LONGEST_BACKOFF))


def _with_hop(queued: QueuedRequest, fault: Fault) -> Fault:
    return (
        replace(fault, reason=tr("Redirected to {url}: {reason}", url=queued.url, reason=fault.reason))
        if queued.hops
        else fault
    )
