"""Rules that are offered to the user, and trying them exactly as a crawl would run them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from spidergui.core.base.errors import JobError
from spidergui.core.base.faults import PageError
from spidergui.core.base.text import shortened
from spidergui.core.base.translation import tr
from spidergui.core.base.urls import NO_START
from spidergui.core.job import editing
from spidergui.core.job.model import TOP, Job, read_job
from spidergui.core.job.validation import Key
from spidergui.core.read.budget import ReadBudget
from spidergui.core.read.document import Document
from spidergui.core.read.extraction import Memo
from spidergui.core.read.page_reader import Reading, Trace, read_page

Entry = dict[str, Any]  # One rule, as the job file has it.

_PATTERN_SECONDS = 0.5


@dataclass(frozen=True)
class Proposal:
    rules: Mapping[str, Entry] = field(default_factory=dict)  # To add, or to put in place of those of the same name.
    clean: Mapping[str, list[Any]] = field(default_factory=dict)
    title: str = ""  # What it finds, in plain words, such as "20 rows: title, link, price".
    warnings: tuple[str, ...] = ()
    addresses: Mapping[str, str] = field(default_factory=dict)  # The columns that hold links, each with one of them.

    def applied_to(self, job_text: str) -> str:
        changes: dict[Key, Any] = {("rules", name): entry for name, entry in self.rules.items()}
        changes |= {("clean", column): steps for column, steps in self.clean.items()}
        return editing.with_values(job_text, changes)


def not_learned(name: str, value: str, *, is_on_page: bool) -> str:
    """Return the warning for an example that gave no rule."""
    if is_on_page:
        return tr('{name}: no rule was found that takes just "{value}".', name=name, value=shortened(value, 60))
    return tr('{name}: the page does not have "{value}".', name=name, value=shortened(value, 60))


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
