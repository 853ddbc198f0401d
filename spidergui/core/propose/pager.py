"""The link to a list's next page, and a rule that finds it on the following pages too."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from selectolax.lexbor import LexborNode

from spidergui.core.propose import pager_words as words
from spidergui.core.propose.paths import named_steps, own_text, selected, sibling
from spidergui.core.propose.proposal import Entry, Proposal
from spidergui.core.propose.selectors import ancestors, lasting_classes, quoted, tag_of
from spidergui.core.propose.trial import try_out
from spidergui.core.read import links
from spidergui.core.read.document import Document

_ENOUGH = 3
_LINKS_TRIED = 8
_NUMBER = re.compile(r"\W*(?:page |第)?(\d{1,5})页?\W*", re.IGNORECASE)
_PAGE_IN_URL = re.compile(r"(?i)(?:pag\w{0,8}|seite|[?&/_-](?:p|pg|pn)|start|offset|index|list)[=/_-]?(\d{1,7})(?!\d)")
_PAGE_PARAMETER = re.compile(r"\bpaged?[=/](\d{1,7})(?!\d)", re.IGNORECASE)
_AFTER_BARE_NUMBER = r""">(?:[\s|\[]|&nbsp;)*\d+(?:[\s|\]]|&nbsp;)*<a [^>]*?href=["']([^"']*)[^>]*>\W*\d"""
_NO_DOTS = ':not(:lexbor-contains("…"), :lexbor-contains(".."))'


@dataclass(frozen=True)
class Pager:
    rule: Entry
    url: str


@dataclass(frozen=True, eq=False)
class _Candidate:
    node: LexborNode
    url: str
    score: float
    rules: list[Entry]


def find_pager(document: Document) -> Pager | None:
    """Return the rule for the next page. Several signs that point to one address add up."""
    by_number = list(_numbered(document))
    behind = {url for candidate in by_number for url in _addresses_before(candidate.node, document)}
    behind -= {candidate.url for candidate in by_number}
    labelled = [one for one in _labelled(document) if one.url not in behind]
    totals: defaultdict[str, float] = defaultdict(float)
    for found in (labelled, by_number):
        for url, score in {one.url: one.score for one in sorted(found, key=lambda one: one.score)}.items():
            totals[url] += score
    ranked = sorted([*labelled, *by_number], key=lambda one: (-totals[one.url], -one.score))
    for candidate in ranked[:_LINKS_TRIED]:
        for rule in candidate.rules if totals[candidate.url] >= _ENOUGH else []:
            if _leads_only_to(candidate.url, rule, document):
                return Pager(rule, candidate.url)
    return None


def address_of(node: LexborNode, document: Document) -> str:
    """Return the other page that a click on a link opens, or nothing."""
    link = links.link_to(document, node.attrs.get("href") or "") or links.link_to(document, links.clicked_address(node))
    here = links.link_from(document.page.url, "").url
    return "" if link is None or link.fault or link.url == here else link.url


def _leads_only_to(url: str, rule: Entry, document: Document) -> bool:
    """A selector that also matches another link would take that one on the last page."""
    if "css" in rule:
        found = selected(document, rule["css"])
        if not found or any(address_of(node, document) != url for node in found):
            return False
    trial = try_out(Proposal({"next": rule}), document)
    return trial is not None and [link.url for link in trial.reading.next] == [url]


def _names(node: LexborNode) -> str:
    return " ".join(node.attrs.get(name) or "" for name in ("class", "id"))


def _pager_around(node: LexborNode) -> LexborNode | None:
    for above in islice(ancestors(node), 4):
        if above.tag != "body" and words.PAGER_NAME.search(f"{_names(above)} {above.attrs.get('aria-label')}"):
            return above
    return None


def _rules(node: LexborNode, selectors: list[str], *, scoped_first: bool) -> list[Entry]:
    pager = _pager_around(node)
    around = [*([] if pager is None else [pager]), *islice(ancestors(node), 5)]
    scopes = [f"{step} " for above in around for step in named_steps(above)[:2] if above.tag not in ("body", "html")]
    scopes = [*scopes, ""] if scoped_first else ["", *scopes]
    attribute = {} if "onclick" in node.attrs and "href" not in node.attrs else {"attr": "href"}
    return [{"css": scope + one, **attribute, "follow": "next"} for one in selectors for scope in dict.fromkeys(scopes)]


def _plain(text: str) -> str:
    return " ".join(re.sub(r"[\W_]+", " ", text).lower().split())


def _labelled(document: Document) -> Iterator[_Candidate]:
    for node in document.source.tree.css(":is(a[href], link[rel~=next i], [onclick*=location])"):
        text = " ".join(node.text(separator=" ").split())
        signs = list(_signs(node, text)) if len(text) < 80 else []
        if not signs or _leads_elsewhere(node, text) or not (url := address_of(node, document)):
            continue
        was, will_be = (_PAGE_PARAMETER.search(address) for address in (document.page.url, url))
        if was and will_be and int(will_be[1]) < int(was[1]):
            continue
        score = max(sign[0] for sign in signs) + 0.5 * (len({sign[0] for sign in signs}) - 1)
        context = (_pager_around(node) is not None) + _counts_on(document.page.url, url)
        if not context and _names_its_target(node):
            continue
        score += context
        if len(_plain(text)) > 12 and not (words.NEXT.search(_plain(text)) or words.MORE.search(_plain(text))):
            score -= 2  # It is named after what it leads to, as the next article is.
        rules = [rule for _, css in signs for rule in _rules(node, [css], scoped_first="contains" in css)]
        yield _Candidate(node, url, score, rules)


def _names_its_target(link: LexborNode) -> bool:
    """The "Next" of a manual has the following chapter as its title. A list's next page has no name."""
    title = _plain(link.attrs.get("title") or "")
    return bool(title) and not (words.NEXT.search(title) or words.MORE.search(title) or _NUMBER.fullmatch(title))


def _counts_on(here: str, there: str) -> float:
    """Return how much an address looks like that of a further page."""
    if _PAGE_IN_URL.findall(there) not in ([], _PAGE_IN_URL.findall(here)):
        return 1
    return 0.5 if there.partition("?")[0] == here.partition("?")[0] else 0


def _leads_elsewhere(node: LexborNode, text: str) -> bool:
    said = " ".join([text, *(node.attrs.get(name) or "" for name in ("title", "aria-label"))]).lower()
    if words.NEXT.fullmatch(_plain(text)):  # Blogs give "Older posts" the class "previous".
        return "disabled" in _names(node) or "disabled" in _names(node.parent or node)
    names = " ".join(map(_names, [node, *islice(ancestors(node), 1)])) + (node.attrs.get("rel") or "")
    return bool(words.ELSEWHERE.search(said) or words.BACK_ARROW.match(text) or words.ELSEWHERE_NAME.search(names))


def _signs(node: LexborNode, text: str) -> Iterator[tuple[float, str]]:
    """Yield each sign that a link leads on: its weight, and a selector that asks for it."""
    tag = tag_of(node)
    if "next" in (node.attrs.get("rel") or "").lower().split():
        yield (2.25 if tag == "link" else 3), f"{tag}[rel~=next]"
    parts = [(node, tag + "{}"), *((inner, f"{tag}:has({tag_of(inner)}{{}})") for inner in node.css("*")[1:5])]
    wrapper = [(above, f"{tag_of(above)}{{}} > {tag}") for above in islice(ancestors(node), 1)]
    for part, form in parts + wrapper:
        for mark in [*(f".{name}" for name in lasting_classes(part)), f"#{part.attrs.get('id') or ''}"]:
            if words.NEXT_NAME.search(mark):
                yield (2 if "next" in mark.lower() else 1.25), form.replace("{}", mark)
    for part, form in parts:
        for name in ("aria-label", "title", "alt"):
            if (label := part.attrs.get(name)) and words.NEXT.fullmatch(_plain(label)):
                yield 3, form.replace("{}", f"[{name}={quoted(label)}]")
        if part.tag == "img" and words.NEXT_NAME.search(file := (part.attrs.get("src") or "").rpartition("/")[2]):
            yield 2, form.replace("{}", f"[src$={quoted(file)}]")
        if (own := own_text(part)) and (weight := _weight_of(text)) and _weight_of(own) == weight:
            said = max(re.findall(r"[^\W\d]+(?: [^\W\d]+)*", part.text(deep=False)), key=len, default=own)
            doubled = f":not(:lexbor-contains({quoted(own * 2)}))" if own == ">" else ""
            yield weight, form.replace("{}", f":lexbor-contains({quoted(said)}){doubled}")


def _weight_of(text: str) -> float:
    if words.NEXT.fullmatch(_plain(text)):
        return 3.5
    if words.ARROW.fullmatch(text):
        return 2.25
    return 1.5 if words.DOUBLE_ARROW.fullmatch(text) else 2 if words.MORE.fullmatch(_plain(text)) else 0


def _number_in(node: LexborNode | None) -> int | None:
    found = None if node is None else _NUMBER.fullmatch(node.text().strip())
    return int(found[1]) if found else None


def _unit_of(link: LexborNode) -> LexborNode:
    """Return the link, or the element that wraps nothing else, which stands in a row with the other numbers."""
    unit = link
    for above in islice(ancestors(link), 2):
        if sibling(unit) is None and sibling(unit, before=True) is None and not own_text(above).strip("[]| "):
            unit = above
    return unit


def _addresses_before(link: LexborNode, document: Document) -> Iterator[str]:
    unit: LexborNode | None = _unit_of(link)
    for _ in range(20):
        if unit is not None and (unit := sibling(unit, before=True)) is not None and _number_in(unit) is not None:
            yield from (address_of(earlier, document) for earlier in unit.css("a"))


def _numbered(document: Document) -> Iterator[_Candidate]:
    """Yield the links whose number follows that of a page which is marked as the current one."""
    for node in document.source.tree.css("a[href]"):
        if not (number := _number_in(node)) or number < 2 or not (url := address_of(node, document)):
            continue
        unit = _unit_of(node)
        marker, combinator = sibling(unit, before=True), "+"
        if marker is not None and not _plain(marker.text()):
            marker, combinator = sibling(marker, before=True), "+ * +"
        score = 1.5 + (_pager_around(unit) is not None) * 1.5 + _counts_on(document.page.url, url) * 1.5
        score += number == 2 and _number_in(sibling(unit)) == 3 and unit.tag != "td"
        if marker is not None and _number_in(marker) == number - 1:
            target = "a" if unit.mem_id == node.mem_id else f"{tag_of(unit)} a"
            if selectors := [f"{mark} {combinator} {target}" for mark in _marks(marker, unit, document)]:
                yield _Candidate(node, url, min(score, 3.25), _rules(unit, selectors, scoped_first=True))
        elif unit.prev is not None and unit.prev.is_text_node and _number_in(unit.prev) == number - 1:
            yield _Candidate(node, url, min(score, 3), [{"regex": _AFTER_BARE_NUMBER, "follow": "next"}])


def _marks(marker: LexborNode, following: LexborNode, document: Document) -> Iterator[str]:
    """Yield selectors for what sets the current page's number apart from the next one."""
    tag, usual = tag_of(marker), {name for part in following.css("*") for name in _names(part).split()}
    is_link = any(address_of(link, document) for link in marker.css("a"))
    for part in marker.css("*")[:4]:
        form = tag + "{}" if part.mem_id == marker.mem_id else f"{tag}:has({{}})"
        for name in (part.attrs.get("class") or "").split():
            if name not in usual and (words.CURRENT_NAME.fullmatch(name) or (not is_link and name.isalpha())):
                yield form.replace("{}", f".{name}")
        if part.attrs.get("aria-current") not in (None, "false"):
            yield form.replace("{}", f"[aria-current={quoted(part.attrs['aria-current'] or '')}]")
        if part.tag in ("b", "strong", "em") and not following.css_first(part.tag):
            yield tag if part.mem_id == marker.mem_id else form.replace("{}", part.tag)
    if not marker.css_first("a[href]"):
        # A gap in the numbers is no link either.
        unlinked = ":not([href])" if tag == "a" else ":not(:has([href]))" if tag == following.tag else ""
        yield (named_steps(marker, with_id=False) or [tag])[0] + unlinked + _NO_DOTS
    elif not is_link and marker.css_first('a[href="#"]'):
        yield 'a[href="#"]' if tag == "a" else f'{tag}:has([href="#"])'
