"""Finding the list that a page's scripts build, and the request that brought its data."""

import json
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from spidergui.core.base.page import Page
from spidergui.core.base.request import Request
from spidergui.core.fetch.responses import DataRequest
from spidergui.core.fetch.samples import Sample, Sampler, Target
from spidergui.core.job import editing
from spidergui.core.job.file import parse_job
from spidergui.core.job.model import Job
from spidergui.core.job.validation import Key
from spidergui.core.preview.client import Previewer
from spidergui.core.propose.proposal import Proposal, try_out
from spidergui.core.propose.suggestion import suggest
from spidergui.core.read.document import Document

BROWSER: Key = ("request", "browser")
_ROWS_COMPARED = 10
_MORE = re.compile(
    r"(?:(?:load|show|see|view) more(?: \w+)?|more results|(?:点击)?(?:加载|查看|显示|展开)更多\w{0,3})\W*",
    re.IGNORECASE,
)


class ScriptedList(NamedTuple):
    """A list that scripts build: the rendered page, its rules and settings, and the request for its data."""

    sample: Sample
    proposal: Proposal
    settings: Mapping[Key, Any]
    source: DataRequest | None


def has_list(proposal: Proposal) -> bool:
    return any(rule.get("take") == "each" and "follow" not in rule for rule in proposal.rules.values())


def may_have_scripted_list(sample: Sample, best: Proposal) -> bool:
    """Tell whether `find_scripted_list` is worth its time, given the best proposal for the sample."""
    if not sample.is_fresh:
        return False
    if has_list(best):  # If scripts built it, their JSON request may be a faster way to it.
        return sample.is_rendered
    return not sample.is_rendered and "html" in sample.page.content_type and b"<script" in sample.page.body.lower()


def find_scripted_list(
    job: Job, sample: Sample, request: Request, sampler: Sampler, previewer: Previewer
) -> ScriptedList | None:
    """Return the list that a sample's scripts build, running them if need be. Raise PageError or NoBrowserError."""
    if not sample.is_rendered:
        job = parse_job(editing.with_values(job.text, {BROWSER: True}), job.first_url)
        sample = previewer.fetch(job, sampler, Target(request), is_urgent=True)
    replies = [data.reply for data in sample.json_replies]
    if found := previewer.ask(job, sample, _list_in, replies):
        proposal, settings, source = found
        return ScriptedList(sample, proposal, settings, None if source is None else sample.json_replies[source])
    return None


def as_curl(source: DataRequest, job: Job) -> str:
    """Write a request as a browser would for Paste as cURL, which knows what to leave out and what is secret."""
    headers = [f"{name}: {value}" for name, value in source.headers if name != "Proxy-Authorization"]
    headers = [line for line in headers if not (job.request.login and line.startswith("Cookie:"))]
    body = ["--data-raw", source.body.decode(errors="replace")] if source.body else []
    options = [word for line in headers for word in ("-H", line)]
    return shlex.join(["curl", "-g", "-X", source.method, source.reply.url, *options, *body])


def _list_in(
    job: Job, document: Document, replies: Sequence[Page]
) -> tuple[Proposal, dict[Key, Any], int | None] | None:
    """Return the proposal for a list, the settings that it needs, and the index of the reply with its data."""
    proposal = suggest(job, document)[0]
    if not has_list(proposal) or not (trial := try_out(proposal, document, most_matches=_ROWS_COMPARED)):
        return None
    settings: dict[Key, Any] = {BROWSER: True}
    if not any(rule.get("follow") == "next" for rule in proposal.rules.values()):
        labels = (
            " ".join(node.text().split())
            for node in document.source.tree.css(":is(button, a, [role=button]):not([hidden])")
        )
        label = next((label for label in labels if _MORE.fullmatch(label)), None)
        settings["request", "scroll"] = True
        if label:
            settings["request", "click"] = label
        proposal = replace(proposal, warnings=())  # They tell of the missing pager.
    rows = [
        [text for text in row.cells.values() if isinstance(text, str) and len(text) > 3] for row in trial.reading.rows
    ]
    shares = [_rows_found_in(reply, rows) for reply in replies]
    is_found = shares and 2 * max(shares) >= len(rows)
    return proposal, settings, shares.index(max(shares)) if is_found else None


def _rows_found_in(reply: Page, rows: list[list[str]]) -> int:
    if (values := Document(reply).json) is None:
        return 0
    text = json.dumps(values.value, ensure_ascii=False)
    return sum(any(json.dumps(cell, ensure_ascii=False)[1:-1] in text for cell in row) for row in rows)
