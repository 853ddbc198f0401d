"""A rule for the element or attribute of XML that the user clicked on."""

from selectolax.lexbor import LexborNode

from spidergui.core.job.model import TOP, Job
from spidergui.core.job.rules import on_page
from spidergui.core.propose.examples.text import folded
from spidergui.core.propose.json.picking import learn_by_picking
from spidergui.core.propose.naming import names_in, unused
from spidergui.core.propose.proposal import Entry, Proposal, inside, next_page_proposal, try_out
from spidergui.core.propose.xml.records import ChildStep, XmlColumn, columns_in, find_lists, steps_to
from spidergui.core.propose.xml.suggestion import OWN_FIELDS, pager_of
from spidergui.core.read import xml_markup
from spidergui.core.read.document import Document
from spidergui.core.read.feeds import feed_in
from spidergui.core.read.fragments import Element, Source
from spidergui.core.read.styles import lineage


def pick_in_xml(job: Job, document: Document, kind: str, offset: int, wanted_name: str = "") -> Proposal | None:
    """Propose a column for the element or attribute at an offset. It is the last of the rules."""
    source = document.source
    node = source.element_at(offset) or source.element_around(offset)
    if node is None or kind not in job.page_rules:
        return None
    settings = OWN_FIELDS if kind == TOP and feed_in(document) else {}
    around = {outer.mem_id for outer in lineage(node)}
    frame: dict[str, Entry] = {}
    parent, records = _list_around(job, document, kind, around)
    lists = find_lists(source)
    if not any(rule.repeats for rule in on_page(job.page_rules[kind])):
        # On a row's own page, a list of plain values is a fact about that row.
        usable = (found for found in lists if kind == TOP or len(columns_in(source, found.nodes)) > 1)
        if listed := next((found for found in usable if any(one.mem_id in around for one in found.nodes)), None):
            parent, records = unused("item", names_in(job)), listed.nodes
            frame[parent] = inside(kind, listed.rule)
    column = _column_of(source, node, _attribute_at(source, node, offset), records or [source.root], around)
    rule = column.rule(parent) if records else inside(kind, column.rule(""))
    if lists and not (records or wanted_name):
        pager = pager_of(lists[0], document)
        if not isinstance(pager, str) and pager.rule.get("xpath") == rule.get("xpath"):
            return next_page_proposal(job, document, kind, pager.rule)
    taken = names_in(job) | frame.keys()
    named = column._replace(steps=column.steps if records else column.steps[-1:])
    name = unused(wanted_name, taken) if wanted_name else named.name(taken)
    proposal = Proposal(frame | {name: rule}, title=name, settings=settings)
    return proposal if try_out(proposal, document, job, kind, most_matches=1) else None


def learn_in_xml(job: Job | None, document: Document, values: dict[str, str], kind: str) -> Proposal | None:
    """Propose a column for each named value. Return None if one is only a part of an element's text."""
    places = {name: _offsets_of(value, document.source) for name, value in values.items()}
    return learn_by_picking(job, document, values, kind, places, pick_in_xml)[0] if all(places.values()) else None


def _offsets_of(typed: str, source: Source) -> list[int]:
    """Return where the elements and attributes begin whose whole value reads as typed."""
    wanted, offsets = folded(typed), []
    for node in source.root.traverse():
        if wanted and node.is_element_node and (tag := source.xml.start_tag(node)):
            attributes = xml_markup.attributes_in(tag)
            offsets += [written.start() for _, written, value in attributes if folded(value) == wanted]
            offsets += [tag.start()] if folded(node.text(deep=False)) == wanted else []
    return offsets


def _list_around(job: Job, document: Document, kind: str, around: set[int]) -> tuple[str, list[LexborNode]]:
    """Return the job's innermost list that has a record among some elements, with all its records."""
    trial = try_out(Proposal(settings=OWN_FIELDS), document, job, kind)
    for rule in reversed([rule for rule in on_page(job.page_rules[kind]) if rule.repeats and not rule.follow]):
        found = trial.fragments(rule.name) if trial else []
        nodes = [fragment.node for fragment in found if isinstance(fragment, Element)]
        if any(node.mem_id in around for node in nodes):
            return rule.name, nodes
    return kind, []


def _attribute_at(source: Source, node: LexborNode, offset: int) -> str:
    tag = source.xml.start_tag(node)
    attributes = xml_markup.attributes_in(tag) if tag else ()
    return next((name for name, written, _ in attributes if written.start() <= offset < written.end()), "")


def _column_of(
    source: Source, node: LexborNode, attribute: str, records: list[LexborNode], around: set[int]
) -> XmlColumn:
    """Return the column that a proposal would have for a value, or else the plain way to it."""
    record = next(one for one in records if one.mem_id in around)
    way = steps_to(source, node)[len(steps_to(source, record)) :]
    nodes = list(lineage(node))[: len(way)][::-1]
    for column in columns_in(source, records):
        is_its_way = [step.name for step in column.steps] == [step.name for step in way]
        if is_its_way and column.attribute == attribute and all(map(ChildStep.leads_to, column.steps, nodes)):
            return column
    return XmlColumn(way, attribute)
