"""Links that say that they lead on: by a word, an arrow, a class or `rel`."""

import re
from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborNode

from spidergui.core.propose import pager_words as words
from spidergui.core.propose.pager_links import (
    NUMBER,
    Candidate,
    address_of,
    counts_on,
    names_of,
    pager_around,
    plain,
    rules_for,
)
from spidergui.core.propose.paths import own_text
from spidergui.core.propose.selectors import ancestors, lasting_classes, quoted, tag_of
from spidergui.core.read.document import Document

_PAGE_PARAMETER = re.compile(r"\bpaged?[=/](\d{1,7})(?!\d)", re.IGNORECASE)
_SCRIPTED = ':is(button, [onclick], a:not([href]), a[href^="#"], a[href^="javascript:" i])'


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
        if len(plain(text)) > 12 and not (words.NEXT.search(plain(text)) or words.MORE.search(plain(text))):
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
        if weight >= 3 or words.MORE.fullmatch(plain(text)) or (is_in_pager and (weight or text == "2")):
            return True
    return False


def _names_its_target(link: LexborNode) -> bool:
    """The "Next" of a manual has the following chapter as its title. A list's next page has no name."""
    title = plain(link.attrs.get("title") or "")
    return bool(title) and not (words.NEXT.search(title) or words.MORE.search(title) or NUMBER.fullmatch(title))


def _leads_elsewhere(node: LexborNode, text: str) -> bool:
    said = " ".join([text, *(node.attrs.get(name) or "" for name in ("title", "aria-label"))]).lower()
    if words.NEXT.fullmatch(plain(text)):  # Blogs give "Older posts" the class "previous".
        return "disabled" in names_of(node) or "disabled" in names_of(node.parent or node)
    names = " ".join(map(names_of, [node, *islice(ancestors(node), 1)])) + (node.attrs.get("rel") or "")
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
            if (label := part.attrs.get(name)) and words.NEXT.fullmatch(plain(label)):
                yield 3, form.replace("{}", f"[{name}={quoted(label)}]")
        if part.tag == "img" and words.NEXT_NAME.search(file := (part.attrs.get("src") or "").rpartition("/")[2]):
            yield 2, form.replace("{}", f"[src$={quoted(file)}]")
        if (own := own_text(part)) and (weight := _weight_of(text)) and _weight_of(own) == weight:
            said = max(re.findall(r"[^\W\d]+(?: [^\W\d]+)*", part.text(deep=False)), key=len, default=own)
            doubled = f":not(:lexbor-contains({quoted(own * 2)}))" if own == ">" else ""
            yield weight, form.replace("{}", f":lexbor-contains({quoted(said)}){doubled}")


def _weight_of(text: str) -> float:
    if words.NEXT.fullmatch(plain(text)):
        return 3.5
    if words.ARROW.fullmatch(text):
        return 2.25
    return 1.5 if words.DOUBLE_ARROW.fullmatch(text) else 2 if words.MORE.fullmatch(plain(text)) else 0
