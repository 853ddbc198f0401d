"""From clusters to the blocks of the article."""

from spidergui.core.read.article.blocks import Block, Box, Layout
from spidergui.core.read.article.clusters import Point, clusters_of, prose_in
from spidergui.core.read.article.roles import UNWANTED


def main_blocks(layout: Layout) -> list[Block]:
    total = sum(map(prose_in, layout.blocks))
    roles: dict[Box | None, int] = {None: 0}
    for box in layout.boxes:
        is_wrapper = box.end - box.start > len(layout.blocks) / 2
        roles[box] = roles[box.parent] | (0 if is_wrapper else box.role & UNWANTED)
    points = [Point(block, weight, roles[block.box]) for block in layout.blocks if (weight := prose_in(block))]
    clusters = clusters_of(points) or [points]
    if not total:
        return []
    best = max(clusters, key=lambda cluster: sum(point.weight * (0.1 if point.role else 1) for point in cluster))
    span = layout.blocks[best[0].block.index : best[-1].block.index + 1]
    return [block for block in span if roles[block.box] == best[0].role and block.link_share < 0.8]
