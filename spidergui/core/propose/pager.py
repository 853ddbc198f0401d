"""The link to a list's next page, and a rule that finds it on the following pages too."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from spidergui.core.propose import pager_words as words
from spidergui.core.propose.pager_labels import labelled_links
from spidergui.core.propose.pager_links import NUMBER, Candidate, address_of, differ_in_one_number
from spidergui.core.propose.pager_numbers import addresses_beside, at_end_of_block, linked_gaps, numbered_links
from spidergui.core.propose.paths import selected
from spidergui.core.propose.proposal import Entry, Proposal
from spidergui.core.propose.trial import try_out
from spidergui.core.read.document import Document
from spidergui.core.request import url_of

_ENOUGH = 3
_LINKS_TRIED = 8


@dataclass(frozen=True)
class ProposedPager:
    rule: Entry
    url: str


def find_pager(document: Document) -> ProposedPager | None:
    """Return the rule for the next page. Several signs that point to one address add up."""
    by_number = numbered_links(document)
    following = {one.url for one in by_number}
    behind = {url for one in by_number for url in addresses_beside(one.node, document, before=True)} - following
    labelled = [one for one in labelled_links(document) if one.url not in behind]
    sure = [one for one in by_number if one.score >= _ENOUGH]
    ahead = {url for one in sure for url in addresses_beside(one.node, document, before=False)}
    jumps = [one for one in labelled if one.url not in following and (one.url in ahead or _passes(one, sure))]
    labelled = [one for one in labelled if one not in jumps]
    totals: defaultdict[str, float] = defaultdict(float)
    for found in (labelled, by_number):
        for url, score in {one.url: one.score for one in sorted(found, key=lambda one: one.score)}.items():
            totals[url] += score
    ranked = sorted([*labelled, *by_number], key=lambda one: (-totals[one.url], -one.score))
    tried = [one for one in ranked[:_LINKS_TRIED] if totals[one.url] >= _ENOUGH]
    best = [one for one in labelled if one.url == ranked[0].url and totals[one.url] >= _ENOUGH - 1][:_LINKS_TRIED]
    for onward in [] if sure else [*linked_gaps(document), *best]:
        block = at_end_of_block(onward, document)
        if block and (pager := next(_crossing_blocks(block, [onward], document), None)):
            return pager
    pagers = (pager for one in tried for pager in _crossing_blocks(one, jumps if one in by_number else [], document))
    first = next(pagers, None)
    if first is not None and "take" in first.rule:  # One link for each page keeps the rows in order.
        return next((one for one in pagers if one.url == first.url and "take" not in one.rule), first)
    return first


def _passes(labelled: Candidate, numbered: list[Candidate]) -> bool:
    """Tell whether a link leads to another page of the list than the following one: the last, or the next block."""
    is_double = bool(words.DOUBLE_ARROW.fullmatch(labelled.node.text().strip()))
    return any(is_double or differ_in_one_number(labelled.url, one.url) for one in numbered)


def _crossing_blocks(candidate: Candidate, jumps: list[Candidate], document: Document) -> Iterator[ProposedPager]:
    """Yield the rules that work. Where the numbers run out, they take the first of the links that jump ahead."""
    bridges = [one for one in jumps if candidate.bridge in ("", one.url)][:_LINKS_TRIED]
    onward = next((rule["css"] for one in bridges for rule in one.rules if _is_exact(rule, one, document)), "")
    ends_block = candidate.node.mem_id in {one.node.mem_id for one in jumps}
    for rule in candidate.rules:
        if "take" in rule:
            if _takes_only_pages(rule, candidate, document):
                wider = rule | {"css": f"{rule['css']}, {onward}"}
                is_enough = not onward or set(_next_of(wider, document)) == set(_next_of(rule, document))
                yield ProposedPager(rule if is_enough else wider, candidate.url)
                return
        elif candidate.bridge and not onward:
            continue
        elif "css" not in rule or _is_exact(rule, candidate, document, may_miss=ends_block):
            whole = rule | {"css": f"{rule['css']}, {onward}"} if onward and "css" in rule else rule
            if _next_of(whole, document) == [candidate.url]:
                yield ProposedPager(whole, candidate.url)


def _is_exact(rule: Entry, candidate: Candidate, document: Document, *, may_miss: bool = False) -> bool:
    """A selector that also matches another link would take that one on the last page."""
    found = selected(document, rule["css"])
    return (may_miss or bool(found)) and all(address_of(node, document) == candidate.url for node in found)


def _takes_only_pages(rule: Entry, candidate: Candidate, document: Document) -> bool:
    """A link with a name of its own may lead to another list, which the crawl would then page through as well."""
    found = selected(document, rule["css"])
    for node in found:
        url, text = address_of(node, document), node.text().strip().lower()
        is_named_so = NUMBER.fullmatch(text) or words.ELSEWHERE.search(text) or words.NEXT.search(text)
        is_page = url in ("", candidate.url) or differ_in_one_number(url, candidate.url)
        if not (is_page or is_named_so or (text and not any(map(str.isalnum, text)))):
            return False
    return bool(found) and candidate.url in _next_of(rule, document)


def _next_of(rule: Entry, document: Document) -> list[str]:
    trial = try_out(Proposal({"next": rule}), document)
    return [] if trial is None else [url_of(link.url) for link in trial.reading.next]
