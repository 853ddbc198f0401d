"""One stretch of a run, from starting or resuming it to its end: the transaction, the time and the log."""

import shutil
from collections import deque
from collections.abc import Callable
from hashlib import blake2b
from pathlib import Path

from platformdirs import user_cache_path

from spidergui.core.crawl import plan
from spidergui.core.crawl.engine import Engine
from spidergui.core.crawl.intake import first_priority
from spidergui.core.crawl.messages import Activity, Order, Progress, Retry
from spidergui.core.crawl.orders import Blend
from spidergui.core.crawl.tasks import Errand
from spidergui.core.faults import Cause, Fault
from spidergui.core.fetch.cookies import Cookies
from spidergui.core.job.model import Job
from spidergui.core.store import runs
from spidergui.core.store.database import Store
from spidergui.core.store.runs import StopReason
from spidergui.core.store.schema import State
from spidergui.core.store.settling import settle
from spidergui.core.store.status import queue_counts
from spidergui.core.store.summary import HEADLINES
from spidergui.core.store.visits import Visits, requeue_unfinished
from spidergui.core.wording import counted

_SPEED_SECONDS = 10
_CULPRIT = Fault(Cause.HANG, "Reading this page hung or crashed the crawl process, again and again.")


class Session:
    def __init__(self, job: Job, store: Store, order: Order, clock: Callable[[], float]) -> None:
        self.job = job
        self.paused = order.paused
        self.unsent_log: list[str] = []
        self._store = store
        self._clock = clock
        store.begin()
        resumed = plan.run_to_resume(store, job, order.mode)
        self.run = resumed or runs.create_run(store, job)
        cookie_folder = _cookie_folder(store.path)
        if resumed:
            filters_changed = plan.filters_differ(runs.job_of(resumed), job)
            order_changed = runs.job_of(resumed).crawl.order != job.crawl.order
            if job.needs_true_depths and not runs.job_of(resumed).needs_true_depths:
                settle(store, resumed)
            requeue_unfinished(store, resumed.id)
            runs.update_run(store, resumed, job=job.text, stop_reason=None, settled=False)
        else:
            shutil.rmtree(cookie_folder, ignore_errors=True)
            Visits(store, self.run.id).add_start_urls(job.start_urls(), first_priority(Blend(job.crawl.order), 0))
        self.cookies = Cookies(cookie_folder)
        self.engine = Engine(job, store, self.run, clock, self.log)
        self.log(order.replaces or ("Resumed the run." if resumed else "Started a new run."))
        if resumed and filters_changed:
            self.engine.intake.judge_all_anew()
        if resumed and (order_changed or (filters_changed and not job.needs_no_standings)):
            self.engine.ranking.start_over()
        self.engine.ranking.keep_up()
        if focus := self.engine.ranking.focus:
            runs.update_run(store, self.run, has_topic_classes=focus.has_classes)
        if order.retry:
            self.retry(order.retry)
        if resumed and order.culprit:
            visit = self.engine.visits.get(order.culprit)
            self.engine.setbacks.give_up(visit, Errand(visit.id, visit.url, False), _CULPRIT)
        self._ticked = clock()
        self._sampled = -1.0
        self._recent: deque[tuple[float, int]] = deque()
        self.commit()

    def log(self, message: str) -> None:
        runs.add_event(self._store, self.run, message)
        self.unsent_log.append(message)

    def retry(self, retry: Retry) -> None:
        self.log(f"Trying {counted(self.engine.setbacks.retry_errors(retry.ids), 'failed page')} again.")

    def pause(self, paused: bool) -> None:
        if paused != self.paused:
            self._count_time()
            self.paused = paused
            self.log("Paused." if paused else "Going on.")

    def stop_reason(self) -> StopReason | None:
        self._count_time()
        minutes = self.job.limits.minutes
        out_of_time = minutes is not None and self.run.seconds >= minutes * 60
        return self.engine.stop_reason() or (StopReason.TIME_LIMIT if out_of_time else None)

    def commit(self) -> None:
        self._save()
        self._store.begin()

    def finish(self, reason: StopReason) -> StopReason:
        if reason.finishes and not self.run.read_start_page:
            reason = StopReason.NO_START_PAGE
        self.log(HEADLINES[reason])
        self._sampled = -1.0
        if not reason.finishes:
            # Whoever stopped the run may not wait for a long settling. The next reader can do that too.
            runs.update_run(self._store, self.run, stop_reason=reason)
        self.commit()
        settle(self._store, self.run)
        runs.update_run(self._store, self.run, stop_reason=reason)
        self._store.commit()
        return reason

    def progress(self, workers: tuple[Activity, ...]) -> Progress:
        counts = queue_counts(self.engine.visits.counts)
        counts |= {"rows": self.engine.assembly.rows.count, "restarts": self.run.restarts}
        seconds, pages = self.run.seconds, counts["done"] + counts["error"]
        if not self.paused:
            self._recent.append((seconds, pages))
        while len(self._recent) > 2 and seconds - self._recent[0][0] > _SPEED_SECONDS:
            self._recent.popleft()
        then, pages_then = self._recent[0] if self._recent else (seconds, pages)
        speed = max(pages - pages_then, 0) / (seconds - then) if seconds > then else 0.0
        left = max(min(counts["run"], (self.job.limits.pages or pages + counts["run"]) - pages), 0)
        return Progress(counts, seconds, speed, left, workers, self.paused, self.engine.offline)

    def _count_time(self) -> None:
        now = self._clock()
        if not self.paused:
            self.run.seconds += now - self._ticked
        self._ticked = now

    def _save(self) -> None:
        self._count_time()
        run, counts = self.run, self.engine.visits.counts
        runs.update_run(self._store, run, seconds=run.seconds, restarts=run.restarts)
        # Ever more seldom, so that a week's crawl has not many more points than an hour's.
        if run.seconds - self._sampled >= max(0.15, run.seconds / 500):
            self._sampled = run.seconds
            focus = self.engine.ranking.focus
            runs.add_sample(
                self._store, run, counts[State.DONE], counts[State.ERROR], focus.relevant if focus else None
            )
        self.cookies.save()
        self._store.commit()


def _cookie_folder(store_path: Path) -> Path:
    """Cookies can be secrets, so they stay out of the job's folder, which people pass on."""
    name = blake2b(bytes(store_path.resolve()), digest_size=16).hexdigest()
    return user_cache_path("spidergui", appauthor=False) / "cookies" / name
