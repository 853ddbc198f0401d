"""The parts of short CSS selectors that will hold on other pages too."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborNode

_PLAIN_NAME = re.compile(r"[^\W\d][\w-]{0,39}")
# A long number or a hash belongs to one item or one build of the site, and a state to one moment.
_FLEETING = re.compile(
    r"\d{3}|(?<![a-z])[a-z]*\d[a-z]+\d|^(?:css|sc|jsx)-"
    r"|(?:^|[-_])(?:active|selected|current|hover|odd|even|first|last|clearfix)$",
    re.IGNORECASE,
)


def is_lasting(name: str) -> bool:
    """Tell whether a class or id can stand unescaped in a selector, and is likely to be the same on the next page."""
    return bool(_PLAIN_NAME.fullmatch(name)) and not _FLEETING.search(name)


def lasting_classes(node: LexborNode) -> list[str]:
    return [name for name in dict.fromkeys((node.attrs.get("class") or "").split()) if is_lasting(name)]


def tag_of(node: LexborNode) -> str:
    return re.sub(r"[^\w-]", lambda match: f"\\{match[0]}", node.tag or "*")


def quoted(text: str) -> str:
    """Return text as a CSS string."""
    return '"' + re.sub(r'["\\\x00-\x1f]', lambda match: f"\\{ord(match[0]):x} ", text) + '"'


def with_scope(selector: str) -> str:
    """Only the first selector of a list may begin with a combinator."""
    return f":scope {selector}" if selector.startswith((">", "+", "~")) else selector


def ancestors(node: LexborNode) -> Iterator[LexborNode]:
    """Yield the elements around a node, innermost first."""
    above = node.parent
    while above is not None and above.is_element_node:
        yield above
        above = above.parent


def place_among_its_kind(node: LexborNode) -> int:
    """Return n for :nth-of-type(n)."""
    place, earlier = 1, node.prev
    while earlier is not None:
        place += earlier.tag == node.tag
        earlier = earlier.prev
    return place
