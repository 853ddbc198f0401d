"""Answering a visit from the store, in place of the network, once a rebuild has taken its run apart."""

from spidergui.core.base.faults import Cause, Fault
from spidergui.core.base.page import Page
from spidergui.core.crawl.scheduler import DETAIL, DISCOVERED, ENTRY, NEXT, LinkRoute, LinkScheduler
from spidergui.core.job.model import Job
from spidergui.core.read.document import Link
from spidergui.core.store import prior_outcomes
from spidergui.core.store.pages import load_page
from spidergui.core.store.schema import ADDING_NO_DEPTH, LinkKind, State
from spidergui.core.store.visits import Visit, Visits, links_from

_ROLES: dict[str, int] = {
    LinkKind.NEXT: NEXT,
    LinkKind.DISCOVERED: DISCOVERED,
    LinkKind.DETAIL: DETAIL,
    LinkKind.ENTRY: ENTRY,
}


class FreedPage:
    """The page was read, but is no longer stored."""


class Replay:
    """Gives each visit the outcome that it had before the rebuild."""

    def __init__(self, job: Job, visits: Visits, scheduler: LinkScheduler) -> None:
        self._job = job
        self._visits = visits
        self._scheduler = scheduler
        self._has_any = prior_outcomes.has_prior_outcomes(visits.store, visits.run_id)

    def answer(self, visit: Visit, *, is_awaited: bool) -> Page | Visit | Fault | FreedPage | None:
        """Return a visit's page, the visit that it redirects to, or why it had none. None means: fetch it."""
        prior = prior_outcomes.prior_outcome_of(self._visits.store, visit.id) if self._has_any else None
        if prior is None or (prior.cause == Cause.ROBOTS and not self._job.crawl.obey_robots):
            return None
        if prior.is_frozen:
            self._visits.mark_listed(visit, None)
            self._requeue_links(visit)
        if page := load_page(self._visits.store, visit.id):
            return page
        if prior.target is not None:
            return self._visits.get(prior.target)
        if prior.state != State.DONE:
            return Fault(prior.cause, prior.reason, skip=prior.state == State.SKIPPED)
        return None if is_awaited or self._scheduler.wants_listing(visit) else FreedPage()

    def incompleteness(self, visit: Visit) -> Fault | None:
        """Return why the page may have been incomplete when it was stored. Reading it again does not change that."""
        prior = prior_outcomes.prior_outcome_of(self._visits.store, visit.id)
        return Fault(Cause.PARTIAL, prior.reason) if prior and prior.cause == Cause.PARTIAL else None

    def _requeue_links(self, visit: Visit) -> None:
        """Admit the links of a page whose rows were kept, since it still leads where it did."""
        for kind, targets in links_from(self._visits.store, visit.id):
            if kind == LinkKind.DISCOVERED and not self._job.links.discover:
                continue
            depth = visit.depth + (kind not in ADDING_NO_DEPTH)
            route = LinkRoute(_ROLES[kind], depth, self._scheduler.priority_at(depth), visit.id)
            for target in self._visits.get_many(targets):
                if kind != LinkKind.DETAIL or prior_outcomes.prior_outcome_of(self._visits.store, target.id):
                    self._scheduler.admit(Link(target.request), route)
