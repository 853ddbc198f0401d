"""`spidergui suggest`: a job for a page's list and pager."""

from dataclasses import replace
from functools import partial

from spidergui.core.job.model import Job
from spidergui.core.propose.proposal import Proposal
from spidergui.core.propose.suggestion import suggest
from spidergui.core.read.document import Document
from spidergui.terminal.proposing import print_proposed_job


def print_suggestion(page: str, base_url: str | None, number: int) -> None:
    """Print the suggestion with this number, counted from 1."""
    print_proposed_job(
        page,
        base_url,
        _numbered_suggestion,
        number,
        for_entry=partial(_numbered_suggestion, is_entry=True),
        looks_for_list=True,
    )


def _numbered_suggestion(job: Job, document: Document, number: int, is_entry: bool = False) -> Proposal:
    proposals = dict(enumerate(suggest(job, document, is_entry), 1))
    chosen = proposals.get(number, proposals[1])
    notes = [] if number in proposals else [f"There is no list {number}, so this is the first."]
    notes += [f"With --list {place}: {other.title}" for place, other in proposals.items() if other is not chosen]
    return replace(chosen, warnings=(*chosen.warnings, *notes))
