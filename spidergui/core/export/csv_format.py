"""CSV that a spreadsheet opens whole, and in which no text runs as a formula."""

import csv
import re
from collections.abc import Iterable, Sequence
from typing import Protocol

from spidergui.core.table import Value, as_text

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NEGATIVE_NUMBER = re.compile(r"-[0-9][0-9,]*(?:\.[0-9]+)?")


class Sink(Protocol):
    def write(self, text: str, /) -> object: ...


def guarded(value: Value) -> str:
    text = as_text(value)
    return f"'{text}" if _FORMULA.match(text) and not _NEGATIVE_NUMBER.fullmatch(text) else text


def write_csv(file: Sink, columns: Sequence[str], rows: Iterable[Sequence[Value]], dialect: str = "excel") -> None:
    writer = csv.writer(file, dialect)
    if columns:
        writer.writerow(map(guarded, columns))
    writer.writerows(map(guarded, row) for row in rows)
