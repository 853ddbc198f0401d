"""DBSCAN over blocks, each weighted by the prose in it."""

from collections.abc import Sequence
from typing import NamedTuple

from spidergui.core.read.article.blocks import Block, Box

_RADIUS = 1.0
_CORE_WEIGHT = 200  # Two short sentences.
_WINDOW = 4  # Neighbours are sought only this many points ahead, which keeps the time linear.
_PER_STEP = 0.17  # Through the tree.
_PER_LIKE_PAIR = _PER_STEP / 2  # Repeats of one template are near, however deeply it wraps its text.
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
    weights = [point.block.prose for point in points]
    for one, (block, role) in enumerate(points):
        for other, (later, later_role) in enumerate(points[one + 1 : one + 1 + _WINDOW], one + 1):
            if role == later_role and _are_near(block, later):
                neighbours[one].append(other)
                neighbours[other].append(one)
                weights[one] += later.prose
                weights[other] += block.prose
    claimed: set[int] = set()
    clusters = []
    for seed in range(len(points)):
        if weights[seed] >= _CORE_WEIGHT and seed not in claimed:
            claimed.add(seed)
            members = [seed]
            for member in members:
                if weights[member] >= _CORE_WEIGHT:
                    reached = [other for other in neighbours[member] if other not in claimed]
                    claimed.update(reached)
                    members += reached
            clusters.append(Cluster([points[member].block for member in sorted(members)], points[seed].role))
    return clusters


def _are_near(earlier: Block, later: Block) -> bool:
    """The distance adds up the blocks between, the difference in links, and the steps through the tree."""
    gap = later.index - earlier.index - 1
    distance = _PER_GAP * (gap if gap < _LONGEST_GAP else _LONGEST_GAP)
    distance += _PER_LINK_SHARE * abs(earlier.link_share - later.link_share)
    one: Box | None = earlier.box
    other: Box | None = later.box
    while one is not other and distance <= _RADIUS and one and other:
        if one.depth == other.depth:
            is_alike = one.tag == other.tag and one.classes == other.classes
            distance += _PER_LIKE_PAIR if is_alike else 2 * _PER_STEP
            one, other = one.parent, other.parent
        elif one.depth > other.depth:
            one, distance = one.parent, distance + _PER_STEP
        else:
            other, distance = other.parent, distance + _PER_STEP
    return distance <= _RADIUS
