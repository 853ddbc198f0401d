"""Whether the rows of a cheaper source are the ones that a page shows, though its columns are called otherwise."""

import re
from collections.abc import Sequence
from decimal import Decimal

from spidergui.core.base.cells import Value, as_text
from spidergui.core.preview.trials import Cells

# A currency sign and separators of thousands are only how a page writes a number.
_AMOUNT = re.compile(r"[$€£¥￥₹]? ?(-?(?:0|[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d*)(?:\.\d+)?) ?[€元]?")
_DAY_OF_A_TIME = re.compile(r"(\d{4}-\d\d-\d\d)[T ]00:00(?::00)?(?:\.0+)?Z?")


def matching_columns(shown: Sequence[Cells], source: Sequence[Cells]) -> dict[str, str] | None:
    """Return the source's column for each shown one, or None unless each shown row is one of the source's."""
    offered = {name: {_plain(row.get(name, "")) for row in source} for name in _columns_of(source)}
    pairs: dict[str, str] = {}
    for column in _columns_of(shown):
        values = [_plain(row.get(column, "")) for row in shown]
        fitting = [name for name, among in offered.items() if among.issuperset(values)]
        if name := next((name for name in fitting if _has_rows(shown, source, pairs | {column: name})), ""):
            pairs[column] = name
        elif not _counts_rows(values):
            return None
    return pairs or None


def _columns_of(rows: Sequence[Cells]) -> list[str]:
    return list(dict.fromkeys(column for row in rows for column in row))


def _has_rows(shown: Sequence[Cells], source: Sequence[Cells], pairs: dict[str, str]) -> bool:
    known = {tuple(_plain(row.get(name, "")) for name in pairs.values()) for row in source}
    return all(tuple(_plain(row.get(column, "")) for column in pairs) in known for row in shown)


def _counts_rows(values: Sequence[str | Decimal]) -> bool:
    """Tell whether a column only numbers the rows, from 1 on each page or through all."""
    steps = zip([Decimal(0), *values], values, strict=False)
    return len(values) > 2 and all(isinstance(one, Decimal) and other in (1, one + 1) for one, other in steps)


def _plain(value: Value) -> str | Decimal:
    text = " ".join(as_text(value).split())
    if amount := _AMOUNT.fullmatch(text):
        return Decimal(amount[1].replace(",", ""))
    return day[1] if (day := _DAY_OF_A_TIME.fullmatch(text)) else text
