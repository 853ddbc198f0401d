"""From clusters to the region of the page that is the article."""

from collections.abc import Sequence
from itertools import accumulate

from spidergui.core.read.article.blocks import Block, Box, Layout
from spidergui.core.read.article.clusters import Cluster, Point, clusters_of
from spidergui.core.read.article.roles import TEASER
from spidergui.core.read.article.teasers import teasers_in
from spidergui.core.read.article.trimming import trimmed

_WRAPPER_SHARE = 0.2
_DOUBTED = 0.1  # What is left of the weight of a cluster that is named or placed like something else.
_ABOVE_HEADLINE = 0.3
_HALVING_PROSE = 500  # So much between the headline and a cluster halves the cluster's weight.
_LINK_COST = 0.5
_LEAST_GROWTH = 0.2


def main_blocks(layout: Layout, headline: Block | None) -> list[Block]:
    roles = _inherited_roles(layout, headline)
    points = [Point(block, roles[block.box]) for block in layout.blocks if block.prose and block is not headline]
    # On a page too short for any cluster, each block stands for itself.
    clusters = clusters_of(points) or [Cluster([point.block], point.role) for point in points]
    if not clusters:
        return []
    seed = _likeliest(clusters, headline)
    allies = {block for cluster in clusters if not cluster.role & ~seed.role for block in cluster.blocks}
    return trimmed(layout, _region(seed, allies, layout.blocks), allies, headline)


def _inherited_roles(layout: Layout, headline: Block | None) -> dict[Box | None, int]:
    """Pass each element's role down, unless it wraps the headline and much text, and so is only named after a part."""
    before = [0.0, *accumulate(block.prose for block in layout.blocks)]
    teasers = teasers_in(layout)
    roles: dict[Box | None, int] = {None: 0}
    for box in layout.boxes:
        role = box.role | TEASER if box in teasers else box.role
        if (
            role
            and headline
            and box.holds(headline)
            and before[box.end] - before[box.start] > _WRAPPER_SHARE * before[-1]
        ):
            role = 0
        roles[box] = roles[box.parent] | role
    return roles


def _likeliest(clusters: Sequence[Cluster], headline: Block | None) -> Cluster:
    """Return the heaviest cluster, allowing for its role and for where it stands from the headline."""
    article = headline.box if headline else None
    while article and article.tag != "article":
        article = article.parent
    best, best_score, passed = clusters[0], 0.0, 0.0
    for cluster in clusters:
        score = sum(block.prose for block in cluster.blocks)
        score *= _DOUBTED if cluster.role else 1
        score *= _DOUBTED if article and not article.holds(cluster.blocks[0]) else 1
        if headline and cluster.blocks[-1].index < headline.index:
            score *= _ABOVE_HEADLINE
        else:
            score, passed = score / (1 + passed / _HALVING_PROSE), passed + score
        if score > best_score:
            best, best_score = cluster, score
    return best


def _region(seed: Cluster, allies: set[Block], blocks: Sequence[Block]) -> Box:
    """Widen from the element around the seed to any ancestor that brings in much more clustered prose than links."""
    gains = (block.prose if block in allies else -_LINK_COST * block.size * block.link_share for block in blocks)
    before = [0.0, *accumulate(gains)]
    box = seed.blocks[0].box
    while box.parent and not box.holds(seed.blocks[-1]):
        box = box.parent
    best, best_gain = box, before[box.end] - before[box.start]
    while box.parent:
        box = box.parent
        if (gain := before[box.end] - before[box.start]) > best_gain + _LEAST_GROWTH * abs(best_gain):
            best, best_gain = box, gain
    return best
