"""`spidergui survey` and `spidergui evidence`."""

import sys
from datetime import datetime
from pathlib import Path

from spidergui.core.errors import SpiderError, UsageError
from spidergui.core.export.jsonl_format import json_line
from spidergui.core.faults import PageError
from spidergui.core.fetch.sampling import Sample, Sampler
from spidergui.core.job.entries import nearest
from spidergui.core.job.file import load_job, naming, store_path
from spidergui.core.language import tr_count
from spidergui.core.preview import survey
from spidergui.core.preview.evidence import locate_cell
from spidergui.core.preview.loading import from_the_store, from_the_web
from spidergui.core.preview.previewer import Previewer
from spidergui.core.store.pages import origin_of_cell, row_id_at
from spidergui.core.wording import printable
from spidergui.terminal.output import say
from spidergui.terminal.previewing import check_kind

_MISSES_NAMED = 5


def print_survey(job_path: Path, kind: str, *, stored: bool) -> None:
    job, pages, rows = load_job(job_path), [], []
    check_kind(job, kind)
    with naming(job_path), Previewer(job_path.parent) as previewer:
        load = from_the_store(store_path(job_path)) if stored else from_the_web(job, Sampler(), previewer)
        for sample in survey.gather(
            job, kind, previewer, load, survey.STORED_PAGES_TO_TRY if stored else survey.PAGES_TO_TRY
        ):
            pages.append(job.redactor.text(sample.page.url))
            try:
                rows.append(previewer.preview(job, sample, kind).rows)
            except PageError as error:
                say(f"{pages[-1]}: {error}")
                rows.append([])
    if not pages:
        raise SpiderError(f"No page of that kind {'is stored' if stored else 'could be fetched'}.")
    say(tr_count(len(pages), "Tried {count:,} page.", "Tried {count:,} pages."))
    for fill in survey.fills(job, kind, rows):
        misses = "".join(f"\n  {pages[number]}" for number in fill.misses[:_MISSES_NAMED])
        print(printable(f"{fill.column}: {fill.in_words()}{misses}"))


def print_evidence(store: Path, number: int, column: str) -> None:
    row_id = row_id_at(store, number)
    origin = None if row_id is None else origin_of_cell(store, row_id, column)
    if origin is None:
        raise UsageError(f"The latest run has no row {number}.")
    if column not in origin.job.columns:
        raise UsageError(f'There is no column "{column}". {nearest(column, origin.job.columns)}')
    if column in origin.job.input_columns:
        raise UsageError(f'The column "{column}" comes from {origin.job.input.file}, and not from a page.')
    if origin.page is None:
        raise SpiderError(f"The page of that cell, {origin.url}, is no longer stored.")
    with Previewer() as previewer:
        text, place = previewer.ask(
            origin.job, Sample(origin.page), locate_cell, origin.kind, origin.row, origin.column
        )
    fetched_at = datetime.fromtimestamp(origin.page.fetched_at).astimezone().isoformat(timespec="seconds")
    found = (
        {"line": text.count("\n", 0, place[0]) + 1, "match": origin.job.redactor.text(text[slice(*place)])}
        if place
        else {"line": None, "match": ""}
    )
    sys.stdout.write(json_line({"url": origin.url, "fetched_at": fetched_at} | found))
