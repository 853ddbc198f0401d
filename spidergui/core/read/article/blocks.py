"""A tree cut into blocks: the runs of text and links between the edges of block-level elements."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from spidergui.core.read.article.roles import role_of
from spidergui.core.read.markup import BLOCKS

HEADINGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6"))

_UNSEEN = frozenset(
    """head title script style template noscript iframe noembed noframes object svg canvas video audio select
    textarea datalist rp rt""".split()  # noqa: SIM905
)
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_HIDING_CLASS = re.compile(r"sr-only|screen-?reader|visually-?hidden", re.IGNORECASE)
_PUNCTUATION = re.compile(r"[.,;!?](?![^\s\"'”’)])|[。，、；！？،؟।]")


@dataclass(slots=True, eq=False)
class Box:
    """An element, and the blocks in it: those from `start` up to `end`."""

    node: LexborNode
    tag: str
    classes: str
    role: int
    parent: "Box | None"
    depth: int
    start: int
    end: int = 0


class Edge(NamedTuple):
    node: LexborNode
    opens: bool


@dataclass(slots=True, eq=False)
class Block:
    index: int
    text: str
    links: list[LexborNode]
    box: Box  # The block-level element that it stands in.
    edges: tuple[Edge, Edge]  # The tags before and after it.
    size: int  # In bytes of UTF-8, by which a Chinese sentence weighs about as much as its English translation.
    link_share: float
    punctuation: int
    inline_role: int  # What inline elements say about all of its text.
    kept: bool = False


class Layout(NamedTuple):
    blocks: list[Block]
    boxes: list[Box]  # Parents first.


def size_of(text: str) -> int:
    return len(text.encode(errors="replace"))


def cut(root: LexborNode) -> Layout:
    return _Cutter(root).layout()


class _Cutter:
    def __init__(self, root: LexborNode) -> None:
        self._box = Box(root, root.tag or "", "", 0, None, 0, 0)
        self._boxes = [self._box]
        self._blocks: list[Block] = []
        self._edge = Edge(root, True)
        self._parts: list[str] = []
        self._linked: list[str] = []
        self._links: list[LexborNode] = []
        self._shared_role = -1

    def layout(self) -> Layout:
        root = self._box
        node, in_link, inline_role = root.node.first_child, False, 0
        above: list[tuple[LexborNode, bool, bool, int]] = []
        while node is not None or above:
            if node is None:
                node, is_box, in_link, inline_role = above.pop()
                if is_box:
                    self._close()
            elif (tag := node.tag or "-") == "-text":
                text = node.text_content or ""
                if not text.isspace():
                    self._shared_role &= inline_role
                    self._parts.append(text)
                    if in_link:
                        self._linked.append(text)
                elif self._parts:
                    self._parts.append(text)
            elif tag[0] != "-" and tag not in _UNSEEN and not _is_hidden(attributes := node.attributes):
                classes = attributes.get("class") or ""
                role = role_of(tag, f"{classes} {attributes.get('id') or ''} {attributes.get('role') or ''}")
                above.append((node, is_box := tag in BLOCKS, in_link, inline_role))
                if is_box:
                    self._open(node, tag, classes, role)
                else:
                    inline_role |= role
                    if tag == "a" and "href" in attributes:
                        in_link = True
                        self._links.append(node)
                node = node.first_child
                continue
            node = node.next
        self._close()
        return Layout(self._blocks, self._boxes)

    def _open(self, node: LexborNode, tag: str, classes: str, role: int) -> None:
        # A link around block-level elements belongs with the first text in it.
        wraps = bool(self._links) and not self._parts and _is_around(self._links[-1], node)
        carried = [self._links.pop()] if wraps else []
        self._cut_at(Edge(node, True))
        self._links += carried
        self._box = Box(node, tag, classes, role, self._box, self._box.depth + 1, len(self._blocks))
        self._boxes.append(self._box)

    def _close(self) -> None:
        box = self._box
        self._cut_at(Edge(box.node, False))
        box.end = len(self._blocks)
        self._box = box.parent or box

    def _cut_at(self, edge: Edge) -> None:
        if self._parts or self._links:
            text = " ".join("".join(self._parts).split())
            size = size_of(text)
            linked = size_of(" ".join(" ".join(self._linked).split()))
            self._blocks.append(
                Block(
                    index=len(self._blocks),
                    text=text,
                    links=self._links,
                    box=self._box,
                    edges=(self._edge, edge),
                    size=size,
                    link_share=min(linked / size, 1.0) if size else 1.0,
                    punctuation=len(_PUNCTUATION.findall(text)),
                    inline_role=max(self._shared_role, 0),
                )
            )
            self._parts, self._linked, self._links, self._shared_role = [], [], [], -1
        self._edge = edge


def _is_around(link: LexborNode, node: LexborNode) -> bool:
    return (parent := node.parent) is not None and parent.mem_id == link.mem_id


def _is_hidden(attributes: dict[str, str | None]) -> bool:
    style, classes = attributes.get("style"), attributes.get("class")
    return bool(
        "hidden" in attributes or (style and _HIDING_STYLE.search(style)) or (classes and _HIDING_CLASS.search(classes))
    )
