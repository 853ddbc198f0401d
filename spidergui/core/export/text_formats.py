"""Writes rows as JSON Lines, or as CSV in which no text runs as a formula."""

import csv
import json
import re
from collections.abc import Iterable, Sequence
from typing import Protocol, TextIO

from spidergui.core.base.cells import Value, as_text

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NEGATIVE_NUMBER = re.compile(r"-[0-9][0-9,]*(?:\.[0-9]+)?")

# JSON allows these raw, but terminals obey them and many readers take them for line ends.
_RISKY = re.compile(r"[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class _Writable(Protocol):
    """What the csv module needs of a file."""

    def write(self, text: str, /) -> object: ...


def guarded(value: Value) -> str:
    """Return a cell's text, with an apostrophe in front if a spreadsheet would run it as a formula."""
    text = as_text(value)
    return f"'{text}" if _FORMULA.match(text) and not _NEGATIVE_NUMBER.fullmatch(text) else text


def write_csv(file: _Writable, columns: Sequence[str], rows: Iterable[Sequence[Value]], dialect: str = "excel") -> None:
    writer = csv.writer(file, dialect)
    if columns:
        writer.writerow(map(guarded, columns))
    writer.writerows(map(guarded, row) for row in rows)


def json_line(value: object) -> str:
    """Return a value as one line of JSON that is safe to print."""
    return _RISKY.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(value, ensure_ascii=False)) + "\n"


def write_jsonl(file: TextIO, columns: Sequence[str], rows: Iterable[Sequence[Value]]) -> None:
    file.writelines(json_line(dict(zip(columns, row, strict=True))) for row in rows)
