"""Keeping every waiting visit's priority true to the crawl order and the topic."""

from collections.abc import Callable, Iterable

from spidergui.core.crawl.focus import Focus
from spidergui.core.crawl.frontier import Frontier
from spidergui.core.crawl.intake import Intake
from spidergui.core.crawl.orders import Blend, PageLinks, PageRank
from spidergui.core.crawl.pagerank import LinkGraph
from spidergui.core.faults import Cause
from spidergui.core.job.model import Job
from spidergui.core.store.schema import DETAILS_FIRST, LinkKind, State
from spidergui.core.store.standings import Standing, Standings, load_note, load_standings, save_note, save_standings
from spidergui.core.store.visits import Visit, Visits, links_from
from spidergui.core.topic.observation import Observation
from spidergui.core.topic.promise import promise_of

_ALWAYS_ON_TIME_UP_TO = 1000  # Known URLs. Past this, PageRank is put off while it would take too much of the time.
_MOST_OF_THE_TIME = 0.2
_MAY_COME_BACK = (Cause.OFF_TOPIC, Cause.DEPTH, Cause.TRAP)


class Ranking:
    def __init__(
        self,
        job: Job,
        blend: Blend,
        focus: Focus | None,
        visits: Visits,
        intake: Intake,
        frontier: Frontier,
        clock: Callable[[], float],
    ) -> None:
        self._rescore_every = job.crawl.rescore_every
        self._blend = blend
        self.focus = focus
        self._visits, self._store = visits, visits.store
        self._intake = intake
        self._frontier = frontier
        self._clock = clock
        self._is_needed = not job.needs_no_standings
        pagerank = blend.orders.get("pagerank")
        self._pagerank = pagerank if isinstance(pagerank, PageRank) else None
        self._graph = LinkGraph()
        self._began, self._spent, self._last_cost = clock(), 0.0, 0.0
        note: list[int] = load_note(self._store, visits.run_id, "pagerank") or [0, 0]
        self._ranked_at, ranked_up_to = note
        if self._pagerank:
            self._pagerank.ranked_up_to = ranked_up_to
            for page in visits.in_state(State.DONE):
                self._graph.add(page.id, self._links_of(page)[1])

    def page_read(self, page: Visit, asked_as: Visit, seen: Observation | None, ids: dict[str, int]) -> None:
        """Pass on a page's weight. It has the standing of the URL that was asked for, before any redirect."""
        if not self._is_needed:
            return
        targets, endorsed = self._links_of(page)
        linked = self._visits.get_many(targets)
        open_ones = [visit for visit in linked if _is_open(visit)]
        standings = load_standings(self._store, [asked_as.id, *(visit.id for visit in open_ones)])
        skipped = {visit.id for visit in linked if visit.state == State.SKIPPED}
        seen = self.focus.keep(page, seen, ids) if self.focus and seen else None
        self._spread(
            page, standings[asked_as.id], self._visits.counts[State.DONE], (targets, endorsed), skipped, seen, standings
        )
        if self._pagerank:
            self._graph.add(page.id, endorsed)
        self._reorder(open_ones, standings)

    def keep_up(self) -> None:
        """Do whatever is due for all waiting visits at once."""
        counts = self._visits.counts
        if self.focus and self.focus.is_lesson_due(counts[State.DONE]):
            self.start_over()
        if self._pagerank and counts[State.DONE] + counts[State.ERROR] - self._ranked_at >= self._rescore_every:
            now = self._clock()
            # The next computation is larger than the last, so it is taken to cost twice as much.
            has_time = self._spent + 2 * self._last_cost <= _MOST_OF_THE_TIME * (now - self._began)
            if has_time or counts.total() <= _ALWAYS_ON_TIME_UP_TO:
                self._compute_pagerank()
                self._last_cost = self._clock() - now
                self._spent += self._last_cost

    def start_over(self) -> None:
        """Work out every standing from the stored pages, as the order or the classifier now is."""
        standings, redirects = Standings(), self._visits.redirects()
        pages = self._visits.in_order_of_reading() if self._is_needed else []
        skipped = set(self._visits.ids_in((State.SKIPPED,)))
        if self.focus:
            self.focus.learn(self._visits.counts[State.DONE], {page.id: page.url for page in pages}, redirects)
        asked_as = {landing: visit for visit, landing in redirects.items()}
        only_topic = self._blend.orders.keys() <= {"best-first", "breadth-first", "large-site"}
        for number, page in enumerate(pages, 1):
            own = standings[page.id if page.id in standings else asked_as.get(page.id, page.id)]
            links = ([], []) if only_topic else self._links_of(page)
            self._spread(page, own, number, links, skipped, self.focus.recall(page) if self.focus else None, standings)
        self._reorder(self._open_visits(), standings)
        if self._pagerank and self._ranked_at:
            self._compute_pagerank()

    def _spread(
        self,
        page: Visit,
        own: Standing,
        number: int,
        links: tuple[list[int], list[int]],
        skipped: set[int],
        seen: Observation | None,
        standings: Standings,
    ) -> None:
        targets, endorsed = ([standings[target] for target in ids] for ids in links)
        page_links = PageLinks(number, own, targets, endorsed, len(skipped.intersection(links[1])))
        for order in self._blend.orders.values():
            order.spread(page_links)
        if self.focus and seen:
            self.focus.spread(page, own, seen, standings)

    def _links_of(self, page: Visit) -> tuple[list[int], list[int]]:
        """Return a page's distinct targets in page order, and those of them that it endorses."""
        by_kind = links_from(self._store, page.id, with_weightless=True)
        by_kind.sort(key=lambda found: found[0] != LinkKind.DISCOVERED)
        targets = dict.fromkeys(target for _, linked in by_kind for target in linked if target != page.id)
        weightless = {target for kind, linked in by_kind if kind == LinkKind.WEIGHTLESS for target in linked}
        return list(targets), [target for target in targets if target not in weightless]

    def _open_visits(self) -> Iterable[Visit]:
        states = (State.WAITING, State.ACTIVE, State.RETRY, State.SKIPPED)
        return (visit for state in states for visit in self._visits.in_state(state) if _is_open(visit))

    def _reorder(self, visits: Iterable[Visit], standings: Standings) -> None:
        changed, open_ones = [], list(visits)
        for visit in open_ones:
            standing = standings[visit.id]
            priority = visit.priority if visit.priority <= DETAILS_FIRST else -self._blend.score(standing, visit.depth)
            promise = round(promise_of(standing), 4) if self.focus else None
            if (priority, promise) != (visit.priority, visit.promise):
                visit.priority, visit.promise = priority, promise
                changed.append(visit)
        if self._is_needed:
            save_standings(self._store, (standings[visit.id] for visit in open_ones))
        self._visits.save_priorities(changed)
        for visit in changed:
            if self.focus and (visit.state == State.WAITING or visit.cause == Cause.OFF_TOPIC):
                self._intake.judge(visit)
            if visit.state == State.WAITING:
                self._frontier.offer(visit)

    def _compute_pagerank(self) -> None:
        assert self._pagerank
        counts = self._visits.counts
        nodes = self._visits.ids_in((State.WAITING, State.ACTIVE, State.RETRY, State.DONE, State.ERROR))
        if nodes:
            tolerance = 1e-13 if len(nodes) <= _ALWAYS_ON_TIME_UP_TO else 1e-4
            ranks = dict(zip(nodes, self._graph.ranks(nodes, self._visits.redirects(), tolerance), strict=True))
            ranked = [visit for visit in self._open_visits() if visit.id in ranks]
            standings = load_standings(self._store, (visit.id for visit in ranked))
            for visit in ranked:
                standings[visit.id].rank = ranks[visit.id]
            self._reorder(ranked, standings)
            self._pagerank.ranked_up_to = nodes[-1]
        self._ranked_at = counts[State.DONE] + counts[State.ERROR]
        save_note(self._store, self._visits.run_id, "pagerank", [self._ranked_at, self._pagerank.ranked_up_to])


def _is_open(visit: Visit) -> bool:
    """Tell whether a visit may yet be fetched."""
    if visit.state == State.SKIPPED:
        return visit.cause in _MAY_COME_BACK
    return visit.state in (State.WAITING, State.ACTIVE, State.RETRY)
