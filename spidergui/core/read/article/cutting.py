"""One walk of a tree, which cuts it into blocks at the edges of block-level elements."""

import re

from selectolax.lexbor import LexborNode

from spidergui.core.read.article.blocks import MOSTLY_LINKS, Block, Box, Edge, Layout
from spidergui.core.read.article.roles import role_of
from spidergui.core.read.markup import BLOCKS

_UNSEEN = frozenset(
    """head title script style template noscript iframe noembed noframes object svg canvas video audio select
    textarea datalist rp rt""".split()  # noqa: SIM905
)
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_HIDING_CLASS = re.compile(r"sr-only|screen-?reader|visually-?hidden", re.IGNORECASE)
_PUNCTUATION = re.compile(r"[.,;!?](?![^\s\"'”’)])|[。，、；！？،؟।]")
_UNPUNCTUATED = 0.3


def _size_of(text: str) -> int:
    return len(text.encode(errors="replace"))


def cut(root: LexborNode, *, with_hidden: bool) -> Layout:
    return _Cutter(root).layout(with_hidden)


class _Cutter:
    def __init__(self, root: LexborNode) -> None:
        self._box = Box(root, root.tag or "", "", 0, None, 0, 0)
        self._boxes = [self._box]
        self._blocks: list[Block] = []
        self._edge = Edge(root, True)
        self._parts: list[str] = []
        self._linked: list[str] = []
        self._links: list[LexborNode] = []
        self._link_awaits_text = False
        self._shared_role = -1  # Every bit, until some text lacks it.

    def layout(self, with_hidden: bool) -> Layout:
        root = self._box
        node, in_link, inline_role = root.node.first_child, False, 0
        above: list[tuple[LexborNode, bool, bool, int]] = []
        while node is not None or above:
            if node is None:
                node, is_box, in_link, inline_role = above.pop()
                if not in_link:
                    self._link_awaits_text = False
                if is_box:
                    self._close()
            elif (tag := node.tag or "-") == "-text":
                text = node.text_content or ""
                if not text.isspace():
                    self._shared_role &= inline_role
                    self._parts.append(text)
                    if in_link:
                        self._linked.append(text)
                        self._link_awaits_text = False
                elif self._parts:
                    self._parts.append(text)
            elif (
                tag[0] != "-"
                and tag not in _UNSEEN
                and not (_is_hidden(attributes := node.attributes) and not with_hidden)
            ):
                classes = attributes.get("class") or ""
                role = role_of(tag, f"{classes} {attributes.get('id') or ''} {attributes.get('role') or ''}")
                above.append((node, is_box := tag in BLOCKS, in_link, inline_role))
                if is_box:
                    self._open(node, tag, classes, role)
                    inline_role = 0
                else:
                    inline_role |= role
                    if tag == "a" and "href" in attributes:
                        in_link = self._link_awaits_text = True
                        self._links.append(node)
                node = node.first_child
                continue
            node = node.next
        self._close()
        return Layout(self._blocks, self._boxes)

    def _open(self, node: LexborNode, tag: str, classes: str, role: int) -> None:
        self._cut_at(Edge(node, True))
        self._box = Box(node, tag, classes, role, self._box, self._box.depth + 1, len(self._blocks))
        self._boxes.append(self._box)

    def _close(self) -> None:
        box = self._box
        self._cut_at(Edge(box.node, False))
        box.end = len(self._blocks)
        self._box = box.parent or box

    def _cut_at(self, edge: Edge) -> None:
        # A link around block-level elements belongs with the first text in it.
        carried = [self._links.pop()] if self._link_awaits_text else []
        if self._parts or self._links:
            text = " ".join("".join(self._parts).split())
            size = _size_of(text)
            linked = _size_of(" ".join(" ".join(self._linked).split()))
            link_share = min(linked / size, 1.0) if size else 1.0
            unlinked = 0 if link_share > MOSTLY_LINKS else size - linked
            self._blocks.append(
                Block(
                    index=len(self._blocks),
                    text=text,
                    links=self._links,
                    box=self._box,
                    edges=(self._edge, edge),
                    size=size,
                    link_share=link_share,
                    prose=unlinked * (1.0 if _PUNCTUATION.search(text) else _UNPUNCTUATED),
                    inline_role=max(self._shared_role, 0),
                )
            )
            self._parts, self._linked, self._shared_role = [], [], -1
            self._links = []
        self._links += carried
        self._edge = edge


def _is_hidden(attributes: dict[str, str | None]) -> bool:
    style, classes = attributes.get("style"), attributes.get("class")
    return bool(
        "hidden" in attributes or (style and _HIDING_STYLE.search(style)) or (classes and _HIDING_CLASS.search(classes))
    )
