"""DBSCAN over blocks, each weighted by the prose in it."""

from collections.abc import Sequence
from typing import NamedTuple

from spidergui.core.read.article.blocks import Block, Box

_RADIUS = 1.0
_CORE_WEIGHT = 200  # Two short sentences.
_WINDOW = 6  # Neighbours are sought only this many points ahead, which keeps the time linear.
_PER_STEP = 0.17  # Through the tree.
_PER_GAP = 0.04  # For each block between two points.
_LONGEST_GAP = 10  # A gallery or a table may part two paragraphs by any number of blocks.
_PER_LINK_SHARE = 0.3


class Point(NamedTuple):
    block: Block
    role: int


class Cluster(NamedTuple):
    blocks: list[Block]  # In page order.
    role: int


def clusters_of(points: Sequence[Point]) -> list[Cluster]:
    """Return the clusters of points that are in page order. A point in none of them is noise."""
    neighbours: list[list[int]] = [[] for _ in points]
    for one, point in enumerate(points):
        for other in range(one + 1, min(one + 1 + _WINDOW, len(points))):
            if _distance(point, points[other]) <= _RADIUS:
                neighbours[one].append(other)
                neighbours[other].append(one)
    is_core = [
        point.block.prose + sum(points[other].block.prose for other in near) >= _CORE_WEIGHT
        for point, near in zip(points, neighbours, strict=True)
    ]
    claimed: set[int] = set()
    clusters = []
    for seed in range(len(points)):
        if is_core[seed] and seed not in claimed:
            claimed.add(seed)
            members = [seed]
            for member in members:
                if is_core[member]:
                    reached = [other for other in neighbours[member] if other not in claimed]
                    claimed.update(reached)
                    members += reached
            clusters.append(Cluster([points[member].block for member in sorted(members)], points[seed].role))
    return clusters


def _distance(earlier: Point, later: Point) -> float:
    if earlier.role != later.role:
        return 2 * _RADIUS
    one, other = earlier.block, later.block
    gap = min(other.index - one.index - 1, _LONGEST_GAP)
    return (
        _PER_GAP * gap
        + _PER_STEP * _steps(one.box, other.box)
        + _PER_LINK_SHARE * abs(one.link_share - other.link_share)
    )


def _steps(one: Box | None, other: Box | None) -> float:
    """Count the steps through the tree between two elements, as far as it matters."""
    steps = 0.0
    while one and other and one is not other and steps * _PER_STEP <= _RADIUS:
        if one.depth == other.depth:
            # Repeats of one template are near, however deeply it wraps its text.
            steps += 0.5 if (one.tag, one.classes) == (other.tag, other.classes) else 2
            one, other = one.parent, other.parent
        elif one.depth > other.depth:
            one, steps = one.parent, steps + 1
        else:
            other, steps = other.parent, steps + 1
    return steps
