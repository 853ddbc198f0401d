"""Telling a dead page from a dead network.

A request that got no answer is held. If a host that answered before answers again, the fault was the page's.
If none does, the network is down: nothing is handed out or blamed until one does.
"""

import math
from collections.abc import Iterable

from spidergui.core.base import urls
from spidergui.core.base.faults import Fault
from spidergui.core.base.request import Request
from spidergui.core.crawl.tasks import QueuedRequest, Task
from spidergui.core.fetch.robots import robots_url

GIVE_UP_SECONDS = 1800
_WITNESSES = 3
_LONGEST_PAUSE = 15
_WAIT_FOR_OTHER_ANSWERS = 1

Held = tuple[Task, Fault, float]


class ConnectivityMonitor:
    def __init__(self, answered: Iterable[tuple[str, bool]], *, robots_known: bool) -> None:
        self._robots_known = robots_known
        self._witnesses: dict[str, tuple[str, bool]] = {}  # The origins that answered last, each with a URL.
        self._to_probe: list[QueuedRequest] = []
        self._pause = 0.5
        self.held: list[Held] = []
        self.since: float | None = None
        self.probe_due = math.inf
        for url, private in answered:
            self._note_witness(url, private)

    def hold(self, task: Task, fault: Fault, now: float) -> bool:
        """Hold a fault back. Return False if there is no host to ask, so that it counts at once."""
        if not self._witnesses:
            return False
        if not self.held:
            self._to_probe = self._probes()
            answered_before = urls.origin_of(task.queued.url) in self._witnesses
            self.probe_due = now + (0 if answered_before else _WAIT_FOR_OTHER_ANSWERS)
        self.held.append((task, fault, now))
        return True

    def answered(self, task: Task) -> list[Held]:
        """Note an answer, and release the faults that came before its request."""
        self._note_witness(task.queued.url, task.queued.may_be_private)
        if not self.held or task.started < self.held[0][2]:
            return []
        released, self.held = self.held, []
        self.since, self.probe_due, self._pause = None, math.inf, 0.5
        return released

    @property
    def probe(self) -> QueuedRequest:
        return self._to_probe[0]

    def probe_failed(self, now: float) -> None:
        if not self.held:
            return
        self._to_probe = self._to_probe[1:]
        self.probe_due = now
        if not self._to_probe:
            self._to_probe = self._probes()
            self.since = now if self.since is None else self.since
            self._pause = min(self._pause * 2, _LONGEST_PAUSE)
            self.probe_due = now + self._pause

    def _probes(self) -> list[QueuedRequest]:
        witnesses = list(reversed(self._witnesses.values()))
        probes = [QueuedRequest(0, Request(robots_url(url)), private) for url, private in witnesses]
        # Where robots.txt has never been asked for, its silence proves nothing.
        url, private = witnesses[0]
        return probes if self._robots_known else [*probes, QueuedRequest(0, Request(url), private)]

    def _note_witness(self, url: str, private: bool) -> None:
        origin = urls.origin_of(url)
        self._witnesses[origin] = self._witnesses.pop(origin, (url, private))
        if len(self._witnesses) > _WITNESSES:
            del self._witnesses[next(iter(self._witnesses))]
