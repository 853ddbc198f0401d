"""Evaluating CSS media queries for a desktop screen."""

import re
from functools import lru_cache

_DESKTOP_WIDTHS = (1280, 1920)
_PIXELS_PER_EM = 16
_LENGTH = r"(\d+(?:\.\d+)?)(px|r?em)?"
_WIDTH_LIMIT = re.compile(rf"\((min|max)-(?:device-)?width:{_LENGTH}\)")
_WIDTH_RANGE = re.compile(rf"\((?:{_LENGTH}([<>])=?)?width(?:([<>])=?{_LENGTH})?\)")
_KNOWN_CONDITIONS = {"": True, "all": True, "screen": True, "print": False, "speech": False}


@lru_cache(maxsize=1024)
def holds_on_desktop(queries: str) -> bool | None:
    """Tell whether a lower-case media query list holds on a desktop screen. None means that it depends."""
    verdicts = {_any_holds(queries, width) for width in _DESKTOP_WIDTHS}
    return verdicts.pop() if len(verdicts) == 1 else None


def _any_holds(queries: str, width: int) -> bool | None:
    verdicts = {_query_holds(query.strip(), width) for query in re.split(r",|\bor\b", queries)}
    if True in verdicts:
        return True
    return None if None in verdicts else False


def _query_holds(query: str, width: int) -> bool | None:
    conditions = re.split(r"\band\b", query.removeprefix("only").removeprefix("not"))
    verdicts = {_condition_holds("".join(condition.split()), width) for condition in conditions}
    is_negated = query.startswith("not")
    if False in verdicts:
        return is_negated
    return None if None in verdicts else not is_negated


def _condition_holds(condition: str, width: int) -> bool | None:
    if limit := _WIDTH_LIMIT.fullmatch(condition):
        return _compare(width, ">" if limit[1] == "min" else "<", _pixels(limit[2], limit[3]))
    if span := _WIDTH_RANGE.fullmatch(condition):
        left_holds = not span[1] or _compare(_pixels(span[1], span[2]), span[3], width)
        right_holds = not span[5] or _compare(width, span[4], _pixels(span[5], span[6]))
        return left_holds and right_holds
    return _KNOWN_CONDITIONS.get(condition)


def _compare(left: float, operator: str, right: float) -> bool:
    # Equality counts for both, so a breakpoint at exactly a desktop width leaves the answer open.
    return left >= right if operator == ">" else left <= right


def _pixels(number: str, unit: str | None) -> float:
    return float(number) * (_PIXELS_PER_EM if unit in ("em", "rem") else 1)
