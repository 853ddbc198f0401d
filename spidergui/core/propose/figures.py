"""Numbers that are written over several elements, such as a price and its raised cents."""

import re
from itertools import islice

from selectolax.lexbor import LexborNode

from spidergui.core.propose.examples.finder import FinderCandidate
from spidergui.core.propose.paths import children, own_text, text_of
from spidergui.core.propose.selectors import ancestors, lasting_classes
from spidergui.core.read.document import Document

_NUMBER = re.compile(r"\d+(?:[.,^]\d+)*")
_MOST_PARTS = 12
_LONGEST_UNIT = 6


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
    seen, hides = numbers_in(text_of(parent, document)), document.source.styles.hides
    if numbers[0] in seen or hides(node):
        return False
    # Plain elements side by side may as well be two figures that a linked style sheet sets apart.
    written = [number for child in children(parent) for number in numbers_in(text_of(child, document))]
    return (
        _marks_in(seen) > _marks_in(written)
        or any(map(hides, children(parent)))
        or bool(numbers_in(own_text(parent)))
        or (len(written) > 2 and all(len(number) == 1 for number in written))
    )


def _marks_in(numbers: list[str]) -> int:
    return sum(not sign.isdecimal() for number in numbers for sign in number)


def finder_for_pieces(holder: LexborNode, document: Document) -> FinderCandidate | None:
    """Return a pattern for a number in pieces that has no element of its own, but stands among other things."""
    pieces = [child for child in children(holder) if is_part_of_number(child, document)]
    taken = {piece.mem_id for piece in pieces}
    others = (
        child for child in children(holder) if child.mem_id not in taken and not document.source.styles.hides(child)
    )
    if len(pieces) < 2 or all(len(text_of(other, document)) <= _LONGEST_UNIT for other in others):
        return None
    first, last = (re.escape(piece.tag or "") for piece in (pieces[0], pieces[-1]))
    named = "".join(rf"[^>]*\b{name}\b" for name in lasting_classes(pieces[0])[:1])
    rest = rf"(?:\s*<(?:{first}|{last})\b[^>]*>[\d.,\s]+</\w+>)"
    return FinderCandidate(regex=rf"(?i)<{first}\b{named}[^>]*>[^<]*\d[.,\s]*</{first}>{rest}{'*' if named else '+'}")


def whole_number(node: LexborNode, document: Document) -> LexborNode:
    """Return the element that has all of a number, given one that may have a piece of it."""
    for inner in reversed([node, *islice(ancestors(node), 2)]):
        if inner.parent is not None and is_part_of_number(inner, document):
            return inner.parent
    return node
