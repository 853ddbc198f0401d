"""Rules for the JSON in a page's scripts: JSON-LD, and the data that its own code starts from."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from selectolax.lexbor import LexborNode

from spidergui.core.language import tr
from spidergui.core.propose.json.records import find_records
from spidergui.core.propose.json.suggestion import for_record, for_records, has_rows
from spidergui.core.propose.naming import names_in
from spidergui.core.propose.proposal import Entry, Proposal
from spidergui.core.propose.selectors import quoted
from spidergui.core.read.document import Document
from spidergui.core.read.json_finding import json_in
from spidergui.core.read.json_text import spelled
from spidergui.core.read.pieces import Element

_MOST = 4
_SCRIPTS_SEEN = 100
_FEWEST_RECORDS = 3
_LINKED_DATA = 'script[type="application/ld+json"]'
_ABOUT_THE_SITE = (  # no-tr
    "BreadcrumbList",
    "WebSite",
    "WebPage",
    "SiteNavigationElement",
    "ImageObject",
    "Organization",
)
_VARIABLE = re.compile(r"\s*(?:(?:var|let|const)\s+)?([\w$.]+\s*=)")
_SCRIPT, _THING = "script_data", "thing"


def for_scripts(document: Document) -> list[Proposal]:
    found: list[tuple[bool, Proposal]] = []
    for node in document.source.tree.css("script:not([src])")[:_SCRIPTS_SEEN]:
        source, value = json_in(Element(document.source, node), document)
        if source and node.attrs.get("type") == "application/ld+json":
            found += _for_linked_data(node, value, document)
        elif source and (proposal := _for_state(node, value, document)):
            found.append((False, proposal))
    ranked = {proposal.title: proposal for _, proposal in sorted(found, key=lambda pair: pair[0])}
    return list(islice((one for one in islice(ranked.values(), 2 * _MOST) if has_rows(one, document)), _MOST))


def _for_linked_data(node: LexborNode, value: Any, document: Document) -> Iterator[tuple[bool, Proposal]]:
    """Blocks and things are told apart by their types, since other pages may have them in another order."""
    is_graph = isinstance(value, dict) and isinstance(value.get("@graph"), list)
    things = value["@graph"] if is_graph else value if isinstance(value, list) else [value]
    by_type: dict[str, list[dict[str, Any]]] = {}
    for thing in things:
        kind = thing.get("@type") if isinstance(thing, dict) else None
        kind = kind[0] if isinstance(kind, list) and kind else kind
        if isinstance(kind, str) and re.fullmatch(r"[\w:]+", kind):
            by_type.setdefault(kind, []).append(thing)
    for kind, alike in islice(by_type.items(), 10):
        marks = (f'"{kind}"', *(f'"{key}"' for key in islice(alike[0], 12)))
        selectors = (f"{_LINKED_DATA}:lexbor-contains({quoted(spelled(mark))})" for mark in marks)
        if not (selector := _first_for(node, selectors, document)):
            continue
        frame: dict[str, Entry] = {_SCRIPT: {"css": selector}}
        if is_graph or isinstance(value, list):
            path = '"@graph"' * is_graph + f"""[?contains(to_array("@type"), '{kind}')]"""
            frame[_THING] = {"in": _SCRIPT, "json": path} | ({"take": "each"} if len(alike) > 1 else {})
        parent, taken = next(reversed(frame)), names_in(None) | frame.keys()
        lists = find_records(alike[0]) if kind in ("ItemList", "FAQPage") and len(alike) == 1 else []
        proposal = (
            for_records(lists[0], parent, taken) if lists else for_record(alike[0], parent, taken, rows=len(alike))
        )
        yield (
            kind in _ABOUT_THE_SITE,
            replace(proposal, rules={**frame, **proposal.rules}, title=f"JSON-LD {kind}, {proposal.title}"),
        )


def _for_state(node: LexborNode, value: Any, document: Document) -> Proposal | None:
    lists = [
        one for one in find_records(value) if len(one.values) >= _FEWEST_RECORDS and isinstance(one.values[0], dict)
    ]
    options = [f"script[{name}={quoted(given)}]" for name in ("id", "type") if (given := node.attrs.get(name))]
    if variable := _VARIABLE.match(node.text()):
        options.insert(0, f"script:lexbor-contains({quoted(variable[1])})")
    if not (lists and (selector := _first_for(node, iter(options), document))):
        return None
    proposal = for_records(lists[0], _SCRIPT, names_in(None) | {_SCRIPT})
    rules = {_SCRIPT: {"css": selector}, **proposal.rules}
    return replace(proposal, rules=rules, title=tr("JSON in a script, {title}", title=proposal.title))


def _first_for(node: LexborNode, selectors: Iterator[str], document: Document) -> str:
    firsts = ((selector, document.source.tree.css_first(selector)) for selector in selectors)
    return next((selector for selector, first in firsts if first is not None and first.mem_id == node.mem_id), "")
