"""The text that a reader sees in an element."""

from selectolax.lexbor import LexborNode

from spidergui.core.read.digits import BLOCK_EDGE, TextRun, join_runs
from spidergui.core.read.markup import BLOCKS, SHOWN_RAW
from spidergui.core.read.styles import Styles

_NO_TEXT = frozenset(("script", "style", "template", "iframe", "noembed", "noframes"))
_SPACED = BLOCKS | SHOWN_RAW


def shown_text(root: LexborNode, styles: Styles, without: int = 0) -> str:
    """Return an element's text, less what is hidden inside it and the element whose `mem_id` is `without`."""
    runs: list[TextRun] = []
    above: list[tuple[LexborNode, bool, bool]] = []
    node, is_visible = None if root.tag in _NO_TEXT else root.first_child, True
    while node is not None or above:
        if node is None:
            node, is_spaced, is_visible = above.pop()
            if is_spaced:
                runs.append(BLOCK_EDGE)
        elif (tag := node.tag or "-") == "-text":
            if is_visible:
                runs.append((node.text_content or "", node))
        elif tag[0] != "-" and tag not in _NO_TEXT and not (without and node.mem_id == without):
            is_in_doubt = not is_visible or styles.may_hide(tag, node.attributes)
            if not (is_in_doubt and styles.is_removed(node)):
                above.append((node, is_spaced := tag in _SPACED, is_visible))
                if is_spaced:
                    runs.append(BLOCK_EDGE)
                if is_in_doubt:
                    is_visible = styles.is_visible(node, inherited=is_visible)
                node = node.first_child
                continue
        node = node.next
    return join_runs(runs, styles)
