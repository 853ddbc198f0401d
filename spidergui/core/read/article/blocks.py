"""Cutting a page into blocks, the runs of text and links that a reader sees as paragraphs."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from spidergui.core.read.markup import BLOCKS
from spidergui.core.read.styles import Styles
from spidergui.core.read.visible_text import TextRun, join_runs

# Bits, and plain integers because each element of each page is tested.
FURNITURE = 1  # Menus, adverts, buttons and teasers.
COMMENTS = 2
NOTE = 4  # About the article, but not its text: captions, bylines, tags.
TEASER = 8  # Recognised by shape, and not by name.
HIDDEN = 16  # Named as text for screen readers.

HEADINGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6"))
MOSTLY_LINKS = 0.6

_UNSEEN = frozenset(
    """head title script style template noscript iframe noembed noframes object svg canvas video audio select
    textarea datalist rp rt""".split()
)
_PUNCTUATION = re.compile(r"[.,;!?](?![^\s\"'”’)])|[。，、；！？،؟।]")
_UNPUNCTUATED = 0.3

_MOST_BLOCKS = 10
_FEWEST_ALIKE = 3
_SUMMARY_SIZE = 80
_TITLE_SIZE = 20


def _table(words_by_role: dict[int, str]) -> dict[str, int]:
    return {word: role for role, words in words_by_role.items() for word in words.split()}


_BY_TAG = _table({FURNITURE: "nav aside footer dialog menu form button label", NOTE: "figcaption"})
_BY_WORD = _table(
    {
        FURNITURE: """nav navbar navigation menu breadcrumb breadcrumbs crumb crumbs sidebar aside footer foot
            complementary contentinfo ad ads advert advertisement advertising sponsor sponsored promo banner cta
            share sharing social related recommend recommended recommendations popular trending teaser newsletter
            subscribe subscription signup login cookie cookies consent modal popup dialog pagination pager toolbar
            toc copyright btn button""",
        COMMENTS: "comment comments cmt cmts commentlist replies respond",
        NOTE: """caption credit credits byline author authors bio meta date timestamp tags disclaimer disclosure""",
    }
)
_LONGEST_NAMES = 500
_HIDING_NAME = re.compile(r"sr-only|screen-?reader|visually-?hidden")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# Generated names spell "ad" by chance.
_HASH = re.compile(r"(?<![^-_])(?=[a-f]*\d)[\da-f]{4,}(?![^-_])")
# Such a class tells what an element has or is filed under, and not what it is.
_DESCRIBING = re.compile(r"(?:^|[-_])(?:has|with|no|is|tag|category)[-_]|[:\[]")


@dataclass(slots=True, eq=False)
class Box:
    """An element, and the blocks in it: those from `start` up to `end`."""

    node: LexborNode
    tag: str
    classes: str
    role: int
    parent: "Box | None" = field(repr=False)
    depth: int
    start: int
    end: int = 0

    def holds(self, block: "Block") -> bool:
        return self.start <= block.index < self.end


Edge = tuple[LexborNode, bool]  # An element's start tag if true, else its end tag.


@dataclass(slots=True, eq=False)
class Block:
    """The text and links between two tags of block-level elements."""

    index: int
    text: str
    links: list[LexborNode]
    box: Box  # The block-level element that it stands in.
    edges: tuple[Edge, Edge]  # The tags before and after it.
    size: int  # In bytes of UTF-8, by which a Chinese sentence weighs about as much as its English translation.
    link_share: float
    prose: float  # Its size without links, and far less if it has no punctuation.
    inline_role: int  # What inline elements say about all of its text.
    kept: bool = False  # Whether it is part of the article.


class BlockLayout(NamedTuple):
    """A page's blocks, and the elements that hold them."""

    blocks: list[Block]
    boxes: list[Box]  # Parents first.


def cut_into_blocks(root: LexborNode, styles: Styles, *, with_hidden: bool) -> BlockLayout:
    """Cut the text under an element into blocks.

    This loop meets every node of the page and takes most of an article's time, so it makes few calls.
    """
    box = Box(root, root.tag or "", "", 0, None, 0, 0)
    boxes = [box]
    builder = _BlockBuilder(styles)
    blocks = builder.blocks
    edge = (root, True)
    node = root.first_child
    in_link = False
    inline_role = 0
    above: list[tuple[LexborNode, bool, bool, int]] = [(root, True, False, 0)]
    while above:
        if node is None:
            node, is_box, in_link, inline_role = above.pop()
            if builder.link_awaits_text and not in_link:
                builder.link_awaits_text = False
            if is_box:
                if builder.parts or builder.links:
                    builder.end(box, (edge, (node, False)))
                edge = (node, False)
                box.end = len(blocks)
                box = box.parent or box
        elif (tag := node.tag or "-") == "-text":
            text = node.text_content or " "
            if not text.isspace():
                builder.add((text, node), in_link, inline_role)
            elif builder.parts:
                builder.parts.append((" ", node))
        elif tag[0] != "-" and tag not in _UNSEEN:
            attributes = node.attributes
            role = _role_of(tag, attributes)
            if with_hidden:
                role &= ~HIDDEN
            elif styles.may_hide(tag, attributes) and styles.hides(node):
                role |= HIDDEN
            if not role & HIDDEN:
                is_box = tag in BLOCKS
                above.append((node, is_box, in_link, inline_role))
                if is_box:
                    if builder.parts or builder.links:
                        builder.end(box, (edge, (node, True)))
                    edge = (node, True)
                    inline_role = 0
                    box = Box(node, tag, attributes.get("class") or "", role, box, box.depth + 1, len(blocks))
                    boxes.append(box)
                else:
                    inline_role |= role
                    if tag == "a" and "href" in attributes:
                        in_link = builder.link_awaits_text = True
                        builder.links.append(node)
                node = node.first_child
                continue
        node = node.next
    return BlockLayout(blocks, boxes)


class _BlockBuilder:
    """Collects the text and links since the latest edge, and makes a block of them at the next."""

    def __init__(self, styles: Styles) -> None:
        self._styles = styles
        self.blocks: list[Block] = []
        self.parts: list[TextRun] = []
        self.links: list[LexborNode] = []
        self.link_awaits_text = False
        self._linked: list[str] = []
        self._shared_role = 0

    def add(self, part: TextRun, in_link: bool, inline_role: int) -> None:
        self._shared_role = self._shared_role & inline_role if self.parts else inline_role
        self.parts.append(part)
        if in_link:
            self._linked.append(part[0])
            self.link_awaits_text = False

    def end(self, box: Box, edges: tuple[Edge, Edge]) -> None:
        # A link around block-level elements belongs with the first text in it.
        pending_links = [self.links.pop()] if self.link_awaits_text else []
        if self.parts or self.links:
            text = join_runs(self.parts, self._styles)
            size = len(text.encode())
            linked = len(" ".join(" ".join(self._linked).split()).encode()) if self._linked else 0
            link_share = linked / size if linked < size else 1.0
            prose = 0.0
            if link_share <= MOSTLY_LINKS:
                prose = (size - linked) * (1.0 if _PUNCTUATION.search(text) else _UNPUNCTUATED)
            self.blocks.append(
                Block(len(self.blocks), text, self.links, box, edges, size, link_share, prose, self._shared_role)
            )
            self.parts = []
            self._linked = []
            self._shared_role = 0
        self.links = pending_links


def _role_of(tag: str, attributes: dict[str, str | None]) -> int:
    """Return the role bits that an element's tag, classes, id and ARIA role give it."""
    role = _BY_TAG.get(tag, 0)
    if attributes:
        # A heading's id is mostly its own words, for links to point at.
        for key in ("class", "role") if tag in HEADINGS else ("class", "id", "role"):
            if key in attributes and (names := attributes[key]):
                role |= _role_of_names(names[:_LONGEST_NAMES])
    return role


@lru_cache(maxsize=4096)
def _role_of_names(names: str) -> int:
    role = 0
    for name in names.split():
        role |= _role_of_name(name)
    return role


@lru_cache(maxsize=8192)
def _role_of_name(name: str) -> int:
    role = HIDDEN if _HIDING_NAME.search(name.lower()) else 0
    if not _DESCRIBING.search(name):
        for word in _WORD.findall(_HASH.sub("", name)):
            role |= _BY_WORD.get(word.lower(), 0)
    return role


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
