"""The link to a list's next page, found by its label or among page numbers, and a rule that finds it again."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, pairwise

from selectolax.lexbor import LexborNode

from spidergui.core.propose.proposal import Entry, Proposal, try_out
from spidergui.core.propose.selectors import (
    Descent,
    Route,
    ancestors,
    by_part,
    class_and_id,
    containing,
    lasting_classes,
    named_steps,
    own_text,
    quoted,
    selected,
    selectors_for,
    sibling,
    tag_of,
)
from spidergui.core.read import links
from spidergui.core.read.document import Document

_PAGE = r"(?:page|seite|p[aá]gina|sida|side|sivu|strona|strana|stránka|sayfa|oldal|страница|сторінка|halaman|trang)"
_ITEMS = r"(?:posts|entries|articles|stories|results|items|news|beiträge|einträge|entradas|записи|\d+(?: \w+)?)"
_NEXT = (
    r"(?:next|older|forward|weiter|vor|vorwärts|nächste[rs]?|ältere|suivante?s?|siguientes?|pr[oó]xim[ao]s?|seguinte"
    r"|avançar|successiv[aoi]|avanti|prossima|volgende|nästa|neste|næste|seuraava|następn[aey]|dalej|další|ďalšia"
    r"|következő|următoarea|înainte|sonraki|ileri|следующ\w+|след|далее|дальше|впер[её]д|наступна|далі|επόμεν[ηο]"
    r"|berikutnya|selanjutnya|tiếp|sau|ถัดไป|หน้าถัดไป|التالي|التالية|بعدی|הבא|अगला)"
)
NEXT = re.compile(
    rf"(?:go to (?:the )?)?(?:{_PAGE} )?{_NEXT}(?: ?{_PAGE}(?: of results| \d+)?| {_ITEMS})?"
    r"|[下后後](?:一|\d+|[五十])?[页頁]|次へ?|次のページへ?|次ページへ?|次の?\d+件\w*|다음(?: ?페이지)?"
)
MORE = re.compile(rf"(?:(?:load|show|see|view) )?more(?: {_ITEMS})?|加载更多|查看更多|もっと見る|показать ещ[её]")
# Backwards, to either end, or to a neighbour that is no page of the list.
ELSEWHERE = re.compile(
    r"\b(?:prev|previous|newer|back|first|last|zurück|vorherige|letzte|précédente?|dernière|anterior|últim[ao]"
    r"|precedente|vorige|poprzednia|назад|предыдущая|последняя)\b|[上前](?:一|\d+|[五十])?[页頁]|[首尾末][页頁]|前へ|前の|最後|이전"
    r"|\bnext (?:post|article|story|topic|thread|month|week|day|year|slide|image|photo)\b|下一[篇条张]"
)
ARROW = re.compile(r"[>›→⟩〉❯▶►▸＞⇨➔]|-+>")
DOUBLE_ARROW = re.compile(r"[»≫⟫》]|>>+|››")
BACK_ARROW = re.compile(r"[<‹«←⟨〈❮◀◄＜]")

# These are for classes, ids and the names of icons.
NEXT_NAME = re.compile(r"next(?!s\b|js|gen)|(?:chevron|angle|arrow|caret)[-_]?right|right[-_]?arrow", re.IGNORECASE)
ELSEWHERE_NAME = re.compile(r"prev(?!iew|next|[-_]next)|disabled|carousel|slick|swiper|slider|calendar", re.IGNORECASE)
PAGER_NAME = re.compile(r"pagin|pager|paging|page[-_]?(?:nav|num|link|list|bar|box)|\bpages?\b|fenye", re.IGNORECASE)
CURRENT_NAME = re.compile(r"(?i)[\w-]*(?:current|active|selected|this)[\w-]*|(?:[\w-]+[-_])?(?:on|curr?|now|sel|act)")

NUMBER = re.compile(r"\W*(?:page |第)?(\d{1,5})页?\W*", re.IGNORECASE)
_PAGE_IN_URL = re.compile(r"(?i)(?:pag\w{0,8}|seite|[?&/_-](?:p|pg|pn)|start|offset|index|list)[=/_-]?(\d{1,7})(?!\d)")

_PAGE_PARAMETER = re.compile(r"\bpaged?[=/](\d{1,7})(?!\d)", re.IGNORECASE)
_SCRIPTED = ':is(button, [onclick], a:not([href]), a[href^="#"], a[href^="javascript:" i])'

_AFTER_BARE_NUMBER = r""">(?:[\s|\[]|&nbsp;)*\d+(?:[\s|\]]|&nbsp;)*<a [^>]*?href=["']([^"']*)[^>]*>\W*\d"""
_LAST_NUMBER = re.compile(r"(?<![\d/])(\d{1,5})\W*$")
_GAPS = ("…", "..")
_BOLD = re.compile(r"(?:\w+:has\()?(?:b|strong|em)\)?")
_LINKED_GAP = 'a[href]:is(:lexbor-contains("…"), :lexbor-contains(".."))'
_REACH = 40
_MOST_LINKS = 30  # A table may have thousands of linked numbers in a row.

_ENOUGH = 3
_LINKS_TRIED = 8


@dataclass(frozen=True, eq=False)
class Candidate:
    node: LexborNode
    url: str
    score: float
    rules: list[Entry]  # Best first.
    bridge: str = ""  # The next block of pages, if the link to it does not stand right after the numbers.


def address_of(node: LexborNode, document: Document) -> str:
    """Return the other page that a click on a link opens, or nothing."""
    link = links.link_to(document, node.attrs.get("href") or "") or links.link_to(document, links.clicked_address(node))
    here = links.link_from(document.url, "").url
    return "" if link is None or link.fault or link.url == here else link.url


def pager_around(node: LexborNode) -> LexborNode | None:
    for above in islice(ancestors(node), 4):
        if above.tag != "body" and PAGER_NAME.search(f"{class_and_id(above)} {above.attrs.get('aria-label')}"):
            return above
    return None


def rules_for(node: LexborNode, selectors: list[str], *, scoped_first: bool) -> list[Entry]:
    """Return a rule for each selector, alone and under each named element around a link."""
    around = filter(None, [pager_around(node), *islice(ancestors(node), 5)])
    named = [step for above in around if above.tag not in ("body", "html") for step in named_steps(above)[:2]]
    anchors = dict.fromkeys([*named, ""] if scoped_first else ["", *named])
    routes = (Route(anchor, [node], Descent.ANY_DEPTH, selector) for selector in selectors for anchor in anchors)
    attribute = {} if "onclick" in node.attrs and "href" not in node.attrs else {"attr": "href"}
    return [{"css": route.css, **attribute, "follow": "next"} for route in routes]


def plain(text: str) -> str:
    return " ".join(re.sub(r"[\W_]+", " ", text).lower().split())


def counts_on(here: str, there: str) -> float:
    """Return how much an address looks like that of a further page."""
    if _PAGE_IN_URL.findall(there) not in ([], _PAGE_IN_URL.findall(here)):
        return 1
    return 0.5 if there.partition("?")[0] == here.partition("?")[0] else 0


def differ_in_one_number(url: str, other: str) -> bool:
    """Two pages of one list do, whether the number counts pages or items, upwards or downwards."""
    parts, others = re.split(r"(\d+)", url), re.split(r"(\d+)", other)
    return parts[::2] == others[::2] and sum(one != two for one, two in zip(parts, others, strict=True)) == 1


def labelled_links(document: Document) -> Iterator[Candidate]:
    for node in document.source.tree.css(":is(a[href], link[rel~=next i], [onclick*=location])"):
        text = " ".join(node.text(separator=" ").split())
        signs = list(_signs(node, text)) if len(text) < 80 else []
        if not signs or _leads_elsewhere(node, text) or not (url := address_of(node, document)):
            continue
        was, will_be = (_PAGE_PARAMETER.search(address) for address in (document.url, url))
        if was and will_be and int(will_be[1]) < int(was[1]):
            continue
        score = max(sign[0] for sign in signs) + 0.5 * (len({sign[0] for sign in signs}) - 1)
        context = (pager_around(node) is not None) + counts_on(document.url, url)
        if not context and _names_its_target(node):
            continue
        score += context
        if len(plain(text)) > 12 and not (NEXT.search(plain(text)) or MORE.search(plain(text))):
            score -= 2  # It is named after what it leads to, as the next article is.
        signs.sort(key=lambda sign: "prev" in sign[1].lower())  # From page 2 on, "prevnext" marks the way back too.
        rules = [rule for _, css in signs for rule in rules_for(node, [css], scoped_first="contains" in css)]
        yield Candidate(node, url, score, rules)


def has_script_pager(document: Document) -> bool:
    """Tell whether something offers a further page, is not disabled, and has no address."""
    for node in document.source.tree.css(_SCRIPTED):
        text = " ".join(node.text(separator=" ").split())
        if len(text) >= 80 or "disabled" in node.attrs or _leads_elsewhere(node, text) or address_of(node, document):
            continue
        weight = max((sign[0] for sign in _signs(node, text)), default=0)
        is_in_pager = pager_around(node) is not None
        if weight >= 3 or MORE.fullmatch(plain(text)) or (is_in_pager and (weight or text == "2")):
            return True
    return False


def _names_its_target(link: LexborNode) -> bool:
    """The "Next" of a manual has the following chapter as its title. A list's next page has no name."""
    title = plain(link.attrs.get("title") or "")
    return bool(title) and not (NEXT.search(title) or MORE.search(title) or NUMBER.fullmatch(title))


def _leads_elsewhere(node: LexborNode, text: str) -> bool:
    said = " ".join([text, *(node.attrs.get(name) or "" for name in ("title", "aria-label"))]).lower()
    if NEXT.fullmatch(plain(text)):  # Blogs give "Older posts" the class "previous".
        return "disabled" in class_and_id(node) or "disabled" in class_and_id(node.parent or node)
    names = " ".join(map(class_and_id, [node, *islice(ancestors(node), 1)])) + (node.attrs.get("rel") or "")
    return bool(ELSEWHERE.search(said) or BACK_ARROW.match(text) or ELSEWHERE_NAME.search(names))


def _signs(node: LexborNode, text: str) -> Iterator[tuple[float, str]]:
    """Yield each sign that a link leads on: its weight, and a selector that asks for it."""
    tag = tag_of(node)
    if "next" in (node.attrs.get("rel") or "").lower().split():
        yield (2.25 if tag == "link" else 3), f"{tag}[rel~=next]"
    parts = node.css("*")[:5]
    for part in [*parts, *islice(ancestors(node), 1)]:
        for mark in [*(f".{name}" for name in lasting_classes(part)), f"#{part.attrs.get('id') or ''}"]:
            if NEXT_NAME.search(mark):
                yield (2 if "next" in mark.lower() else 1.25), by_part(node, part, mark)
    for part in parts:
        for name in ("aria-label", "title", "alt"):
            if (label := part.attrs.get(name)) and NEXT.fullmatch(plain(label)):
                yield 3, by_part(node, part, f"[{name}={quoted(label)}]")
        if part.tag == "img" and NEXT_NAME.search(file := (part.attrs.get("src") or "").rpartition("/")[2]):
            yield 2, by_part(node, part, f"[src$={quoted(file)}]")
        if (own := own_text(part)) and (weight := _weight_of(text)) and _weight_of(own) == weight:
            words = max(re.findall(r"[^\W\d]+(?: [^\W\d]+)*", part.text(deep=False)), key=len, default=own)
            not_doubled = f":not({containing('>>')})" if own == ">" else ""
            yield weight, by_part(node, part, containing(words) + not_doubled)


def _weight_of(text: str) -> float:
    if NEXT.fullmatch(plain(text)):
        return 3.5
    if ARROW.fullmatch(text):
        return 2.25
    return 1.5 if DOUBLE_ARROW.fullmatch(text) else 2 if MORE.fullmatch(plain(text)) else 0


def numbered_links(document: Document) -> list[Candidate]:
    """Return the links whose number follows that of the current page."""
    found = [(node, *before) for node in document.source.tree.css("a[href]") if (before := _number_before(node))]
    found.sort(key=lambda one: pager_around(one[0]) is None)
    candidates = (_candidate(*one, document) for one in found)
    return list(islice(filter(None, candidates), _MOST_LINKS))


def linked_gaps(document: Document) -> list[Candidate]:
    """Return the links that are only dots. They get no selector, since the way back looks the same."""
    nodes = [node for node in document.source.tree.css(_LINKED_GAP) if not plain(node.text())][:_MOST_LINKS]
    return [Candidate(node, url, 0, []) for node in nodes if (url := address_of(node, document))]


def at_end_of_block(onward: Candidate, document: Document) -> Candidate | None:
    """With no number after the current one, "Next" may lead to the next block, and skip all of that block later."""
    before = [unit for unit in _beside(_unit_of(onward.node), before=True) if _number_in(unit) is not None][:4]
    for marker, earlier in pairwise(before):
        if _number_in(marker) == (_number_in(earlier) or 0) + 1 and _is_link(earlier, document):
            rules = _rules_after(marker, earlier, document)
            if rules or not _is_link(marker, document):
                return Candidate(onward.node, onward.url, onward.score, rules + _every_link(earlier), onward.url)
    following = {(_number_in(unit) or 0) + 1: unit for unit in before}
    for number in map(
        int, re.findall(r"(?<!\S)\d{1,5}(?!\S)", own_text(before[0].parent or before[0]) if before else "")
    ):
        if number in following:  # The current page is bare text.
            return Candidate(onward.node, onward.url, onward.score, _every_link(following[number]))
    return None


def addresses_beside(link: LexborNode, document: Document, *, before: bool) -> set[str]:
    units = (unit for unit in _beside(_unit_of(link), before=before) if _number_in(unit) is not None)
    return {address_of(other, document) for unit in units for other in unit.css("a")}


def _number_in(node: LexborNode | None) -> int | None:
    found = None if node is None else NUMBER.fullmatch(node.text().strip())
    return int(found[1]) if found else None


def _unit_of(link: LexborNode) -> LexborNode:
    """Return the link, or the element that wraps nothing else, which stands in a row with the other numbers."""
    unit = link
    for above in islice(ancestors(link), 2):
        if sibling(unit) is None and sibling(unit, before=True) is None and not own_text(above).strip("[]| "):
            unit = above
    return unit


def _beside(unit: LexborNode, *, before: bool) -> list[LexborNode]:
    """Return the elements on one side, nearest first."""
    found = [unit]
    while len(found) <= _REACH and (other := sibling(found[-1], before=before)) is not None:
        found.append(other)
    return found[1:]


def _row_of(unit: LexborNode) -> list[LexborNode]:
    return [*reversed(_beside(unit, before=True)), unit, *_beside(unit, before=False)]


def _is_link(unit: LexborNode, document: Document) -> bool:
    return any(address_of(link, document) for link in unit.css("a"))


def _number_before(link: LexborNode) -> tuple[LexborNode, LexborNode] | None:
    """Return a numbered link's unit, and the element or text before it that has the number one less."""
    if not (number := _number_in(link)) or number < 2:
        return None
    unit = _unit_of(link)
    marker = sibling(unit, before=True)
    texts = [unit.prev]
    if marker is not None and not plain(marker.text()):
        texts.append(marker.prev)
        marker = sibling(marker, before=True)
    if marker is not None and _number_in(marker) == number - 1:
        return unit, marker
    for text in texts:
        ending = _LAST_NUMBER.search(text.text()[-20:]) if text is not None and text.is_text_node else None
        if text is not None and ending and int(ending[1]) == number - 1:
            return unit, text
    return None


def _candidate(link: LexborNode, unit: LexborNode, marker: LexborNode, document: Document) -> Candidate | None:
    if not (url := address_of(link, document)):
        return None
    is_in_pager, counting = pager_around(unit) is not None, counts_on(document.url, url)
    score = 1.5 + (is_in_pager + counting) * 1.5
    score += _number_in(link) == 2 and _number_in(sibling(unit)) == 3 and unit.tag != "td"
    if marker.is_text_node:
        is_plain = (
            _number_in(marker) is not None
            and (marker.next or marker).mem_id == unit.mem_id
            and not _has_jump(unit, url, document)
        )
        rules = [{"regex": _AFTER_BARE_NUMBER, "follow": "next"}] if is_plain else _every_link(unit)
        return Candidate(link, url, min(score, 3), rules)
    rules = _rules_after(marker, unit, document)
    is_current = bool(rules) or not _is_link(marker, document) or _is_first_of_links(marker, document)
    if is_current and (is_in_pager or counting == 1):
        rules += _every_link(unit)
    return Candidate(link, url, min(score, 3.25), rules, _bridge(unit, url, document)) if rules else None


def _is_first_of_links(marker: LexborNode, document: Document) -> bool:
    """Page 1 often has two addresses, so that its own number leads elsewhere, as all the others do."""
    if _number_in(marker) != 1:
        return False
    units = [unit for unit in _row_of(marker) if _number_in(unit) is not None]
    has_bare_number = marker.parent is not None and any(map(str.isdecimal, own_text(marker.parent).split()))
    is_alike = len({class_and_id(unit) for unit in units[1:]}) == 1
    return is_alike and not has_bare_number and all(_is_link(unit, document) for unit in units)


def _has_jump(unit: LexborNode, url: str, document: Document) -> bool:
    """Tell whether a link without a number leads further on, perhaps to the next block of pages."""
    unnumbered = (other for other in _beside(unit, before=False) if _number_in(other) is None)
    return any(differ_in_one_number(url, address_of(link, document)) for one in unnumbered for link in one.css("a"))


def _bridge(unit: LexborNode, url: str, document: Document) -> str:
    """Return where the first link without a number leads, if a gap parts it from the numbers that end the block."""
    later = _beside(unit, before=False)
    gaps = (place for place, one in enumerate(later) if one.text().strip().startswith(_GAPS))
    if (gap := next(gaps, None)) is None or _is_link(later[gap], document):
        return ""
    known = {url, *addresses_beside(unit, document, before=False)}
    unnamed = (one for one in later[gap:] if not ELSEWHERE.search(one.text().lower()))
    addresses = (address_of(link, document) for one in unnamed for link in one.css("a"))
    return next((other for other in addresses if other not in known and differ_in_one_number(url, other)), "")


def _every_link(unit: LexborNode) -> list[Entry]:
    """The last resort follows all the links of the pager. The crawl fetches each page once."""
    boxes = [box for box in (unit.parent, pager_around(unit)) if box is not None and box.tag not in ("body", "html")]
    # "Per page: 10 20 50" may stand in the pager too, so the nearer box comes first.
    scopes = (scope for box in boxes for scope in islice(selectors_for(box), 12))
    return [{"css": f"{scope} a", "attr": "href", "take": "each", "follow": "next"} for scope in scopes]


def _rules_after(marker: LexborNode, usual: LexborNode, document: Document) -> list[Entry]:
    """Return rules for the link after the current page's marker. `usual` is the linked number beside it."""
    neighbours = (sibling(marker), sibling(marker, before=True))
    combinator = "+" if any(one is not None and one.mem_id == usual.mem_id for one in neighbours) else "+ * +"
    target = "a" if usual.tag == "a" else f"{tag_of(usual)} a"
    marks = _marks(marker, usual, document)
    exact = (mark if is_sure else mark + _no_captions(mark, marker) for mark, is_sure in marks)
    selectors = [f"{mark} {combinator} {target}" for mark in exact]
    return rules_for(usual, selectors, scoped_first=True) if selectors else []


def _marks(marker: LexborNode, usual: LexborNode, document: Document) -> Iterator[tuple[str, bool]]:
    """Yield selectors for what sets the current page's number apart, and whether each can mean nothing else."""
    tag, common = tag_of(marker), {name for part in usual.css("*") for name in class_and_id(part).split()}
    is_link = _is_link(marker, document)
    for part in marker.css("*")[:4]:
        for name in (part.attrs.get("class") or "").split():
            is_sure = bool(CURRENT_NAME.fullmatch(name))
            if name not in common and (is_sure or (not is_link and name.isalpha())):
                yield by_part(marker, part, f".{name}"), is_sure
        if part.attrs.get("aria-current") not in (None, "false"):
            yield by_part(marker, part, f"[aria-current={quoted(part.attrs['aria-current'] or '')}]"), True
        if part.tag in ("b", "strong", "em") and not usual.css_first(part.tag):
            yield by_part(marker, part, ""), False
    if not marker.css_first("a[href]"):
        unlinked = ":not([href])" if tag == "a" else ":not(:has([href]))" if tag == usual.tag else ""
        yield (named_steps(marker, with_id=False) or [tag])[0] + unlinked, False
    elif not is_link and marker.css_first('a[href="#"]'):
        yield 'a[href="#"]' if tag == "a" else f'{tag}:has([href="#"])', False


def _no_captions(mark: str, marker: LexborNode) -> str:
    """Leave out what looks like the marker but is a caption, a disabled link, or a gap that later pages have."""
    alike = {node.mem_id for node in (marker.parent or marker).css(mark)}
    captions = [unit for unit in _row_of(marker) if unit.mem_id in alike and _number_in(unit) is None]
    texts = [] if _BOLD.fullmatch(mark) else list(_GAPS)
    for caption in captions:
        # Its numbers change from page to page, as in "Page 1 of 9".
        fragments = [
            fragment
            for fragment in re.findall(r"[^\d\s]+", caption.text(separator=" "))
            if fragment not in marker.text()
        ]
        if fragments and not any(text in caption.text() for text in texts):
            texts.append(max(fragments, key=len))
    tests = ", ".join(map(containing, texts))
    is_wrapped = marker.tag == "li" or any(len(unit.css("*")) > 1 for unit in (marker, *captions))
    if not texts:
        return ""
    return f":not({tests})" + (f":not(:has({tests}))" if is_wrapped else "")


@dataclass(frozen=True)
class ProposedPager:
    rule: Entry
    url: str


def find_pager(document: Document) -> ProposedPager | None:
    """Return the rule for the next page. Several signs that point to one address add up."""
    by_number = numbered_links(document)
    following = {one.url for one in by_number}
    behind = {url for one in by_number for url in addresses_beside(one.node, document, before=True)} - following
    labelled = [one for one in labelled_links(document) if one.url not in behind]
    sure = [one for one in by_number if one.score >= _ENOUGH]
    ahead = {url for one in sure for url in addresses_beside(one.node, document, before=False)}
    jumps = [one for one in labelled if one.url not in following and (one.url in ahead or _passes(one, sure))]
    labelled = [one for one in labelled if one not in jumps]
    totals: defaultdict[str, float] = defaultdict(float)
    for found in (labelled, by_number):
        for url, score in {one.url: one.score for one in sorted(found, key=lambda one: one.score)}.items():
            totals[url] += score
    ranked = sorted([*labelled, *by_number], key=lambda one: (-totals[one.url], -one.score))
    tried = [one for one in ranked[:_LINKS_TRIED] if totals[one.url] >= _ENOUGH]
    best = [one for one in labelled if one.url == ranked[0].url and totals[one.url] >= _ENOUGH - 1][:_LINKS_TRIED]
    for onward in [] if sure else [*linked_gaps(document), *best]:
        block = at_end_of_block(onward, document)
        if block and (pager := next(_crossing_blocks(block, [onward], document), None)):
            return pager
    pagers = (pager for one in tried for pager in _crossing_blocks(one, jumps if one in by_number else [], document))
    first = next(pagers, None)
    if first is not None and "take" in first.rule:  # One link for each page keeps the rows in order.
        return next((one for one in pagers if one.url == first.url and "take" not in one.rule), first)
    return first


def _passes(labelled: Candidate, numbered: list[Candidate]) -> bool:
    """Tell whether a link leads to another page of the list than the following one: the last, or the next block."""
    is_double = bool(DOUBLE_ARROW.fullmatch(labelled.node.text().strip()))
    return any(is_double or differ_in_one_number(labelled.url, one.url) for one in numbered)


def _crossing_blocks(candidate: Candidate, jumps: list[Candidate], document: Document) -> Iterator[ProposedPager]:
    """Yield the rules that work. Where the numbers run out, they take the first of the links that jump ahead."""
    bridges = [one for one in jumps if candidate.bridge in ("", one.url)][:_LINKS_TRIED]
    onward = next((rule["css"] for one in bridges for rule in one.rules if _is_exact(rule, one, document)), "")
    ends_block = candidate.node.mem_id in {one.node.mem_id for one in jumps}
    for rule in candidate.rules:
        if "take" in rule:
            if _takes_only_pages(rule, candidate, document):
                wider = rule | {"css": f"{rule['css']}, {onward}"}
                is_enough = not onward or set(_next_of(wider, document)) == set(_next_of(rule, document))
                yield ProposedPager(rule if is_enough else wider, candidate.url)
                return
        elif candidate.bridge and not onward:
            continue
        elif "css" not in rule or _is_exact(rule, candidate, document, may_miss=ends_block):
            whole = rule | {"css": f"{rule['css']}, {onward}"} if onward and "css" in rule else rule
            if _next_of(whole, document) == [candidate.url]:
                yield ProposedPager(whole, candidate.url)


def _is_exact(rule: Entry, candidate: Candidate, document: Document, *, may_miss: bool = False) -> bool:
    """A selector that also matches another link would take that one on the last page."""
    found = selected(document, rule["css"])
    return (may_miss or bool(found)) and all(address_of(node, document) == candidate.url for node in found)


def _takes_only_pages(rule: Entry, candidate: Candidate, document: Document) -> bool:
    """A link with a name of its own may lead to another list, which the crawl would then page through as well."""
    found = selected(document, rule["css"])
    for node in found:
        url, text = address_of(node, document), node.text().strip().lower()
        is_named_so = NUMBER.fullmatch(text) or ELSEWHERE.search(text) or NEXT.search(text)
        is_page = url in ("", candidate.url) or differ_in_one_number(url, candidate.url)
        if not (is_page or is_named_so or (text and not any(map(str.isalnum, text)))):
            return False
    return bool(found) and candidate.url in _next_of(rule, document)


def _next_of(rule: Entry, document: Document) -> list[str]:
    trial = try_out(Proposal({"next": rule}), document)
    return [] if trial is None else [link.url for link in trial.reading.next]
