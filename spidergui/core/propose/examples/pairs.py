"""The label and value pairs of a page: in a dl, a table of two columns, or as "Label: value"."""

import re
from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborNode

from spidergui.core.propose.examples.candidates import Search, Spot
from spidergui.core.propose.examples.fields import DetailField, is_content
from spidergui.core.propose.examples.labels import COLONS, LONGEST_LABEL, name_from
from spidergui.core.propose.examples.text import PageText, TextNode, folded
from spidergui.core.propose.paths import sibling
from spidergui.core.propose.selectors import ancestors
from spidergui.core.read.markup import BLOCKS
from spidergui.core.read.pieces import Span

_LONGEST_VALUE = 300
_INLINE_PAIR = re.compile(r"([^\W\d][^:：<>,.，。!?]{0,23})(?:：|:(?=\s|&nbsp;|[^\x00-\x7f]))(?:\s|&nbsp;)*(?=\S)")
_BETWEEN_PAIRS = re.compile(
    r"(?:\s|&nbsp;)*[|｜·•](?:\s|&nbsp;)*(?=[^\W\d][\w ]{0,23}[:：])"
    r"|(?<![:：\s;])(?:\s|&nbsp;)+(?=[\u3400-\u9fff]{2,4}[:：])"
)


def labelled_fields(search: Search) -> Iterator[DetailField]:
    page = search.page
    for run in (part for whole in page.runs for part in _facts_in(page, whole)):
        found = _pair_at(page, run)
        # In a link, "Minister: no new taxes" is another page's headline.
        if found is None or not is_content(node := page.holder(run.start, run.end)) or _is_in_link(node):
            continue
        label, spot = found
        text = page.text_in(spot.place)
        if 0 < len(text) <= _LONGEST_VALUE and not text.endswith(COLONS):
            name = name_from(label)
            finders = sorted(search.finders(spot, page.document.whole, name, text), key=lambda one: one.cost)
            # Only the label says what a value is. By its position, another page would give something else.
            word = max(re.findall(r"[^\W\d_]+", label), key=len).removesuffix("s")
            yield DetailField(
                name,
                [one for one in finders if word in one.css + one.regex][:12],
                text,
                is_doubtful=_is_prose(label, text),
            )


def _facts_in(page: PageText, run: TextNode) -> list[TextNode]:
    """One line may hold several pairs, as "Source: Reuters | Author: Ann Lee" does."""
    source = page.source.text
    if run.end - run.start > 2 * _LONGEST_VALUE or not _INLINE_PAIR.match(source, run.start, run.end):
        return [run]
    cuts = (edge for found in _BETWEEN_PAIRS.finditer(source, run.start, run.end) for edge in found.span())
    edges = [run.start, *cuts, run.end]
    return [TextNode(*place, page.text_in(place)) for place in zip(edges[::2], edges[1::2], strict=True)]


def _pair_at(page: PageText, run: TextNode) -> tuple[str, Spot] | None:
    """Return the label that a run is or begins with, and the place of its value."""
    written = page.source.text[run.start : run.end]
    if inline := _INLINE_PAIR.match(written):
        is_label = len(inline[1].split()) <= 3 and "&" not in inline[1]
        return (inline[1], _spot(page, (run.start + inline.end(), run.end))) if is_label else None
    if len(run.text) > LONGEST_LABEL or len(run.text.split()) > 4 or not run.text[0].isalpha():
        return None
    node = page.holder(run.start, run.end)
    box = next((one for one in [node, *islice(ancestors(node), 3)] if one.tag in BLOCKS), node)
    has_colon = run.text.endswith(COLONS)
    is_alone, beside = page.length_of(box) == len(folded(run.text)), sibling(box)
    if is_alone and has_colon and (beside is None or beside.tag not in BLOCKS):
        box = next(ancestors(box), box)
    elif is_alone:
        if beside is None or not (has_colon or _is_term(box, beside)):
            return None
        inside = page.runs_in(page.place_of(beside))
        return (run.text, _spot(page, (page.runs[inside[0]].start, page.runs[inside[-1]].end))) if inside else None
    if not has_colon:
        return None
    # The value runs on to the end of the line, or to the next label.
    end, line = page.place_of(box)[1], list[TextNode]()
    for later in page.runs[page.run_at(run.start) + 1 : page.run_at(run.start) + 30]:
        gap = page.source.text[run.end : later.start]
        if later.start >= end or later.text.endswith(COLONS) or (line and "<br" in gap.lower()):
            break
        line.append(later)
    return (run.text, _spot(page, (line[0].start, line[-1].end))) if line else None


def _is_in_link(node: LexborNode) -> bool:
    return any(one.tag == "a" and "href" in one.attrs for one in [node, *islice(ancestors(node), 3)])


def _is_prose(label: str, value: str) -> bool:
    """A glossary's entry, or a sentence that ends in a colon, looks like a pair but is seldom on the next page."""
    return label[0].islower() or len(label.split()) > 3 or len(value) > 120


def _spot(page: PageText, place: Span) -> Spot:
    node = page.holder(*place)
    return Spot(place, node, "element" if page.length_of(node) == len(folded(page.text_in(place))) else "part", 0)


def _is_term(box: LexborNode, beside: LexborNode) -> bool:
    if box.tag in ("th", "td") and box.parent is not None:
        return beside.tag == "td" and len(list(islice(box.parent.iter(), 3))) == 2
    return box.tag == "dt" and beside.tag == "dd"
