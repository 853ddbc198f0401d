"""`spidergui mend`: the job, with one rule made to fit another page too."""

from pathlib import Path

from spidergui.core import request
from spidergui.core.errors import SpiderError, UsageError
from spidergui.core.faults import PageError
from spidergui.core.fetch.sampling import Sampler, saved_sample
from spidergui.core.job.entries import nearest
from spidergui.core.job.file import load_job, store_path
from spidergui.core.job.model import TOP
from spidergui.core.preview import survey
from spidergui.core.preview.loading import from_the_store, from_the_web
from spidergui.core.preview.previewer import Previewer
from spidergui.core.propose.examples.mending import mend
from spidergui.core.wording import shortened
from spidergui.terminal.output import say
from spidergui.terminal.previewing import first_request, page_source
from spidergui.terminal.proposing import print_job


def print_mended_job(job_path: Path, page: str, column: str, value: str) -> None:
    job, source, sampler = load_job(job_path), page_source(page), Sampler()
    if not (rule := job.rule_of(column)):
        raise UsageError(f'There is no column "{column}". {nearest(column, job.columns)}')
    kind = job.page_of(rule)
    first = first_request(job, job_path)
    try:
        with Previewer(job_path.parent) as previewer:
            if isinstance(source, Path):
                sample = saved_sample(source, request.url_of(first))
            else:
                sample = sampler.fetch(job, request.moved(first, source) if kind == TOP else source)
            stored = survey.gather(
                job, kind, previewer, from_the_store(store_path(job_path)), survey.STORED_PAGES_TO_TRY
            )
            fetched = survey.gather(job, kind, previewer, from_the_web(job, sampler, previewer), survey.PAGES_TO_TRY)
            others = [one.page for one in list(stored) or fetched if one.page.body != sample.page.body]
            mending = previewer.ask(job, sample, mend, kind, rule, value, others, column)
    except PageError as error:
        raise SpiderError(f"{page}: {error}") from None
    if mending is None:
        raise SpiderError("No rule gives that value here and still fits the other pages. Is it on the page as typed?")
    print_job(mending.proposal.applied_to(job.text))
    for change in mending.changes:
        url, before, after = map(job.redactor.text, change)
        say(f"Also changes {url}: {shortened(before) or '(empty)'} → {shortened(after) or '(empty)'}")
