"""`spidergui preview`: one JSON line for each page."""

import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from spidergui.core import request, urls
from spidergui.core.errors import JobError, SpiderError, UsageError
from spidergui.core.export.jsonl_format import json_line
from spidergui.core.faults import PageError
from spidergui.core.fetch.sampling import Sample, Sampler, saved_sample
from spidergui.core.input.starts import start_requests
from spidergui.core.job.entries import nearest
from spidergui.core.job.file import load_job, naming
from spidergui.core.job.headers import withheld_warning
from spidergui.core.job.model import TOP, Job
from spidergui.core.job.url_keys import Redactor
from spidergui.core.preview.previewer import Previewer
from spidergui.core.preview.result import Preview
from spidergui.terminal.output import say, warn_of_old_browser

_FILE_LIKE = re.compile(r"[^/]*\.(?:x?html?|txt|xml|json)$|[./~]|[A-Za-z]:[\\/]|[^./:]+(?:[\\/]|$)", re.IGNORECASE)


def print_previews(job_path: Path, pages: Sequence[str], base_url: str | None, kind: str, *, refused: bool) -> int:
    """Return the exit status: a page that cannot be read costs only its own line."""
    job = load_job(job_path)
    check_kind(job, kind)
    first = first_request(job, job_path)
    base = typed_address(base_url, "--base-url") if base_url else request.url_of(first)
    pages = pages or [request.url_of(first)]
    sources = [page_source(page, keeps_route=job.request.browser) for page in pages]
    if job.request.browser:
        warn_of_old_browser()
    sampler, failures = Sampler(), 0
    redactor = Redactor([*job.addresses, base, *pages])
    if warning := withheld_warning(job):
        say(warning)
    with Previewer(job_path.parent) as previewer:
        for page, source in zip(map(redactor.text, pages), sources, strict=True):
            try:
                if isinstance(source, Path):
                    sample = saved_sample(source, request.moved(first, base) if kind == TOP else base)
                else:
                    asked = request.moved(first, source) if kind == TOP else source
                    sample = previewer.past_refreshes(job, sampler.fetch(job, asked), sampler, kind)
                preview = previewer.preview(job, sample, kind)
                point_out_bad_characters(page, job, sample, previewer)
                line = _as_json(job, preview, refused=refused)
            except JobError:
                raise
            except (PageError, SpiderError) as error:
                say(redactor.text(f"{page}: {error}"))
                failures += 1
                line = {"rows": [], "next": [], "links": [], "error": str(error)}
            sys.stdout.write(json_line({"page": page} | _redacted(line, redactor)))
            sys.stdout.flush()
    return 1 if failures == len(pages) else 0


def first_request(job: Job, job_path: Path) -> str:
    """Return the request for the first start page, or for the first usable row of an input."""
    with naming(job_path):
        return next(start_requests(job, job_path.parent, say))


def check_kind(job: Job, kind: str) -> None:
    if kind not in job.page_rules:
        details = [name for name in job.page_rules if name != TOP]
        raise UsageError(f'--detail: "{kind}" is no rule that follows a detail link. {nearest(kind, details)}')


def page_source(page: str, *, keeps_route: bool = False) -> Path | str:
    if not urls.is_web(page.lower()) and Path(page).exists():
        return Path(page)
    if _FILE_LIKE.match(page) and not page.startswith("localhost"):
        raise UsageError(f"{page}: there is no such file.")
    return typed_address(page, "PAGE", keeps_route=keeps_route)


def typed_address(typed: str, name: str, *, keeps_route: bool = False) -> str:
    try:
        return urls.from_typed(typed, keeps_route=keeps_route)
    except ValueError as error:
        raise UsageError(f'{name}: "{Redactor([typed]).text(typed)}" {error}.') from None


def _as_json(job: Job, preview: Preview, *, refused: bool) -> dict[str, object]:
    followed = [link for link in preview.links if not link.refusal]
    line: dict[str, object] = {
        "rows": [
            {column: row.cells.get(column, "") for column in job.columns} for row in preview.rows if not row.dropped
        ],
        "next": [request.url_of(link.url) for link in followed if link.is_next],
        "links": list(dict.fromkeys(request.url_of(link.url) for link in followed if not link.is_next)),
    }
    if job.request.body is not None:
        line["next_bodies"] = [request.body_of(link.url) for link in followed if request.is_post(link.url)]
    if preview.verdict:
        line |= preview.verdict._asdict() | {"relevance": round(preview.verdict.relevance, 3)}
    if refused:
        line["refused"] = {request.url_of(link.url): link.refusal for link in preview.links if link.refusal}
    return line


def _redacted(value: Any, redactor: Redactor) -> Any:
    if isinstance(value, dict):
        return {_redacted(name, redactor): _redacted(entry, redactor) for name, entry in value.items()}
    if isinstance(value, list):
        return [_redacted(entry, redactor) for entry in value]
    return redactor.text(value) if isinstance(value, str) else value


def point_out_bad_characters(page: str, job: Job, sample: Sample, previewer: Previewer) -> None:
    source = previewer.source_text(job, sample)
    if source.bad_characters:
        say(f'{page}: {source.complaint()} Try encoding = "{source.better_encoding or "gbk"}" under [request].')
