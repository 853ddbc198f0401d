"""One walk of a tree, which cuts it into blocks at the edges of block-level elements."""

import re

from selectolax.lexbor import LexborNode

from spidergui.core.read.article.blocks import MOSTLY_LINKS, Block, BlockLayout, Box, Edge
from spidergui.core.read.article.roles import HIDDEN, role_of
from spidergui.core.read.digits import TextRun, join_runs
from spidergui.core.read.markup import BLOCKS
from spidergui.core.read.styles import Styles

_UNSEEN = frozenset(
    """head title script style template noscript iframe noembed noframes object svg canvas video audio select
    textarea datalist rp rt""".split()
)
_PUNCTUATION = re.compile(r"[.,;!?](?![^\s\"'”’)])|[。，、；！？،؟।]")
_UNPUNCTUATED = 0.3


def cut(root: LexborNode, styles: Styles, *, with_hidden: bool) -> BlockLayout:
    """This loop meets every node of the page and takes most of an article's time, so it makes few calls."""
    box = Box(root, root.tag or "", "", 0, None, 0, 0)
    boxes, run = [box], _Run(styles)
    blocks = run.blocks
    edge = (root, True)
    node, in_link, inline_role = root.first_child, False, 0
    above: list[tuple[LexborNode, bool, bool, int]] = [(root, True, False, 0)]
    while above:
        if node is None:
            node, is_box, in_link, inline_role = above.pop()
            if run.link_awaits_text and not in_link:
                run.link_awaits_text = False
            if is_box:
                if run.parts or run.links:
                    run.end(box, (edge, (node, False)))
                edge = (node, False)
                box.end = len(blocks)
                box = box.parent or box
        elif (tag := node.tag or "-") == "-text":
            text = node.text_content or " "
            if not text.isspace():
                run.add((text, node), in_link, inline_role)
            elif run.parts:
                run.parts.append((" ", node))
        elif tag[0] != "-" and tag not in _UNSEEN:
            attributes = node.attributes
            role = role_of(tag, attributes)
            if with_hidden:
                role &= ~HIDDEN
            elif styles.may_hide(tag, attributes) and styles.hides(node):
                role |= HIDDEN
            if not role & HIDDEN:
                above.append((node, is_box := tag in BLOCKS, in_link, inline_role))
                if is_box:
                    if run.parts or run.links:
                        run.end(box, (edge, (node, True)))
                    edge, inline_role = (node, True), 0
                    box = Box(node, tag, attributes.get("class") or "", role, box, box.depth + 1, len(blocks))
                    boxes.append(box)
                else:
                    inline_role |= role
                    if tag == "a" and "href" in attributes:
                        in_link = run.link_awaits_text = True
                        run.links.append(node)
                node = node.first_child
                continue
        node = node.next
    return BlockLayout(blocks, boxes)


class _Run:
    """The text and links since the latest edge."""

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
        carried = [self.links.pop()] if self.link_awaits_text else []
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
            self.parts, self._linked, self._shared_role = [], [], 0
        self.links = carried
