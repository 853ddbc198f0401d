"""Which waiting visit goes next: the best one whose host is due."""

import math
from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass
from heapq import heapify, heappop, heappush

from spidergui.core.base import urls
from spidergui.core.crawl.tasks import QueuedRequest
from spidergui.core.job.settings import CrawlSettings
from spidergui.core.store.visits import Visit, Visits

Rank = tuple[float, int]
_UNKNOWN: Rank = (-math.inf, 0)
_OUTDATED_ENTRIES = 100


@dataclass(slots=True)
class _Host:
    active: int = 0
    last_start: float = -math.inf
    held_until: float = -math.inf
    crawl_delay: float = 0
    blocked: bool = False
    cooling: bool = False
    rank: Rank | None = None  # Its entry among the ready hosts. Its best visit ranks no better than this.


class Frontier:
    """Holds hosts, not URLs: the store has those, so memory does not grow with the queue."""

    def __init__(self, visits: Visits, settings: CrawlSettings, host_score: Callable[[int], float] | None) -> None:
        self._host_score = host_score
        if host_score:
            visits.count_by_host()
        self._visits = visits
        self._settings = settings
        self._hosts: defaultdict[str, _Host] = defaultdict(_Host)
        self._ready: list[tuple[Rank, str]] = []
        self._cooling: list[tuple[float, str]] = []
        self._begun: dict[str, deque[QueuedRequest]] = {}
        for name in visits.waiting_hosts():
            self._enlist(name, _UNKNOWN)

    def offer(self, visit: Visit) -> None:
        """Note that a visit is waiting, or now ranks better."""
        self._enlist(visit.host, _UNKNOWN if self._host_score else (visit.priority, visit.id))

    def take(self, now: float) -> Visit | None:
        while self._cooling and self._cooling[0][0] <= now:
            name = heappop(self._cooling)[1]
            self._hosts[name].cooling = False
            self._enlist(name, _UNKNOWN)
        while self._ready:
            rank, name = heappop(self._ready)
            host = self._hosts[name]
            if rank != host.rank:
                continue
            host.rank = None
            if not self._has_room(host):
                continue
            if (due := self._due(host)) > now:
                host.cooling = True
                heappush(self._cooling, (due, name))
            elif visit := self._visits.best_waiting(name):
                bonus = self._host_score(self._visits.waiting_by_host[name]) if self._host_score else 0
                rank = visit.priority - bonus, visit.id
                is_best = not self._ready or rank <= self._ready[0][0]
                self._enlist(name, rank)
                if is_best:
                    return visit
        return None

    def put_first(self, queued: QueuedRequest) -> None:
        """Queue the next request of a visit that is under way. It goes before its host's waiting visits."""
        self._begun.setdefault(urls.host_of(queued.url), deque()).append(queued)

    def take_begun(self, now: float) -> QueuedRequest | None:
        for name, queued_requests in self._begun.items():
            if self.is_due(name, now):
                if len(queued_requests) == 1:
                    del self._begun[name]
                return queued_requests.popleft()
        return None

    def next_due(self, *, only_begun: bool) -> float:
        """Return when the first resting host may be asked again."""
        begun = (self._due(host) for name in self._begun if self._has_room(host := self._hosts[name]))
        return min([*begun, self._cooling[0][0] if self._cooling and not only_begun else math.inf])

    def is_due(self, name: str, now: float) -> bool:
        host = self._hosts[name]
        return self._has_room(host) and self._due(host) <= now

    def rests_until(self, name: str) -> float:
        return self._due(self._hosts[name])

    def begin(self, name: str, now: float, *, alone: bool = False) -> None:
        """Count a request to a host. `alone` keeps all others back until it ends."""
        host = self._hosts[name]
        host.active += 1
        host.last_start = now
        host.blocked |= alone

    def end(self, name: str, *, alone: bool = False) -> None:
        host = self._hosts[name]
        host.active -= 1
        host.blocked &= not alone
        if host.rank is None:
            self._enlist(name, _UNKNOWN)

    def hold(self, name: str, until: float) -> None:
        host = self._hosts[name]
        host.held_until = max(host.held_until, until)

    def set_crawl_delay(self, name: str, seconds: float) -> None:
        self._hosts[name].crawl_delay = seconds

    def _enlist(self, name: str, rank: Rank) -> None:
        host = self._hosts[name]
        if not host.cooling and (host.rank is None or rank < host.rank):
            host.rank = rank
            heappush(self._ready, (rank, name))
            if len(self._ready) > 2 * len(self._hosts) + _OUTDATED_ENTRIES:
                self._drop_outdated()

    def _drop_outdated(self) -> None:
        """A host that ranks better leaves its old entry behind. Depth first, those would never come to the top."""
        self._ready = [(host.rank, name) for name, host in self._hosts.items() if host.rank]
        heapify(self._ready)

    def _has_room(self, host: _Host) -> bool:
        return host.active < self._settings.per_host and not host.blocked

    def _due(self, host: _Host) -> float:
        return max(host.last_start + max(self._settings.delay_seconds, host.crawl_delay), host.held_until)
