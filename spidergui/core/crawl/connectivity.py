"""Telling a dead page from a dead network.

A request that got no answer is held. If a host that answered before answers again, the fault was the page's.
If none does, the network is down: nothing is handed out or blamed until one does.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

from spidergui.core.base import urls
from spidergui.core.base.faults import Fault
from spidergui.core.base.request import Request
from spidergui.core.crawl.tasks import QueuedRequest, Task
from spidergui.core.fetch.robots import robots_url

GIVE_UP_SECONDS = 1800
_WITNESSES = 3
_FIRST_PAUSE = 0.5
_LONGEST_PAUSE = 15
_WAIT_FOR_OTHER_ANSWERS = 1


class HeldFault(NamedTuple):
    task: Task
    fault: Fault
    failed_at: float


class ConnectivityMonitor:
    """Holds the faults of unanswered requests, and says which host to probe, and when."""

    def __init__(self, answered: Iterable[tuple[str, bool]], *, robots_known: bool) -> None:
        self._robots_known = robots_known
        self._witnesses: dict[str, tuple[str, bool]] = {}  # The origins that answered last, each with a URL.
        self._to_probe: list[QueuedRequest] = []
        self._pause = _FIRST_PAUSE
        self.held: list[HeldFault] = []
        self.offline_since: float | None = None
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
        self.held.append(HeldFault(task, fault, now))
        return True

    def answered(self, task: Task) -> list[HeldFault]:
        """Note an answer, and release the faults that came before its request."""
        self._note_witness(task.queued.url, task.queued.may_be_private)
        if not self.held or task.started < self.held[0].failed_at:
            return []
        released, self.held = self.held, []
        self.offline_since = None
        self.probe_due = math.inf
        self._pause = _FIRST_PAUSE
        return released

    @property
    def probe(self) -> QueuedRequest:
        return self._to_probe[0]

    def probe_failed(self, now: float) -> None:
        """Go on to the next host. Once none has answered, the network counts as down."""
        if not self.held:
            return
        self._to_probe = self._to_probe[1:]
        self.probe_due = now
        if not self._to_probe:
            self._to_probe = self._probes()
            if self.offline_since is None:
                self.offline_since = now
            self._pause = min(self._pause * 2, _LONGEST_PAUSE)
            self.probe_due = now + self._pause

    def _probes(self) -> list[QueuedRequest]:
        witnesses = list(reversed(self._witnesses.values()))
        probes = [QueuedRequest(Request(robots_url(url)), private, visit=0) for url, private in witnesses]
        # Where robots.txt has never been asked for, its silence proves nothing.
        url, private = witnesses[0]
        return probes if self._robots_known else [*probes, QueuedRequest(Request(url), private, visit=0)]

    def _note_witness(self, url: str, private: bool) -> None:
        origin = urls.origin_of(url)
        self._witnesses[origin] = self._witnesses.pop(origin, (url, private))
        if len(self._witnesses) > _WITNESSES:
            del self._witnesses[next(iter(self._witnesses))]
