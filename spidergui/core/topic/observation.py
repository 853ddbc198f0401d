"""What topic focus keeps of a page. It depends on no classifier, so a retrained one can judge the page again."""

from typing import NamedTuple

from spidergui.core.read import links
from spidergui.core.read.article.content import article_of
from spidergui.core.read.document import Document
from spidergui.core.topic.terms import Vector, terms_of, terms_of_url, vector_of

_BLOCK_CHARACTERS = 2000
_LINK_TERMS = 60
NO_BLOCK = -1


class SeenLink(NamedTuple):
    url: str
    text: list[str]
    address: list[str]
    block: int


class Observation(NamedTuple):
    vector: Vector
    blocks: list[list[str]]  # The terms of each block that has a link.
    links: list[SeenLink]
    is_hub: bool  # It is mostly links, so its own text says little about where they lead.


def page_vector(document: Document, topic_words: tuple[str, ...] = ()) -> Vector:
    article, title = article_of(document), document.source.tree.css_first("title")
    text = article.text or "\n".join(block.text for block in article.blocks)
    return vector_of(terms_of(f"{'' if title is None else title.text()}\n{text}", topic_words))


def observe(document: Document, topic_words: tuple[str, ...]) -> Observation:
    texts: dict[str, dict[str, None]] = {link.url: {} for link in links.discover(document)}
    block_of: dict[str, int] = {}
    blocks: list[list[str]] = []
    all_characters = link_characters = 0
    for block in article_of(document).blocks:
        all_characters += len(block.text)
        first_seen_here = []
        for node in block.links:
            text = " ".join(node.text().split())
            link_characters += len(text)
            link = links.link_to(document, node.attrs.get("href") or "")
            if link and link.url in texts:
                image = None if text else node.css_first("img[alt]")
                named = (text, node.attrs.get("title"), None if image is None else image.attrs.get("alt"))
                texts[link.url] |= dict.fromkeys(
                    terms_of(" ".join(filter(None, named))[:_BLOCK_CHARACTERS], topic_words)
                )
                first_seen_here += [] if link.url in block_of else [link.url]
        if first_seen_here:
            block_of |= dict.fromkeys(first_seen_here, len(blocks))
            blocks.append(list(dict.fromkeys(terms_of(block.text[:_BLOCK_CHARACTERS], topic_words))))
    seen = [
        SeenLink(
            url, list(text)[:_LINK_TERMS], terms_of_url(url, topic_words)[:_LINK_TERMS], block_of.get(url, NO_BLOCK)
        )
        for url, text in texts.items()
    ]
    return Observation(page_vector(document, topic_words), blocks, seen, 2 * link_characters >= all_characters)
