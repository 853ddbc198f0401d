"""JSON Lines: one object for each row."""

import json
import re
from collections.abc import Iterable, Sequence
from typing import TextIO

from spidergui.core.table import Value

# JSON allows these raw, but terminals obey them and many readers take them for line ends.
_RISKY = re.compile(r"[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def json_line(value: object) -> str:
    return _RISKY.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(value, ensure_ascii=False)) + "\n"


def write_jsonl(file: TextIO, columns: Sequence[str], rows: Iterable[Sequence[Value]]) -> None:
    file.writelines(json_line(dict(zip(columns, row, strict=True))) for row in rows)
