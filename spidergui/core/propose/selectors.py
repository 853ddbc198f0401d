"""CSS selectors for an element, the most readable and lasting first."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile

from selectolax.lexbor import LexborNode

from spidergui.core.base.errors import JobError
from spidergui.core.job.patterns import compile_selector
from spidergui.core.read.document import Document
from spidergui.core.read.fragments import Element

_PLAIN_NAME = re.compile(r"[^\W\d][\w-]{0,39}")
# A long number or a hash belongs to one item or one build of the site, and a state to one moment.
_FLEETING = re.compile(
    r"\d{3}|(?<![a-z])[a-z]*\d[a-z]+\d|^(?:css|sc|jsx)-"
    r"|(?:^|[-_])(?:active|selected|current|hover|odd|even|first|last|clearfix)$",
    re.IGNORECASE,
)

_ANCESTORS_TRIED = 6
_LONGEST_PATH = 30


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


def children(node: LexborNode) -> list[LexborNode]:
    return [child for child in node.iter() if child.is_element_node]


def sibling(node: LexborNode, *, before: bool = False) -> LexborNode | None:
    other = node.prev if before else node.next
    while other is not None and not other.is_element_node:
        other = other.prev if before else other.next
    return other


def text_of(node: LexborNode, document: Document) -> str:
    return Element(document.source, node).text()


def own_text(node: LexborNode) -> str:
    return " ".join(node.text(deep=False).split())


def selected(document: Document, selector: str, scope: LexborNode | None = None, most: int = 1) -> list[LexborNode]:
    """Return what a css rule finds in an element or the page. Beside the element, it looks until it has `most`."""
    try:
        compiled = compile_selector(selector, ())
    except JobError:
        return []
    found = document.whole.select(compiled) if scope is None else Element(document.source, scope).select(compiled, most)
    return [element.node for element in found]


def finds_first(document: Document, selector: str, scope: LexborNode | None, node: LexborNode) -> bool:
    return [found.mem_id for found in selected(document, selector, scope)[:1]] == [node.mem_id]


def named_steps(node: LexborNode, *, with_id: bool = True) -> list[str]:
    """Return the selectors that tell an element by a name of its own."""
    tag, classes = tag_of(node), lasting_classes(node)
    steps = [f"{tag}.{name}" for name in classes[:4]]
    if with_id and is_lasting(name := node.attrs.get("id") or ""):
        steps.insert(0, f"#{name}")
    if stated := node.attrs.get("itemprop"):
        steps.append(f"{tag}[itemprop={quoted(stated)}]")
    return [*steps, ".".join([tag, *classes[:4]])] if len(classes) > 1 else steps


def selectors_for(node: LexborNode, scope: LexborNode | None = None, *, many: bool = False) -> Iterator[str]:
    """Yield selectors that match a node in a scope, and perhaps others too. With `many`, it stands for its kind."""
    if scope is not None and node.mem_id == scope.mem_id:
        yield ":scope"
        return
    chain = [node, *takewhile(lambda above: scope is None or above.mem_id != scope.mem_id, ancestors(node))]
    if scope is not None and chain[-1].tag == "html":
        yield from _beside(chain, scope)
        return
    tag, on_page = tag_of(node), scope is None
    named = named_steps(node, with_id=on_page and not many)
    yield from named
    if not on_page or tag in ("h1", "article"):
        yield tag
    if not many:
        yield from _by_label(node)
    for distance, above in enumerate(chain[1 : _ANCESTORS_TRIED + 1], 1):
        for outer in [*named_steps(above, with_id=on_page), *([] if on_page else [tag_of(above)])]:
            for inner in [*named[:2], tag]:
                yield f"{outer} {inner}"
                yield " > ".join([outer, *map(tag_of, reversed(chain[1:distance])), inner])
    yield tag
    yield from _by_position(chain, on_page=on_page, many=many)


def _beside(chain: list[LexborNode], scope: LexborNode) -> Iterator[str]:
    """An item may go on in the next element, as a <dt> does in its <dd>."""
    following = sibling(scope)
    for outer in chain:
        if following is not None and outer.mem_id == following.mem_id:
            for inner in selectors_for(chain[0], outer):
                yield f"+ {tag_of(outer)} {inner}".removesuffix(" :scope")


def _by_label(node: LexborNode) -> Iterator[str]:
    label = sibling(node, before=True)
    if label is not None and 0 < len(text := own_text(label)) <= 30:
        is_label = label.tag in ("dt", "th", "label") or text.endswith((":", "："))
        is_label |= label.tag == "td" and sibling(label, before=True) is None and sibling(node) is None
        if is_label:
            yield f"{tag_of(label)}:lexbor-contains({quoted(text)}) + {tag_of(node)}"


def _by_position(chain: list[LexborNode], *, on_page: bool, many: bool) -> Iterator[str]:
    path: list[str] = []
    for node in islice(chain, _LONGEST_PATH):
        for name in named_steps(node, with_id=on_page)[:2] if path else []:
            yield " > ".join([name, *path])
        is_plain = (many and not path) or node.tag in ("html", "body") or _is_alone(node)
        path.insert(0, tag_of(node) + ("" if is_plain else f":nth-of-type({place_among_its_kind(node)})"))
        yield " > ".join(path)
    if not on_page:
        yield "> " + " > ".join(path)


def _is_alone(node: LexborNode) -> bool:
    return node.parent is None or sum(other.tag == node.tag for other in node.parent.iter()) == 1
