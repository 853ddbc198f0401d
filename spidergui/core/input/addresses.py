"""Cells that hold a whole address."""

import re

from spidergui.core import urls
from spidergui.core.input.cells import Cell, Marked, text_of
from spidergui.core.language import tr

_SCHEME = re.compile(r"\W*https?[:：]", re.IGNORECASE)
_EMAIL = re.compile(r"(?:mailto:)?[^\s/:@]+@[^\s/@]+", re.IGNORECASE)
_HOST = re.compile(r"(?:[\w.-]+|\[.*\])(?::\d+)?")
# A browser would take "n/a" for the host "n", and "42" for 0.0.0.42.
_HOST_WITHOUT_SCHEME = re.compile(
    r"\W*(?:(?:[\w-]+[.。．])+(?:[^\W\d_]{2,}|xn--[\w-]+)\.?|\d+(?:\.\d+){3}|localhost|\[[\da-f:]+\]|[a-z][\w-]*(?=:\d))"
    r"(?::\d+)?(?:[/?#]|\W*$)",
    re.IGNORECASE,
)


def address_in(cell: Cell) -> str:
    """Return the URL that a cell holds or links to, or raise ValueError with the cause."""
    text = cell.link.strip() if isinstance(cell, Marked) and cell.link else text_of(cell)
    if _EMAIL.fullmatch(text):
        raise ValueError(tr("is an e-mail address, not a web address"))
    if re.search(r"[\t\n]|[\s,;，；]www\.", text.partition("?")[0]) or "\n" in text:
        raise ValueError(tr("holds more than one address or line; give each address its own row"))
    if not (_SCHEME.match(text[:20]) or "://" in text or _HOST_WITHOUT_SCHEME.match(text[:300])):
        raise ValueError(tr("is not a web address"))
    url = urls.from_typed(text)
    if not _HOST.fullmatch(urls.host_of(url)):
        raise ValueError(tr("is not a web address"))
    return url


def is_address(cell: Cell) -> bool:
    try:
        return bool(address_in(cell))
    except ValueError:
        return False
