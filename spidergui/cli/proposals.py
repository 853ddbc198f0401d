"""What `suggest`, `learn` and `mend` print: a job with proposed rules."""

import re
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from spidergui.cli.output import say, warn_of_old_browser
from spidergui.cli.preview import first_request, page_source, point_out_bad_characters, typed_address
from spidergui.core.base.errors import SpiderError, UsageError
from spidergui.core.base.faults import PageError
from spidergui.core.base.request import Request
from spidergui.core.base.text import CONTROLS, shortened
from spidergui.core.fetch.samples import Sample, Sampler, Target, saved_sample
from spidergui.core.job import editing
from spidergui.core.job.file import load_job, parse_job, store_path
from spidergui.core.job.model import TOP, Job
from spidergui.core.job.secret_fields import extract_url_keys
from spidergui.core.job.url_keys import Redactor, without_keys
from spidergui.core.job.validation import nearest
from spidergui.core.preview import survey
from spidergui.core.preview.client import Previewer
from spidergui.core.preview.scripted import find_scripted_list, may_have_scripted_list
from spidergui.core.preview.survey import first_entry, from_the_store, from_the_web
from spidergui.core.propose.examples.repair import repair_rule
from spidergui.core.propose.proposal import Proposal
from spidergui.core.propose.suggestion import suggest
from spidergui.core.read.document import Document

PLACEHOLDER = "https://site.example/"


def print_proposed_job(
    page: str,
    base_url: str | None,
    question: Callable[..., Proposal],
    *arguments: Any,
    for_entry: Callable[..., Proposal] | None = None,
    looks_for_list: bool = False,
) -> None:
    """Print the job that `question(job, document, *arguments)` proposes, and its title and warnings beside it.

    A page that cannot be had is an error. One that cannot be understood gives a job without rules.
    For a feed, the question is put about its first page, or `for_entry` is.
    """
    source = page_source(page)
    base = typed_address(base_url, "--base-url") if base_url else PLACEHOLDER
    start = base if isinstance(source, Path) else source
    # In `start`, brackets around numbers would be taken for a range.
    typed = extract_url_keys([_without_ranges(start)], editing.NEW_JOB)
    text = editing.with_values(editing.NEW_JOB, {("start",): typed.addresses} | typed.changes)
    job = parse_job(text)
    sampler = Sampler({name: secret for name, secret in typed.secrets.values.items() if secret.value})
    request = Request(without_keys(start))
    shown = Redactor([page]).text(page)
    with Previewer() as previewer:
        try:
            sample = _sample_of(job, source, Target(request), sampler, previewer)
        except PageError as error:
            raise SpiderError(f"{shown}: {error}") from None
        try:
            load = from_the_web(job, sampler, previewer)
            if sample.is_fresh and (entry := first_entry(job, sample, previewer, load)):
                say(entry.note)
                sample = entry.sample
                question = for_entry or question
            point_out_bad_characters(shown, job, sample, previewer)
            proposal = previewer.ask(job, sample, question, *arguments)
            if looks_for_list and may_have_scripted_list(sample, proposal):
                text, proposal = _with_scripts(text, proposal, job, sample, page, sampler, previewer)
        except PageError as error:
            proposal = Proposal(warnings=(f"{shown}: {error}",))
    print_job(proposal.applied_to(text))
    for line in filter(None, (*typed.keep(), proposal.title, *proposal.warnings)):
        say(job.redactor.text(line))
    if start == PLACEHOLDER:
        say("`start` is a placeholder. Put the page's address there, or give --base-url.")


def _sample_of(job: Job, source: Path | str, target: Target, sampler: Sampler, previewer: Previewer) -> Sample:
    if isinstance(source, Path):
        return saved_sample(source, target.request)
    return previewer.fetch(job, sampler, target, is_urgent=True)


def _with_scripts(
    text: str, plain: Proposal, job: Job, sample: Sample, page: str, sampler: Sampler, previewer: Previewer
) -> tuple[str, Proposal]:
    """Return the job's text and the proposal for a list that scripts build, or else the plain ones."""
    url = without_keys(typed_address(page, "PAGE", keeps_route=True))
    try:
        found = find_scripted_list(job, sample, Request(url), sampler, previewer)
    except (PageError, SpiderError) as error:
        return text, replace(plain, warnings=(*plain.warnings, f"Its scripts may build a list. {error}"))
    if found is None:
        return text, plain
    say("The page's list is built by scripts, so the job runs them.")
    warn_of_old_browser()
    if found.source:
        address = found.source.reply.url.partition("?")[0]
        say(f"It gets the rows from {found.source.method} {address}. A job for that is much faster.")
    return editing.with_values(text, {("start",): [_without_ranges(url)], **found.settings}), found.proposal


def print_job(text: str) -> None:
    # Scraped text stands only in TOML's strings, where an escape means the same as the character.
    sys.stdout.write(CONTROLS.sub(lambda match: f"\\u{ord(match[0]):04x}", text))


def _without_ranges(url: str) -> str:
    return re.sub(r"\[(\d+-[\d:]+)\]", r"%5B\1%5D", url)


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


def print_fixed_job(job_path: Path, page: str, column: str, value: str) -> None:
    """Print the job with a column's rule fixed, so that it gives this value on this page too."""
    job = load_job(job_path)
    source = page_source(page)
    sampler = Sampler()
    if not (rule := job.rule_of(column)):
        raise UsageError(f'There is no column "{column}". {nearest(column, job.columns)}')
    kind = job.page_of(rule)
    first = first_request(job, job_path)
    try:
        with Previewer(job_path.parent) as previewer:
            if isinstance(source, Path):
                request = Request(first.url)
            else:
                request = first.with_url(source) if kind == TOP else Request(source)
            sample = _sample_of(job, source, Target.typed(request, kind), sampler, previewer)
            stored = survey.gather(
                job, kind, previewer, from_the_store(store_path(job_path)), survey.STORED_PAGES_TO_TRY
            )
            fetched = survey.gather(job, kind, previewer, from_the_web(job, sampler, previewer), survey.PAGES_TO_TRY)
            others = [other.page for other in list(stored) or fetched if other.page.body != sample.page.body]
            repair = previewer.ask(job, sample, repair_rule, kind, rule, value, others, column)
    except PageError as error:
        raise SpiderError(f"{page}: {error}") from None
    if repair is None:
        raise SpiderError("No rule gives that value here and still fits the other pages. Is it on the page as typed?")
    print_job(repair.proposal.applied_to(job.text))
    for change in repair.changes:
        url, before, after = map(job.redactor.text, change)
        say(f"Also changes {url}: {shortened(before) or '(empty)'} → {shortened(after) or '(empty)'}")
