"""The searches that a job's steps make, as the preview offers them."""

from itertools import islice
from typing import NamedTuple

from spidergui.core.base.actions import actions_in_words
from spidergui.core.base.cells import Value, as_text
from spidergui.core.base.page import Page
from spidergui.core.base.request import Request
from spidergui.core.base.text import listed
from spidergui.core.fetch import sessions
from spidergui.core.input.headings import position_of
from spidergui.core.input.requests import InputTable
from spidergui.core.input.templates import fields_in_steps
from spidergui.core.job.model import Job
from spidergui.core.job.rules import Follow
from spidergui.core.job.steps import search_lists
from spidergui.core.propose.proposal import try_out
from spidergui.core.propose.suggestion import suggest
from spidergui.core.read.document import Document

_MOST_OFFERED = 200


class Search(NamedTuple):
    """One start page with its steps done, and the cells that tell it from the others."""

    request: Request
    cells: dict[str, Value]
    title: str

    def leads_to(self, page: Page) -> bool:
        """Tell whether a page is reached by this search's actions, or by a link within its browsing session."""
        own, session = self.request, sessions.search_of(page.request.session or page.session)
        if page.request.actions[: len(own.actions)] == own.actions:
            return True
        return bool(session) and sessions.origin_of(session) == own.fingerprint


def searches_of(job: Job, table: InputTable) -> list[Search]:
    """Return the first searches, each once. Of a spreadsheet's columns they have those that the steps use."""
    used = {position_of(field, table.columns) for field in fields_in_steps(job.steps)}
    lists = search_lists(job.steps)
    shown = [at for at, name in enumerate(table.columns) if at in used or name in lists]
    rows = [(row.request, row.cells) for row in islice((row for row in table.rows if row.request), _MOST_OFFERED)]
    has_one_address = len({request.url for request, _ in rows if request}) == 1
    searches: dict[Request, Search] = {}
    for request, values in rows:
        if request and shown:
            cells = {table.columns[at]: values[at] for at in shown}
            address = [] if has_one_address else [job.redactor.text(request.url)]
            title = listed([*filter(None, map(as_text, cells.values())), *address])
            searches.setdefault(request, Search(request, cells, title))
    return list(searches.values())


class Fullness(NamedTuple):
    """How much a page of results shows of what rules must cope with. More is better, in this order."""

    has_pager: bool
    rows: int


def fullness_of(job: Job, document: Document) -> Fullness:
    proposal = suggest(job, document)[0]
    trial = try_out(proposal, document)
    has_pager = any(rule.get("follow") == Follow.NEXT for rule in proposal.rules.values())
    return Fullness(has_pager, len(trial.reading.rows) if trial else 0)


def way_to(request: Request, address: str = "") -> str:
    """Return a request's address, or another text for it, and what is then done there."""
    return " ▸ ".join(filter(None, (address or request.url, actions_in_words(request.actions))))
