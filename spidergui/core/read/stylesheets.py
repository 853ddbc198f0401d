"""The rules in a page's <style> elements, indexed by the name of the element that each styles."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from spidergui.core import limits
from spidergui.core.lazy import lazy

ANY_ELEMENT = "*"
HIDING_VALUES = {"display": ("none",), "visibility": ("hidden", "collapse")}

_CACHED_LENGTHS = range(300, 1_000_000)  # Some pages have hundreds of tiny sheets, which would push out the others.
_STRING = r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'"""
_COMMENT = re.compile(rf"({_STRING}|url\([^()\"']*+\))|/\*.*?(?:\*/|\Z)|<!--|-->", re.DOTALL)
_UP_TO_BRACE = re.compile(rf"""((?:[^{{}}"'\\]++|{_STRING}|\\.?|["'])*+)([{{}}]|\Z)""", re.DOTALL)
_NAME = r"(?:[\w-]|\\[0-9a-fA-F]{1,6} ?|\\.)++"
_SELECTOR_PART = re.compile(
    rf"\[(?:{_STRING}|[^\]\[])*+\]|:nth-[\w-]+\([^()]*+\)|::?{_NAME}\(?|[.#]?{_NAME}|\s*+[>+~,]\s*+|\s++|.", re.DOTALL
)
_HIDING = re.compile(r"display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)")
_PLAIN_SELECTOR = re.compile(r"\.[\w-]+")
_ESCAPE = re.compile(r"\\(?:([0-9a-fA-F]{1,6}) ?|(.))")
# Any other pseudo-class depends on what the reader does, and a pseudo-element is no part of the text.
_STRUCTURAL = re.compile(r":(?:(?:not|is|where|has)\(|nth-.*|(?:first|last|only)-(?:child|of-type)|empty|root)")
# These rules last only until the page's scripts have started.
_BEFORE_SCRIPTS = re.compile(r"(?:ng|v|x)\W{1,2}cloak|\.no-?js\b")
_EVERY_SCREEN = re.compile(r"(?:^|,)\s*+(?:(?:only\s+)?(?:screen|all)\s*+(?:,|$))|^\s*$")
_OTHER_DEVICE = re.compile(r"^\s*(?:only\s+)?(?:print|speech)|max-(?:device-)?width\s*:\s*\d{1,3}(?![\d])|width\s*<")


class Declaration(NamedTuple):
    value: str
    is_important: bool


class StyleRule(NamedTuple):
    """What one selector sets one property to."""

    selector: str
    declaration: Declaration
    is_unlayered: bool
    specificity: tuple[int, int, int]
    position: int


class _Scope(NamedTuple):
    """What the at-rules around a block say about it."""

    applies: bool = True
    is_certain: bool = True
    is_unlayered: bool = True

    def under_media(self, queries: str) -> "_Scope":
        if _EVERY_SCREEN.search(queries):
            return self
        on_desktop = not all(map(_OTHER_DEVICE.search, queries.split(",")))
        return self._replace(applies=self.applies and on_desktop, is_certain=False)

    def under(self, prelude: str) -> "_Scope":
        prelude = prelude.lower()
        if prelude.startswith("@media"):
            return self.under_media(prelude.removeprefix("@media"))
        if prelude.startswith("@layer"):
            return self._replace(is_unlayered=False)
        if prelude.startswith(("@supports", "@container")):
            return self._replace(is_certain=False)
        return _NOWHERE


_NOWHERE = _Scope(applies=False)


class StyleSheet:
    """One <style> element. A rule under a condition, such as a screen's width, may show an element but hides none."""

    def __init__(self, text: str, media: str) -> None:
        self._blocks = list(_blocks(text, _Scope().under_media(media.lower())))
        self._rules: dict[str, dict[str, list[StyleRule]]] = {}

    def rules_for(self, name: str) -> dict[str, list[StyleRule]]:
        """Return the rules that set a property, by a class, id, attribute or tag that the styled element must have."""
        if name not in self._rules:
            self._rules[name] = self._index(name)
        return self._rules[name]

    @lazy
    def hiding_keys(self) -> frozenset[str]:
        """An element with none of these keys is not hidden by this sheet."""
        return frozenset(
            key
            for selectors, body, scope in self._blocks
            if scope.is_certain and _HIDING.search(body)
            for _, key, _ in _selectors(selectors)
        )

    def _index(self, name: str) -> dict[str, list[StyleRule]]:
        index = defaultdict(list)
        for position, (selectors, body, scope) in enumerate(self._blocks):
            declaration = declared(name, body)
            if declaration and (scope.is_certain or declaration.value not in HIDING_VALUES.get(name, ())):
                for selector, key, specificity in _selectors(selectors):
                    index[key].append(StyleRule(selector, declaration, scope.is_unlayered, specificity, position))
        return dict(index)


_cached_sheet = lru_cache(maxsize=64)(StyleSheet)


def parse_sheet(text: str, media: str) -> StyleSheet:
    """Return a style sheet. The pages of a site share theirs, so the latest are kept."""
    return _cached_sheet(text, media) if len(text) in _CACHED_LENGTHS else StyleSheet(text, media)


def declared(name: str, declarations: str) -> Declaration | None:
    """Return what lower-case declarations set a property to."""
    found = None
    for declaration in declarations.split(";") if name in declarations else []:
        written, _, value = declaration.partition(":")
        if written.strip().removesuffix("-line") == name:
            value, mark, _ = value.partition("!")
            if value.strip() and (mark or not (found and found.is_important)):
                found = Declaration(value.strip(), bool(mark))
    return found


def without_comments(css: str) -> str:
    return _COMMENT.sub(r"\1", css) if "/*" in css or "<!--" in css else css


def _blocks(text: str, outermost: _Scope) -> Iterator[tuple[str, str, _Scope]]:
    """Yield the selectors, lower-case declarations and scope of each rule that may apply, but for nested rules."""
    scope = outermost
    opened: list[tuple[str, _Scope]] = []
    for before, brace in _UP_TO_BRACE.findall(without_comments(text)):
        if opened and opened[-1][1].applies and not opened[-1][0].startswith("@"):
            yield opened[-1][0], before.lower(), opened[-1][1]
        if brace == "{":
            prelude = before.rpartition(";")[2].strip()
            opened.append((prelude, scope))
            scope = scope.under(prelude) if prelude.startswith("@") else _NOWHERE
        elif opened:
            scope = opened.pop()[1]


def _selectors(written: str) -> Iterator[tuple[str, str, tuple[int, int, int]]]:
    """Yield each selector of a list that holds while the page is at rest, with its key and specificity."""
    if _PLAIN_SELECTOR.fullmatch(written):
        yield written, written, (0, 1, 0)
        return
    parts: list[str] = []
    depth = 0
    for part in [*_SELECTOR_PART.findall(written), ","] if len(written) <= limits.PATTERN_LENGTH else []:
        if part.strip() != "," or depth:
            parts.append(part)
            depth += (part[0] == ":" and part[-1] == "(") - (part == ")")
            continue
        selector = "".join(parts)
        is_at_rest = all(_STRUCTURAL.fullmatch(one) for one in parts if one[0] == ":")
        is_at_rest = is_at_rest and not _BEFORE_SCRIPTS.search(selector)
        if parts and is_at_rest and selector.count("(") <= limits.PATTERN_NESTING:
            yield selector, _key(parts), _specificity(iter(parts))
        parts = []


def _key(parts: list[str]) -> str:
    """Return the most telling name in a selector's last compound: ".class", "#id", "[attribute" or a tag."""
    key, depth = ANY_ELEMENT, 0
    for part in parts:
        depth += (part[0] == ":" and part[-1] == "(") - (part == ")")
        if depth or part[0] in ":)*":
            continue
        if part.strip() in ("", ">", "+", "~"):
            key = ANY_ELEMENT
        elif part[0] in ".#":
            key = _ESCAPE.sub(lambda escape: escape[2] or chr(min(int(escape[1], 16), 0x10FFFF)), part)
        elif key[0] not in ".#":
            key = re.split(r"[~|^$*=\]]", part.replace(" ", ""))[0].lower() or ANY_ELEMENT
    return key


def _specificity(parts: Iterator[str]) -> tuple[int, int, int]:
    """Count ids, classes and tags up to the closing bracket. Of a list in brackets, the highest counts."""
    highest = counts = (0, 0, 0)
    for part in parts:
        if part == ")":
            break
        if part.strip() == ",":
            counts = (0, 0, 0)
            continue
        added = (int(part[0] == "#"), int(part[0] in ".[:"), int(part[0].isalpha()))
        if part[0] == ":" and part[-1] == "(":
            inner = _specificity(parts)
            added = (0, 0, 0) if part == ":where(" else inner
        counts = (counts[0] + added[0], counts[1] + added[1], counts[2] + added[2])
        highest = max(highest, counts)
    return highest
