"""robots.txt and the delay, for pages and their scripts alike. Those ask from many threads, at times of their own."""

import math
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from spidergui.core.base import urls
from spidergui.core.base.faults import PageError
from spidergui.core.fetch import robots
from spidergui.core.fetch.fetcher import Fetcher
from spidergui.core.fetch.robots import Robots
from spidergui.core.fetch.transport import RequestHandle
from spidergui.core.job.settings import CrawlSettings

_LOOK_UP_SECONDS = 0.05


@dataclass(slots=True)
class _Host:
    active: int = 0
    last_start: float = -math.inf
    crawl_delay: float = 0
    queue: list[RequestHandle] = field(default_factory=list)


class RateLimiter:
    def __init__(self, settings: CrawlSettings, fetcher: Fetcher) -> None:
        self._settings = settings
        self._fetcher = fetcher
        self._changed = threading.Condition()
        self._hosts: defaultdict[str, _Host] = defaultdict(_Host)
        self._rules: dict[str, Robots] = {}
        self._asking: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)

    def learn_rules(self, url: str, rules: Robots) -> None:
        self._rules[urls.origin_of(url)] = rules
        self._hosts[urls.host_of(url)].crawl_delay = rules.delay

    def check_allowed(self, url: str, handle: RequestHandle, *, may_be_private: bool) -> None:
        if not self._settings.obey_robots:
            return
        with self._asking[urls.origin_of(url)]:
            if urls.origin_of(url) not in self._rules:
                with self.turn(url, handle):
                    self.learn_rules(
                        url, robots.fetch_robots(self._fetcher, url, handle, may_be_private=may_be_private)
                    )
        if not self._rules[urls.origin_of(url)].allows(url):
            raise PageError(robots.FORBIDDEN)

    @contextmanager
    def turn(self, url: str, handle: RequestHandle) -> Iterator[None]:
        """Wait until the host may be asked. Requests go in the order in which they came."""
        handle.step = "turn"
        with self._changed:
            host = self._hosts[urls.host_of(url)]
            host.queue.append(handle)
            try:
                while (seconds := self._wait_of(host, handle)) > 0:
                    self._changed.wait(min(seconds, _LOOK_UP_SECONDS))
                    handle.check_not_aborted()
            finally:
                host.queue.remove(handle)
                self._changed.notify_all()
            host.active += 1
            host.last_start = handle.progressed_at = time.monotonic()
        handle.step = "waiting"
        try:
            yield
        finally:
            with self._changed:
                host.active -= 1
                self._changed.notify_all()

    def _wait_of(self, host: _Host, handle: RequestHandle) -> float:
        if host.queue[0] is not handle or host.active >= self._settings.per_host:
            return math.inf
        return host.last_start + max(self._settings.delay_seconds, host.crawl_delay) - time.monotonic()
