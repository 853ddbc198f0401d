"""The signs by which a pager's links and buttons are known: their words, arrows, names and numbers."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile

from selectolax.lexbor import LexborNode

from spidergui.core.propose.nodes import ancestors, and_ancestors, class_and_id, own_text, sibling
from spidergui.core.propose.selectors import (
    Descent,
    Route,
    by_part,
    containing,
    named_steps,
    quoted,
    stable_classes,
    tag_of,
)
from spidergui.core.read.pager_words import (
    ARROW,
    BACK_ARROW,
    DOUBLE_ARROW,
    ELSEWHERE,
    ELSEWHERE_NAME,
    MORE,
    NEXT,
    NEXT_NAME,
    NUMBER,
    PAGER_NAME,
    plain_words,
)

POSITION = re.compile(r"\d\s*(?:of|/|von|sur|de)\s*\d|[共第]\s*\d+\s*[页頁条條]", re.IGNORECASE)
GAPS = ("…", "..")
_BOLD = re.compile(r"(?:\w+:has\()?(?:b|strong|em)\)?")
_LARGEST_BAR = 150  # Elements.
_REACH = 40


def pager_around(node: LexborNode) -> LexborNode | None:
    for above in islice(ancestors(node), 4):
        if above.tag != "body" and PAGER_NAME.search(f"{class_and_id(above)} {above.attrs.get('aria-label')}"):
            return above
    return None


def boxes_around(node: LexborNode) -> list[LexborNode]:
    """Return the nearest elements around a button that are small enough to be a bar of buttons."""
    nearest = (above for above in islice(ancestors(node), 3) if above.tag not in ("body", "html"))
    return list(takewhile(lambda box: len(list(islice(box.traverse(), _LARGEST_BAR))) < _LARGEST_BAR, nearest))


def text_around(node: LexborNode) -> str:
    texts = (box.text(separator=" ", strip=True) for box in reversed(boxes_around(node)))
    return next((text for text in texts if len(text) < 200), "")


def leads_elsewhere(node: LexborNode, text: str) -> bool:
    label = " ".join([text, *(node.attrs.get(name) or "" for name in ("title", "aria-label"))]).lower()
    if NEXT.fullmatch(plain_words(text)):  # Blogs give "Older posts" the class "previous".
        return "disabled" in class_and_id(node) or "disabled" in class_and_id(node.parent or node)
    names = " ".join(map(class_and_id, and_ancestors(node, 1))) + (node.attrs.get("rel") or "")
    return bool(ELSEWHERE.search(label) or BACK_ARROW.match(text) or ELSEWHERE_NAME.search(names))


def signs_of(node: LexborNode, text: str) -> Iterator[tuple[float, str]]:
    """Yield each sign that a link leads on: its weight, and a selector that tests for it."""
    tag = tag_of(node)
    if "next" in (node.attrs.get("rel") or "").lower().split():
        yield (2.25 if tag == "link" else 3), f"{tag}[rel~=next]"
    parts = node.css("*")[:5]
    for part in [*parts, *islice(ancestors(node), 1)]:
        for mark in [*(f".{name}" for name in stable_classes(part)), f"#{part.attrs.get('id') or ''}"]:
            if NEXT_NAME.search(mark):
                yield (2 if "next" in mark.lower() else 1.25), by_part(node, part, mark)
    for part in parts:
        for name in ("aria-label", "title", "alt"):
            if (label := part.attrs.get(name)) and NEXT.fullmatch(plain_words(label)):
                yield 3, by_part(node, part, f"[{name}={quoted(label)}]")
        if part.tag == "img" and NEXT_NAME.search(file := (part.attrs.get("src") or "").rpartition("/")[2]):
            yield 2, by_part(node, part, f"[src$={quoted(file)}]")
        if (own := own_text(part)) and (weight := weight_of(text)) and weight_of(own) == weight:
            words = max(re.findall(r"[^\W\d]+(?: [^\W\d]+)*", part.text(deep=False)), key=len, default=own)
            not_doubled = f":not({containing('>>')})" if own == ">" else ""
            yield weight, by_part(node, part, containing(words) + not_doubled)


def weight_of(text: str) -> float:
    words = plain_words(text)
    weights = ((NEXT, words, 3.5), (ARROW, text, 2.25), (DOUBLE_ARROW, text, 1.5), (MORE, words, 2))
    return next((weight for pattern, label, weight in weights if pattern.fullmatch(label)), 0)


def number_in(node: LexborNode | None) -> int | None:
    found = None if node is None else NUMBER.fullmatch(node.text().strip())
    return int(found[1]) if found else None


def unit_of(link: LexborNode) -> LexborNode:
    """Return the link, or the element that wraps nothing else, which stands in a row with the other numbers."""
    unit = link
    for above in islice(ancestors(link), 2):
        if sibling(unit) is None and sibling(unit, before=True) is None and not own_text(above).strip("[]| "):
            unit = above
    return unit


def beside(unit: LexborNode, *, before: bool) -> list[LexborNode]:
    """Return the elements on one side, nearest first."""
    found = [unit]
    while len(found) <= _REACH and (other := sibling(found[-1], before=before)) is not None:
        found.append(other)
    return found[1:]


def row_of(unit: LexborNode) -> list[LexborNode]:
    return [*reversed(beside(unit, before=True)), unit, *beside(unit, before=False)]


def is_among_numbers(node: LexborNode) -> bool:
    return sum(number_in(unit) is not None for unit in row_of(unit_of(node))) > 1


def no_captions(mark: str, marker: LexborNode) -> str:
    """Return a :not() for the captions, disabled links and gaps that look like the current page's marker."""
    alike = {node.mem_id for node in (marker.parent or marker).css(mark)}
    captions = [unit for unit in row_of(marker) if unit.mem_id in alike and number_in(unit) is None]
    texts = [] if _BOLD.fullmatch(mark) else list(GAPS)
    for caption in captions:
        # Its numbers change from page to page, as in "Page 1 of 9".
        words = [word for word in re.findall(r"[^\d\s]+", caption.text(separator=" ")) if word not in marker.text()]
        if words and not any(text in caption.text() for text in texts):
            texts.append(max(words, key=len))
    tests = ", ".join(map(containing, texts))
    is_wrapped = marker.tag == "li" or any(len(unit.css("*")) > 1 for unit in (marker, *captions))
    exclusion = f":not({tests}):not(:has({tests}))" if is_wrapped else f":not({tests})"
    return exclusion if texts else ""


def scoped(node: LexborNode, selectors: list[str], *, scoped_first: bool) -> list[str]:
    """Return each selector, alone and under each named element around a link or button."""
    around = filter(None, [pager_around(node), *islice(ancestors(node), 5)])
    named = [step for above in around if above.tag not in ("body", "html") for step in named_steps(above)[:2]]
    anchors = dict.fromkeys([*named, ""] if scoped_first else ["", *named])
    return [Route(anchor, [node], Descent.ANY_DEPTH, selector).css for selector in selectors for anchor in anchors]
