"""The lists of a page: elements of one kind that stand side by side, and the data rows and headers of its tables."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from statistics import mean, median
from typing import TypeVar

from selectolax.lexbor import LexborNode

from spidergui.core.propose.grids import is_grid_row, row_selectors
from spidergui.core.propose.nodes import ancestors, and_ancestors, children, class_and_id, selected, sibling, text_of
from spidergui.core.propose.selectors import is_stable, selectors_for, stable_classes
from spidergui.core.read.document import Document

Item = TypeVar("Item")

_HEADER_ROWS = 4
_SAMPLES = 20
UNSEEN = frozenset("head script style noscript template svg select textarea iframe".split())
_NO_ITEMS = frozenset("td th tbody thead tfoot br b i em strong font label input button code pre body dd".split())
_MARGIN_TAGS = frozenset(("nav", "aside", "footer", "header", "menu"))
_MARGIN_NAME = re.compile(
    r"(?<![a-z])(?:(?:sub|top|main)?(?:nav|menu)(?:bar|igation)?|side(?:bar)?|foot(?:er)?|related|recommend\w*"
    r"|comments?|breadcrumbs?|pagination|pager|share|social|dropdown|facets?|filters?)(?![a-z])",
    re.IGNORECASE,
)
_FULL_ITEM = 250  # More text in an item makes it no more like a row.


def cells_of(row: LexborNode, document: Document) -> list[LexborNode]:
    """Return a row's cells as `cell` rules count them."""
    cells: list[LexborNode] = []
    while (cell := document.source.tables.cell(row, len(cells) + 1)) is not None:
        cells.append(cell)
    return cells


def is_data_row(row: LexborNode) -> bool:
    cells = children(row)
    if row.parent is None or row.parent.tag in ("thead", "tfoot") or all(cell.tag != "td" for cell in cells):
        return False
    if len(cells) == 1 and cells[0].attrs.get("colspan") not in (None, "1"):
        return False
    return not _is_plain_header(row)


def _is_plain_header(row: LexborNode) -> bool:
    """Tell whether a row of <td> is a header: it is first, and bold or has only words above links or figures."""
    second, caption = sibling(row), sibling(row, before=True)
    if caption is not None and (len(children(caption)) > 1 or sibling(caption, before=True) is not None):
        return False
    if second is None or row.parent is None:
        return False
    if (earlier := sibling(row.parent, before=True)) is not None and earlier.tag in ("thead", "tbody"):
        return False
    if len(cells := children(row)) < 2 or any(map(str.isdecimal, row.text())):
        return len(cells) > 1 and _is_bold(row) and not _is_bold(second)
    has_no_links = row.css_first("a[href]") is None and second.css_first("a[href]") is not None
    return has_no_links or any(map(str.isdecimal, second.text())) or (_is_bold(row) and not _is_bold(second))


def _is_bold(row: LexborNode) -> bool:
    return all(cell.css_first("th, b, strong") is not None for cell in children(row) if cell.text().strip())


def headers_above(first_row: LexborNode, document: Document) -> dict[int, str]:
    """Return the header of each column, by its number. Headers in several rows are joined."""
    table = next((above for above in ancestors(first_row) if above.tag == "table"), first_row)
    above = _header_rows(table)
    if not any(row.text(strip=True) for row in above):
        above = _headers_apart(table, len(cells_of(first_row, document)), document)
    parts: dict[int, list[str]] = {}
    for row in above:
        if len(children(row)) > 1 or len(cells_of(row, document)) == 1:  # One cell across the table is a caption.
            for number, cell in enumerate(cells_of(row, document), 1):
                if text := text_of(cell, document):
                    parts.setdefault(number, []).append(text)
    return {number: " ".join(dict.fromkeys(texts)) for number, texts in parts.items()}


def _header_rows(table: LexborNode) -> list[LexborNode]:
    rows = (row for group in children(table) for row in children(group) if row.tag == "tr")
    return list(takewhile(lambda row: not is_data_row(row), rows))[:_HEADER_ROWS]


def _headers_apart(table: LexborNode, width: int, document: Document) -> list[LexborNode]:
    """Return the header rows of a table whose body scrolls: they are in a table of their own, just before it."""
    for box in and_ancestors(table, 5):
        earlier = sibling(box, before=True)
        if earlier is not None and (other := earlier.css_first("table")) is not None:
            rows = other.css("tr")
            is_only_headers = len(rows) == len(_header_rows(other)) or (
                len(rows) == 1 and "head" in class_and_id(earlier)
            )
            # One more cell may stand over the scroll bar.
            return rows if is_only_headers and rows and len(cells_of(rows[0], document)) - width in (0, 1) else []
    return []


@dataclass(slots=True, eq=False)
class _Part:
    """An element, with sums over all that is in it."""

    node: LexborNode
    tag: str
    classes: list[str]
    parent: "_Part | None"
    path: int  # Equal for elements that are reached through the same tags and classes.
    is_margin: bool
    children: list["_Part"] = field(default_factory=list)
    size: int = 0
    texts: int = 0
    links: int = 0
    images: int = 0


@dataclass(frozen=True, eq=False)
class ItemList:
    """A list on the page, scored for how much it looks like the content."""

    items: list[LexborNode]
    score: float
    size: int  # Of all its text.
    share: float  # Of the page's text.
    is_content: bool  # It is no menu, and does not stand in the page's margins.


def spread(items: Sequence[Item], count: int = _SAMPLES) -> list[Item]:
    """Return some items from all over a list, with its first and last."""
    if len(items) <= count:
        return list(items)
    return [items[index * (len(items) - 1) // (count - 1)] for index in range(count)]


def size_of(text: str) -> int:
    """Return the length of a text, with a Chinese character counting as two letters."""
    return (len(text) + len(text.encode(errors="replace"))) // 2


def find_lists(document: Document) -> list[ItemList]:
    """Return every list, the one most like a page's content first. Some are parts of others."""
    kinds: defaultdict[tuple[int, str], list[_Part]] = defaultdict(list)
    everything = _parts(document.source.root)
    for part in everything:
        if part.parent and (part.size or part.images) and part.tag not in _NO_ITEMS:
            kinds[part.parent.path, part.tag].append(part)
    groups = (group for parts in kinds.values() for group in _groups(parts))
    found = [listing for group in groups if (listing := _scored_list(group, everything[0].size))]
    return sorted(found, key=lambda listing: -listing.score)


def _parts(root: LexborNode) -> list[_Part]:
    paths: dict[tuple[int, str, object], int] = {}
    parts: list[_Part] = []
    waiting: list[tuple[LexborNode, _Part | None]] = [(root, None)]
    classes_by_attribute: dict[str, list[str]] = {}
    while waiting:
        node, parent = waiting.pop()
        tag, attributes = node.tag or "", node.attributes
        if (written := attributes.get("class") or "") not in classes_by_attribute:
            classes_by_attribute[written] = stable_classes(node)
        classes, own_id = classes_by_attribute[written], attributes.get("id") or ""
        label = classes[0] if classes else is_stable(own_id) and own_id
        name = node.mem_id if tag == "table" else label
        path = paths.setdefault((parent.path if parent else -1, tag, name), len(paths))
        names = f"{written} {own_id} {attributes.get('role') or ''}"
        is_margin = tag in _MARGIN_TAGS or (len(names) > 2 and bool(_MARGIN_NAME.search(names)))
        part = _Part(node, tag, classes, parent, path, is_margin, links=tag == "a", images=tag == "img")
        parts.append(part)
        if parent:
            parent.children.append(part)
        inner = []
        for child in node.iter(include_text=True):
            if child.is_text_node:
                if text := (child.text_content or "").strip():
                    part.size += size_of(" ".join(text.split()))
                    part.texts += len(text) > 1 or text.isalnum()
            elif child.is_element_node and child.tag not in UNSEEN:
                inner.append((child, part))
        waiting += reversed(inner)
    for part in reversed(parts):
        if above := part.parent:
            above.size += part.size
            above.texts += part.texts
            above.links += part.links
            above.images += part.images
    for part in parts:
        # A wrapper of nearly everything may be called "has-sidebar", and is no margin.
        is_wrapper = part.tag not in _MARGIN_TAGS and part.size > 0.9 * parts[0].size and bool(part.children[1:])
        is_wrapper = part.tag in ("html", "body") or (is_wrapper and part.tag not in ("ul", "ol"))
        part.is_margin = (part.is_margin and not is_wrapper) or bool(part.parent and part.parent.is_margin)
    return parts


def _groups(parts: list[_Part]) -> Iterator[list[_Part]]:
    if parts[0].tag == "tr":
        parts = [part for part in parts if is_data_row(part.node)]
    elif rows := [part for part in parts if is_grid_row(part.node)]:
        yield rows
        return
    yield parts
    counts = Counter(name for part in parts for name in part.classes)
    for name, times in counts.most_common(4):
        if 1 < times < len(parts):
            yield [part for part in parts if name in part.classes]


def _shape(part: _Part) -> set[str]:
    shape, level = {f"is {part.classes[:1]}", "item"}, [part]
    for depth in range(3):
        level = [child for above in level for child in above.children[:12]][:40]
        shape |= {f"{depth} {child.tag}" for child in level} | {child.classes[0] for child in level if child.classes}
    return shape


def _is_row_of_cards(part: _Part) -> bool:
    cards = [child for child in part.children if child.links and child.texts + child.images > 1]
    is_all = len(cards) > 1 and sum(card.size for card in cards) > 0.8 * part.size
    return is_all and _shape(cards[0]) == _shape(cards[1])


def _scored_list(group: list[_Part], page_size: int) -> ItemList | None:
    if len(group) < 2 or len(group) < 1.5 * len({id(part.parent) for part in group}):
        return None
    sample, tag = spread(group), "tr" if is_grid_row(group[0].node) else group[0].tag
    shapes = list(map(_shape, sample))
    typical = {name for name, count in Counter(n for shape in shapes for n in shape).items() if count > len(shapes) / 2}
    likeness = mean(len(shape & typical) / len(shape | typical) for shape in shapes)
    size, texts = median(part.size for part in sample), median(part.texts for part in sample)
    linked, pictured = mean(part.links > 0 for part in sample), mean(part.images > 0 for part in sample)
    is_named = bool(group[0].classes) and all(part.classes[:1] == group[0].classes[:1] for part in sample)
    is_named |= "-" in tag  # A custom element.
    is_prose = tag not in ("li", "tr", "dt") and linked < 0.8 and pictured < 0.8 and not (is_named and texts > 1)
    is_pair = len(group) == 2 and not (likeness > 0.8 and (texts > 1 or tag in ("li", "tr")))
    if is_prose or is_pair or likeness < 0.4:
        return None
    is_menu = texts < 2 and size < 15 and pictured < 0.5 and linked > 0.5
    is_margin = mean(part.is_margin for part in sample) > 0.5
    holds_lists = texts > 40 or mean(part.links for part in sample) > max(10, 0.8 * texts)
    holds_lists |= tag != "tr" and mean(map(_is_row_of_cards, sample)) > 0.5
    score = len(group) ** 1.1 * (min(size, _FULL_ITEM) + 20 * pictured)
    score *= likeness**2 * math.log2(1 + min(texts, 4) + pictured)
    score *= (0.3 if is_menu else 1) * (0.05 if is_margin else 1) * (0.3 if holds_lists else 1)
    score *= 1 if tag == "tr" else 0.5 + 0.5 * linked
    is_content = not is_margin and not (is_menu and len(group) < 20)
    total = sum(part.size for part in group)
    return ItemList([part.node for part in group], score, total, total / max(page_size, 1), is_content)


def selector_of(items: list[LexborNode], document: Document) -> str:
    """Return the first selector that finds just these items, or else the one that comes nearest."""
    wanted = {item.mem_id for item in items}
    best, fewest = "", math.inf
    for selector in list_selectors(items[len(items) // 2]):
        found = {node.mem_id for node in selected(document, selector)}
        if (wrong := len(found - wanted) + 2 * len(wanted - found)) < fewest:
            best, fewest = selector, wrong
        if not wrong:
            break
    return best


def list_selectors(item: LexborNode) -> Iterator[str]:
    if is_grid_row(item):
        yield from row_selectors(item)
    # A grid's classes tell how wide an item is, and not what it is.
    plain = sorted(dict.fromkeys(selectors_for(item, many=True)), key=lambda selector: ".col-" in selector)
    endings = [":has(> a)", ":has(a)"]
    if item.tag == "tr":
        plain = _without_inner_rows(plain, item)
        endings = [":has(> td)", ":has(> td + td)", ":not(:first-child)", ":not(:first-child):has(> td + td)"]
        endings += [":has(> td + td):not(thead *, tfoot *)", ":nth-child(n+3)"]
        if item.css_first("th") is None:
            endings.insert(2, ":not(:has(> th))")
        yield from (f"{selector}{ending}" for selector in plain for ending in ("", *endings))
        return
    yield from plain
    yield from (selector + ending for ending in endings for selector in plain)


def _without_inner_rows(selectors: list[str], row: LexborNode) -> list[str]:
    """Drop the selectors that reach into the table of a pager's row, which has more cells on the next page."""
    *_, root = and_ancestors(row)
    table = next((above for above in ancestors(row) if above.tag == "table"), row)
    inner = {node.mem_id for node in table.css("td[colspan]:only-child tr")} - {row.mem_id}
    if not inner or any(above.mem_id in inner for above in ancestors(row)):
        return selectors
    return [css for css in selectors if inner.isdisjoint(node.mem_id for node in root.css(css))] or selectors
