"""Extracts the features of a page for topic focus: its terms, their vector, and the terms around its links.

They depend on no classifier, so a retrained one can score the page again.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from operator import itemgetter
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote_to_bytes

from selectolax.lexbor import LexborNode

from spidergui.core.read import links
from spidergui.core.read.document import Document

if TYPE_CHECKING:
    from spidergui.core.read.article.content import Article

Vector = dict[str, float]  # Each term's share of a text.

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_MARKS = "\u0300-\u036f\u05b0-\u05c7\u064b-\u065f\u0900-\u0963\u0970-\u0dff"  # To Python, no part of a word.
_RUN = re.compile(rf"([{_UNSPACED}]+)|[^\W\d_{_UNSPACED}](?:[^\W_{_UNSPACED}]+|[{_MARKS}])++|\d+[a-z][a-z\d]*")
_ASCII_RUN = re.compile(r"[a-z][a-z0-9]+|[0-9]+[a-z][a-z0-9]*")  # The same, for a text that needs no more.
_FUNCTION_WORDS = """about after all also an and are as at be been between but by can first for from had has have he her
his in into is it its many may more most new not of on one only or other over she some such than that the their there
these they this to two was we were when which who will with would you 的 了 和 是 在 与 及 也 这 有 为 对 等"""
_MAX_TERMS_READ = 20_000
_MAX_VECTOR_TERMS = 400
_HALF_WEIGHT_AT = 200  # A text says what it is about in its first lines.
_BLOCK_CHARACTERS = 2000
_LINK_TERMS = 60
NO_BLOCK = -1


class LinkFeatures(NamedTuple):
    """A link, with the terms of its text and its URL, and the index of the text block that it is in."""

    url: str
    text: list[str]
    address: list[str]
    block: int


class PageFeatures(NamedTuple):
    """The features of a page and its links."""

    vector: Vector
    blocks: list[list[str]]  # The terms of each block that has a link.
    links: list[LinkFeatures]
    is_hub: bool  # It is mostly links, so its own text says little about where they lead.


def page_vector(document: Document, topic_words: tuple[str, ...] = ()) -> Vector:
    """Return the term vector of a page's title and main text."""
    article = _article_of(document)
    title = document.source.tree.css_first("title")
    text = article.text or "\n".join(block.text for block in article.blocks)
    return vector_of(terms_of(f"{'' if title is None else title.text()}\n{text}", topic_words))


def extract_features(document: Document, topic_words: tuple[str, ...]) -> PageFeatures:
    """Extract the features of a page and its links."""
    texts: dict[str, dict[str, None]] = {link.url: {} for link in links.discover(document)}
    block_of: dict[str, int] = {}
    blocks: list[list[str]] = []
    all_characters = link_characters = 0
    for block in _article_of(document).blocks:
        all_characters += len(block.text)
        first_seen_here = []
        for node in block.links:
            text = " ".join(node.text().split())
            link_characters += len(text)
            link = links.link_to(document, node.attrs.get("href") or "")
            if link and link.url in texts:
                texts[link.url] |= dict.fromkeys(terms_of(_anchor_text(node, text), topic_words))
                if link.url not in block_of:
                    first_seen_here.append(link.url)
        if first_seen_here:
            block_of |= dict.fromkeys(first_seen_here, len(blocks))
            blocks.append(list(dict.fromkeys(terms_of(block.text[:_BLOCK_CHARACTERS], topic_words))))
    seen = [
        LinkFeatures(
            url, list(text)[:_LINK_TERMS], terms_of_url(url, topic_words)[:_LINK_TERMS], block_of.get(url, NO_BLOCK)
        )
        for url, text in texts.items()
    ]
    is_hub = 2 * link_characters >= all_characters
    return PageFeatures(page_vector(document, topic_words), blocks, seen, is_hub)


def _anchor_text(node: LexborNode, text: str) -> str:
    """Return a link's text and title. An image's alt text takes the place of a missing text."""
    image = None if text else node.css_first("img[alt]")
    alt = None if image is None else image.attrs.get("alt")
    return " ".join(filter(None, (text, node.attrs.get("title"), alt)))[:_BLOCK_CHARACTERS]


def _singular(word: str) -> str:
    if len(word) > 4 and word.endswith("ies"):
        return word[:-3] + "y"
    return word[:-1] if len(word) > 3 and word[-1] == "s" and word[-2] not in "su" else word


_IGNORED = frozenset(map(_singular, _FUNCTION_WORDS.split()))


def _normalized(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def phrase_of(topic_word: str) -> str:
    """Return the single term for a topic entry of several words, such as "black hole", or "" for one word."""
    words = _normalized(topic_word).replace("-", " ").split()
    return " ".join(map(_singular, words)) if len(words) > 1 and not re.search(f"[{_UNSPACED}]", topic_word) else ""


@lru_cache(maxsize=8)
def _phrase_pattern(topic_words: tuple[str, ...]) -> re.Pattern[str] | None:
    def singular_or_plural(word: str) -> str:
        return re.escape(word[:-1]) + "(?:y|ies)" if word.endswith("y") else re.escape(word) + "s?"

    phrases = sorted(filter(None, map(phrase_of, topic_words)), key=len, reverse=True)
    patterns = (r"[\s-]+".join(map(singular_or_plural, phrase.split())) for phrase in phrases)
    return re.compile(rf"\b(?:{'|'.join(patterns)})(?!\w)") if phrases else None


def terms_of(text: str, topic_words: tuple[str, ...] = (), *, pairs_only: bool = False) -> list[str]:
    """Split a text into terms: words where a language has spaces, and characters and their pairs where it has none.

    Each phrase among the topic words is a term too. `pairs_only` is for those words: 经济 is not every 经.
    """
    text = _normalized(text[: _MAX_TERMS_READ * 8])
    pattern = _phrase_pattern(topic_words)
    phrases = {found.start(): phrase_of(found[0]) for found in pattern.finditer(text)} if pattern else {}
    if text.isascii() and not phrases:
        terms = [_singular(word) if word[-1] == "s" else word for word in _ASCII_RUN.findall(text)]
    else:
        terms = _terms_in_any_script(text, phrases, pairs_only)
    return [term for term in terms[:_MAX_TERMS_READ] if term not in _IGNORED]


def _terms_in_any_script(text: str, phrases: dict[int, str], pairs_only: bool) -> list[str]:
    terms = []
    for run in _RUN.finditer(text):
        while phrases and (start := next(iter(phrases))) < run.end():
            terms.append(phrases.pop(start))
        if not (characters := run[1]):
            terms.append(_singular(run[0]))
            continue
        terms += map("".join, pairwise(characters))
        if not pairs_only or len(characters) == 1:
            terms += characters
    return terms


def terms_of_url(url: str, topic_words: tuple[str, ...]) -> list[str]:
    path = unquote_to_bytes(url.split("/", 3)[-1])
    text = path.decode(errors="replace")
    # Chinese sites escape their addresses in GBK as often as in UTF-8.
    return terms_of(path.decode("gb18030", "replace") if "\ufffd" in text else text, topic_words)


def vector_of(terms: Sequence[str]) -> Vector:
    """Return the share of each of a text's main terms. Earlier terms weigh more."""
    weights = dict.fromkeys(terms, 0.0)
    for position, term in enumerate(terms, _HALF_WEIGHT_AT):
        weights[term] += _HALF_WEIGHT_AT / position
    heaviest = sorted(weights.items(), key=itemgetter(1), reverse=True)[:_MAX_VECTOR_TERMS]
    # A word that has come up once is likely to again, so repeats say a little less.
    damped = {term: weight**0.8 for term, weight in heaviest}
    total = sum(damped.values())
    return {term: round(weight / total, 6) for term, weight in damped.items()}


def _article_of(document: Document) -> "Article":
    from spidergui.core.read.article.content import article_of  # Every crawl loads this module, and few have a topic.

    return article_of(document)
