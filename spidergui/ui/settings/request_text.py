"""Converting a request's headers, parameters or body to the lines that are typed, and back."""

import json
import re
from typing import Any

from spidergui.core.base.errors import JobError
from spidergui.core.base.translation import tr
from spidergui.core.job.editing import as_list
from spidergui.core.job.request_fields import read_json, secret_in

_NAMED = re.compile(r"[‹<]secret ([\w-]*)[›>]")  # Few keyboards have the marks that are shown.
_SHOWN_BREAKS, _TYPED_BREAKS = str.maketrans("\r\n", "␍␊"), str.maketrans("␍␊", "\r\n")


def as_text(kind: str, value: Any) -> str:
    """Return the text for a value of the job. `kind` is "headers", "query", "form" or "json"."""
    if value is None or isinstance(value, str):
        return value or ""
    if kind == "json" or not isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return "\n".join(line for line, _ in _lines(kind, value))


def from_text(kind: str, text: str, earlier: Any) -> Any:
    """Return the job's value for a text, given its value before the edit.

    Raise JobError for text whose names cannot be told from its values, since it may hold a secret.
    """
    if not text.strip():
        return None
    if kind == "json":
        return read_json(text, ())
    # A line that was not touched keeps what its text cannot show, such as being a number.
    untouched = dict(_lines(kind, earlier)) if isinstance(earlier, dict) else {}
    table: dict[str, Any] = {}
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            name, value = untouched.get(line) or _entry(kind, line, number)
            if name in table and kind != "form":
                raise JobError((), tr("line {number} repeats a name. Keep one of the two lines.", number=number))
            table[name] = [*as_list(table[name]), value] if name in table else value
    return table


def _lines(kind: str, table: dict[str, Any]) -> list[tuple[str, tuple[str, Any]]]:
    """Return each line of a table's text, with the name and value that it stands for."""
    return [(_line(kind, name, value), (name, value)) for name, entry in table.items() for value in as_list(entry)]


def _line(kind: str, name: str, value: Any) -> str:
    if secret := secret_in(value):
        value = f"‹secret {secret.name}›"
    shown = value if isinstance(value, str) else json.dumps(value, default=str)
    return f"{name}{': ' if kind == 'headers' else '='}{shown}".translate(_SHOWN_BREAKS)


def _entry(kind: str, line: str, number: int) -> tuple[str, Any]:
    """Return the name and the value on a line."""
    sign, shape = ("[:：]", tr("Name: value")) if kind == "headers" else ("=", tr("name=value"))
    name, *rest = (part.strip() for part in re.split(sign, line, maxsplit=1))
    if not (name and rest) or (kind == "headers" and not re.fullmatch(r"[^\s=\"']+", name)):
        raise JobError(
            (),
            tr("line {number} is not in the form “{shape}” yet, so it is not in the job.", number=number, shape=shape),
        )
    if named := _NAMED.fullmatch(rest[0]):
        return name, {"secret": named[1]}
    if "‹secret" in rest[0]:
        raise JobError(
            (), tr("on line {number}, type the new value in place of the whole of ‹secret …›.", number=number)
        )
    return name, rest[0].translate(_TYPED_BREAKS)
