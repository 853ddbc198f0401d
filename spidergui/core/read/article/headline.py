"""The block that is a page's headline."""

import re
from collections.abc import Sequence

from selectolax.lexbor import LexborNode

from spidergui.core.read.article.blocks import HEADINGS, Block
from spidergui.core.read.article.roles import FURNITURE
from spidergui.core.read.article.statements import MetadataValue, meta_values

_LONGEST = 300
_OPENING_BLOCKS = 3
_FURNITURE_LEVELS = 3
# These add to the share of a stated title that a block repeats.
_H1_SCORE = 0.6
_HEADING_SCORE = 0.2
_LINK_COST = 0.3
_FURNITURE_COST = 0.5
_LEAST_SCORE = 0.45
_SITE_NAME = re.compile(r"\s+[|–—·»-]\s+[^|–—·»]{1,40}$|[|_｜][^|_｜]{1,40}$")
_NOT_LETTERS = re.compile(r"\W+")


def stated_titles(root: LexborNode) -> list[MetadataValue]:
    """Return the titles that a page gives itself, those for sharing first, as they seldom have the site's name."""
    titles = list(meta_values(root, ("og:title", "twitter:title", "articletitle")))
    if (tag := root.css_first("head title")) is not None:
        titles.append(MetadataValue(" ".join(tag.text().split()), tag))
    return [MetadataValue(title.text[:_LONGEST], title.node) for title in titles if title.text]


def without_site_name(title: str) -> str:
    return _SITE_NAME.sub("", title)


def headline_of(blocks: Sequence[Block], titles: Sequence[str]) -> Block | None:
    """Return the block that repeats most of a stated title and looks most like a heading."""
    stated = {letters for title in (*titles, *map(without_site_name, titles)) if (letters := _letters(title))}
    best, best_score = None, _LEAST_SCORE
    shortest = min(map(len, stated), default=_LONGEST)
    for block in blocks:
        length, tag = len(block.text), block.box.tag
        score = (_H1_SCORE if tag == "h1" else _HEADING_SCORE if tag in HEADINGS else 0) - _LINK_COST * block.link_share
        # Comparing letters is slow, and few blocks could win by it.
        if 3 < length < _LONGEST and score + min(length / shortest, 1) > best_score:
            letters = _letters(block.text)
            score += max((len(letters) / len(title) for title in stated if letters in title), default=0)
            if score > best_score and tag not in HEADINGS and _is_in_furniture(block):
                score -= _FURNITURE_COST
            if score > best_score:
                best, best_score = block, score
    if best is None and not stated:  # A part of a page, such as one post of a blog.
        return next((block for block in blocks[:_OPENING_BLOCKS] if block.text and block.box.tag in HEADINGS), None)
    return best


def _is_in_furniture(block: Block) -> bool:
    """Breadcrumbs and tables of contents repeat the title too."""
    box = block.box
    for _ in range(_FURNITURE_LEVELS):
        if box.role & FURNITURE:
            return True
        box = box.parent or box
    return False


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text).casefold()
