"""Redirects within a crawl: each hop is a task, and a visit that redirects becomes an alias of its target."""

from collections.abc import Callable
from functools import cache
from http import HTTPStatus

from spidergui.core.base.faults import Cause, skipped
from spidergui.core.base.request import Request
from spidergui.core.base.translation import tr
from spidergui.core.crawl.frontier import Frontier
from spidergui.core.crawl.retry import RetryPolicy
from spidergui.core.crawl.row_joiner import RowJoiner
from spidergui.core.crawl.scheduler import DETAIL, ENTRY, NEXT, START, LinkScheduler
from spidergui.core.crawl.searches import Searches
from spidergui.core.crawl.tasks import QueuedRequest
from spidergui.core.crawl.turns import Turns
from spidergui.core.fetch.redirects import SENT_HOME, Redirect, RedirectKind, RedirectPolicy, Via
from spidergui.core.job.model import Job
from spidergui.core.read.link_filter import LinkFilter
from spidergui.core.store.schema import State
from spidergui.core.store.visits import Visit, Visits


@cache
def via_of(roles: int) -> Via:
    """Return the ways in which the crawl came to a visit with these roles."""
    via = Via(0)
    for role, way in ((START, Via.START), (NEXT, Via.NEXT), (DETAIL | ENTRY, Via.DETAIL)):
        if roles & role:
            via |= way
    return via or Via.DISCOVERED


class RedirectHandler:
    """Applies the redirect policy to visits."""

    def __init__(
        self,
        job: Job,
        visits: Visits,
        frontier: Frontier,
        link_filter: LinkFilter,
        scheduler: LinkScheduler,
        row_joiner: RowJoiner,
        retry_policy: RetryPolicy,
        searches: Searches,
        turns: Turns,
        log: Callable[[str], None],
    ) -> None:
        self._searches = searches
        self._turns = turns
        self._policy = RedirectPolicy(job, link_filter, self._is_list_page)
        self._visits = visits
        self._frontier = frontier
        self._scheduler = scheduler
        self._row_joiner = row_joiner
        self._retry_policy = retry_policy
        self._log = log

    def follow(self, visit: Visit, queued: QueuedRequest, redirect: Redirect, now: float) -> None:
        """Queue the next hop, or end the visit with the reason why it is not made."""
        hop = queued.after(redirect)
        restored = self._turns.being_restored(visit)
        asked = restored or visit
        fault = self._policy.refusal(asked.request, via_of(asked.roles), hop)
        if fault and fault.skip:
            self._retry_policy.give_up(visit, hop, fault)
        elif fault:
            self._retry_policy.fail(visit, hop, fault, now)
        elif restored:
            self._frontier.put_first(hop)
        else:
            if redirect.status == HTTPStatus.MOVED_PERMANENTLY and queued.request.is_post and not visit.depth:
                self._log(
                    tr(
                        "{url} has moved to {other_url}, and a POST does not follow. Start from there.",
                        url=queued.url,
                        other_url=hop.url,
                    )
                )
            self._queue(visit, self._searches.placed(visit, hop, redirect, queued.request), redirect)

    def _queue(self, visit: Visit, hop: QueuedRequest, redirect: Redirect) -> None:
        """Queue a hop, or ask the visit again alone if another request may have changed what the hop would get."""
        is_for_this_visit = hop.wanted.session != visit.session and redirect.kind is not RedirectKind.CACHED
        if is_for_this_visit and not self._turns.take_over(visit, hop.request.session):
            self._scheduler.requeue(visit)
        else:
            self._frontier.put_first(hop)

    def replay(self, visit: Visit, hop: QueuedRequest, target: Visit) -> bool:
        """Repeat a redirect that the store knows. Return whether it stands."""
        if self._policy.is_sent_home(visit.request, via_of(visit.roles), target.url):
            self._retry_policy.give_up(visit, hop, SENT_HOME)
            return False
        self.make_alias(visit, hop, target)
        return True

    def make_alias(self, visit: Visit, hop: QueuedRequest, target: Visit) -> None:
        """Let the visit at which the redirects ended stand for the one that they began at."""
        assert hop.first_redirect
        visit.target = target.id
        reason = tr(
            "Redirected to {url} ({redirected_by}), which is read in its place.",
            url=target.url,
            redirected_by=hop.first_redirect.in_words(),
        )
        self._visits.move(visit, State.REDIRECT, skipped(Cause.REDIRECT, reason))
        self._row_joiner.redirect(visit, target)
        if visit.roles & START and self._scheduler.widen_scope(target.url):
            self._log(
                tr("The start page {url} redirects to {host}, which joins the scope.", url=visit.url, host=target.host)
            )

    def _is_list_page(self, url: str) -> bool:
        visit = self._visits.find(Request(url))
        return visit is not None and via_of(visit.roles).may_be_list
