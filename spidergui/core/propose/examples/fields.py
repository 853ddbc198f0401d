"""What a detail page offers as fields, each with the finders that may take it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

from selectolax.lexbor import LexborNode

from spidergui.core.job.between import literal
from spidergui.core.propose.examples.contexts import general
from spidergui.core.propose.examples.finder import FinderCandidate
from spidergui.core.propose.examples.labels import name_from
from spidergui.core.propose.examples.paths import Paths
from spidergui.core.propose.examples.text import PageText, folded
from spidergui.core.propose.figures import whole_number
from spidergui.core.propose.naming import is_struck_out
from spidergui.core.propose.prices import sale_around
from spidergui.core.propose.selectors import ancestors, quoted, tag_of
from spidergui.core.read.article.content import article_of
from spidergui.core.read.article.statements import linked_values
from spidergui.core.read.automatic import find_automatically
from spidergui.core.read.document import Document
from spidergui.core.read.pieces import Element

_STORY_BYTES = 300
_MARGIN = re.compile(r"(?:^|[\s_-])(?:nav\w*|footer|sidebar|menu|comments?|related|breadcrumbs?)(?:$|[\s_-])", re.I)
_MONEY = re.compile(r"[$€£¥￥₹]\s?\d[\d.,]*|\d[\d.,]*\s?[€元]")
_PRICE = re.compile(r"price|价", re.IGNORECASE)
_FORMER_PRICE = re.compile(r"\b(?:old|was|list|original)[\W_]?price|\bwas\b|原价", re.IGNORECASE)
_NEAR_RUNS = 10
_LINKED = 'script[type="application/ld+json"]'
_STATED = ("price", "brand", "sku", "isbn", "author", "datePublished", "ratingValue", "availability", "description")
_STATED_NAMES = {"datePublished": "published", "ratingValue": "rating"}


class DetailField(NamedTuple):
    name: str
    finders: list[FinderCandidate]  # Best first.
    text: str = ""  # What a finder must give on this page, if that is known.
    steps: tuple[Any, ...] = ()
    on_every_page: bool = False
    is_doubtful: bool = False  # It is offered last.


def story_fields(document: Document) -> list[DetailField]:
    """Return the `auto` rules if the page is mostly a dated text, and sells nothing."""
    root = document.source.root
    if root.css_first('[itemprop=price], [property$="price:amount"]') or any(linked_values(root, "offers")):
        return []
    text = article_of(document).text
    # Bytes, since a Chinese character says about as much as three letters.
    if len(text.encode()) < _STORY_BYTES or not find_automatically("date", document.whole, document):
        return []
    if len(text) * 20 < sum(len(block.text) for block in article_of(document).blocks) and not root.css_first("article"):
        return []
    return [DetailField(name, [FinderCandidate(auto=name)]) for name in ("title", "date", "author", "article")]


def headline_fields(page: PageText) -> Iterator[DetailField]:
    headings = (node for tag in ("h1", "h2") for node in page.root.css(tag)[:3] if is_content(node))
    heading = next((node for node in headings if page.length_of(node)), None)
    title = [] if heading is None else _selectors(page, heading, "title")
    yield DetailField("title", [*title[:6], FinderCandidate("title")])
    shown = _price_after(page, 0 if heading is None else page.place_of(heading)[0])
    stated = [
        FinderCandidate("[itemprop=price]", "content"),
        FinderCandidate("[itemprop=price]"),
        _meta("product:price:amount"),
    ]
    sale = None if shown is None else sale_around(shown, page.document)
    finders = stated + ([] if shown is None else _selectors(page, shown, "price")[:6])
    on_sale = dict(sale.finders) if sale else {}
    finders += [on_sale.pop("price")] if "price" in on_sale else []
    unstruck = [replace(one, css=f"{one.css}:not(del *, s *, strike *)") for one in finders if one.css]
    yield DetailField("price", finders + unstruck)
    yield from (DetailField(name, [finder]) for name, finder in on_sale.items())
    images = (node for node in page.root.css("img[src]")[:40] if is_content(node) and _is_picture(node))
    image = max(images, key=lambda node: _shows_heading(node, heading), default=None)
    paths = [FinderCandidate("img[itemprop=image]"), *([] if image is None else _selectors(page, image, "image")[:6])]
    yield DetailField("image", [_meta("og:image"), *(FinderCandidate(path.css, "src") for path in paths)])


def stated_fields(document: Document) -> Iterator[DetailField]:
    for key in _STATED:
        finders = [FinderCandidate(f"[itemprop={key}]", "content"), FinderCandidate(f"[itemprop={key}]")]
        linked = rf'"{key}"\s*:\s*(?:\[?\s*\{{[^{{}}]*?"name"\s*:\s*)?"?((?<=")(?:\\.|[^"\\])*|[\d.]+)'
        if key != "description" and any(key in script.text() for script in document.source.root.css(_LINKED)):
            finders.append(FinderCandidate(regex=rf"ld\+json[^<]*?{linked}"))
        yield DetailField(_STATED_NAMES.get(key, key), finders)


def section_fields(page: PageText) -> Iterator[DetailField]:
    for heading in page.root.css("h2, h3")[:60]:
        text = Element(page.source, heading).text()
        if not (0 < len(text) <= 24 and len(text.split()) <= 3 and is_content(heading)) or re.search(r"\d", text):
            continue
        parent, tag = heading.parent, heading.tag or ""
        is_own_box = parent is not None and parent.tag != "body" and len(parent.css(tag)) == 1
        if parent is not None and is_own_box and page.length_of(parent) > page.length_of(heading):
            opens_it = page.runs_in(page.place_of(parent)).start == page.runs_in(page.place_of(heading)).start
            if opens_it and text in heading.text(deep=False):
                box = FinderCandidate(f"{tag_of(parent)}:has(> {tag}:lexbor-contains({quoted(text)}))")
                step = {"replace": [rf"^{literal(text)}\s*", ""]}
                yield DetailField(
                    name_from(text), [box], Element(page.source, parent).text(), (step,), on_every_page=True
                )
                continue
        until = rf"<h[1-{tag[1]}]\b|<footer|</section|</article|</main|$"
        pattern = rf">\s*{general(text)}\s*</{tag}>(.*?)(?:{until})"
        yield DetailField(name_from(text), [FinderCandidate(regex=pattern)], on_every_page=True)


def is_content(node: LexborNode) -> bool:
    around = (one for one in [node, *islice(ancestors(node), 8)] if one.tag not in ("body", "html"))
    return not any(
        one.tag in ("nav", "footer", "aside", "head", "select")
        or _MARGIN.search(f"{one.attrs.get('class') or ''} {one.attrs.get('id') or ''}")
        for one in around
    )


def _price_after(page: PageText, start: int) -> LexborNode | None:
    """Return the first sum of money that is called a price or stands near the heading, unless it is a former one."""
    first = max(page.run_at(start), 0)
    sums = ((number, run) for number, run in enumerate(page.runs[first:]) if _MONEY.fullmatch(run.text))
    for number, run in islice(sums, 10):
        node = whole_number(page.holder(run.start, run.end), page.document)
        around = [node, *islice(ancestors(node), 2)]
        names = " ".join(f"{one.attrs.get('class') or ''} {one.attrs.get('id') or ''}" for one in around)
        said = f"{names} {page.runs[first + number - 1].text[-30:] if number else ''}"
        is_former = is_struck_out(node, page.document) or _FORMER_PRICE.search(said)
        is_shown = not any(map(page.source.styles.hides, around))
        if is_content(node) and is_shown and not is_former and (number <= _NEAR_RUNS or _PRICE.search(said)):
            return node
    return None


def _is_picture(image: LexborNode) -> bool:
    width = image.attrs.get("width") or ""
    is_small = width.isdecimal() and len(width) < 3
    return not is_small and not re.search(r"logo|icon|sprite|\.gif|\.svg|^data:", image.attrs.get("src") or "", re.I)


def _shows_heading(image: LexborNode, heading: LexborNode | None) -> bool:
    """A page's main picture is described by its heading. Failing that, it is the first."""
    described = folded(image.attrs.get("alt") or "")
    return heading is not None and len(described) > 3 and described[:20] in folded(heading.text())


def _selectors(page: PageText, node: LexborNode, name: str) -> list[FinderCandidate]:
    whole = [page.document.whole]
    paths = sorted(Paths(page, whole[0], name, node.text()).to(node), key=lambda one: one.cost)[:40]
    place = page.place_of(node)
    return [one for one in paths if (found := one.pieces(page.document, whole)[0]) and found.place() == place]


def _meta(name: str) -> FinderCandidate:
    return FinderCandidate(f'meta[property="{name}"]', "content")
