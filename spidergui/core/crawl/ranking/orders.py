"""The crawl orders. Each gives a waiting URL a score: the highest goes first, and ties go to the oldest."""

from array import array
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from spidergui.core.base import limits
from spidergui.core.store.ranking import BASE_RANK, LinkScores
from spidergui.core.store.schema import LARGE_SITE
from spidergui.core.topic.prediction import predicted_relevance

_MOST_ROUNDS = 200

DAMPING = 0.85


class LinkGraph:
    """The links between visits, kept compactly for PageRank."""

    def __init__(self) -> None:
        self._sources, self._targets = array("I"), array("I")

    def add(self, source: int, targets: Sequence[int]) -> None:
        self._sources.extend([source] * len(targets))
        self._targets.extend(targets)

    def ranks(self, nodes: Sequence[int], redirects: Mapping[int, int], tolerance: float) -> Sequence[float]:
        """Return the rank of each node, given in ascending order. Links to any other carry no weight.

        Rank that reaches a page without links is dropped. Spreading it would only scale every rank alike.
        """
        import numpy as np  # Slow to load, and only PageRank needs it.

        count = len(nodes)
        sources, targets = (np.asarray(ends) for ends in (self._sources, self._targets))
        first = int(min(sources.min(initial=nodes[0]), targets.min(initial=nodes[0]), *redirects))
        place = np.full(int(max(nodes[-1], targets.max(initial=0), *redirects)) - first + 1, -1, dtype=np.int32)
        place[np.array(nodes) - first] = np.arange(count)
        for visit, landing in redirects.items():
            place[visit - first] = place[landing - first]
        sources, targets = place[sources - first], place[targets - first]
        counts = (sources >= 0) & (targets >= 0) & (sources != targets)
        sources, targets = sources[counts], targets[counts]
        if redirects:  # Two links may have turned out to be one.
            sources, targets = np.divmod(np.unique(sources.astype(np.int64) * count + targets), count)
        share = DAMPING / np.maximum(np.bincount(sources, minlength=count), 1)
        ranks = np.full(count, BASE_RANK)
        for _ in range(_MOST_ROUNDS):
            earlier, ranks = ranks, BASE_RANK + np.bincount(targets, (ranks * share)[sources], count)
            if np.abs(ranks - earlier).max() < tolerance:
                break
        return array("d", ranks.tobytes())


class PageLinks(NamedTuple):
    """A page that has just been read."""

    number: int  # How many pages have been read, this one included.
    scores: LinkScores
    targets: Sequence[LinkScores]  # Distinct, in page order.
    endorsed: Sequence[LinkScores]  # Without those marked nofollow, sponsored or ugc.
    skipped: int  # How many of the endorsed ones the crawl leaves out.


class CrawlOrder:
    """A policy that gives each waiting URL a score."""

    half_at: float | None = None  # For a score with no upper bound: the one that counts as a half in a blend.

    def spread(self, page: PageLinks) -> None:
        """Let a page that has been read change the scores of its links."""

    def score(self, scores: LinkScores, depth: int) -> float:
        return 0

    def normalised(self, score: float) -> float:
        return score if self.half_at is None else score / (score + self.half_at)


class BreadthFirst(CrawlOrder):
    """The shallowest URL goes first."""

    def score(self, scores: LinkScores, depth: int) -> float:
        return 1 / (1 + depth)


class DepthFirst(CrawlOrder):
    """The first link of the latest page goes first."""

    half_at = 100

    def spread(self, page: PageLinks) -> None:
        for position, target in enumerate(page.targets):
            target.recency = page.number - position / (4 * limits.LINKS_ON_PAGE)

    def score(self, scores: LinkScores, depth: int) -> float:
        return scores.recency


class BestFirst(CrawlOrder):
    """The URL with the highest predicted relevance goes first."""

    def score(self, scores: LinkScores, depth: int) -> float:
        return predicted_relevance(scores)


class Backlinks(CrawlOrder):
    """The URL that most pages link to goes first."""

    half_at = 3

    def spread(self, page: PageLinks) -> None:
        for target in page.endorsed:
            target.backlinks += 1

    def score(self, scores: LinkScores, depth: int) -> float:
        return scores.backlinks


class PageRank(CrawlOrder):
    """The highest PageRank goes first. Between two computations, a new URL gets what its known in-links pass it."""

    half_at = 0.3
    ranked_up_to = 0  # The last visit that the latest computation knew.

    def spread(self, page: PageLinks) -> None:
        for target in page.endorsed:
            if target.visit > self.ranked_up_to:
                target.rank += DAMPING * page.scores.rank / max(len(page.endorsed) - page.skipped, 1)

    def score(self, scores: LinkScores, depth: int) -> float:
        return scores.rank


class Opic(CrawlOrder):
    """On-line Page Importance Computation: each page shares its cash among its links, and the richest goes first."""

    half_at = 2

    def spread(self, page: PageLinks) -> None:
        for target in page.endorsed:
            target.cash += page.scores.cash / len(page.endorsed)

    def score(self, scores: LinkScores, depth: int) -> float:
        return scores.cash


class LargeSite(CrawlOrder):
    """The host with most waiting URLs goes first. The frontier adds that score, since it changes for all at once."""

    half_at = LARGE_SITE


ORDERS: dict[str, type[CrawlOrder]] = {
    "breadth-first": BreadthFirst,
    "depth-first": DepthFirst,
    "best-first": BestFirst,
    "backlinks": Backlinks,
    "pagerank": PageRank,
    "opic": Opic,
    "large-site": LargeSite,
}


class Blend:
    """One order as it is, or the weighted mean of several, each brought between 0 and 1."""

    def __init__(self, weights: Sequence[tuple[str, float]]) -> None:
        total = sum(weight for _, weight in weights)
        self.orders = {name: ORDERS[name]() for name, _ in weights}
        self._shares = [(self.orders[name], weight / total) for name, weight in weights]

    def score(self, scores: LinkScores, depth: int) -> float:
        if len(self._shares) == 1:
            score = self._shares[0][0].score(scores, depth)
        else:
            score = sum(share * order.normalised(order.score(scores, depth)) for order, share in self._shares)
        return round(score, 10)  # So that sums which are equal but for rounding are ties.

    def host_score(self, waiting: int) -> float:
        order, share = next(pair for pair in self._shares if isinstance(pair[0], LargeSite))
        return waiting if len(self._shares) == 1 else share * order.normalised(waiting)
