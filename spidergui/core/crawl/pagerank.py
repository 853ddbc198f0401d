"""Partial PageRank, over the pages that are fetched or waiting."""

from array import array
from collections.abc import Mapping, Sequence

from spidergui.core.crawl.orders import DAMPING
from spidergui.core.store.standings import BASE_RANK

_MOST_ROUNDS = 200


class LinkGraph:
    def __init__(self) -> None:
        self._sources, self._targets = array("I"), array("I")

    def add(self, source: int, targets: Sequence[int]) -> None:
        self._sources.extend([source] * len(targets))
        self._targets.extend(targets)

    def ranks(self, nodes: Sequence[int], redirects: Mapping[int, int], tolerance: float) -> Sequence[float]:
        """Return the rank of each node, given in ascending order. Links to any other carry no weight.

        Rank that reaches a page without links is dropped. Spreading it would only scale every rank alike.
        """
        import numpy as np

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
