"""The lists of records in a JSON value, the likeliest first."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from spidergui.core.propose.json.steps import EACH, Steps, entries, path_of, plain
from spidergui.core.propose.lists import spread
from spidergui.core.propose.naming import unused
from spidergui.core.propose.proposal import Entry

_DEPTH = 12
_KEYS_SEEN = 300
_RECORDS_OPENED = 200
_CONTENT = re.compile(
    r"data|items|results?|records|hits|rows|\w*list|edges|nodes|content|docs|features|entries|values?"
)
_FURNITURE = re.compile(
    r"included|\w*facets?|links|errors|warnings|filters|aggregations|buckets|columns|fields|headers?|meta|metadata"
    r"|breadcrumbs?|menus?|navigation|sort\w*|pagination|paging|navigatepagenums|ads|banners"
)
_FIGURE = re.compile(r"-?[\d.,]+")


@dataclass(frozen=True)
class RecordList:
    steps: Steps  # To the array or object that holds them, from the top or from each record of `outer`.
    values: list[Any]
    score: float
    ending: str = ""  # What the path needs after the steps.
    headers: tuple[str, ...] = ()  # For records that are arrays.
    keys: tuple[str, ...] = ()  # For records that an object holds.
    outer: "RecordList | None" = None

    @property
    def outermost(self) -> "RecordList":
        return self.outer or self

    def rules(self, parent: str, taken: Container[str]) -> dict[str, Entry]:
        """Return the rule that takes each record, after that of the outer list."""
        rules = self.outer.rules(parent, taken) if self.outer else {}
        parent = next(iter(rules), parent)
        # Arrays that a projection gathers are still one inside the other.
        path = path_of((*self.steps, EACH) if EACH in self.steps and not self.ending else self.steps) + self.ending
        if self.ending:
            path = path.removeprefix("@").removeprefix(".")
        name = unused("subitem" if self.outer else "item", taken)
        return rules | {name: ({"in": parent} if parent else {}) | {"json": path, "take": "each"}}


def find_records(value: Any) -> list[RecordList]:
    found = list(_lists_in(value, (), None))
    for outer in sorted(found, key=lambda one: -one.score)[:3]:
        found += _inner_lists(outer)
    return sorted(found, key=lambda one: -one.score)


def _lists_in(value: Any, steps: Steps, holder: Any) -> Iterator[RecordList]:
    records = _as_records(value, steps, holder)
    if records:
        yield records
    # An array of unlike things, such as [{"page": 1}, [...]], is only a wrapper.
    if len(steps) < _DEPTH and (records is None or (records.keys and len(records.values) < 4)):
        for key, entry in islice(entries(value), _KEYS_SEEN if isinstance(value, dict) else 5):
            if isinstance(entry, dict | list):
                yield from _lists_in(entry, (*steps, key), value)


def _as_records(value: Any, steps: Steps, holder: Any) -> RecordList | None:
    values = [entry for _, entry in entries(value) if entry is not None]
    sample = spread(values, 50)
    kinds = {type(one) if isinstance(one, dict | list) else str for one in sample}
    if not values or (len(kinds) > 1 and len(values) < 5):
        return None
    kind = Counter(type(one) for one in sample).most_common(1)[0][0]
    if isinstance(value, dict):
        is_keyed = kinds == {dict} and _are_alike(sample) and (len(values) > 2 or any(map(str.isdigit, "".join(value))))
        return RecordList(steps, values, 0.8 * _score(steps, values), ".*", keys=tuple(value)) if is_keyed else None
    if kind is list:
        return _table(steps, values, holder)
    if all(isinstance(one, dict) and isinstance(one.get("node"), dict) for one in sample):
        nodes = [one.get("node") for one in values if isinstance(one, dict)]
        return RecordList(steps, nodes, _score(steps, nodes), "[].node")
    return RecordList(steps, values, _score(steps, values))


def _table(steps: Steps, rows: list[Any], holder: Any) -> RecordList:
    first, score = rows[0] if isinstance(rows[0], list) else [], _score(steps, rows)
    if first and all(isinstance(one, dict) for one in first):  # Records in batches.
        records = [one for row in rows if isinstance(row, list) for one in row]
        return RecordList(steps, records, _score(steps, records), "[]")
    for key, beside in islice(entries(holder), _KEYS_SEEN):
        if (
            re.search("col|field|head|title|label", plain(key))
            and isinstance(beside, list)
            and len(beside) == len(first)
        ):
            names = [
                one.get("name") or one.get("label") or one.get("id") if isinstance(one, dict) else one for one in beside
            ]
            if all(isinstance(name, str) for name in names):
                return RecordList(steps, rows, score, headers=tuple(map(str, names)))
    if len(rows) > 2 and all(isinstance(cell, str) and cell for cell in first) and len(set(first)) == len(first):
        below = [row for row in rows[1:20] if isinstance(row, list) and len(row) == len(first)]
        has_figures = any(all(_FIGURE.fullmatch(str(cell)) for cell in column) for column in zip(*below, strict=True))
        if has_figures and not any(map(_FIGURE.fullmatch, first)):
            return RecordList(steps, rows[1:], score, "[1:]", tuple(first))
    return RecordList(steps, rows, score)


def _inner_lists(outer: RecordList) -> Iterator[RecordList]:
    """The lines of an order are details of it. But a lone wrapper, or a mere heading, is there for its list."""
    opened = [one for one in spread(outer.values, _RECORDS_OPENED) if isinstance(one, dict)]
    by_way: defaultdict[tuple[Steps, str], list[Any]] = defaultdict(list)
    for record in opened:
        for inner in _lists_in(record, (), None):
            if not inner.keys and inner.steps and isinstance(inner.values[0], dict):
                by_way[inner.steps, inner.ending] += inner.values
    own = {plain(key) for record in opened for key, entry in record.items() if not isinstance(entry, list)}
    for (steps, ending), values in islice(by_way.items(), 10):
        inner = RecordList(steps, values, _score(steps, values) * len(outer.values) / len(opened), ending)
        if len(outer.values) == 1 and "id" not in own and not outer.ending and outer.steps.count(EACH) == 0:
            yield replace(inner, steps=(*outer.steps, EACH, *steps))
        else:
            is_heading = len(own) <= 2 and _width(values) > 2 and "id" not in own
            yield replace(inner, outer=outer, score=inner.score if is_heading else min(inner.score, 0.9 * outer.score))


def _are_alike(objects: list[dict[str, Any]]) -> bool:
    counts = Counter(key for one in objects for key in one)
    return sum(count for count in counts.values() if count > len(objects) / 2) > 0.7 * counts.total()


def _width(values: list[Any]) -> float:
    def fields(value: Any, depth: int) -> int:
        if depth and (isinstance(value, dict) or (depth == 2 and isinstance(value, list))):
            return sum(fields(entry, depth - 1) for _, entry in islice(entries(value), 30))
        return 1

    sample = spread(values, 10)
    return min(sum(fields(one, 2) for one in sample) / len(sample), 20)


def _score(steps: Steps, values: list[Any]) -> float:
    """Many wide records count most, and then what the list is called."""
    names = [plain(step) for step in steps if isinstance(step, str)]
    score: float = len(values) ** 0.7 * _width(values) * (1 if isinstance(values[0], dict | list) else 0.3)
    if any(map(_FURNITURE.fullmatch, names)):
        return score / 20
    return score * 3 if not names or _CONTENT.fullmatch(names[-1]) else score
