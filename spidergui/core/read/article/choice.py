"""From clusters to the region of the page that is the article."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import accumulate

from spidergui.core.read.article import phrases
from spidergui.core.read.article.blocks import HEADINGS, Block, BlockLayout, Box
from spidergui.core.read.article.clusters import Cluster, Point, clusters_of
from spidergui.core.read.article.roles import COMMENTS, TEASER
from spidergui.core.read.article.teasers import teasers_in
from spidergui.core.read.article.trimming import trimmed

_WRAPPER_SHARE = 0.2
_DOUBTED = 0.1  # What is left of the weight of a cluster that is named or placed like something else.
_ABOVE_HEADLINE = 0.3
_HALVING_PROSE = 500  # So much between the headline and a cluster halves the cluster's weight.
_ARTICLE_SHARE = 0.5  # With less of the text than this, an <article> may hold only the opening.
_SENTENCE_PROSE = 60
_BULK = 0.7
_LINK_COST = 0.5
_LEAST_GROWTH = 0.2


def main_blocks(layout: BlockLayout, headline: Block | None) -> list[Block]:
    roles = _inherited_roles(layout, headline)
    points = [Point(block, roles[block.box]) for block in layout.blocks if block.prose and block is not headline]
    # A lesser heading may only repeat the title amid the text, as on a recipe card.
    top = headline.index if headline and headline.box.tag == "h1" else -1
    clusters = _candidates(points, top)
    if not clusters:
        return []
    article = _article_around(headline)
    seed = _likeliest(clusters, headline, article)
    allies = {block for cluster in clusters if not cluster.role & ~seed.role for block in cluster.blocks}
    if seed.blocks[0].index > top:
        allies = {block for block in allies if block.index > top}
    if article and _prose(filter(article.holds, seed.blocks)) > _ARTICLE_SHARE * _prose(seed.blocks):
        allies = set(filter(article.holds, allies))
    core = [block for block in seed.blocks if block in allies]
    return trimmed(layout, _region(core, allies, layout.blocks), allies, headline)


def _candidates(points: Sequence[Point], top: int) -> list[Cluster]:
    """Cluster each side of the headline, which is at `top`, by itself."""
    split = bisect_left(points, top, key=lambda point: point.block.index)
    above, below = clusters_of(points[:split]), clusters_of(points[split:])
    if not above and not below:  # On a page too short for any cluster, each block stands for itself.
        return [Cluster([block], role) for block, role in points]
    if below and all(cluster.role for cluster in below):
        # So does each sentence between the headline and, say, the comments on a very short article.
        end = min(cluster.blocks[0].index for cluster in below)
        lone = (block for block, role in points[split:] if block.index < end and not role)
        above += [Cluster([block], 0) for block in lone if block.prose >= _SENTENCE_PROSE]
    return above + below


def _prose(blocks: Iterable[Block]) -> float:
    return sum(block.prose for block in blocks)


def _article_around(headline: Block | None) -> Box | None:
    box = headline.box if headline else None
    while box and box.tag != "article":
        box = box.parent
    return box


def _inherited_roles(layout: BlockLayout, headline: Block | None) -> dict[Box | None, int]:
    """Pass each element's role down, unless it only wraps the page: it has much text, and the headline or is a form."""
    before = [0.0, *accumulate(block.prose for block in layout.blocks)]
    teasers, headed = teasers_in(layout), _roles_by_heading(layout.blocks)
    roles: dict[Box | None, int] = {None: 0}
    for box in layout.boxes:
        role = box.role | TEASER if box in teasers else box.role
        role |= headed.get(box, 0)
        if (
            role
            and (box.tag == "form" or (headline and box.holds(headline)))
            and before[box.end] - before[box.start] > _WRAPPER_SHARE * before[-1]
        ):
            role = 0
        roles[box] = roles[box.parent] | role
    return roles


def _roles_by_heading(blocks: Sequence[Block]) -> dict[Box, int]:
    """A heading such as "Related posts" names the element that it opens, as a class would."""
    roles = {}
    for block in blocks:
        if block.box.tag in HEADINGS and (role := phrases.role_announced_by(block)):
            box = block.box
            while box.parent and box.end - box.start == 1:
                box = box.parent
            if box.start == block.index:
                roles[box] = role
    return roles


def _likeliest(clusters: Sequence[Cluster], headline: Block | None, article: Box | None) -> Cluster:
    """Return the heaviest cluster, allowing for its role and for where it stands from the headline."""
    best, best_score, passed = clusters[0], 0.0, 0.0
    for cluster in clusters:
        score = _prose(cluster.blocks)
        score *= _DOUBTED if cluster.role else 1
        score *= _DOUBTED if cluster.role & COMMENTS else 1  # They can outweigh the article many times.
        score *= _DOUBTED if article and not article.holds(cluster.blocks[0]) else 1
        if headline and cluster.blocks[-1].index < headline.index:
            score *= _ABOVE_HEADLINE
        else:
            score, passed = score / (1 + passed / _HALVING_PROSE), passed + score
        if score > best_score:
            best, best_score = cluster, score
    return best


def _region(seed: Sequence[Block], allies: set[Block], blocks: Sequence[Block]) -> Box:
    """Widen from the element around the bulk of the seed to any ancestor that adds much more prose than links."""
    gains = (block.prose if block in allies else -_LINK_COST * block.size * block.link_share for block in blocks)
    before = [0.0, *accumulate(gains)]
    weights = list(accumulate(block.prose for block in seed))
    bulk_end = seed[bisect_left(weights, _BULK * weights[-1])]
    # Leaving out the seed's tail must not make it easier for something else to come in.
    return max((_widened(seed[0], last, before) for last in (bulk_end, seed[-1])), key=lambda box: box.depth)


def _widened(first: Block, last: Block, before: Sequence[float]) -> Box:
    """`before` is the sum of the gains before each block."""
    box = first.box
    while box.parent and not box.holds(last):
        box = box.parent
    best, best_gain = box, before[box.end] - before[box.start]
    while box.parent:
        box = box.parent
        if (gain := before[box.end] - before[box.start]) > best_gain + _LEAST_GROWTH * abs(best_gain):
            best, best_gain = box, gain
    return best
