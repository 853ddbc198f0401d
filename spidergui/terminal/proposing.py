"""Printing a job whose rules were proposed from one page."""

import re
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from spidergui.core.errors import SpiderError
from spidergui.core.faults import PageError
from spidergui.core.fetch.sampling import Sample, Sampler, saved_sample
from spidergui.core.job import editing
from spidergui.core.job.file import parse_job
from spidergui.core.job.model import Job
from spidergui.core.job.url_keys import Redactor, without_keys
from spidergui.core.preview.entries import first_entry
from spidergui.core.preview.loading import from_the_web
from spidergui.core.preview.previewer import Previewer
from spidergui.core.preview.scripted import find_scripted_list, may_have_scripted_list
from spidergui.core.propose.proposal import Proposal
from spidergui.core.propose.typed_keys import name_keys
from spidergui.core.wording import CONTROLS
from spidergui.terminal.output import say, warn_of_old_browser
from spidergui.terminal.previewing import page_source, point_out_bad_characters, typed_address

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
    typed = name_keys([_without_ranges(start)], editing.NEW_JOB)
    text = editing.with_values(editing.NEW_JOB, {("start",): typed.addresses} | typed.changes)
    job, sampler = parse_job(text), Sampler({name: one for name, one in typed.secrets.values.items() if one.value})
    url = without_keys(start)
    shown = Redactor([page]).text(page)
    try:
        sample = saved_sample(source, url) if isinstance(source, Path) else sampler.fetch(job, url)
    except PageError as error:
        raise SpiderError(f"{shown}: {error}") from None
    with Previewer() as previewer:
        try:
            if not isinstance(source, Path):
                sample = previewer.past_refreshes(job, sample, sampler)
                if entry := first_entry(job, sample, previewer, from_the_web(job, sampler, previewer)):
                    say(entry.note)
                    sample, question = entry.sample, for_entry or question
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


def _with_scripts(
    text: str, plain: Proposal, job: Job, sample: Sample, page: str, sampler: Sampler, previewer: Previewer
) -> tuple[str, Proposal]:
    url = without_keys(typed_address(page, "PAGE", keeps_route=True))
    try:
        found = find_scripted_list(job, sample, url, sampler, previewer)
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
