"""What stays of the article's region: the clustered blocks, what lies between them, and little at the ends."""

from collections import Counter, deque
from collections.abc import Sequence
from itertools import accumulate

from spidergui.core.read.article import phrases
from spidergui.core.read.article.blocks import HEADINGS, MOSTLY_LINKS, Block, BlockLayout, Box
from spidergui.core.read.article.roles import COMMENTS

_TEXT_TAGS = HEADINGS.union("p li ul ol dl dd dt blockquote pre td th tr thead tbody table".split())
_MOST_WRAPPERS = 8
_USUAL_SHARE = 0.2
_MOST_UNWANTED_SHARE = 0.3
_NAME_SIZE = 60
_LINE_SIZE = 100
_NOTE_SIZE = 300

Home = tuple[str, str, int]


def trimmed(layout: BlockLayout, region: Box, members: set[Block], headline: Block | None) -> list[Block]:
    """`members` are the clustered blocks."""
    unwanted = _unwanted_boxes(layout, region, members)
    blocks = [
        block
        for block in layout.blocks[region.start : region.end]
        if block.text and block is not headline and block.box not in unwanted and not _is_aside(block)
    ]
    places = [place for place, block in enumerate(blocks) if block in members]
    if not places:
        return []
    homes = {block: _home(block) for block in blocks}
    at_home = _at_home(homes, members)
    first, last = places[0], places[-1]
    while first > 0 and blocks[first - 1] in at_home:
        first -= 1
    while last + 1 < len(blocks) and blocks[last + 1] in at_home:
        last += 1
    kept = [block for block in blocks[first : last + 1] if not _is_bare_link(block, block in at_home)]
    return _without_loose_ends(_before_afterword(_below(headline, kept), homes), at_home)


def _unwanted_boxes(layout: BlockLayout, region: Box, members: set[Block]) -> set[Box]:
    """Believe an element's role unless it holds much of the clustered text: page builders name things carelessly."""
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


def _at_home(homes: dict[Block, Home], members: set[Block]) -> set[Block]:
    """Return the blocks in the kind of container that holds much of the clustered text."""
    sizes: Counter[Home] = Counter()
    for block, home in homes.items():
        sizes[home] += block.size if block in members else 0
    least = _USUAL_SHARE * sizes.total()
    return {block for block, home in homes.items() if sizes[home] > least}


def _home(block: Block) -> Home:
    box, span = block.box, None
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


def _is_bare_link(block: Block, at_home: bool) -> bool:
    """A linked heading stays, and so does a linked name amid the text, as of a product in a list."""
    is_name = at_home and block.box.tag in _TEXT_TAGS and block.size < _NAME_SIZE and not block.text.isupper()
    return block.link_share >= 0.8 and block.box.tag not in HEADINGS and not is_name


def _below(headline: Block | None, blocks: list[Block]) -> list[Block]:
    """Leave out what is above the headline, unless there is so much that the headline must be a wrong guess."""
    below = [block for block in blocks if headline is None or block.index > headline.index]
    return below if sum(block.size for block in below) > 0.8 * sum(block.size for block in blocks) else blocks


def _before_afterword(blocks: list[Block], homes: dict[Block, Home]) -> list[Block]:
    """End at a line such as "About the author", unless the text goes on after it in the same kind of container."""
    last_in = {homes[block]: block.index for block in blocks if block.prose > _LINE_SIZE}
    end, passed, total = 0, 0.0, sum(block.prose for block in blocks)
    for place, block in enumerate(blocks):
        passed += block.prose
        if block.prose > _LINE_SIZE:
            end = max(end, last_in[homes[block]])
        elif 0 < end < block.index and (role := phrases.role_announced_by(block)):
            # Such lines also stand under an opening paragraph. Only comments may be longer than the article.
            opens_comments = role == COMMENTS and block.box.tag in HEADINGS
            if opens_comments or passed > total / 2:
                return blocks[:place]
    return blocks


def _without_loose_ends(blocks: Sequence[Block], at_home: set[Block]) -> list[Block]:
    def is_loose(block: Block) -> bool:
        is_stray = block not in at_home and block.size < _LINE_SIZE and not phrases.ends_a_sentence(block)
        is_cell = block in at_home and block.box.tag == "td" and block.box.end - block.box.start == 1
        return is_stray or block.link_share > MOSTLY_LINKS or (phrases.is_credit(block) and not is_cell)

    kept = deque(blocks)
    while len(kept) > 1 and is_loose(kept[0]):
        kept.popleft()
    while len(kept) > 1 and (is_loose(kept[-1]) or kept[-1].box.tag in HEADINGS or phrases.is_appeal(kept[-1])):
        kept.pop()
    return list(kept)
