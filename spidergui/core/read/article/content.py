"""The article of a page."""

from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from spidergui.core.read.article.blocks import Block
from spidergui.core.read.article.choice import main_blocks
from spidergui.core.read.article.cutting import cut
from spidergui.core.read.article.headline import headline_of, stated_titles
from spidergui.core.read.document import Document
from spidergui.core.read.styles import Styles

_STUB_CHARACTERS = 100
_UNVEILED_CHARACTERS = 1000


@dataclass(frozen=True, slots=True)
class Article:
    text: str  # Paragraphs, parted by line ends.
    blocks: list[Block]  # Every visible block of the page, kept or not.
    headline: Block | None
    root: LexborNode  # The page, or the part of it that was searched.
    styles: Styles


def article_of(document: Document) -> Article:
    if document.article is None:
        document.article = article_in(document.source.root, document.source.styles)
    return document.article


def article_in(root: LexborNode, styles: Styles) -> Article:
    article = _article(root, styles, with_hidden=False)
    if len(article.text) < _STUB_CHARACTERS:
        # Some pages send their text hidden, for a script to show.
        unveiled = _article(root, styles, with_hidden=True)
        if len(unveiled.text) >= _UNVEILED_CHARACTERS:
            return unveiled
    return article


def _article(root: LexborNode, styles: Styles, *, with_hidden: bool) -> Article:
    layout = cut(root, styles, with_hidden=with_hidden)
    headline = headline_of(layout.blocks, [title.text for title in stated_titles(root)])
    kept = main_blocks(layout, headline)
    for block in kept:
        block.kept = True
    return Article("\n".join(block.text for block in kept), layout.blocks, headline, root, styles)
