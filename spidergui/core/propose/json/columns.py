"""The columns of JSON records: each plain value in them, however deep, with arrays joined."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from spidergui.core.propose.json.steps import EACH, Steps, entries, path_of
from spidergui.core.propose.lists import spread
from spidergui.core.propose.naming import unused
from spidergui.core.propose.proposal import Entry
from spidergui.core.read.json_text import spelled

_RECORDS_SEEN = 2000
_VALUES_SEEN = 500  # In one record.
_ENTRIES_SEEN = 5  # Of an array in a record.
_DEPTH = 6
_NOISE = ("__typename", "@context")
# Keys that only wrap a record's fields, and say nothing in a name.
_WRAPPERS = ("node", "nodes", "edges", "attributes", "properties", "fields", "_source", "data", "item", "rendered")
_ADDRESS = re.compile(r"https?://\S+")


class JsonColumn(NamedTuple):
    steps: Steps
    is_joined: bool
    example: Any = None

    def rule(self, parent: str) -> Entry:
        where = {"in": parent} if parent else {}
        return where | {"json": path_of(self.steps)} | ({"take": "joined"} if self.is_joined else {})

    @property
    def address(self) -> str:
        is_address = isinstance(self.example, str) and not self.is_joined and _ADDRESS.fullmatch(self.example)
        return str(self.example) if is_address else ""

    def name(self, taken: Collection[str], headers: Sequence[str] = ()) -> str:
        first = self.steps[0] if self.steps else ""
        words = [step for step in self.steps if isinstance(step, str)]
        if isinstance(first, int):
            words.insert(0, headers[first] if first < len(headers) else f"column_{first + 1}")
        short = [word for word in words if word not in _WRAPPERS] or words[-1:]
        names = ["_".join(word.strip("@$_ ") for word in one)[-40:].strip("_") or "value" for one in (short, words)]
        return unused(spelled(next((name for name in names if name not in taken), names[0])), taken)


def column_at(steps: Steps, value: Any, *, is_row: bool) -> JsonColumn:
    """Return the column of one value. Only in a record that is itself an array does an index tell what it means."""
    general = [EACH if isinstance(step, int) and (at or not is_row) else step for at, step in enumerate(steps)]
    if isinstance(value, list):
        general.append(EACH)
    is_joined = EACH in general
    if general.count(EACH) == 1 and general[-1] is EACH:  # A rule takes each entry of an array anyway.
        general.pop()
    return JsonColumn(tuple(general), is_joined, value)


def columns_in(records: Sequence[Any], without: Steps = ()) -> list[JsonColumn]:
    """Return the columns in the records' own order. One that is null in all may be filled on a later page."""
    found: dict[Steps, JsonColumn] = {}
    for record in spread(records, _RECORDS_SEEN):
        for steps, value in islice(_plain_values(record, (), without), _VALUES_SEEN):
            column = column_at(steps, value, is_row=True)
            if (known := found.setdefault(column.steps, column)) is not column:
                example = value if known.example in (None, "", []) else known.example
                found[column.steps] = JsonColumn(column.steps, known.is_joined or column.is_joined, example)
    holders = {steps[:length] for steps in found for length in range(len(steps))}
    return [one for one in found.values() if one.steps not in holders or one.example not in (None, "", [])]


def _plain_values(value: Any, steps: Steps, without: Steps) -> Iterator[tuple[Steps, Any]]:
    if not isinstance(value, dict | list) or value == [] or len(steps) == _DEPTH:
        yield steps, value
        return
    for key, entry in islice(entries(value), _ENTRIES_SEEN if steps and isinstance(value, list) else None):
        if key not in _NOISE and (*steps, key) != without:
            yield from _plain_values(entry, (*steps, key), without)
