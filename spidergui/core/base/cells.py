"""The values in a table's cells, and which rows it keeps."""

import json
from collections.abc import Mapping, Sequence
from decimal import Decimal
from hashlib import blake2b

Value = str | int | float


def as_text(value: Value) -> str:
    if isinstance(value, float):
        return format(Decimal(repr(value)), "f")
    return value if isinstance(value, str) else str(value)


def first_missing(cells: Mapping[str, Value], required: Sequence[str]) -> str:
    return next((column for column in required if cells.get(column, "") == ""), "")


def key_of(cells: Mapping[str, Value], key: Sequence[str]) -> bytes | None:
    """Return what two duplicates share, or None for a row that is never one."""
    if not key or first_missing(cells, key):
        return None
    return digest([as_text(cells[column]) for column in key])


def digest(values: object) -> bytes:
    return blake2b(json.dumps(values).encode(), digest_size=16).digest()
