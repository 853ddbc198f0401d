"""Numbers that are written over several elements, such as a price and its raised cents."""

import re
from itertools import islice

from selectolax.lexbor import LexborNode

from spidergui.core.propose.paths import children, own_text, text_of
from spidergui.core.propose.selectors import ancestors
from spidergui.core.read.document import Document

_NUMBER = re.compile(r"\d+(?:[.,^]\d+)*")
_MOST_PARTS = 12


def numbers_in(text: str) -> list[str]:
    return _NUMBER.findall(text)


def is_part_of_number(node: LexborNode, document: Document) -> bool:
    """Tell whether an element's number is only a piece of the one that a reader sees there."""
    numbers = numbers_in(text_of(node, document)) if node.tag not in ("td", "th", "li", "tr") else []
    parent = node.parent
    if len(numbers) != 1 or parent is None or len(list(islice(parent.iter(), _MOST_PARTS + 1))) > _MOST_PARTS:
        return False
    if len(children(parent)) == 1 and not own_text(parent):
        return False
    return numbers[0] not in numbers_in(text_of(parent, document)) and not document.source.styles.hides(node)


def whole_number(node: LexborNode, document: Document) -> LexborNode:
    """Return the element that has all of a number, given one that may have a piece of it."""
    for inner in reversed([node, *islice(ancestors(node), 2)]):
        if inner.parent is not None and is_part_of_number(inner, document):
            return inner.parent
    return node
