"""The way from one JSON value down to another, and how JMESPath spells it."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from spidergui.core.read.json_text import JsonText

EACH = None  # The step into every entry of an array.
Step = str | int | None
Steps = tuple[Step, ...]
_BARE_KEY = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_UNSEEN = re.compile(r"[\ud800-\udfff]")


def path_of(steps: Sequence[Step]) -> str:
    return "".join(map(_spelled, steps)).removeprefix(".") or "@"


def _spelled(step: Step) -> str:
    if not isinstance(step, str):
        return "[]" if step is EACH else f"[{step}]"
    return f".{step if _BARE_KEY.fullmatch(step) else json.dumps(step, ensure_ascii=bool(_UNSEEN.search(step)))}"


def plain(key: Step) -> str:
    """Return a key as it is compared: next_page, nextPage and @next-page are one."""
    return re.sub(r"[\W_]+", "", key).lower() if isinstance(key, str) else ""


def entries(value: Any) -> Iterator[tuple[str | int, Any]]:
    return iter(value.items()) if isinstance(value, dict) else enumerate(value if isinstance(value, list) else ())


def steps_to(source: JsonText, within: Any, offset: int) -> tuple[Steps, Any]:
    """Return the way to the innermost value around an offset, and that value."""
    steps: list[Step] = []
    while isinstance(within, dict | list):
        key = next((key for key, (start, end) in source.spans_in(within).items() if start <= offset < end), None)
        if key is None:
            break
        steps.append(key)
        within = within[key]  # type: ignore[index]
    return tuple(steps), within
