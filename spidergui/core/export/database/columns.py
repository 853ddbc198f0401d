"""The names and types that a job's columns get in a database."""

import re
from collections.abc import Callable, Collection, Sequence
from datetime import datetime
from enum import StrEnum

from spidergui.core.export.cell_types import moment_of
from spidergui.core.table import Value, digest

ID = "_spidergui_id"  # A digest of the key, so no collation or limit on an index's length can merge two keys.
ORIGIN = "_spidergui_origin"
POSITION = "_spidergui_row"
EXACT_IN_A_FLOAT = 2**53
_RESERVED = (ID, ORIGIN, POSITION)
_ODD = re.compile(r"[\x00-\x1f\U00010000-\U0010ffff]|\s$")  # MySQL refuses the last two.
_KEPT_BYTES = 54


class ColumnType(StrEnum):
    EMPTY = "empty"
    INTEGER = "integer"
    LARGE_INTEGER = "large integer"  # no-tr
    FLOAT = "float"
    DATE = "date"
    TIME = "time"
    TEXT = "text"
    MIXED = "mixed"  # Only text can hold them all, except in SQLite.


def kind_of(value: Value, may_be_date: bool) -> ColumnType:
    if isinstance(value, float):
        return ColumnType.FLOAT
    if isinstance(value, int):
        size = abs(value)
        return (
            ColumnType.INTEGER
            if size <= EXACT_IN_A_FLOAT
            else ColumnType.LARGE_INTEGER
            if size < 2**63
            else ColumnType.TEXT
        )
    moment = moment_of(value) if may_be_date else None
    if isinstance(moment, datetime):
        return ColumnType.TEXT if moment.tzinfo else ColumnType.TIME  # Neither server's own types keep a zone.
    return ColumnType.DATE if moment else ColumnType.TEXT


def common_kind(kinds: Collection[ColumnType]) -> ColumnType:
    """Return the narrowest kind that holds all of these with nothing lost."""
    found = set(kinds) - {ColumnType.EMPTY}
    if len(found) <= 1:
        return next(iter(found), ColumnType.EMPTY)
    return next(
        (wider for wider in (ColumnType.FLOAT, ColumnType.LARGE_INTEGER) if found == {ColumnType.INTEGER, wider}),
        ColumnType.MIXED,
    )


def is_plain(name: str) -> bool:
    return bool(name) and not _ODD.search(name)


def column_names(wanted: Sequence[str], existing: Collection[str], takes: Callable[[str], bool]) -> list[str]:
    """A column finds the one that it had before, even if its twin in another letter case has come, gone or moved."""
    taken = {name.casefold() for name in (*_RESERVED, *existing, "_url", "_error")}
    names = []
    for name in wanted:
        stem = _ODD.sub("_", name).encode()[:_KEPT_BYTES].decode(errors="ignore")
        stand_in = f"{stem}_{digest(name).hex()[:8]}"
        is_known = name in ("_url", "_error") or (name in existing and name not in _RESERVED)
        is_free = stand_in not in existing and name.casefold() not in taken and is_plain(name) and takes(name)
        names.append(name if is_known or is_free else stand_in)
        taken.add(names[-1].casefold())
    return names
