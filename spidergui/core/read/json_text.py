"""JSON as text: reading it without changing a value, and finding where each value stands."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from spidergui.core.lazy import lazy

Span = tuple[int, int]

# What sites put before their JSON: a guard against being run as a script, a JSONP call, or an old way to hide it.
_LEAD = re.compile(
    r"""(?:\s++|\)\]\}',?|for\s?\(;;\);|while\s?\(1\);|/\*.*?\*/|(?://\s*)?<!\[CDATA\[|<!--)*+
        (?:[\w$.]++\s*+\(\s*+|(?:(?:var|let|const)\s++)?[\w$.]++\s*+=\s*+)?(?=[\[{])""",
    re.VERBOSE | re.DOTALL,
)
_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[\[\]{}]|[^\s\[\]{},:"]++', re.DOTALL)
_HALF_PAIR = re.compile(r"[\ud800-\udfff]")
_LONGEST_WHOLE_NUMBER = 300


def _fraction(written: str) -> float | str:
    """A number that a float would round stays the text that it was."""
    number = float(written)
    is_exact = len(written) < 16 and "e" not in written.lower()
    return number if is_exact or (len(written) < 40 and Decimal(repr(number)) == Decimal(written)) else written


def _whole_number(written: str) -> int | str:
    return int(written) if len(written) < _LONGEST_WHOLE_NUMBER else written


_decode = json.JSONDecoder(strict=False, parse_float=_fraction, parse_int=_whole_number, parse_constant=str).raw_decode


def spelled(value: Any) -> str:
    """Return a value as a cell's text."""
    text = value if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False)
    return text if text.isascii() else _HALF_PAIR.sub("\ufffd", text)


class JsonText:
    """The object or array with which a text begins. Making one raises ValueError if there is none."""

    def __init__(self, text: str, offset: int | None = 0) -> None:
        if not (lead := _LEAD.match(text)):
            raise ValueError("it does not begin with { or [")
        self.text, self.offset, self._start = text, offset, lead.end()
        self._places_below: dict[int, dict[int, dict[str | int, list[Span]]]] = {}
        try:
            self.value, self.end = _decode(text, self._start)
        except RecursionError:
            raise ValueError("its brackets nest too deeply") from None
        except ArithmeticError:
            raise ValueError("a number in it is out of range") from None

    def span_of(self, value: Any, within: Any, last_name: str, skip: int = 0) -> Span | None:
        """Return where a value stands in the text.

        A path gives values and not their places, so a plain one is looked for below the value that the path ran on:
        under the path's last name if it is there. `skip` passes over that many of the same.
        """
        if isinstance(value, dict | list):
            return self._spans[0].get(id(value))
        if id(within) not in self._places_below:
            places = self._places_below[id(within)] = {}
            for key, entry, span in self._plain_values(within):
                places.setdefault(id(entry), {}).setdefault(key, []).append(span)
        by_key = self._places_below[id(within)].get(id(value), {})
        spans = by_key.get(last_name) or next(iter(by_key.values()), [])
        return spans[min(skip, len(spans) - 1)] if spans else None

    def span_in_list(self, values: list[Any], index: int, within: Any, last_name: str, skip: int) -> Span | None:
        """The list is one of the text's own, or one that a path has put together."""
        own = self._spans[1].get(id(values))
        return own[index] if own else self.span_of(values[index], within, last_name, skip)

    def children(self, container: dict[str, Any] | list[Any]) -> Iterator[tuple[str | int, Any, Span]]:
        """Yield the key or index, the value and the place of all that is in a container."""
        spans = self._spans[1].get(id(container), {})
        pairs = container.items() if isinstance(container, dict) else enumerate(container)
        return ((key, entry, spans[key]) for key, entry in pairs if key in spans)

    def _plain_values(self, within: Any) -> Iterator[tuple[str | int, Any, Span]]:
        """Yield those nearest to the top first."""
        containers = [within] if isinstance(within, dict | list) else []
        for container in containers:
            for key, entry, span in self.children(container):
                if isinstance(entry, dict | list):
                    containers.append(entry)
                else:
                    yield key, entry, span

    @lazy
    def _spans(self) -> tuple[dict[int, Span], dict[int, dict[str | int, Span]]]:
        """Return the span of each container, and those of its entries, by its id."""
        own: dict[int, Span] = {}
        inner: dict[int, dict[str | int, Span]] = {}
        stack: list[tuple[Any, int, dict[str | int, Span], bool, str | int]] = []
        container: Any = [self.value]
        spans: dict[str | int, Span] = {}
        key: str | int = 0
        is_object = has_key = False
        for token in _TOKEN.finditer(self.text, self._start, self.end):
            written, (start, end) = token[0], token.span()
            if written in "]}":
                closed, closed_spans = container, spans
                container, start, spans, is_object, key = stack.pop()
                own[id(closed)], inner[id(closed)] = (start, end), closed_spans
            elif is_object and not has_key:
                key, has_key = json.loads(written, strict=False), True
                continue
            elif written in "[{":
                stack.append((container, start, spans, is_object, key))
                container, spans, is_object, key, has_key = _entry(container, key), {}, written == "{", 0, False
                continue
            spans[key], has_key = (start, end), False
            key = key + 1 if isinstance(key, int) else key
        return own, inner


def _entry(container: Any, key: str | int) -> Any:
    """The text of a key that stands twice need not fit the value that was kept."""
    try:
        return container[key]
    except (LookupError, TypeError):
        return None
