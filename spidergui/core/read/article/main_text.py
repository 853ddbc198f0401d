"""Choosing the blocks that are the article: clustering them, taking the best region, and trimming it."""

from bisect import bisect_left
from collections import Counter, deque
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

from spidergui.core.read.article import phrases
from spidergui.core.read.article.blocks import (
    COMMENTS,
    HEADINGS,
    MOSTLY_LINKS,
    TEASER,
    Block,
    BlockLayout,
    Box,
    teasers_in,
)

_RADIUS = 1.0
_CORE_WEIGHT = 200  # Two short sentences.
_WINDOW = 4  # Neighbours are sought only this many points ahead, which keeps the time linear.
_PER_STEP = 0.17  # Through the tree.
_PER_LIKE_PAIR = _PER_STEP / 2  # Repeats of one template are near, however deeply it wraps its text.
_PER_GAP = 0.04  # For each block between two points.
_LONGEST_GAP = 10  # A gallery or a table may separate two paragraphs by any number of blocks.
_PER_LINK_SHARE = 0.3

_TEXT_TAGS = HEADINGS.union("p li ul ol dl dd dt blockquote pre td th tr thead tbody table".split())
_MOST_WRAPPERS = 8
_USUAL_SHARE = 0.2
_MOST_UNWANTED_SHARE = 0.3
_NAME_SIZE = 60
_LINE_SIZE = 100
_NOTE_SIZE = 300

_WRAPPER_SHARE = 0.2
_SUSPECT_WEIGHT = 0.1  # What is left of the weight of a cluster that is named or placed like something else.
_ABOVE_HEADLINE = 0.3
_HALVING_PROSE = 500  # So much between the headline and a cluster halves the cluster's weight.
_ARTICLE_SHARE = 0.5  # With less of the text than this, an <article> may hold only the opening.
_SENTENCE_PROSE = 60
_BULK = 0.7
_LINK_COST = 0.5
_LEAST_GROWTH = 0.2


Container = tuple[str, str, int]  # The tag, classes and depth of the element around some paragraphs.


class Point(NamedTuple):
    """A block with prose, and the role that it inherits."""

    block: Block
    role: int


class Cluster(NamedTuple):
    """Blocks of one role that are near each other."""

    blocks: list[Block]  # In page order.
    role: int


def main_blocks(layout: BlockLayout, headline: Block | None) -> list[Block]:
    """Return the blocks that are the article's text."""
    roles = _inherited_roles(layout, headline)
    points = [Point(block, roles[block.box]) for block in layout.blocks if block.prose and block is not headline]
    # A lesser heading may only repeat the title amid the text, as on a recipe card.
    top = headline.index if headline and headline.box.tag == "h1" else -1
    clusters = _candidates(points, top)
    if not clusters:
        return []
    article = _article_around(headline)
    seed = _likeliest(clusters, headline, article)
    members = {block for cluster in clusters if not cluster.role & ~seed.role for block in cluster.blocks}
    if seed.blocks[0].index > top:
        members = {block for block in members if block.index > top}
    if article and _prose(filter(article.holds, seed.blocks)) > _ARTICLE_SHARE * _prose(seed.blocks):
        members = set(filter(article.holds, members))
    core = [block for block in seed.blocks if block in members]
    return _trimmed(layout, _region(core, members, layout.blocks), members, headline)


def _candidates(points: Sequence[Point], top: int) -> list[Cluster]:
    """Cluster each side of the headline, which is at `top`, by itself."""
    split = bisect_left(points, top, key=lambda point: point.block.index)
    above, below = _clusters_of(points[:split]), _clusters_of(points[split:])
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
    teasers = teasers_in(layout)
    headed = _roles_by_heading(layout.blocks)
    roles: dict[Box | None, int] = {None: 0}
    for box in layout.boxes:
        role = box.role | TEASER if box in teasers else box.role
        role |= headed.get(box, 0)
        if role and (box.tag == "form" or (headline and box.holds(headline))):
            wraps_page = before[box.end] - before[box.start] > _WRAPPER_SHARE * before[-1]
            role = 0 if wraps_page else role
        roles[box] = roles[box.parent] | role
    return roles


def _roles_by_heading(blocks: Sequence[Block]) -> dict[Box, int]:
    """Return the roles that headings such as "Related posts" give the elements that they open."""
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
    best, best_score = clusters[0], 0.0
    passed = 0.0
    for cluster in clusters:
        score = _prose(cluster.blocks)
        score *= _SUSPECT_WEIGHT if cluster.role else 1
        score *= _SUSPECT_WEIGHT if cluster.role & COMMENTS else 1  # They can outweigh the article many times.
        score *= _SUSPECT_WEIGHT if article and not article.holds(cluster.blocks[0]) else 1
        if headline and cluster.blocks[-1].index < headline.index:
            score *= _ABOVE_HEADLINE
        else:
            score, passed = score / (1 + passed / _HALVING_PROSE), passed + score
        if score > best_score:
            best, best_score = cluster, score
    return best


def _region(seed: Sequence[Block], members: set[Block], blocks: Sequence[Block]) -> Box:
    """Widen from the element around the bulk of the seed to any ancestor that adds much more prose than links."""
    gains = (block.prose if block in members else -_LINK_COST * block.size * block.link_share for block in blocks)
    before = [0.0, *accumulate(gains)]
    weights = list(accumulate(block.prose for block in seed))
    bulk_end = seed[bisect_left(weights, _BULK * weights[-1])]
    # Leaving out the seed's tail must not make it easier for something else to come in.
    return max((_widened(seed[0], last, before) for last in (bulk_end, seed[-1])), key=lambda box: box.depth)


def _widened(first: Block, last: Block, before: Sequence[float]) -> Box:
    """Return the element around two blocks that gains most. `before` sums the gains before each block."""
    box = first.box
    while box.parent and not box.holds(last):
        box = box.parent
    best, best_gain = box, before[box.end] - before[box.start]
    while box.parent:
        box = box.parent
        gain = before[box.end] - before[box.start]
        if gain > best_gain + _LEAST_GROWTH * abs(best_gain):
            best, best_gain = box, gain
    return best


def _clusters_of(points: Sequence[Point]) -> list[Cluster]:
    """Return the clusters of points that are in page order. A point in none of them is noise."""
    neighbours: list[list[int]] = [[] for _ in points]
    weights = [point.block.prose for point in points]
    for index, (block, role) in enumerate(points):
        for other, (later, later_role) in enumerate(points[index + 1 : index + 1 + _WINDOW], index + 1):
            if role == later_role and _are_near(block, later):
                neighbours[index].append(other)
                neighbours[other].append(index)
                weights[index] += later.prose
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
    """Tell whether two blocks are near, by the blocks between, their shares of links and the steps through the tree."""
    gap = later.index - earlier.index - 1
    distance = _PER_GAP * min(gap, _LONGEST_GAP)
    distance += _PER_LINK_SHARE * abs(earlier.link_share - later.link_share)
    first: Box | None = earlier.box
    second: Box | None = later.box
    while first is not second and distance <= _RADIUS and first and second:
        if first.depth == second.depth:
            is_alike = first.tag == second.tag and first.classes == second.classes
            distance += _PER_LIKE_PAIR if is_alike else 2 * _PER_STEP
            first, second = first.parent, second.parent
        elif first.depth > second.depth:
            first = first.parent
            distance += _PER_STEP
        else:
            second = second.parent
            distance += _PER_STEP
    return distance <= _RADIUS


def _trimmed(layout: BlockLayout, region: Box, members: set[Block], headline: Block | None) -> list[Block]:
    """Return the blocks of a region without furniture, asides and stray lines. `members` are the clustered blocks."""
    unwanted = _unwanted_boxes(layout, region, members)
    blocks = [
        block
        for block in layout.blocks[region.start : region.end]
        if block.text and block is not headline and block.box not in unwanted and not _is_aside(block)
    ]
    places = [place for place, block in enumerate(blocks) if block in members]
    if not places:
        return []
    containers = {block: _container_of(block) for block in blocks}
    usual = _in_usual_containers(containers, members)
    first, last = places[0], places[-1]
    while first > 0 and blocks[first - 1] in usual:
        first -= 1
    while last + 1 < len(blocks) and blocks[last + 1] in usual:
        last += 1
    remaining = [block for block in blocks[first : last + 1] if not _is_bare_link(block, block in usual)]
    return _without_stray_ends(_before_afterword(_below(headline, remaining), containers), usual)


def _unwanted_boxes(layout: BlockLayout, region: Box, members: set[Block]) -> set[Box]:
    """Return the elements in a region that have a role, such as adverts, and all inside them.

    One with much of the clustered text stays: page builders name things carelessly.
    """
    before = [0.0, *accumulate(block.prose if block in members else 0 for block in layout.blocks)]
    most = _MOST_UNWANTED_SHARE * (before[region.end] - before[region.start])
    inside, unwanted = {region}, set()
    for box in layout.boxes:
        if box.parent in inside:
            inside.add(box)
            is_small = before[box.end] - before[box.start] <= most
            if box.parent in unwanted or (box.role and is_small):
                unwanted.add(box)
    return unwanted


def _in_usual_containers(containers: dict[Block, Container], members: set[Block]) -> set[Block]:
    """Return the blocks in the kind of container that holds much of the clustered text."""
    sizes: Counter[Container] = Counter()
    for block, container in containers.items():
        sizes[container] += block.size if block in members else 0
    least = _USUAL_SHARE * sizes.total()
    return {block for block, container in containers.items() if sizes[container] > least}


def _container_of(block: Block) -> Container:
    """Return the kind of element that holds a block together with other paragraphs."""
    box = block.box
    span = None
    for _ in range(_MOST_WRAPPERS):
        if box.parent and (box.tag in _TEXT_TAGS or box.end - box.start == 1 or (box.start, box.end) == span):
            if box.tag in ("table", "pre"):
                span = box.start, box.end  # These often have wrappers of their own, to scroll in.
            box = box.parent
    return box.tag, box.classes, box.depth


def _is_aside(block: Block) -> bool:
    if block.box.tag == "pre":  # Highlighters give lines of code such names as "comment".
        return False
    return (block.inline_role != 0 and block.size < _NOTE_SIZE) or phrases.points_elsewhere(block)


def _is_bare_link(block: Block, is_usual: bool) -> bool:
    """Tell whether a block is only a link. A heading is not, nor a name amid the text, as of a product in a list."""
    is_name = is_usual and block.box.tag in _TEXT_TAGS and block.size < _NAME_SIZE and not block.text.isupper()
    return block.link_share >= 0.8 and block.box.tag not in HEADINGS and not is_name


def _below(headline: Block | None, blocks: list[Block]) -> list[Block]:
    """Leave out what is above the headline, unless there is so much that the headline must be a wrong guess."""
    below = [block for block in blocks if headline is None or block.index > headline.index]
    return below if sum(block.size for block in below) > 0.8 * sum(block.size for block in blocks) else blocks


def _before_afterword(blocks: list[Block], containers: dict[Block, Container]) -> list[Block]:
    """End at a line such as "About the author", unless the text goes on after it in the same kind of container."""
    last_in = {containers[block]: block.index for block in blocks if block.prose > _LINE_SIZE}
    total = _prose(blocks)
    end = 0
    passed = 0.0
    for place, block in enumerate(blocks):
        passed += block.prose
        if block.prose > _LINE_SIZE:
            end = max(end, last_in[containers[block]])
        elif 0 < end < block.index and (role := phrases.role_announced_by(block)):
            # Such lines also stand under an opening paragraph. Only comments may be longer than the article.
            opens_comments = role == COMMENTS and block.box.tag in HEADINGS
            if opens_comments or passed > total / 2:
                return blocks[:place]
    return blocks


def _without_stray_ends(blocks: Sequence[Block], usual: set[Block]) -> list[Block]:
    """Drop credits, links and stray lines from both ends, and headings and appeals from the last."""

    def is_loose(block: Block) -> bool:
        is_stray = block not in usual and block.size < _LINE_SIZE and not phrases.ends_a_sentence(block)
        is_cell = block in usual and block.box.tag == "td" and block.box.end - block.box.start == 1
        return is_stray or block.link_share > MOSTLY_LINKS or (phrases.is_credit(block) and not is_cell)

    remaining = deque(blocks)
    while len(remaining) > 1 and is_loose(remaining[0]):
        remaining.popleft()
    while len(remaining) > 1 and (
        is_loose(remaining[-1]) or remaining[-1].box.tag in HEADINGS or phrases.is_appeal(remaining[-1])
    ):
        remaining.pop()
    return list(remaining)
