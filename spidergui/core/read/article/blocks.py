"""Blocks, the runs of text and links that a reader sees as paragraphs, and the elements around them."""

from dataclasses import dataclass, field
from typing import NamedTuple

from selectolax.lexbor import LexborNode

HEADINGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6"))
MOSTLY_LINKS = 0.6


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
    index: int
    text: str
    links: list[LexborNode]
    box: Box  # The block-level element that it stands in.
    edges: tuple[Edge, Edge]  # The tags before and after it.
    size: int  # In bytes of UTF-8, by which a Chinese sentence weighs about as much as its English translation.
    link_share: float
    prose: float  # Its size without links, and far less if it has no punctuation.
    inline_role: int  # What inline elements say about all of its text.
    kept: bool = False


class BlockLayout(NamedTuple):
    blocks: list[Block]
    boxes: list[Box]  # Parents first.
