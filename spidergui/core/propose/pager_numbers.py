"""Rows of page numbers, and the link in them that follows the current page."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise

from selectolax.lexbor import LexborNode

from spidergui.core.propose import pager_words as words
from spidergui.core.propose.pager_links import (
    NUMBER,
    Candidate,
    address_of,
    counts_on,
    differ_in_one_number,
    names_of,
    pager_around,
    plain,
    rules_for,
)
from spidergui.core.propose.paths import named_steps, own_text, selectors_for, sibling
from spidergui.core.propose.proposal import Entry
from spidergui.core.propose.selectors import ancestors, quoted, tag_of
from spidergui.core.read.document import Document

_AFTER_BARE_NUMBER = r""">(?:[\s|\[]|&nbsp;)*\d+(?:[\s|\]]|&nbsp;)*<a [^>]*?href=["']([^"']*)[^>]*>\W*\d"""
_LAST_NUMBER = re.compile(r"(?<![\d/])(\d{1,5})\W*$")
_GAPS = ("…", "..")
_BOLD = re.compile(r"(?:\w+:has\()?(?:b|strong|em)\)?")
_LINKED_GAP = 'a[href]:is(:lexbor-contains("…"), :lexbor-contains(".."))'
_REACH = 40
_MOST_LINKS = 30  # A table may have thousands of linked numbers in a row.


def numbered_links(document: Document) -> list[Candidate]:
    """Return the links whose number follows that of the current page."""
    found = [(node, *before) for node in document.source.tree.css("a[href]") if (before := _number_before(node))]
    found.sort(key=lambda one: pager_around(one[0]) is None)
    candidates = (_candidate(*one, document) for one in found)
    return list(islice(filter(None, candidates), _MOST_LINKS))


def linked_gaps(document: Document) -> list[Candidate]:
    """Return the links that are only dots. They get no selector, since the way back looks the same."""
    nodes = [node for node in document.source.tree.css(_LINKED_GAP) if not plain(node.text())][:_MOST_LINKS]
    return [Candidate(node, url, 0, []) for node in nodes if (url := address_of(node, document))]


def at_end_of_block(onward: Candidate, document: Document) -> Candidate | None:
    """With no number after the current one, "Next" may lead to the next block, and skip all of that block later."""
    before = [unit for unit in _beside(_unit_of(onward.node), before=True) if _number_in(unit) is not None][:4]
    for marker, earlier in pairwise(before):
        if _number_in(marker) == (_number_in(earlier) or 0) + 1 and _is_link(earlier, document):
            rules = _rules_after(marker, earlier, document)
            if rules or not _is_link(marker, document):
                return Candidate(onward.node, onward.url, onward.score, rules + _every_link(earlier), onward.url)
    following = {(_number_in(unit) or 0) + 1: unit for unit in before}
    for number in map(
        int, re.findall(r"(?<!\S)\d{1,5}(?!\S)", own_text(before[0].parent or before[0]) if before else "")
    ):
        if number in following:  # The current page is bare text.
            return Candidate(onward.node, onward.url, onward.score, _every_link(following[number]))
    return None


def addresses_beside(link: LexborNode, document: Document, *, before: bool) -> set[str]:
    units = (unit for unit in _beside(_unit_of(link), before=before) if _number_in(unit) is not None)
    return {address_of(other, document) for unit in units for other in unit.css("a")}


def _number_in(node: LexborNode | None) -> int | None:
    found = None if node is None else NUMBER.fullmatch(node.text().strip())
    return int(found[1]) if found else None


def _unit_of(link: LexborNode) -> LexborNode:
    """Return the link, or the element that wraps nothing else, which stands in a row with the other numbers."""
    unit = link
    for above in islice(ancestors(link), 2):
        if sibling(unit) is None and sibling(unit, before=True) is None and not own_text(above).strip("[]| "):
            unit = above
    return unit


def _beside(unit: LexborNode, *, before: bool) -> list[LexborNode]:
    """Return the elements on one side, nearest first."""
    found = [unit]
    while len(found) <= _REACH and (other := sibling(found[-1], before=before)) is not None:
        found.append(other)
    return found[1:]


def _row_of(unit: LexborNode) -> list[LexborNode]:
    return [*reversed(_beside(unit, before=True)), unit, *_beside(unit, before=False)]


def _is_link(unit: LexborNode, document: Document) -> bool:
    return any(address_of(link, document) for link in unit.css("a"))


def _number_before(link: LexborNode) -> tuple[LexborNode, LexborNode] | None:
    """Return a numbered link's unit, and the element or text before it that has the number one less."""
    if not (number := _number_in(link)) or number < 2:
        return None
    unit = _unit_of(link)
    marker = sibling(unit, before=True)
    texts = [unit.prev]
    if marker is not None and not plain(marker.text()):
        texts.append(marker.prev)
        marker = sibling(marker, before=True)
    if marker is not None and _number_in(marker) == number - 1:
        return unit, marker
    for text in texts:
        ending = _LAST_NUMBER.search(text.text()[-20:]) if text is not None and text.is_text_node else None
        if text is not None and ending and int(ending[1]) == number - 1:
            return unit, text
    return None


def _candidate(link: LexborNode, unit: LexborNode, marker: LexborNode, document: Document) -> Candidate | None:
    if not (url := address_of(link, document)):
        return None
    is_in_pager, counting = pager_around(unit) is not None, counts_on(document.url, url)
    score = 1.5 + (is_in_pager + counting) * 1.5
    score += _number_in(link) == 2 and _number_in(sibling(unit)) == 3 and unit.tag != "td"
    if marker.is_text_node:
        is_plain = (
            _number_in(marker) is not None
            and (marker.next or marker).mem_id == unit.mem_id
            and not _has_jump(unit, url, document)
        )
        rules = [{"regex": _AFTER_BARE_NUMBER, "follow": "next"}] if is_plain else _every_link(unit)
        return Candidate(link, url, min(score, 3), rules)
    rules = _rules_after(marker, unit, document)
    is_current = bool(rules) or not _is_link(marker, document) or _is_first_of_links(marker, document)
    if is_current and (is_in_pager or counting == 1):
        rules += _every_link(unit)
    return Candidate(link, url, min(score, 3.25), rules, _bridge(unit, url, document)) if rules else None


def _is_first_of_links(marker: LexborNode, document: Document) -> bool:
    """Page 1 often has two addresses, so that its own number leads elsewhere, as all the others do."""
    if _number_in(marker) != 1:
        return False
    units = [unit for unit in _row_of(marker) if _number_in(unit) is not None]
    has_bare_number = marker.parent is not None and any(map(str.isdecimal, own_text(marker.parent).split()))
    is_alike = len({names_of(unit) for unit in units[1:]}) == 1
    return is_alike and not has_bare_number and all(_is_link(unit, document) for unit in units)


def _has_jump(unit: LexborNode, url: str, document: Document) -> bool:
    """Tell whether a link without a number leads further on, perhaps to the next block of pages."""
    unnumbered = (other for other in _beside(unit, before=False) if _number_in(other) is None)
    return any(differ_in_one_number(url, address_of(link, document)) for one in unnumbered for link in one.css("a"))


def _bridge(unit: LexborNode, url: str, document: Document) -> str:
    """Return where the first link without a number leads, if a gap parts it from the numbers that end the block."""
    later = _beside(unit, before=False)
    gaps = (place for place, one in enumerate(later) if one.text().strip().startswith(_GAPS))
    if (gap := next(gaps, None)) is None or _is_link(later[gap], document):
        return ""
    known = {url, *addresses_beside(unit, document, before=False)}
    unnamed = (one for one in later[gap:] if not words.ELSEWHERE.search(one.text().lower()))
    addresses = (address_of(link, document) for one in unnamed for link in one.css("a"))
    return next((other for other in addresses if other not in known and differ_in_one_number(url, other)), "")


def _every_link(unit: LexborNode) -> list[Entry]:
    """The last resort follows all the links of the pager. The crawl fetches each page once."""
    boxes = [box for box in (unit.parent, pager_around(unit)) if box is not None and box.tag not in ("body", "html")]
    # "Per page: 10 20 50" may stand in the pager too, so the nearer box comes first.
    scopes = (scope for box in boxes for scope in islice(selectors_for(box), 12))
    return [{"css": f"{scope} a", "attr": "href", "take": "each", "follow": "next"} for scope in scopes]


def _rules_after(marker: LexborNode, usual: LexborNode, document: Document) -> list[Entry]:
    """Return rules for the link after the current page's marker. `usual` is the linked number beside it."""
    neighbours = (sibling(marker), sibling(marker, before=True))
    combinator = "+" if any(one is not None and one.mem_id == usual.mem_id for one in neighbours) else "+ * +"
    target = "a" if usual.tag == "a" else f"{tag_of(usual)} a"
    marks = _marks(marker, usual, document)
    exact = (mark if is_sure else mark + _no_captions(mark, marker) for mark, is_sure in marks)
    selectors = [f"{mark} {combinator} {target}" for mark in exact]
    return rules_for(usual, selectors, scoped_first=True) if selectors else []


def _marks(marker: LexborNode, usual: LexborNode, document: Document) -> Iterator[tuple[str, bool]]:
    """Yield selectors for what sets the current page's number apart, and whether each can mean nothing else."""
    tag, common = tag_of(marker), {name for part in usual.css("*") for name in names_of(part).split()}
    is_link = _is_link(marker, document)
    for part in marker.css("*")[:4]:
        form = tag + "{}" if part.mem_id == marker.mem_id else f"{tag}:has({{}})"
        for name in (part.attrs.get("class") or "").split():
            is_sure = bool(words.CURRENT_NAME.fullmatch(name))
            if name not in common and (is_sure or (not is_link and name.isalpha())):
                yield form.replace("{}", f".{name}"), is_sure
        if part.attrs.get("aria-current") not in (None, "false"):
            yield form.replace("{}", f"[aria-current={quoted(part.attrs['aria-current'] or '')}]"), True
        if part.tag in ("b", "strong", "em") and not usual.css_first(part.tag):
            yield tag if part.mem_id == marker.mem_id else form.replace("{}", part.tag), False
    if not marker.css_first("a[href]"):
        unlinked = ":not([href])" if tag == "a" else ":not(:has([href]))" if tag == usual.tag else ""
        yield (named_steps(marker, with_id=False) or [tag])[0] + unlinked, False
    elif not is_link and marker.css_first('a[href="#"]'):
        yield 'a[href="#"]' if tag == "a" else f'{tag}:has([href="#"])', False


def _no_captions(mark: str, marker: LexborNode) -> str:
    """Leave out what looks like the marker but is a caption, a disabled link, or a gap that later pages have."""
    alike = {node.mem_id for node in (marker.parent or marker).css(mark)}
    captions = [unit for unit in _row_of(marker) if unit.mem_id in alike and _number_in(unit) is None]
    texts = [] if _BOLD.fullmatch(mark) else list(_GAPS)
    for caption in captions:
        # Its numbers change from page to page, as in "Page 1 of 9".
        pieces = [piece for piece in re.findall(r"[^\d\s]+", caption.text(separator=" ")) if piece not in marker.text()]
        if pieces and not any(text in caption.text() for text in texts):
            texts.append(max(pieces, key=len))
    tests = ", ".join(f":lexbor-contains({quoted(text)})" for text in texts)
    is_wrapped = marker.tag == "li" or any(len(unit.css("*")) > 1 for unit in (marker, *captions))
    if not texts:
        return ""
    return f":not({tests})" + (f":not(:has({tests}))" if is_wrapped else "")
