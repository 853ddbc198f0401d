"""Checks that every table of a job file shares."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches
from typing import Any

from spidergui.core.base.errors import JobError, StrayKeyError
from spidergui.core.base.text import shortened
from spidergui.core.base.translation import tr

Key = tuple[str, ...]


def quoted(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return f'"{shortened(value, 80)}"' if isinstance(value, str) else shortened(str(value), 80)


def nearest(word: object, choices: Iterable[str]) -> str:
    """Return a sentence that offers the nearest valid spelling, or else all of them."""
    by_folded = {choice.casefold(): choice for choice in choices}
    if close := get_close_matches(str(word).casefold()[:100], by_folded, n=1):
        return tr('Did you mean "{name}"?', name=by_folded[close[0]])
    return tr("Choose from: {names}.", names=", ".join(by_folded.values())) if by_folded else tr("There are none yet.")


def table(value: object, key: Key, known: Collection[str] | None = None) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise JobError(key, tr("must be a table of keys and values, not {value}.", value=quoted(value)))
    for name in value:
        if known is not None and name not in known:
            raise StrayKeyError((*key, name), tr("there is no such key. {hint}", hint=nearest(name, known)))
    return value


def text(value: object, key: Key) -> str:
    if not isinstance(value, str):
        raise JobError(key, tr("must be text in quotes, not {value}.", value=quoted(value)))
    return value


def texts(value: object, key: Key) -> tuple[str, ...]:
    """Read a list of texts. A single text stands for a list of one, and blank entries for nothing."""
    items = (text(item, key) for item in (value if isinstance(value, list) else [value]))
    return tuple(item for item in items if item.strip())


def flag(value: object, key: Key) -> bool:
    if not isinstance(value, bool):
        raise JobError(key, tr("must be true or false, without quotes, not {value}.", value=quoted(value)))
    return value


def choice(value: object, key: Key, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise JobError(
            key, tr("{value} is not a choice here. {hint}", value=quoted(value), hint=nearest(value, choices))
        )
    return value


def number(value: object, key: Key, least: float, most: float, *, whole: bool) -> Any:
    if isinstance(value, bool) or not isinstance(value, int if whole else int | float) or not least <= value <= most:
        kind = tr("a whole number") if whole else tr("a number")
        raise JobError(
            key,
            tr(
                "must be {kind} from {least:,} to {most:,}, not {value}.",
                kind=kind,
                least=least,
                most=most,
                value=quoted(value),
            ),
        )
    return value
