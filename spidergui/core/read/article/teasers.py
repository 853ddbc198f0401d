"""Lists of other pages, told by their shape."""

from collections import defaultdict
from collections.abc import Sequence

from spidergui.core.read.article.blocks import MOSTLY_LINKS, Block, BlockLayout, Box

_MOST_BLOCKS = 10
_FEWEST_ALIKE = 3
_SUMMARY_SIZE = 80
_TITLE_SIZE = 20


def teasers_in(layout: BlockLayout) -> set[Box]:
    """Return the elements that stand in a row of their like, each with a linked title and at most one paragraph."""
    rows: defaultdict[tuple[Box | None, str], list[Box]] = defaultdict(list)
    for box in layout.boxes:
        if (
            2 <= box.end - box.start <= _MOST_BLOCKS
            and box.tag not in ("tr", "p")
            and _is_teaser(layout.blocks[box.start : box.end])
        ):
            rows[box.parent, box.tag].append(box)
    return {box for row in rows.values() if len(row) >= _FEWEST_ALIKE for box in row}


def _is_teaser(blocks: Sequence[Block]) -> bool:
    summaries = [block for block in blocks if block.size > _SUMMARY_SIZE and block.link_share < MOSTLY_LINKS]
    return len(summaries) <= 1 and any(block.link_share > 0.9 and block.size > _TITLE_SIZE for block in blocks)
