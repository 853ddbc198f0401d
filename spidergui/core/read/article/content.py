"""The article of a page."""

from dataclasses import dataclass

from spidergui.core.read.article.blocks import Block, cut
from spidergui.core.read.article.choice import main_blocks
from spidergui.core.read.document import Document


@dataclass(frozen=True, slots=True)
class Article:
    text: str  # Paragraphs, parted by line ends.
    blocks: list[Block]  # Every visible block of the page, kept or not.


def article_of(document: Document) -> Article:
    if document.article is None:
        root = document.source.tree.root
        assert root is not None
        layout = cut(root)
        kept = main_blocks(layout)
        for block in kept:
            block.kept = True
        document.article = Article("\n".join(block.text for block in kept), layout.blocks)
    return document.article
