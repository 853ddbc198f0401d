"""Finds the link or button beside a list that leads to more of it."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice, pairwise

from selectolax.lexbor import LexborNode

from spidergui.core.base.page_numbers import page_place
from spidergui.core.base.signs import Lead, Onward
from spidergui.core.read import destinations, links
from spidergui.core.read import pager_words as words
from spidergui.core.read.document import Document
from spidergui.core.read.drop_downs import address_of_option, following_option, knows_its_page, lists_pages
from spidergui.core.read.styles import lineage
from spidergui.core.read.surroundings import NEAR, NearbyBlock, Surroundings

_CONTROLS = (
    ":is(a, button, input[type=submit i], input[type=button i], input[type=image i],"
    " [onclick], [role=button], [role=link], li[tabindex])"
)
_MARKED = (
    ":is([rel~=next i], [class*=next i], [id*=next i], [aria-label], [title*=next i], [title*=页], img[alt], input)"
)
_NAMES_A_PAGE = re.compile(r"page|seite|gina|older|results|[页頁]|ページ|страниц")
_LOADS = re.compile(r"load|show|加载|ещ")
_ANCHOR = re.compile(r"#(?!next|more|page)[^\W\d][\w-]*")
_LEAST_ID = 50  # A larger number in an address is an article's, unless it is named as a page's.
_LONGEST_LABEL = 40
_MOST_CONTROLS = 400  # In one block.
_DAYS_IN_MONTH = range(28, 32)


def next_around(around: Surroundings, *, is_detail: bool = False) -> Onward | None:
    """Return the enabled Next, Load more or following page number of a list. One that has an address is preferred.

    On a detail page, a plain Next leads to the next article, so there it must be plain that it turns a page.
    """
    found: Onward | None = None
    has_ended = False  # A nearer pager's Next is disabled, so a button further off is something else's.
    for block in around.blocks():
        if block.node.is_element_node and _may_have_controls(block):
            pager = _Pager(around, block, is_detail=is_detail)
            for onward in pager.onwards():
                if onward.url:
                    return onward
                if not has_ended:
                    found = found or onward
            has_ended = has_ended or pager.has_a_disabled_next
    return found or _next_in_head(around.document) or (None if has_ended else _next_in_drop_down(around))


def _may_have_controls(block: NearbyBlock) -> bool:
    if any(map(_kind_of_label, block.texts)):
        return True
    first = block.node.first_child
    is_only_text = bool(block.texts) and first is not None and first.is_text_node and first.next is None
    return not is_only_text and block.node.css_first(_MARKED) is not None


@lru_cache(maxsize=20_000)  # A site's menus are the same on each page.
def _kind_of_label(label: str) -> str:
    if len(label) > _LONGEST_LABEL:
        return ""
    plain = words.plain_words(label)
    kinds = (
        ("number", words.NUMBER, label),
        ("next", words.NEXT, plain),
        ("more", words.MORE, plain),
        ("arrow", words.ARROW, label),
        ("double arrow", words.DOUBLE_ARROW, label),
    )
    return next((kind for kind, pattern, text in kinds if pattern.fullmatch(text)), "")


def _next_in_head(document: Document) -> Onward | None:
    """Return <link rel="next">, unless scripts may have loaded that page's rows into this one."""
    head = None if document.has_routes else document.source.tree.head
    node = None if head is None else head.css_first("link[rel~=next i][href]")
    link = None if node is None else links.link_to(document, node.attrs["href"] or "")
    return Onward(Lead.LINK, link.url) if link and not link.fault and _is_further_page(document.url, link.url) else None


def _next_in_drop_down(around: Surroundings) -> Onward | None:
    document = around.document
    for select in filter(lists_pages, document.source.tree.tags("select")):
        option = following_option(document, select) if knows_its_page(document, select) else None
        if option is not None and select.parent is not None and around.belongs_to_list(select.parent):
            link = links.link_to(document, address_of_option(option))
            return Onward(Lead.LINK, link.url) if link and not link.fault else Onward(Lead.BUTTON)
    return None


def _is_further_page(url: str, other: str) -> bool:
    """Tell whether an address looks like that of another page of the same list."""
    here, there = page_place(url), page_place(other)
    if _turns_comments(url, other):
        return False
    if there.is_named and there[:3] != here[:3]:
        return there.path == here.path or there.path.startswith(f"{here.path}/")
    return there.path == here.path and here.number is None and there.number is not None


def _turns_comments(url: str, other: str) -> bool:
    return "comment" in other and "comment" not in url


def _names(node: LexborNode) -> str:
    attributes = node.attributes
    return " ".join(attributes.get(name) or "" for name in ("class", "id", "rel", "aria-label"))


class _Pager:
    """The links and buttons of one block."""

    def __init__(self, around: Surroundings, block: NearbyBlock, *, is_detail: bool) -> None:
        self._around = around
        self._document = around.document
        self._block = block
        self._is_detail = is_detail
        self.has_a_disabled_next = False

    def onwards(self) -> Iterator[Onward]:
        controls = self._block.node.css(_CONTROLS)
        yield from self._among(controls[:_MOST_CONTROLS] if self._block.is_after else controls[-_MOST_CONTROLS:])
        yield from self._among(self._plain_controls())

    def _among(self, controls: Iterable[LexborNode]) -> Iterator[Onward]:
        labelled = [(node, *self._label(node)) for node in controls]
        labels = [label for _, kind, label in labelled if kind == "more"]
        for node, kind, label in sorted(labelled, key=lambda entry: entry[1] == "number"):
            if not kind or labels.count(label) > 2:  # Then each item of some list has one.
                continue
            if kind in ("next", "arrow") and destinations.is_disabled(node) and _is_named_as_pager(node):
                self.has_a_disabled_next |= self._around.belongs_to_list(node)
            onward = self._onward(node, kind, label)
            if onward and not destinations.is_disabled(node) and self._around.belongs_to_list(node):
                yield onward

    def _plain_controls(self) -> Iterator[LexborNode]:
        """Yield the texts that only a script makes into buttons. Next is one if the Previous beside it is disabled."""
        if not any(_kind_of_label(text) in ("next", "more") for text in self._block.texts):
            return
        for node in self._block.node.css(":is(div, span, li, p):not(:has(*), a *, button *, [onclick], [role])"):
            kind = _kind_of_label(text := node.text(strip=True))
            beside = () if node.parent is None else node.parent.iter()
            is_next = kind == "next" and any(destinations.is_disabled(other) for other in islice(beside, 3))
            if is_next or (kind == "more" and _LOADS.search(text.lower())):
                yield node

    def _label(self, node: LexborNode) -> tuple[str, str]:
        """Return what kind of label a control has, if it may lead on, and the label."""
        text = " ".join(node.text(separator=" ").split())
        if (kind := _kind_of_label(text)) and "arrow" not in kind:
            return kind, text
        if not kind and text[1:] and node.attrs.get("rel") != "next":
            return "", text
        inner = node.css("*")[:3]
        others = [part.attrs.get(name) or "" for part in inner for name in ("aria-label", "title", "alt", "value")]
        for label in filter(None, others):
            if words.ELSEWHERE.search(label.lower()):
                return "", label
            if (other_kind := _kind_of_label(label)) not in ("", "number"):
                return other_kind, label
        names = " ".join(map(_names, [*inner, *islice(lineage(node), 1, 2)]))
        if words.ELSEWHERE_NAME.search(names) or words.ELSEWHERE.search(text.lower()):
            return "", text
        return kind or ("arrow" if "next" in names.lower() else ""), text

    def _onward(self, node: LexborNode, kind: str, label: str) -> Onward | None:
        if kind == "number" and not self._follows_current_page(node):
            return None
        document = self._document
        link = links.link_to(document, node.attrs.get("href") or "")
        if not (link := link or links.link_to(document, destinations.address_of(document, node))):
            return self._scripted(node, kind, label)
        url = "" if link.fault else link.url
        return Onward(Lead.LINK, url) if url and self._leads_to_more(node, kind, label, url) else None

    def _leads_to_more(self, node: LexborNode, kind: str, label: str, url: str) -> bool:
        here, there = page_place(self._document.url), page_place(url)
        if here[:3] == there[:3] or _turns_comments(self._document.url, url):
            return False
        may_be_an_id = self._is_detail and here.is_named and (here.number or 0) > 1  # As in ?p=123.
        if _is_further_page(self._document.url, url) and not may_be_an_id:
            return True
        if kind == "more" and node.attrs.get("rel") != "next":
            return bool(_LOADS.search(label.lower())) and there.path == here.path and self._is_right_after(node)
        if kind == "next" and _NAMES_A_PAGE.search(label.lower()):
            return not self._is_detail or there.path.startswith(here.path)
        if self._is_detail:
            return False
        title = words.plain_words(node.attrs.get("title") or "")
        if title and not (words.NEXT.search(title) or words.NUMBER.fullmatch(title)):
            return False  # It names its target, as the Next of a manual or an article does.
        is_beside = there.path.startswith(here.path) or here.path.startswith(there.path)
        is_article = not here.is_named and (here.number or 0) > _LEAST_ID and there.number != here.number
        is_counted = not is_article and (there.path == here.path or (there.number is not None and is_beside))
        if kind == "next" or node.attrs.get("rel") == "next":
            # A search's later pages are often at another address than its first.
            is_second_page = there.is_named and there.number == 2 and not here.is_named and self._is_near(node)
            return is_counted or is_second_page or self._has_numbers(node)
        return is_counted and (_is_named_as_pager(node) or (kind == "number" and self._is_near(node)))

    def _scripted(self, node: LexborNode, kind: str, label: str) -> Onward | None:
        href = node.attrs.get("href")
        is_anchor = _ANCHOR.fullmatch(href or "") and not destinations.script_of(node)
        if is_anchor or {"data-slide", "data-bs-slide", "data-toggle", "data-bs-toggle"} & node.attributes.keys():
            return None
        if kind == "more":
            is_for_list = self._is_right_after(node) and "aria-expanded" not in node.attrs
            is_plain = _LOADS.search(label.lower()) or (label.lower() != "more" and not self._is_detail)
            return Onward(Lead.MORE) if is_for_list and is_plain else None
        is_in_pager = _is_named_as_pager(node) or self._has_numbers(node)
        names_a_page = kind == "next" and _NAMES_A_PAGE.search(label.lower())
        is_plain_next = kind == "next" and not self._is_detail and self._is_near(node)
        if not (names_a_page or is_plain_next or (is_in_pager and self._block.distance <= 5 * NEAR)):
            return None
        if kind == "number" and not (_is_named_as_pager(node) or self._is_near(node)):
            return None
        if kind != "number" and self._is_on_last_number(node):
            return None
        if kind == "number" or destinations.script_of(node):
            return Onward(Lead.BUTTON)
        return Onward(Lead.IDLE) if href is not None or self._document.has_routes else None

    def _is_near(self, node: LexborNode) -> bool:
        """Tell whether little text stands between the list and a control, and no picture with it, as in a gallery."""
        block = self._block
        has_pictures = node.parent is not None and len(node.parent.css("img")) > len(
            node.parent.css("a img, button img")
        )
        if self._around.first is None:
            return not has_pictures
        if has_pictures and node.mem_id != block.node.mem_id:
            return False
        texts = block.texts if block.is_after else block.texts[::-1]
        label = node.text(strip=True)
        between = texts[: texts.index(label)] if label in texts else texts
        return block.distance + sum(map(len, between)) <= NEAR

    def _is_right_after(self, node: LexborNode) -> bool:
        return self._block.is_after and self._is_near(node)

    def _has_numbers(self, node: LexborNode) -> bool:
        return len(_numbers_beside(node)) > 1

    def _follows_current_page(self, node: LexborNode) -> bool:
        """Tell whether a number comes right after the current page's, in a row of numbers that all lead somewhere."""
        numbers = _numbers_beside(node)
        if len(numbers) in _DAYS_IN_MONTH:
            return False
        current = [number for number, holder in numbers if self._is_current(holder)]
        own = words.NUMBER.fullmatch(" ".join(node.text(separator=" ").split()))
        return len(current) == 1 and own is not None and int(own[1]) == current[0] + 1

    def _is_on_last_number(self, node: LexborNode) -> bool:
        """Tell whether the current page is the highest that a pager shows. The end of a block of pages is not that."""
        numbers = _numbers_beside(node)
        return bool(numbers) and self._is_current(numbers[-1][1]) and bool(numbers[-1][0] % 5)

    def _is_current(self, holder: LexborNode) -> bool:
        around = list(islice(lineage(holder), 2))
        for outer in around:
            classes = (outer.attrs.get("class") or "").split()
            if outer.attrs.get("aria-current") not in (None, "false") or any(
                map(words.CURRENT_NAME.fullmatch, classes)
            ):
                return True
        is_pressed = any(
            outer.tag == "button" or {"href", "onclick", "tabindex"} & outer.attributes.keys() for outer in around
        )
        return not is_pressed


def _is_named_as_pager(node: LexborNode) -> bool:
    around = (outer for outer in islice(lineage(node), 5) if outer.tag not in ("body", "html"))
    return any(words.PAGER_NAME.search(_names(outer)) and len(outer.text(strip=True)) <= 2 * NEAR for outer in around)


def _numbers_beside(node: LexborNode) -> list[tuple[int, LexborNode]]:
    """Return the page numbers in a small element around a control, each with the element that holds it."""
    for outer in islice(lineage(node), 1, 4):
        if len(outer.text(strip=True)) > NEAR:
            break
        texts = (part for part in outer.traverse(include_text=True) if part.is_text_node)
        found = ((words.NUMBER.fullmatch(text.text().strip()), text.parent) for text in texts)
        numbers = _longest_rise([(int(number[1]), holder) for number, holder in found if number and holder])
        if len(numbers) > 1 or (numbers and numbers[0][0] == 1 and _kind_of_label(node.text().strip()) != "number"):
            return numbers
    return []


def _longest_rise(numbers: list[tuple[int, LexborNode]]) -> list[tuple[int, LexborNode]]:
    """Return the longest run of rising numbers that has two in a row, or a lone 1. Totals and sizes stand around it."""
    rises: list[list[tuple[int, LexborNode]]] = []
    for entry in numbers:
        if rises and entry[0] > rises[-1][-1][0]:
            rises[-1].append(entry)
        else:
            rises.append([entry])
    counting = (
        rise
        for rise in rises
        if (len(rise), rise[0][0]) == (1, 1) or any(one[0] + 1 == other[0] < 1900 for one, other in pairwise(rise))
    )
    return max(counting, key=len, default=[])
