"""Making CSS selectors for an element: the parts that they are built of, and whole ones, the most readable first."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from spidergui.core.base.errors import JobError
from spidergui.core.job.patterns import compile_selector
from spidergui.core.read.document import Document
from spidergui.core.read.fragments import Element

_PLAIN_NAME = re.compile(r"[^\W\d][\w-]{0,39}")
# A long number or a hash belongs to one item or one build of the site, and a state to one moment.
_UNSTABLE = re.compile(
    r"\d{3}|(?<![a-z])[a-z]*\d[a-z]+\d|^(?:css|sc|jsx)-"
    r"|(?:^|[-_])(?:active|selected|current|hover|odd|even|first|last|clearfix)$",
    re.IGNORECASE,
)
_NAMING_ATTRIBUTES = ("itemprop", "property", "name", "rel", "data-testid", "data-field")
_NAMING_VALUE = re.compile(r"[a-zA-Z][\w:. -]{0,40}")

_CLASSES_TRIED = 6
_ANCESTORS_TRIED = 6
_LONGEST_PATH = 30


# Moving about in the tree.


def ancestors(node: LexborNode) -> Iterator[LexborNode]:
    """Yield the elements around a node, innermost first."""
    above = node.parent
    while above is not None and above.is_element_node:
        yield above
        above = above.parent


def children(node: LexborNode) -> list[LexborNode]:
    return [child for child in node.iter() if child.is_element_node]


def sibling(node: LexborNode, *, before: bool = False) -> LexborNode | None:
    """Return the element after a node, or the one before it."""
    other = node.prev if before else node.next
    while other is not None and not other.is_element_node:
        other = other.prev if before else other.next
    return other


def text_of(node: LexborNode, document: Document) -> str:
    return Element(document.source, node).text()


def own_text(node: LexborNode) -> str:
    """Return an element's text without that of the elements in it."""
    return " ".join(node.text(deep=False).split())


# The parts of a selector.


class ElementName(NamedTuple):
    """An attribute that tells an element from others, and the selector that asks for it."""

    attribute: str
    value: str
    selector: str


def element_names(node: LexborNode) -> list[ElementName]:
    """Return the names of an element that are likely to be the same on the next page."""
    tag, attributes = tag_of(node), node.attributes
    names = []
    for attribute in _NAMING_ATTRIBUTES:
        if _NAMING_VALUE.fullmatch(value := attributes.get(attribute) or ""):
            test = f"[{attribute}={value if is_lasting(value) else quoted(value)}]"
            names.append(ElementName(attribute, value, test if attribute == "itemprop" else tag + test))
    if is_lasting(value := attributes.get("id") or ""):
        names.append(ElementName("id", value, f"#{value}"))
    return names + [ElementName("class", name, f"{tag}.{name}") for name in lasting_classes(node)[:_CLASSES_TRIED]]


def named_steps(node: LexborNode, *, with_id: bool = True) -> list[str]:
    """Return the selectors that tell an element by its id, its classes or its itemprop, in that order."""
    names = element_names(node)
    ids = [name.selector for name in names if name.attribute == "id" and with_id]
    classes = [name for name in names if name.attribute == "class"][:4]
    itemprops = [name.selector for name in names if name.attribute == "itemprop"]
    steps = [*ids, *(name.selector for name in classes), *itemprops]
    if len(classes) > 1:
        steps.append(".".join([tag_of(node), *(name.value for name in classes)]))
    return steps


def is_lasting(name: str) -> bool:
    """Tell whether a class or id can stand unescaped in a selector, and is likely to be the same on the next page."""
    return bool(_PLAIN_NAME.fullmatch(name)) and not _UNSTABLE.search(name)


def lasting_classes(node: LexborNode) -> list[str]:
    return [name for name in dict.fromkeys((node.attrs.get("class") or "").split()) if is_lasting(name)]


def tag_of(node: LexborNode) -> str:
    """Return an element's tag, escaped for a selector."""
    return re.sub(r"[^\w-]", lambda match: f"\\{match[0]}", node.tag or "*")


def quoted(text: str) -> str:
    """Return text as a CSS string."""
    return '"' + re.sub(r'["\\\x00-\x1f]', lambda match: f"\\{ord(match[0]):x} ", text) + '"'


def containing(text: str) -> str:
    """Return the test for an element that has a text directly in it."""
    return f":lexbor-contains({quoted(text)})"


def place_among_its_kind(node: LexborNode) -> int:
    """Return n for :nth-of-type(n)."""
    place, earlier = 1, node.prev
    while earlier is not None:
        place += earlier.tag == node.tag
        earlier = earlier.prev
    return place


def positioned(node: LexborNode) -> str:
    """Return an element's tag, with its position if it has siblings of that tag."""
    tag = node.tag
    siblings_alike = (other for other in node.parent.iter() if other.tag == tag) if node.parent else ()
    if len(list(islice(siblings_alike, 2))) < 2:
        return tag_of(node)
    return f"{tag_of(node)}:nth-of-type({place_among_its_kind(node)})"


def child_path(chain: Sequence[LexborNode], *, by_position: bool = False) -> str:
    """Return the way down a chain of elements, which is given innermost first, such as "tr > td > b"."""
    return " > ".join(map(positioned if by_position else tag_of, reversed(chain)))


def with_scope(selector: str) -> str:
    """Make a selector fit to stand in a list, where only the first may begin with a combinator."""
    return f":scope {selector}" if selector.startswith((">", "+", "~")) else selector


# Whole selectors.


def selectors_for(node: LexborNode, scope: LexborNode | None = None, *, many: bool = False) -> Iterator[str]:
    """Yield selectors that match a node in a scope, and perhaps others too. With `many`, it stands for its kind."""
    if scope is not None and node.mem_id == scope.mem_id:
        yield ":scope"
        return
    chain = [node, *takewhile(lambda above: scope is None or above.mem_id != scope.mem_id, ancestors(node))]
    if scope is not None and chain[-1].tag == "html":
        yield from _beside(chain, scope)
        return
    tag = tag_of(node)
    on_page = scope is None
    named = named_steps(node, with_id=on_page and not many)
    yield from named
    if not on_page or tag in ("h1", "article"):
        yield tag
    if not many:
        yield from _by_label(node)
    yield from _by_ancestor(chain, [*named[:2], tag], on_page=on_page)
    yield tag
    yield from _by_position(chain, on_page=on_page, many=many)


def _beside(chain: list[LexborNode], scope: LexborNode) -> Iterator[str]:
    """Yield selectors into the element after the scope. An item may go on there, as a <dt> does in its <dd>."""
    following = sibling(scope)
    for outer in chain:
        if following is not None and outer.mem_id == following.mem_id:
            for inner in selectors_for(chain[0], outer):
                yield f"+ {tag_of(outer)} {inner}".removesuffix(" :scope")


def _by_label(node: LexborNode) -> Iterator[str]:
    label = sibling(node, before=True)
    if label is None or not 0 < len(text := own_text(label)) <= 30:
        return
    is_first_of_two_cells = label.tag == "td" and sibling(label, before=True) is None and sibling(node) is None
    if label.tag in ("dt", "th", "label") or text.endswith((":", "：")) or is_first_of_two_cells:
        yield f"{tag_of(label)}{containing(text)} + {tag_of(node)}"


def _by_ancestor(chain: list[LexborNode], own_steps: list[str], *, on_page: bool) -> Iterator[str]:
    for distance, above in enumerate(chain[1 : _ANCESTORS_TRIED + 1], 1):
        anchors = named_steps(above) if on_page else [*named_steps(above, with_id=False), tag_of(above)]
        between = [child_path(chain[1:distance])] if distance > 1 else []
        for anchor in anchors:
            for step in own_steps:
                yield f"{anchor} {step}"
                yield " > ".join([anchor, *between, step])


def _by_position(chain: list[LexborNode], *, on_page: bool, many: bool) -> Iterator[str]:
    path = tag_of(chain[0]) if many else positioned(chain[0])
    yield path
    for above in chain[1:_LONGEST_PATH]:
        for anchor in named_steps(above, with_id=on_page)[:2]:
            yield f"{anchor} > {path}"
        path = f"{positioned(above)} > {path}"
        yield path
    if not on_page:
        yield f"> {path}"


# Trying a selector.


def selected(
    document: Document, selector: str, scope: LexborNode | None = None, most: int | None = None
) -> list[LexborNode]:
    """Return what a css rule finds in an element or the page: all of it, or the first `most` elements."""
    try:
        compiled = compile_selector(selector, ())
    except JobError:
        return []
    within = document.whole if scope is None else Element(document.source, scope)
    return [element.node for element in within.select(compiled, most)]


def finds_first(document: Document, selector: str, scope: LexborNode | None, node: LexborNode) -> bool:
    return [found.mem_id for found in selected(document, selector, scope, most=1)] == [node.mem_id]
