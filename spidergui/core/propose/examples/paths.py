"""Weighing the selectors for an example value: each gets a cost for how much it leaves to chance."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile

from selectolax.lexbor import LexborNode

from spidergui.core.propose.examples.finder import FinderCandidate
from spidergui.core.propose.examples.labels import Label, echoes, labels_before, words_of
from spidergui.core.propose.examples.text import PageText
from spidergui.core.propose.lists import cells_of
from spidergui.core.propose.selectors import (
    ancestors,
    child_path,
    containing,
    element_names,
    place_among_its_kind,
    tag_of,
)
from spidergui.core.read.fragments import Element, Fragment

_LEVELS = 12
_LABEL_LEVELS = 5
_MANY_SIBLINGS = 200
_TAG_COSTS = {"h1": 0.8, "title": 4, "time": 4, "address": 4}
_OTHER_TAG_COST = 5
_NAME_COSTS = {"itemprop": 1, "id": 2, "class": 2.5}
_OTHER_NAME_COST = 2.4
_LOOKS = re.compile(
    r"(?:^|[-_])(?:col|row|left|right|center|bold|small|large|big|flex|grid|inline|clear|none|[mp][tblrxy]?-\d)"
    r"(?:$|[-_\d])"
)
Step = tuple[str, float]


class Paths:
    """The selectors that lead to elements from one fragment: the page, or a row of a list."""

    def __init__(self, page: PageText, within: Fragment, column: str, value: str) -> None:
        self._page = page
        self._column = column
        self._value_words = words_of(value) - words_of(column)
        self._bounds = within.place() or (0, 0)
        self._is_page = within is page.document.whole
        self._scope = within.node.mem_id if isinstance(within, Element) else None

    def to(self, node: LexborNode) -> Iterator[FinderCandidate]:
        """Yield the finders that may lead to an element, in no order."""
        if node.mem_id == self._scope:
            yield FinderCandidate(":scope", cost=3)
            return
        chain = self._chain(node)
        own = self.steps(node)
        yield from (FinderCandidate(step, cost=cost) for step, cost in own)
        for level, above in enumerate(chain[1:], 1):
            for anchor, anchor_cost in self.steps(above)[:2]:
                for tail, cost in self._descents(chain[:level]):
                    # Two names say more than either, but there are also two that may change.
                    yield FinderCandidate(
                        anchor + tail, cost=max(anchor_cost, cost) + 0.2 * min(anchor_cost, cost) + level / 10
                    )
        for label in labels_before(self._page, self._page.place_of(node)[0], self._bounds[0], self._column):
            yield from self.from_label(label, node)
        whole_way = child_path(chain, by_position=True)
        yield FinderCandidate(whole_way if self._scope is None else f"> {whole_way}", cost=9 + len(chain) / 2)
        row = node.parent
        if node.tag in ("td", "th") and row is not None and self._scope in (None, row.mem_id) and not self._is_page:
            yield from (FinderCandidate(cell=number, cost=2.2) for number in self._columns_of(node, row))

    def to_holder(self, node: LexborNode, start: int) -> Iterator[FinderCandidate]:
        """Yield selectors for an element by a label that is inside it, before the value."""
        for label in labels_before(self._page, start, self._page.place_of(node)[0], self._column):
            if label.text in label.node.text(deep=False):
                test = containing(label.text)
                is_own = label.node.mem_id == node.mem_id
                yield FinderCandidate(
                    tag_of(node) + (test if is_own else f":has({tag_of(label.node)}{test})"), cost=label.cost
                )

    def steps(self, node: LexborNode) -> list[Step]:
        """Return the selectors that describe an element by itself, best first."""
        tag = tag_of(node)
        steps: list[Step] = [(tag, _TAG_COSTS.get(tag, _OTHER_TAG_COST))]
        for name in element_names(node):
            steps.append((name.selector, _NAME_COSTS.get(name.attribute, _OTHER_NAME_COST) + self._bias(name.value)))
        return sorted(steps, key=lambda step: step[1])[:4]

    def from_label(self, label: Label, node: LexborNode) -> Iterator[FinderCandidate]:
        # The selector compares text as it is written, where a space may be a line end or a no-break space.
        written = label.node.text(deep=False)
        whole = label.text if label.text in written else max(label.text.split(), key=len)
        # Another page may count differently, or have "Authors:" for "Author:".
        stem = max(re.split(r"\d+", whole), key=len).strip(" :：")
        for words, extra in {whole: 0.3, re.sub(r"(?<=[a-z]{3})s$", "", stem) or whole: 0}.items():
            yield from (finder.dearer(extra) for finder in self._from_words(words, label, node))

    def _from_words(self, words: str, label: Label, node: LexborNode) -> Iterator[FinderCandidate]:
        own = [node, *islice(ancestors(node), _LABEL_LEVELS)]
        theirs = [label.node, *islice(ancestors(label.node), _LABEL_LEVELS)]
        levels = {one.mem_id: level for level, one in enumerate(own)}
        height = next((level for level, one in enumerate(theirs) if one.mem_id in levels), None)
        if height is None or not (depth := levels[theirs[height].mem_id]):
            return
        start = tag_of(label.node) + containing(words)
        if height == 0:
            for tail, cost in self._descents(own[:depth]):
                inside = ":scope" + containing(words) if label.node.mem_id == self._scope else start
                yield FinderCandidate(inside + tail, cost=label.cost + cost / 8)
            return
        before, branch = theirs[height - 1], own[depth - 1]
        if (
            _is_among_many(branch)
            and before.tag == branch.tag
            and before.attrs.get("class") == branch.attrs.get("class")
        ):
            return  # The text belongs to another item of a list.
        if height > 1:
            start = f"{tag_of(before)}:has({'> ' * (height == 2)}{start})"
        for joint, joint_cost in ((" + ", 0), (" ~ ", 1))[: 1 if _is_among_many(branch) else 2]:
            for tail, cost in self._descents(own[: depth - 1]) if depth > 1 else [("", 0.0)]:
                total = label.cost + joint_cost + cost / 8 + (height + depth) / 10
                yield FinderCandidate(start + joint + tag_of(branch) + tail, cost=total)

    def _chain(self, node: LexborNode) -> list[LexborNode]:
        def is_inside(above: LexborNode) -> bool:
            return above.mem_id != self._scope and self._page.place_of(above)[0] >= self._bounds[0]

        return [node, *takewhile(is_inside, islice(ancestors(node), _LEVELS))]

    def _descents(self, chain: Sequence[LexborNode]) -> list[Step]:
        """Return the ways from just above a chain of elements down to its first."""
        ways = [(f" {step}", min(cost, 3 + len(chain) / 4)) for step, cost in self.steps(chain[0])]
        if len(chain) <= 5 and not any(map(_is_among_many, chain)):
            counted = sum(place_among_its_kind(node) > 1 for node in chain)
            ways.append((f" > {child_path(chain)}", 3.3 + len(chain) / 4))
            ways.append((f" > {child_path(chain, by_position=True)}", 4 + len(chain) / 4 + 1.5 * counted))
        return ways

    def _bias(self, name: str) -> float:
        """Return the extra cost of a name.

        One that repeats the value belongs to this page alone, and one about looks tells little.
        """
        is_the_value = not self._value_words.isdisjoint(words_of(name))
        doubt = 5 * is_the_value + 1.5 * bool(_LOOKS.search(name)) + any(map(str.isdigit, name))
        return doubt - 1.5 * echoes(name, self._column)

    def _columns_of(self, cell: LexborNode, row: LexborNode) -> Iterator[int]:
        cells = enumerate(cells_of(row, self._page.document), 1)
        return (number for number, found in cells if found is not None and found.mem_id == cell.mem_id)


def _is_among_many(node: LexborNode) -> bool:
    """Tell whether selectors that count or look back over its siblings, in quadratic time, would be too slow."""
    return node.parent is not None and next(islice(node.parent.iter(), _MANY_SIBLINGS, None), None) is not None
