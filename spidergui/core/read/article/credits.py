"""An article's title, date and author: from what the page states, or else from the lines around the text."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import chain

from spidergui.core.read.article.blocks import HEADINGS, Block, Box
from spidergui.core.read.article.content import Article
from spidergui.core.read.article.headline import stated_titles, without_site_name
from spidergui.core.read.article.roles import COMMENTS
from spidergui.core.read.article.statements import MetadataValue, linked_values, meta_values
from spidergui.core.read.dates import read_date
from spidergui.core.read.document import Document
from spidergui.core.read.visible import shown_text

_LINE_CHARACTERS = 160
_LINES_AFTER_HEADLINE = 15
_LINES_AROUND = 4
_MOST_CANDIDATES = 20

_DATE_NAMES = (
    *("article:published_time", "datepublished", "og:published_time", "pubdate", "publishdate", "publish_date"),
    *("citation_publication_date", "dc.date.issued", "dcterms.created", "dc.date", "date"),
)
_DATE = re.compile(
    r"(?:\d{4} ?[-/.年] ?\d\d? ?[-/.月] ?\d\d?日?|\d\d?[-/.]\d\d?[-/.]\d{4})(?:[ T]*\d\d?:\d\d(?::\d\d)?)?"
    r"|\b(?:\d\d?(?:st|nd|rd|th|\.)? [^\W\d]{3,9}\.?|[A-Z][a-zA-Z]{2,8}\.? \d\d?(?:st|nd|rd|th)?),? \d{4}\b"
)
_DATE_IN_URL = re.compile(r"(?<=/)20\d\d[-/]\d\d[-/]\d\d(?=[-/])")
_AUTHOR_NAMES = ("author", "article:author", "citation_author", "dc.creator", "byline")
_AUTHOR_ELEMENTS = "[rel~=author], [itemprop~=author], [class*=author i], [class*=byline i], a[href*='/author']"
_NOT_SURNAME = r"(?:On|Published|Updated|Posted|Last)\b|\w+\.? \d\d?(?:st|nd|rd|th)?, \d{4}"
_NAME = rf"[A-ZÀ-Þ][\w.'’-]*(?: (?!{_NOT_SURNAME})(?:[A-ZÀ-Þ][\w.'’-]*|de|van|von|der)\b){{0,3}}"
_NAMES = rf"{_NAME}(?:(?: and | & ){_NAME})*"
_BYLINE = re.compile(
    rf"(?:(?:^|[|·•] |\d )(?i:by)|(?i:written by|posted by|words by|authors?)):? ({_NAMES})"
    r"|(?:作者|记者|撰文)[:：/\s]\s*(?!来源|编辑)([\u3400-\u9fff·]{2,12})(?![:：\u3400-\u9fff])"
)
_NO_NAME = re.compile(r"://|@|^\W*(?:by|written|authors?|admin|about|share|follow|view)\b|^[\W\d]*$", re.IGNORECASE)


def title_of(article: Article) -> MetadataValue | None:
    if article.headline:
        return MetadataValue(article.headline.text, article.headline.box.node)
    stated = (MetadataValue(without_site_name(title.text), title.node) for title in stated_titles(article.root))
    headings = (MetadataValue(block.text, block.box.node) for block in article.blocks if block.box.tag in HEADINGS)
    return next(chain(stated, headings), None)


def date_of(article: Article, document: Document, *, whole_page: bool) -> MetadataValue | None:
    """Return when the article was published, in ISO 8601."""
    in_url = _DATE_IN_URL.findall(document.page.url) if whole_page else []
    for text, node in chain(_date_candidates(article), (MetadataValue(text, None) for text in in_url)):
        if date := read_date(unicodedata.normalize("NFKC", text), "", document.language, document.page.fetched_at):
            return MetadataValue(date, node)
    return None


def author_of(article: Article) -> MetadataValue | None:
    for text, node in _author_candidates(article):
        name = re.sub(r"^(?:by|作者)[:：\s]+", "", text, flags=re.IGNORECASE)
        if len(name) < _LINE_CHARACTERS and not _NO_NAME.search(name):
            return MetadataValue(name, node)
    return None


def _date_candidates(article: Article) -> Iterator[MetadataValue]:
    root = article.root
    yield from linked_values(root, "datePublished")
    yield from meta_values(root, _DATE_NAMES)
    for node in root.css("[itemprop~=datePublished], time[pubdate], time.published")[:_MOST_CANDIDATES]:
        yield MetadataValue(
            node.attrs.get("datetime") or node.attrs.get("content") or shown_text(node, article.styles), node
        )
    for block in _lines_near(article):
        if (time := block.box.node.css_first("time[datetime]")) is not None and block.box.end - block.box.start == 1:
            yield MetadataValue(time.attrs["datetime"] or "", time)
        if written := _DATE.search(block.text):
            yield MetadataValue(written[0], block.box.node)


def _author_candidates(article: Article) -> Iterator[MetadataValue]:
    yield from linked_values(article.root, "author")
    yield from meta_values(article.root, _AUTHOR_NAMES)
    lines = _lines_near(article)
    for block in lines:
        if byline := _BYLINE.search(block.text):
            yield MetadataValue(byline[1] or byline[2], block.box.node)
    # Comments and teasers have authors too, so the name must be on one of these lines.
    for node in article.root.css(_AUTHOR_ELEMENTS)[:_MOST_CANDIDATES]:
        text = shown_text(node, article.styles)
        if re.fullmatch(rf"{_NAMES}|[\u3400-\u9fff·]{{2,12}}", text[:_LINE_CHARACTERS]) and any(
            text in block.text for block in lines
        ):
            yield MetadataValue(text, node)


def _lines_near(article: Article) -> list[Block]:
    """Return the short blocks where a byline may be: after the headline, before it, and at the ends of the text."""
    blocks = [block for block in article.blocks if block.text]
    if not blocks:
        return []
    kept = [place for place, block in enumerate(blocks) if block.kept] or [0]
    top = blocks.index(article.headline) if article.headline else kept[0]
    near = blocks[top : top + 1 + _LINES_AFTER_HEADLINE]
    for place in (top, kept[0], kept[-1]):
        near += blocks[max(place - _LINES_AROUND, 0) : place + 1 + _LINES_AROUND]
    lines = (block for block in dict.fromkeys(near) if len(block.text) < _LINE_CHARACTERS)
    return [line for line in lines if line is not article.headline and not _is_comment(line, blocks[top])]


def _is_comment(line: Block, top: Block) -> bool:
    box: Box | None = line.box
    while box and not box.holds(top):
        if box.role & COMMENTS:
            return True
        box = box.parent
    return False
