"""How a page's own styles show its elements: its <style> rules, inline styles and their cascade."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from spidergui.core.base import limits
from spidergui.core.base.lazy import lazy
from spidergui.core.read.markup import BLOCKS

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


Attributes = dict[str, str | None]
_RankedRule = tuple[tuple[bool, bool, tuple[int, int, int], int, int], str, StyleRule]  # The highest rank wins.

STRIKING_TAGS = ("del", "s", "strike")
_HIDING_WORD = re.compile(r"none|hidden|collapse", re.IGNORECASE)
_NAME_IN_MARKUP = re.compile(r"""[^\s<>="'/]++""")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_NOTE_TEXT = re.compile(r"\W*[^\W\d]{2}")


def _sheets_in(tree: LexborHTMLParser) -> list[StyleSheet]:
    """Return a tree's style sheets, without those for readers who have turned scripts off."""
    return [
        parse_sheet(style.text(), style.attrs.get("media") or "")
        for style in tree.css("style")
        if style.parent is None or style.parent.tag != "noscript"
    ]


def class_words(node: LexborNode) -> set[str]:
    """Return the lower-case words in an element's classes, which are all that tells of a linked style sheet."""
    return {word.lower() for word in _WORD.findall(node.attrs.get("class") or "")}


def lineage(node: LexborNode | None) -> Iterator[LexborNode]:
    """Yield a node, if it is an element, and the elements around it."""
    while node is not None:
        if node.is_element_node:
            yield node
        node = node.parent


class Styles:
    """The styles of one tree. A property is worked out only for the elements that are asked about."""

    def __init__(self, tree: LexborHTMLParser, outer: "Styles | None" = None) -> None:
        """`outer` is of the page that the tree was cut from."""
        self._tree = tree
        self._outer = outer
        self._sheets: list[StyleSheet] = outer._sheets if outer else _sheets_in(tree)
        self._hiding_keys: frozenset[str] = (
            outer._hiding_keys if outer else frozenset().union(*(sheet.hiding_keys for sheet in self._sheets))
        )
        self._rules: dict[tuple[str, str], list[_RankedRule]] = {}
        self._can_hide: dict[str, bool] = {}
        self._matches: dict[str, set[int]] = {}

    def value(self, node: LexborNode, name: str) -> str:
        """Return what the page sets a property of an element to, or nothing. Inherited values do not count."""
        attributes = node.attributes
        inline = declared(name, without_comments(attributes.get("style") or "").lower())
        if inline and inline.is_important:
            return inline.value
        keys = _keys(node.tag or "", attributes) if self._sheets else []
        ranked = [entry for key in keys for entry in self._ranked(name, key)]
        for _, key, rule in sorted(ranked, reverse=True):
            if inline and not rule.declaration.is_important:
                break
            if rule.selector == key or node.mem_id in self._matching(rule.selector):
                return rule.declaration.value
        return inline.value if inline else ""

    def may_hide(self, tag: str, attributes: Attributes) -> bool:
        """Tell quickly whether anything might hide an element."""
        if "hidden" in attributes or ("style" in attributes and _HIDING_WORD.search(attributes["style"] or "")):
            return True
        if not self._hiding_keys:
            return False
        keys = self._hiding_keys.intersection(_keys(tag, attributes))
        return bool(keys) and any(map(self._has_hiding_rule, keys))

    def rules_may_hide_in(self, markup: str) -> bool:
        """Tell, without parsing it, whether a style rule might hide an element of some markup."""
        if self._outer:
            return self._outer.rules_may_hide_in(markup)
        if not self._hiding_keys:
            return False
        names = self._keys_by_name.keys() & [ANY_ELEMENT, *_NAME_IN_MARKUP.findall(markup.lower())]
        return any(self._has_hiding_rule(key) for name in names for key in self._keys_by_name[name])

    def is_removed(self, node: LexborNode) -> bool:
        """Tell whether an element is not displayed. A page that hides all of itself does so only while it loads."""
        display = self.value(node, "display")
        return (display == "none" if display else "hidden" in node.attrs) and node.tag not in ("html", "body")

    def is_visible(self, node: LexborNode, *, inherited: bool = True) -> bool:
        """Tell an element's `visibility`, which, unlike `display`, an element inside it can undo."""
        visibility = self.value(node, "visibility")
        if visibility in HIDING_VALUES["visibility"]:
            return node.tag in ("html", "body")
        return inherited or visibility == "visible"

    def hides(self, node: LexborNode) -> bool:
        """Tell whether an element itself is hidden, whatever is around it."""
        return self.may_hide(node.tag or "", node.attributes) and (self.is_removed(node) or not self.is_visible(node))

    def strikes(self, node: LexborNode) -> bool:
        """Tell whether an element draws a line through its text."""
        decoration = self.value(node, "text-decoration")
        return "line-through" in decoration if decoration else node.tag in STRIKING_TAGS

    @lazy
    def footnotes(self) -> set[str]:
        """The raised numbers that begin a line of words, as the notes under a table do."""
        if self._outer:
            return self._outer.footnotes
        found = set()
        for mark in self._tree.css("sup"):
            before, after = mark.prev, mark.next
            if before is not None and before.is_empty_text_node:
                before = before.prev
            edge = mark.parent if before is None else before
            if edge is not None and edge.tag in BLOCKS and after is not None and _NOTE_TEXT.match(after.text()):
                found.add(mark.text().strip(" .()"))
        return found

    @lazy
    def _keys_by_name(self) -> dict[str, list[str]]:
        """The keys that may hide an element, by how markup spells them."""
        keys: dict[str, list[str]] = {}
        for key in self._hiding_keys:
            keys.setdefault(key.lstrip(".#[").lower(), []).append(key)
        return keys

    def _has_hiding_rule(self, key: str) -> bool:
        if key not in self._can_hide:
            self._can_hide[key] = any(
                rule.declaration.value in values
                for name, values in HIDING_VALUES.items()
                for _, _, rule in self._ranked(name, key)
            )
        return self._can_hide[key]

    def _ranked(self, name: str, key: str) -> list[_RankedRule]:
        """Return the rules under a key that set a property of some element in the tree."""
        if (name, key) not in self._rules:
            self._rules[name, key] = [
                ((rule.declaration.is_important, rule.is_unlayered, rule.specificity, order, rule.position), key, rule)
                for order, sheet in enumerate(self._sheets)
                for rule in sheet.rules_for(name).get(key, ())
                if rule.selector == key or self._matching(rule.selector)
            ]
        return self._rules[name, key]

    def _matching(self, selector: str) -> set[int]:
        if selector not in self._matches:
            try:
                self._matches[selector] = {node.mem_id for node in self._tree.css(selector)}
            except SelectolaxError:  # A browser also ignores a rule that it cannot read.
                self._matches[selector] = set()
        return self._matches[selector]


def _keys(tag: str, attributes: Attributes) -> list[str]:
    keys = [ANY_ELEMENT, tag]
    for name, value in attributes.items():
        keys.append("[" + name)
        if name == "class" and value:
            keys += ["." + one for one in value.split()]
        elif name == "id" and value:
            keys.append("#" + value)
    return keys
