"""A JSON sample as the lines of a tree. They are kept as arrays, which pass quickly between processes."""

import re
from array import array
from bisect import bisect_right
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from spidergui.core.job.model import Job
from spidergui.core.read.document import Document
from spidergui.core.read.json_text import Span

MOST_LINES = 1_000_000
_numbers = partial(array, "i")


@dataclass(frozen=True)
class JsonLines:
    """One line for each value, in the order of the text. The first is the whole."""

    keys: list[str | int] = field(default_factory=list)
    starts: "array[int]" = field(default_factory=_numbers)
    ends: "array[int]" = field(default_factory=_numbers)
    parents: "array[int]" = field(default_factory=_numbers)
    sizes: "array[int]" = field(default_factory=_numbers)  # Entries in an object or array, and -1 for a plain value.

    def line_at(self, offset: int) -> int:
        """Return the last line that begins at or before an offset."""
        return max(bisect_right(self.starts, offset) - 1, 0)

    def past(self, line: int) -> int:
        """Return the first line after all that is in this one."""
        return self.line_at(self.ends[line] - 1) + 1

    def above(self, line: int) -> list[int]:
        """Return the lines that this one is in, innermost first."""
        found = []
        while (line := self.parents[line]) >= 0:
            found.append(line)
        return found

    def find(self, text: str, wanted: str, first: int) -> int | None:
        """Return the next line whose key or value has a text, however it is escaped. The search wraps round."""
        pattern = re.compile("".join(map(_escaped_or_not, wanted)), re.IGNORECASE)
        before = min(first, len(self.keys)) - 1
        start = 0
        if before >= 0:
            start = self.ends[before] if self.sizes[before] < 0 else self.starts[before] + 1
        if not (found := pattern.search(text, start) or pattern.search(text)):
            return None
        line = self.line_at(found.start())
        is_in_value = self.sizes[line] < 0 and found.start() < self.ends[line]
        return min(line + (not is_in_value), len(self.keys) - 1)


def _escaped_or_not(character: str) -> str:
    """Return a pattern for a character in each way that JSON can write it."""
    units = character.encode("utf-16-be", "surrogatepass").hex()
    escaped = "".join(rf"\\u{units[at : at + 4]}" for at in range(0, len(units), 4))
    slash = r"\\?" if character in '/"\\' else ""
    return (
        re.escape(character)
        if character.isascii() and character.isalnum()
        else f"(?:{slash}{re.escape(character)}|{escaped})"
    )


def lines_of(_: Job, document: Document) -> JsonLines:
    """Return the lines of a JSON sample, or none for another page."""
    lines, source = JsonLines(), document.json
    if source is None:
        return lines
    waiting: list[tuple[Span, str | int, Any, int]] = [(source.span_of(source.value) or (0, 0), "", source.value, -1)]
    while waiting and len(lines.keys) < MOST_LINES:
        (start, end), key, value, parent = waiting.pop()
        if isinstance(value, dict | list):
            line, holder = len(lines.keys), value
            # A key that stands twice has the place of its last value.
            inner = sorted(((span, name) for name, span in source.spans_in(value).items()), reverse=True)
            waiting += [(span, name, holder[name], line) for span, name in inner]  # type: ignore[index]
        lines.keys.append(key)
        lines.starts.append(start)
        lines.ends.append(end)
        lines.parents.append(parent)
        lines.sizes.append(len(value) if isinstance(value, dict | list) else -1)
    return lines
