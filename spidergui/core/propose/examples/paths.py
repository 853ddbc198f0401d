"""Ranking the selectors for an example value: each gets a cost for how much it leaves to chance."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile

from selectolax.lexbor import LexborNode

from spidergui.core.propose.examples.finder import FinderCandidate
from spidergui.core.propose.examples.labels import Label, echoes, labels_before, words_of
from spidergui.core.propose.examples.text import PageText
from spidergui.core.propose.lists import cells_of
from spidergui.core.propose.selectors import (
    Descent,
    LabelRoute,
    Route,
    ancestors,
    by_part,
    containing,
    element_names,
    place_among_its_kind,
    routes_from_ancestors,
    routes_from_label,
    tag_of,
)
from spidergui.core.read.fragments import Element, Fragment

_LEVELS = 12
_LONGEST_CHILD_PATH = 5
_MANY_SIBLINGS = 200
_TAG_COSTS = {"h1": 0.8, "title": 4, "time": 4, "address": 4}
_OTHER_TAG_COST = 5
_NAME_COSTS = {"itemprop": 1, "id": 2, "class": 2.5}
_OTHER_NAME_COST = 2.4
_LOOKS = re.compile(
    r"(?:^|[-_])(?:col|row|left|right|center|bold|small|large|big|flex|grid|inline|clear|none|[mp][tblrxy]?-\d)"
    r"(?:$|[-_\d])"
)
StepCosts = dict[str, float]  # By selector, cheapest first.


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
        chain, steps = self._chain(node), self.steps(node)
        yield from (FinderCandidate(step, cost=cost) for step, cost in steps.items())
        yield from self._from_ancestors(chain, steps)
        for label in labels_before(self._page, self._page.place_of(node)[0], self._bounds[0], self._column):
            yield from self._from_label(label, node, steps)
        whole_way = Route("", chain, Descent.BY_POSITION).css
        yield FinderCandidate(whole_way if self._scope is None else f"> {whole_way}", cost=9 + len(chain) / 2)
        row = node.parent
        if node.tag in ("td", "th") and row is not None and self._scope in (None, row.mem_id) and not self._is_page:
            for number, cell in enumerate(cells_of(row, self._page.document), 1):
                if cell is not None and cell.mem_id == node.mem_id:
                    yield FinderCandidate(cell=number, cost=2.2)

    def to_holder(self, node: LexborNode, start: int) -> Iterator[FinderCandidate]:
        """Yield selectors for an element by a label that is inside it, before the value."""
        for label in labels_before(self._page, start, self._page.place_of(node)[0], self._column):
            if label.text in label.node.text(deep=False):
                yield FinderCandidate(by_part(node, label.node, containing(label.text)), cost=label.cost)

    def steps(self, node: LexborNode) -> StepCosts:
        """Return the best selectors that describe an element by itself."""
        tag = tag_of(node)
        costs = {tag: _TAG_COSTS.get(tag, _OTHER_TAG_COST)}
        for name in element_names(node):
            costs[name.selector] = _NAME_COSTS.get(name.attribute, _OTHER_NAME_COST) + self._bias(name.value)
        return {step: costs[step] for step in sorted(costs, key=costs.__getitem__)[:4]}

    def _from_ancestors(self, chain: list[LexborNode], steps: StepCosts) -> Iterator[FinderCandidate]:
        anchors = {above.mem_id: self.steps(above) for above in chain[1:]}
        endings = _with_tag(steps, chain[0])
        for route in routes_from_ancestors(chain, lambda above: islice(anchors[above.mem_id], 2), endings):
            if (cost := _descent_cost(route, steps)) is not None:
                level = len(route.chain)
                lower, higher = sorted((cost, anchors[chain[level].mem_id][route.anchor]))
                # Two names say more than either, but there are also two that may change.
                yield FinderCandidate(route.css, cost=higher + 0.2 * lower + level / 10)

    def _from_label(self, label: Label, node: LexborNode, steps: StepCosts) -> Iterator[FinderCandidate]:
        # The selector compares text as it is written, where a space may be a line end or a no-break space.
        written = label.node.text(deep=False)
        whole = label.text if label.text in written else max(label.text.split(), key=len)
        # Another page may count differently, or have "Authors:" for "Author:".
        stem = max(re.split(r"\d+", whole), key=len).strip(" :：")
        singular = re.sub(r"(?<=[a-z]{3})s$", "", stem) or whole
        for words, extra in {whole: 0.3, singular: 0}.items():
            for found in routes_from_label(label.node, words, node, _with_tag(steps, node), self._scope):
                if (cost := _descent_cost(found.route, steps)) is not None and _suits_siblings(found):
                    total = label.cost + (not found.is_adjacent) + cost / 8 + found.levels / 10
                    yield FinderCandidate(found.route.css, cost=total + extra)

    def _chain(self, node: LexborNode) -> list[LexborNode]:
        def is_inside(above: LexborNode) -> bool:
            return above.mem_id != self._scope and self._page.place_of(above)[0] >= self._bounds[0]

        return [node, *takewhile(is_inside, islice(ancestors(node), _LEVELS))]

    def _bias(self, name: str) -> float:
        """Return the extra cost of a name.

        One that repeats the value belongs to this page alone, and one about looks tells little.
        """
        is_the_value = not self._value_words.isdisjoint(words_of(name))
        doubt = 5 * is_the_value + 1.5 * bool(_LOOKS.search(name)) + any(map(str.isdigit, name))
        return doubt - 1.5 * echoes(name, self._column)


def _with_tag(steps: StepCosts, node: LexborNode) -> list[str]:
    return list(dict.fromkeys([*steps, tag_of(node)]))


def _descent_cost(route: Route, steps: StepCosts) -> float | None:
    """Return the cost of a route's way down from its anchor, or None if it is not worth trying."""
    chain = route.chain
    if not chain:
        return 0
    if route.descent is Descent.ANY_DEPTH:
        return min(steps[route.step], 3 + len(chain) / 4) if route.step in steps else None
    ends_in_name = route.step not in ("", tag_of(chain[0]))
    if ends_in_name or len(chain) > _LONGEST_CHILD_PATH or any(map(_is_among_many, chain)):
        return None
    if route.descent is Descent.BY_TAGS:
        return 3.3 + len(chain) / 4
    return 4 + len(chain) / 4 + 1.5 * sum(place_among_its_kind(node) > 1 for node in chain)


def _suits_siblings(found: LabelRoute) -> bool:
    """Among many siblings, accept only a label right before the value that is no item of the same list."""
    label, value = found.label_branch, found.branch
    if label is None or not _is_among_many(value):
        return True
    return found.is_adjacent and (label.tag != value.tag or label.attrs.get("class") != value.attrs.get("class"))


def _is_among_many(node: LexborNode) -> bool:
    """Tell whether selectors that count or look back over its siblings, in quadratic time, would be too slow."""
    return node.parent is not None and next(islice(node.parent.iter(), _MANY_SIBLINGS, None), None) is not None
