"""What an element's tag and names say that it is for."""

import re
from functools import lru_cache

from spidergui.core.read.article.blocks import HEADINGS

# Bits, and plain integers because each element of each page is tested.
FURNITURE = 1  # Menus, adverts, buttons and teasers.
COMMENTS = 2
NOTE = 4  # About the article, but not its text: captions, bylines, tags.
TEASER = 8  # Told by shape, and not by name.
HIDDEN = 16  # Named as text for screen readers.


def _table(words_by_role: dict[int, str]) -> dict[str, int]:
    return {word: role for role, words in words_by_role.items() for word in words.split()}


_BY_TAG = _table({FURNITURE: "nav aside footer dialog menu form button label", NOTE: "figcaption"})  # no-tr
_BY_WORD = _table(  # no-tr
    {
        FURNITURE: """nav navbar navigation menu breadcrumb breadcrumbs crumb crumbs sidebar aside footer foot
            complementary contentinfo ad ads advert advertisement advertising sponsor sponsored promo banner cta
            share sharing social related recommend recommended recommendations popular trending teaser newsletter
            subscribe subscription signup login cookie cookies consent modal popup dialog pagination pager toolbar
            toc copyright btn button""",
        COMMENTS: "comment comments cmt cmts commentlist replies respond",
        NOTE: """caption credit credits byline author authors bio meta date timestamp tags disclaimer disclosure""",
    }
)
_LONGEST_NAMES = 500
_HIDING_NAME = re.compile(r"sr-only|screen-?reader|visually-?hidden")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# Generated names spell "ad" by chance.
_HASH = re.compile(r"(?<![^-_])(?=[a-f]*\d)[\da-f]{4,}(?![^-_])")
# Such a class tells what an element has or is filed under, and not what it is.
_DESCRIBING = re.compile(r"(?:^|[-_])(?:has|with|no|is|tag|category)[-_]|[:\[]")


def role_of(tag: str, attributes: dict[str, str | None]) -> int:
    role = _BY_TAG.get(tag, 0)
    if attributes:
        # A heading's id is mostly its own words, for links to point at.
        for key in ("class", "role") if tag in HEADINGS else ("class", "id", "role"):
            if key in attributes and (names := attributes[key]):
                role |= _role_of_names(names[:_LONGEST_NAMES])
    return role


@lru_cache(maxsize=4096)
def _role_of_names(names: str) -> int:
    role = 0
    for name in names.split():
        role |= _role_of_name(name)
    return role


@lru_cache(maxsize=8192)
def _role_of_name(name: str) -> int:
    role = HIDDEN if _HIDING_NAME.search(name.lower()) else 0
    if not _DESCRIBING.search(name):
        for word in _WORD.findall(_HASH.sub("", name)):
            role |= _BY_WORD.get(word.lower(), 0)
    return role
