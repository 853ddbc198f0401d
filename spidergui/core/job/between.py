"""“Text between A and B”: a pattern for people who know no regex."""

import re

_SPECIAL = re.compile(r"[\\.^$*+?{}\[\]|()]")
_SPACE = r"\s+"
_VALUE = "(.*?)"
# Without a text on one side, the value cannot cross a tag or a line end, and so reaches to the nearest.
_FROM_EDGE = r"(?<![^>\n])([^<>\n]*?)"
_TO_EDGE = r"\s*([^<\n]*)"
_EDGE_TO_EDGE = r"(?<![^>\n])[^\S\n]*([^<>\s][^<>\n]*)"


def literal(text: str) -> str:
    """Return a pattern for exactly this text. Unlike `re.escape`, it leaves spaces and hyphens readable."""
    return _SPECIAL.sub(r"\\\g<0>", text)


def pattern_between(before: str, after: str) -> str:
    """A run of white space matches any run, and an empty side means the nearest tag or line edge."""
    left, right = (_SPACE.join(map(literal, re.split(r"\s+", side))) for side in (before, after))
    return left + _middle(before, after) + right


def texts_around(pattern: str) -> tuple[str, str] | None:
    """Return the two texts that `pattern_between` makes this pattern from, or None if there are none."""
    for middle in (_VALUE, _FROM_EDGE, _TO_EDGE, _EDGE_TO_EDGE):
        left, found, right = pattern.partition(middle)
        if found and pattern_between(before := _text_of(left), after := _text_of(right)) == pattern:
            return before, after
    return None


def _middle(before: str, after: str) -> str:
    if before:
        return _VALUE if after else _TO_EDGE
    return _FROM_EDGE if after else _EDGE_TO_EDGE


def _text_of(side: str) -> str:
    return re.sub(r"\\s\+|\\(.)", lambda escape: escape[1] or " ", side)
