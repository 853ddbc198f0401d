"""How a page's own styles show its elements: the cascade of attributes, <style> rules and inline styles."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from spidergui.core.lazy import lazy
from spidergui.core.read.markup import BLOCKS
from spidergui.core.read.stylesheets import (
    ANY_ELEMENT,
    HIDING_VALUES,
    StyleRule,
    StyleSheet,
    declared,
    parse_sheet,
    without_comments,
)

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
