"""Trying proposed rules exactly as a crawl would run them."""

from typing import NamedTuple

from spidergui.core.errors import JobError
from spidergui.core.faults import PageError
from spidergui.core.job.model import NO_START, TOP, Job, read_job
from spidergui.core.propose.proposal import Proposal
from spidergui.core.read.document import Document
from spidergui.core.read.memo import Memo
from spidergui.core.read.reading import Reading, Trace, read_page
from spidergui.core.read.watch import ReadBudget

_PATTERN_SECONDS = 0.5


class Trial(NamedTuple):
    job: Job
    reading: Reading
    trace: Trace


def try_out(
    proposal: Proposal, document: Document, job: Job | None = None, kind: str = TOP, most_matches: int | None = None
) -> Trial | None:
    """Read a document with a proposal's rules, added to a job's if one is given. Return None if they cannot run."""
    given = job.data if job else {}
    data = {
        # Rules never read `start`, but the name of a download may have a column of the input in it.
        **({"input": given["input"]} if job and job.input.file else {"start": NO_START}),
        "rules": {**given.get("rules", {}), **proposal.rules},
        "clean": {**given.get("clean", {}), **proposal.clean},
    }
    trace = Trace(Memo(), most_matches)
    try:
        tried = read_job("", data)
        readings = read_page(
            tried, document, [kind], ReadBudget(_PATTERN_SECONDS), discover=False, trace=trace
        ).readings
    except (JobError, PageError):
        return None
    return Trial(tried, readings[0], trace) if readings else None
