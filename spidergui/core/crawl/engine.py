"""The crawl's decisions. It is given a clock, starts no threads and makes no requests."""

import math
from collections.abc import Callable, Set
from dataclasses import replace

from spidergui.core.base import limits, urls
from spidergui.core.base.faults import Cause, Fault, skipped
from spidergui.core.base.page import Page
from spidergui.core.base.request import Request
from spidergui.core.base.translation import tr, tr_count
from spidergui.core.crawl.blank_pages import BlankPages
from spidergui.core.crawl.connectivity import GIVE_UP_SECONDS, ConnectivityMonitor
from spidergui.core.crawl.frontier import Frontier
from spidergui.core.crawl.http_cache import HttpCache
from spidergui.core.crawl.messages import MarkPages
from spidergui.core.crawl.ranking.focus import TopicFocus
from spidergui.core.crawl.ranking.orders import Blend
from spidergui.core.crawl.ranking.priorities import Ranking
from spidergui.core.crawl.replay import FreedPage, Replay
from spidergui.core.crawl.retry import RetryPolicy
from spidergui.core.crawl.row_joiner import RowJoiner
from spidergui.core.crawl.scheduler import INSIDE, NEXT, START, LinkScheduler
from spidergui.core.crawl.tasks import FailedRead, Outcome, PageRead, QueuedRequest, Task, TaskKind
from spidergui.core.fetch.fetcher import ENDLESS_REDIRECTS, Redirect
from spidergui.core.fetch.robots import FORBIDDEN, Robots
from spidergui.core.job.model import Job
from spidergui.core.read.link_filter import LinkFilter
from spidergui.core.store import runs
from spidergui.core.store.database import Store
from spidergui.core.store.inputs import Inputs
from spidergui.core.store.pages import load_page
from spidergui.core.store.runs import StopReason
from spidergui.core.store.schema import Role, Run, State
from spidergui.core.store.visits import Visit, Visits

# Visits that need no request are dealt with in batches, so that a million of them do not deafen the process.
_VISITS_IN_ONE_GO = 500
_POISON_PAGE = Fault(Cause.HANG, tr("Reading this page hung or crashed the crawl process, again and again."))
_SENT_HOME = Fault(Cause.REFUSAL, tr("That is the site's home page, so this page is probably gone."))
_MAY_WANT_REREADING = (
    f"((NOT listed AND roles & {int(~(Role.DETAIL | Role.INSIDE))})"
    " OR EXISTS (SELECT 1 FROM wait WHERE wait.visit = visit.id))"
)


class Engine:
    def __init__(
        self,
        job: Job,
        store: Store,
        run: Run,
        clock: Callable[[], float],
        log: Callable[[str], None],
        *,
        is_rebuild: bool = False,
    ) -> None:
        self._is_rebuild = is_rebuild
        self.poison_pages: Set[int] = set()  # Pages that bring the process down.
        self._job = job
        self._run = run
        self._clock = clock
        self._log = log
        self.visits = Visits(store, run.id)
        blend = Blend(job.crawl.order)
        self._frontier = Frontier(self.visits, job.crawl, blend.host_score if "large-site" in blend.orders else None)
        link_filter = LinkFilter(job, [*self.visits.start_redirects(), *Inputs(store, run.id, job).sites()])
        self.scheduler = LinkScheduler(self.visits, self._frontier, link_filter, job, blend)
        focus = TopicFocus(job, self.visits, run.id, store.path.parent) if job.topic.is_set else None
        self.ranking = Ranking(job, blend, focus, self.visits, self.scheduler, self._frontier, clock)
        self.row_joiner = RowJoiner(job, run.id, self.visits, self.scheduler, log)
        self.retry_policy = RetryPolicy(job, self.visits, self._frontier, self.scheduler, log)
        self._replay = Replay(job, self.visits, self.scheduler)
        self._http_cache = HttpCache(job, self.visits, self.row_joiner.files_pipeline)
        self._blank_pages = BlankPages(job, self.visits)
        self._connectivity = ConnectivityMonitor(self.visits.latest_done(100), robots_known=job.crawl.obey_robots)
        self._in_flight: dict[bytes, list[QueuedRequest]] = {}  # By request: the other errands that wait for its end.
        self._rereading: set[int] = set()
        self._probing = False
        self._has_more_now = False
        self.scheduler.rereads = dict.fromkeys(
            visit.id for visit in self.visits.in_state(State.DONE, _MAY_WANT_REREADING)
        )

    @property
    def offline(self) -> bool:
        return self._connectivity.since is not None

    def next_task(self) -> Task | None:
        now = self._clock()
        self._has_more_now = False
        if self.retry_policy.barrier:
            return None
        self.retry_policy.requeue_due(now)
        if self._blank_pages.held:
            self._judge_held_pages(now)
        if task := self._next_reread(now) or self._next_probe(now):
            return task
        if self._doubts_the_network():
            return None
        for _ in range(_VISITS_IN_ONE_GO):
            if queued := self._frontier.take_begun(now):
                visit = self.visits.get(queued.visit)
            elif self._has_pages_left() and (waiting := self._frontier.take(now)):
                visit, queued = waiting, QueuedRequest(waiting.id, waiting.request, bool(waiting.roles & INSIDE))
                self.visits.move(visit, State.ACTIVE, keep_reason=True)
            else:
                return None
            if visit.state == State.ACTIVE and (task := self._task_for(visit, queued, now)):
                return task
        self._has_more_now = True
        return None

    def next_due(self) -> float:
        """Return when `next_task` may have something, even if no result comes in before."""
        if self._has_more_now:
            return self._clock()
        if self._doubts_the_network():
            return self._probe_due()
        hosts_due = self._frontier.next_due(only_begun=not self._has_pages_left())
        return min(hosts_due, self.retry_policy.next_due(), self._probe_due())

    def accept(self, task: Task, outcome: Outcome) -> None:
        now = self._clock()
        self._end(task)
        if not task.stored and self._is_held_for_connectivity(task, outcome, now):
            return
        if task.work != TaskKind.PROBE:
            self._apply(task, outcome, now)
            self.ranking.keep_up()

    def _find_listed(self, url: str) -> Visit | None:
        """Find a visit by its URL, or by that as a queue lists it, with its key masked."""
        redactor = self._job.redactor
        done = self.visits.in_state(State.DONE) if redactor.names else ()
        return self.visits.find(Request(url)) or next(
            (visit for visit in done if redactor.text(visit.url) == url), None
        )

    def mark(self, mark: MarkPages) -> list[str]:
        """Retrain with the user's verdict on some pages, and reorder. Return the URLs that are no done pages."""
        found = {url: self.visits.past_redirects(visit) for url in mark.urls if (visit := self._find_listed(url))}
        done = {url: visit for url, visit in found.items() if visit.state == State.DONE}
        if self.ranking.focus and done:
            self.ranking.focus.mark(list(done.values()), mark.is_relevant)
            self.ranking.keep_up()
            verdict = {True: tr("as relevant"), False: tr("as not relevant"), None: tr("as undecided")}[
                mark.is_relevant
            ]
            self._log(
                tr_count(
                    len(done),
                    "Marked {count:,} page {verdict}, and reordered the waiting links.",
                    "Marked {count:,} pages {verdict}, and reordered the waiting links.",
                    verdict=verdict,
                )
            )
        return [url for url in mark.urls if url not in done]

    def stop_reason(self) -> StopReason | None:
        """Return why the run is over, or None while it is not. The time limit is the runner's to keep."""
        counts = self.visits.counts
        if barrier := self.retry_policy.barrier:
            return StopReason.LOGIN if barrier.cause == Cause.LOGIN else StopReason.BLOCKED
        if self._connectivity.since is not None and self._clock() - self._connectivity.since >= GIVE_UP_SECONDS:
            return StopReason.OFFLINE
        if (
            counts[State.ACTIVE]
            or (counts[State.RETRY] and not self._is_rebuild)
            or self._rereading
            or self.scheduler.rereads
        ):
            return None
        if not counts[State.WAITING]:
            return StopReason.COMPLETED
        return None if self._has_pages_left() else StopReason.PAGE_LIMIT

    def _doubts_the_network(self) -> bool:
        return self.offline or len(self._connectivity.held) >= self._job.crawl.threads

    def _has_pages_left(self) -> bool:
        counts, most = self.visits.counts, None if self._is_rebuild else self._job.limits.pages
        return (
            most is None or counts[State.DONE] + counts[State.ERROR] + counts[State.ACTIVE] + counts[State.RETRY] < most
        )

    def _task_for(self, visit: Visit, queued: QueuedRequest, now: float) -> Task | None:
        """Return the request that an errand needs, or deal with it here if it needs none."""
        if visit.id in self.poison_pages:
            self.retry_policy.give_up(visit, queued, _POISON_PAGE)
            return None
        answer = (
            None
            if queued.hops
            else self._replay.answer(visit, is_awaited=bool(self.row_joiner.rows.awaited_rules(visit.id)))
        )
        if answer or self._is_rebuild:
            return self._task_from_store(visit, queued, answer, now)
        if queued.hops and (twin := self.visits.find(queued.request)) and twin.state == State.DONE:
            self._make_alias(visit, queued, twin)
            return None
        if fault := self.retry_policy.dead_ends.get(queued.request):
            self.retry_policy.give_up(visit, queued, fault)
            return None
        kinds = self.row_joiner.kinds_wanted(visit)
        match self._http_cache.in_place_of(queued.request, visit.roles):
            case Page() as page:
                return Task(TaskKind.RECALL, queued, now, kinds, page)
            case Request() as target:
                self._follow_redirect(visit, queued, Redirect(target, tr("as in the last run"), queued.may_be_private))
                return None
        if self._job.crawl.obey_robots:
            rules = self.retry_policy.robots_for(queued.url, now)
            if rules is None:
                self._frontier.begin(urls.host_of(queued.url), now, alone=True)
                return Task(TaskKind.ROBOTS, queued, now)
            if isinstance(rules, Fault) or not rules.allows(queued.url):
                self.retry_policy.give_up(visit, queued, rules if isinstance(rules, Fault) else FORBIDDEN)
                return None
        fingerprint = queued.request.fingerprint
        if fingerprint in self._in_flight:
            self._in_flight[fingerprint].append(queued)
            return None
        self._in_flight[fingerprint] = []
        self._frontier.begin(urls.host_of(queued.url), now)
        earlier, may_be_feed = self._http_cache.to_check(queued.request), bool(visit.roles & (START | NEXT))
        return Task(TaskKind.FETCH, queued, now, kinds, earlier=earlier, may_be_feed=may_be_feed, link=visit.url)

    def _task_from_store(
        self, visit: Visit, queued: QueuedRequest, answer: Page | Visit | Fault | FreedPage | None, now: float
    ) -> Task | None:
        match answer:
            case Page():
                return Task(TaskKind.REPLAY, queued, now, self.row_joiner.kinds_wanted(visit), answer)
            case Visit() if self.scheduler.is_sent_home(visit, answer.url):
                self.retry_policy.give_up(visit, replace(queued, request=answer.request, hops=1), _SENT_HOME)
            case Visit():
                self._make_alias(visit, replace(queued, redirected_by=tr("as stored")), answer)
            case Fault():
                self.visits.move(visit, State.SKIPPED if answer.skip else State.ERROR, answer)
            case FreedPage():
                self.visits.move(visit, State.DONE, self._replay.doubt(visit))
                self._note_start_page(visit)
            case None:  # Set aside until the rebuild ends, when it goes back to waiting.
                self.visits.move(visit, State.RETRY)
        return None

    def _next_reread(self, now: float) -> Task | None:
        rereads = self.scheduler.rereads
        while rereads:
            visit = self.visits.get(rereads.popitem()[0])
            is_free = visit.state == State.DONE and visit.id not in self._rereading
            if is_free and (kinds := self.row_joiner.kinds_wanted(visit)):
                queued = QueuedRequest(visit.id, visit.request, False)
                if visit.id in self.poison_pages:
                    self.retry_policy.give_up(visit, queued, _POISON_PAGE)
                elif page := load_page(self.visits.store, visit.id):
                    self._rereading.add(visit.id)
                    return Task(TaskKind.REREAD, queued, now, kinds, page)
                else:  # It has been freed.
                    self.scheduler.requeue(visit)
        return None

    def _probe_due(self) -> float:
        if self._probing or not self._connectivity.held:
            return math.inf
        return max(self._connectivity.probe_due, self._frontier.rests_until(urls.host_of(self._connectivity.probe.url)))

    def _next_probe(self, now: float) -> Task | None:
        if self._probe_due() > now or not self._frontier.is_due(urls.host_of(self._connectivity.probe.url), now):
            return None
        self._probing = True
        self._frontier.begin(urls.host_of(self._connectivity.probe.url), now)
        return Task(TaskKind.PROBE, self._connectivity.probe, now)

    def _end(self, task: Task) -> None:
        queued = task.queued
        if task.work == TaskKind.REREAD:
            self._rereading.remove(queued.visit)
        if task.stored:
            return
        self._frontier.end(urls.host_of(queued.url), alone=task.work == TaskKind.ROBOTS)
        if task.work == TaskKind.PROBE:
            self._probing = False
        elif task.work == TaskKind.FETCH:
            for waiting in self._in_flight.pop(queued.request.fingerprint):
                self._frontier.put_first(waiting)

    def _is_held_for_connectivity(self, task: Task, outcome: Outcome, now: float) -> bool:
        was_offline = self.offline
        if isinstance(outcome, Fault) and outcome.silent:
            if task.work != TaskKind.PROBE:
                return self._connectivity.hold(task, outcome, now)
            self._connectivity.probe_failed(now)
            if self.offline and not was_offline:
                self._log(tr("The network or the site is down: nothing answers. Waiting for it to come back."))
        elif task.work == TaskKind.PROBE or not isinstance(outcome, Fault) or _came_from_a_server(outcome):
            for held, fault, failed_at in self._connectivity.answered(task):
                if was_offline:
                    self._frontier.put_first(held.queued)
                else:
                    self._apply(held, fault, failed_at)
            if was_offline and not self.offline:
                self._log(tr("The network is back."))
        return False

    def _judge_held_pages(self, now: float) -> None:
        counts = self.visits.counts
        more_may_come = (
            counts[State.ACTIVE] > len(self._blank_pages.held)
            or (counts[State.RETRY] and not self._is_rebuild)
            or (counts[State.WAITING] and self._has_pages_left())
        )
        for task, read in self._blank_pages.release(is_last_chance=not more_may_come):
            self._apply(task, read, now, was_held=True)
            self.ranking.keep_up()

    def _apply(self, task: Task, outcome: Outcome, now: float, *, was_held: bool = False) -> None:
        queued = task.queued
        visit = self.visits.get(queued.visit)
        if isinstance(outcome, PageRead) and outcome.blank:
            if not was_held and self._blank_pages.hold(task, outcome):
                return
            if refusal := self._blank_pages.refusal(visit, task, outcome.blank):
                outcome = FailedRead(outcome.packed, refusal)
        if isinstance(outcome, FailedRead):
            if not queued.hops and visit.state == State.ACTIVE:
                self.visits.save_page(visit, outcome.packed)
            outcome = outcome.fault
        if isinstance(outcome, Robots):
            self.retry_policy.robots_read(queued, outcome, now)
            self._frontier.put_first(queued)
        elif visit.state != (State.DONE if task.work == TaskKind.REREAD else State.ACTIVE):
            return  # Another visit's redirect has brought its page in the meantime.
        elif isinstance(outcome, PageRead):
            self._keep_page(visit, task, outcome)
        elif isinstance(outcome, Redirect):
            self._follow_redirect(visit, queued, outcome)
        elif task.work == TaskKind.ROBOTS:
            self.retry_policy.robots_failed(visit, queued, outcome, now)
        else:
            self.retry_policy.fail(visit, queued, replace(outcome, retry=False) if self._is_rebuild else outcome, now)

    def _follow_redirect(self, visit: Visit, queued: QueuedRequest, redirect: Redirect) -> None:
        hop = QueuedRequest(
            visit.id, redirect.request, redirect.private, queued.hops + 1, queued.redirected_by or redirect.how
        )
        if hop.hops > limits.REDIRECTS:
            self.retry_policy.fail(visit, replace(queued, hops=0), ENDLESS_REDIRECTS, self._clock())
        elif self.scheduler.is_sent_home(visit, redirect.url):
            self.retry_policy.fail(visit, hop, _SENT_HOME, self._clock())
        elif refusal := self.scheduler.redirect_refusal(visit, redirect.url):
            self.retry_policy.give_up(visit, hop, replace(refusal, cause=Cause.REDIRECT_REFUSED))
        else:
            if redirect.how == "HTTP 301" and queued.request.is_post and not visit.depth:
                self._log(
                    tr(
                        "{url} has moved to {other_url}, and a POST does not follow. Start from there.",
                        url=queued.url,
                        other_url=hop.url,
                    )
                )
            self._frontier.put_first(hop)

    def _keep_page(self, visit: Visit, task: Task, read: PageRead) -> None:
        asked = visit
        if task.work != TaskKind.REREAD:
            visit = self.scheduler.landing(asked, task.queued.request) if task.queued.hops else asked
            visit.attempts, visit.target = asked.attempts + (task.work == TaskKind.FETCH), None
            doubt = Fault(Cause.PARTIAL, read.note) if read.note else None
            if task.work == TaskKind.REPLAY:
                self.visits.move(visit, State.DONE, doubt or self._replay.doubt(visit))
            else:
                self.visits.move(visit, State.DONE, doubt)
                self.visits.save_page(visit, read.packed)
            if read.note:
                self._log(f"{visit.url}: {read.note}")
            if visit.id != asked.id:
                self._make_alias(asked, task.queued, visit)
            self._note_start_page(visit)
        self._blank_pages.add_sibling(visit, read)
        ids = self.row_joiner.apply(visit, read)
        if task.work != TaskKind.REREAD:
            self.ranking.page_read(visit, asked, read.seen, ids)
        # Other rows may have come to wait for this page, under other rules, while it was on its way.
        if self.row_joiner.kinds_wanted(self.visits.get(visit.id) if self._job.has_waits else visit):
            self.scheduler.rereads[visit.id] = None

    def _make_alias(self, visit: Visit, queued: QueuedRequest, target: Visit) -> None:
        visit.target = target.id
        reason = tr(
            "Redirected to {url} ({redirected_by}), which is read in its place.",
            url=target.url,
            redirected_by=queued.redirected_by,
        )
        self.visits.move(visit, State.REDIRECT, skipped(Cause.REDIRECT, reason))
        self.row_joiner.redirect(visit, target)
        if visit.roles & START and self.scheduler.widen_scope(target.url):
            self._log(
                tr(
                    "The start page {url} redirects to {host}, which joins the scope.",
                    url=visit.url,
                    host=target.host,
                )
            )
        if target.state == State.DONE:
            self._note_start_page(target)

    def _note_start_page(self, visit: Visit) -> None:
        if visit.roles & START and not self._run.read_start_page:
            runs.update_run(self.visits.store, self._run, read_start_page=True)


def _came_from_a_server(fault: Fault) -> bool:
    return fault.cause not in (Cause.NETWORK, Cause.STALL, Cause.PRIVATE, Cause.CERTIFICATE, Cause.BUG)
