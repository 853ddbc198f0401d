"""A link that may lead to the next page: its address, the pager around it, and rules that take it."""

import re
from dataclasses import dataclass
from itertools import islice

from selectolax.lexbor import LexborNode

from spidergui.core.propose import pager_words as words
from spidergui.core.propose.paths import named_steps
from spidergui.core.propose.proposal import Entry
from spidergui.core.propose.selectors import ancestors
from spidergui.core.read import links
from spidergui.core.read.document import Document

NUMBER = re.compile(r"\W*(?:page |第)?(\d{1,5})页?\W*", re.IGNORECASE)
_PAGE_IN_URL = re.compile(r"(?i)(?:pag\w{0,8}|seite|[?&/_-](?:p|pg|pn)|start|offset|index|list)[=/_-]?(\d{1,7})(?!\d)")


@dataclass(frozen=True, eq=False)
class Candidate:
    node: LexborNode
    url: str
    score: float
    rules: list[Entry]  # Best first.
    bridge: str = ""  # The next block of pages, if the link to it does not stand right after the numbers.


def address_of(node: LexborNode, document: Document) -> str:
    """Return the other page that a click on a link opens, or nothing."""
    link = links.link_to(document, node.attrs.get("href") or "") or links.link_to(document, links.clicked_address(node))
    here = links.link_from(document.url, "").url
    return "" if link is None or link.fault or link.url == here else link.url


def names_of(node: LexborNode) -> str:
    return " ".join(node.attrs.get(name) or "" for name in ("class", "id"))


def pager_around(node: LexborNode) -> LexborNode | None:
    for above in islice(ancestors(node), 4):
        if above.tag != "body" and words.PAGER_NAME.search(f"{names_of(above)} {above.attrs.get('aria-label')}"):
            return above
    return None


def rules_for(node: LexborNode, selectors: list[str], *, scoped_first: bool) -> list[Entry]:
    pager = pager_around(node)
    around = [*([] if pager is None else [pager]), *islice(ancestors(node), 5)]
    scopes = [f"{step} " for above in around for step in named_steps(above)[:2] if above.tag not in ("body", "html")]
    scopes = [*scopes, ""] if scoped_first else ["", *scopes]
    attribute = {} if "onclick" in node.attrs and "href" not in node.attrs else {"attr": "href"}
    return [{"css": scope + one, **attribute, "follow": "next"} for one in selectors for scope in dict.fromkeys(scopes)]


def plain(text: str) -> str:
    return " ".join(re.sub(r"[\W_]+", " ", text).lower().split())


def counts_on(here: str, there: str) -> float:
    """Return how much an address looks like that of a further page."""
    if _PAGE_IN_URL.findall(there) not in ([], _PAGE_IN_URL.findall(here)):
        return 1
    return 0.5 if there.partition("?")[0] == here.partition("?")[0] else 0


def differ_in_one_number(url: str, other: str) -> bool:
    """Two pages of one list do, whether the number counts pages or items, upwards or downwards."""
    parts, others = re.split(r"(\d+)", url), re.split(r"(\d+)", other)
    return parts[::2] == others[::2] and sum(one != two for one, two in zip(parts, others, strict=True)) == 1
