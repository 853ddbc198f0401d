"""The fields of a detail page, proposed from one such page and checked on a few more."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from typing import Any

from spidergui.core.job.model import Job
from spidergui.core.language import tr
from spidergui.core.page import Page
from spidergui.core.propose.examples import fields
from spidergui.core.propose.examples.candidates import Search
from spidergui.core.propose.examples.fields import DetailField
from spidergui.core.propose.examples.finder import FinderCandidate
from spidergui.core.propose.examples.pairs import labelled_fields
from spidergui.core.propose.examples.text import folded
from spidergui.core.propose.json.suggestion import for_detail
from spidergui.core.propose.naming import free_name, is_struck_out, kind_of, names_in
from spidergui.core.propose.proposal import Entry, Proposal
from spidergui.core.propose.quantities import are_quantities
from spidergui.core.propose.trial import try_out
from spidergui.core.read.document import Document
from spidergui.core.read.pieces import Attribute, Element

MOST_FIELDS = 12
_MOST_PAIRS = 30
_FACT_SHEET = 5  # With this many labelled values, a page is more than a story, and keeps only its text of that.
# A code, such as an ISBN or one with leading zeros, would be spoilt as a number.
_AMOUNT = re.compile(r"[$€£¥￥₹]?\s?(?!0\d|\d{8})\d+(?:[.,]\d+){0,3}\s?(?:[€元页]|pages)?")
_DATED = re.compile(r"(?=.*(?<!\d)(?:1[5-9]|20)\d\d(?!\d))(?=.*\D).{6,32}")


def detail_fields(job: Job, document: Document, kind: str, others: list[Page]) -> Proposal:
    if document.json:
        return for_detail(job, document, kind)
    pages = {page.body: page for page in others if page.body != document.page.body}.values()
    documents = [document, *(Document(page, job.request.encoding, located=True) for page in pages)]
    taken, names = names_in(job), list[str]()
    seen = _present(job, documents, kind)
    rules: dict[str, Entry] = {}
    clean: dict[str, list[Any]] = {}
    offered: set[str] = set()
    for field, finder, texts in _offers(documents):
        if texts in seen or field.name in offered or len(names) == MOST_FIELDS:
            continue
        name = free_name("heading" if field.name == "title" and "title" in taken else field.name, taken)
        new = finder.rules(name, kind, taken)
        steps = list(field.steps) or _cleaning(Proposal(new), name, texts, documents, job, kind)
        trial = try_out(Proposal(new, {name: steps}), document, job, kind)
        if trial and any(name in row.cells for row in trial.reading.rows):
            rules |= new
            clean |= {name: steps} if steps else {}
            taken |= new.keys()
            names.append(name)
            seen.add(texts)
            offered.add(field.name)
    warnings = () if names else (tr("No field was found on this page. Click a value, or type one, to make a column."),)
    return Proposal(rules, clean, ", ".join(names), warnings)


def _offers(documents: Sequence[Document]) -> list[tuple[DetailField, FinderCandidate, tuple[str, ...]]]:
    def settled(found: Iterable[DetailField]) -> list[tuple[DetailField, FinderCandidate, tuple[str, ...]]]:
        return [(field, *best) for field in found if (best := _best_finder(field, documents))]

    document, search = documents[0], Search(documents[0])
    pairs = settled(islice(labelled_fields(search), _MOST_PAIRS))
    facts = sum(not field.is_doubtful for field, _, _ in pairs)
    story = settled(fields.story_fields(document))
    if story and facts < _FACT_SHEET:
        return story
    later = chain(fields.stated_fields(document), fields.section_fields(search.page))
    offers = settled(fields.headline_fields(search.page)) + story[-1:] + pairs + settled(later)
    return sorted(offers, key=lambda offer: offer[0].is_doubtful)


def _best_finder(field: DetailField, documents: Sequence[Document]) -> tuple[FinderCandidate, tuple[str, ...]] | None:
    """Return the first of the finders that fill the most pages, with its texts. What never varies is furniture."""
    first, *others = documents
    best: tuple[FinderCandidate, tuple[str, ...]] | None = None
    needed = len(documents) if field.on_every_page else (len(documents) + 1) // 2
    for finder in field.finders:
        [text] = finder.texts(first, [first.whole])
        if not text or (field.text and folded(text) != folded(field.text)):
            continue
        if field.name == "price" and any(_finds_old_price(finder, document) for document in documents):
            continue
        texts = (text, *(finder.texts(other, [other.whole])[0] for other in others))
        is_furniture = bool(others) and len(set(texts)) == 1 and not finder.auto
        if (filled := sum(map(bool, texts))) >= needed and not is_furniture:
            best, needed = (finder, texts), filled + 1
        if needed > len(documents):
            break
    return best


def _finds_old_price(finder: FinderCandidate, document: Document) -> bool:
    [piece] = finder.pieces(document, [document.whole])
    element = piece.element if isinstance(piece, Attribute) else piece
    return isinstance(element, Element) and any(is_struck_out(node, document) for node in element.node.css("*"))


def _present(job: Job, documents: Sequence[Document], kind: str) -> set[tuple[str, ...]]:
    """Return the texts that each of the job's own columns takes from the pages."""
    trials = [try_out(Proposal(), document, job, kind) for document in documents]
    rows = [trial.trace.pieces[0] if trial and trial.trace.pieces else {} for trial in trials]
    return {tuple(row[column].text() if column in row else "" for row in rows) for column in rows[0]}


def _cleaning(
    proposal: Proposal, column: str, texts: Sequence[str], documents: Sequence[Document], job: Job, kind: str
) -> list[Any]:
    figures = [folded(text) for text in texts if text]
    is_figure, is_quantity = all(map(_AMOUNT.fullmatch, figures)), are_quantities(column, figures)
    if is_figure and not is_quantity and kind_of(figures) != "date":
        return []
    for step, shape in [("number", _AMOUNT), ("date", _DATED)] if is_quantity else [("date", _DATED)]:
        if all(shape.fullmatch(folded(text) if step == "number" else text) for text in texts if text):
            trials = (try_out(Proposal(proposal.rules, {column: [step]}), one, job, kind) for one in documents)
            if all(trial and not any(column in row.unread for row in trial.reading.rows) for trial in trials):
                return [step]
    return []
