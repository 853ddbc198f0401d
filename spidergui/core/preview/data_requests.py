"""Turning the request by which a page's scripts got its rows into the start, the settings and the pager of a job."""

import json
import re
import shlex
import time
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from typing import Any
from urllib.parse import parse_qsl

from spidergui.core.base import urls
from spidergui.core.base.cells import as_text
from spidergui.core.base.errors import SpiderError
from spidergui.core.base.request import Request
from spidergui.core.curl.conversion import adopt, read_curl
from spidergui.core.fetch.responses import DataRequest
from spidergui.core.job import editing
from spidergui.core.job.model import Job
from spidergui.core.job.rules import VALUE
from spidergui.core.job.secret_fields import values_by_path
from spidergui.core.job.validation import Key
from spidergui.core.preview.trials import Cells
from spidergui.core.propose.proposal import Entry
from spidergui.core.read.document import Document

WITHOUT_SCRIPTS: Mapping[Key, None] = {
    ("request", name): None for name in ("browser", "wait_for", "scroll", "click", "most_loads")
}
_TIMESTAMP = re.compile(r"(?<!\d)(\d{10})(?:\d{3})?(?!\d)")
_RANDOM = re.compile(r"0\.\d{6,}")
_NUMBER_IN_PATH = re.compile(r"(https?://.+/)([^/]*?)([1-9]\d{0,4})(/?[^/\d]*)")
_CLOCK_SECONDS = 600


def as_curl(source: DataRequest, *, with_cookies: bool) -> str:
    """Write a request as a browser would for Paste as cURL, which knows what to leave out and what is secret."""
    left_out = ("Proxy-Authorization",) if with_cookies else ("Proxy-Authorization", "Cookie")
    options = [word for name, value in source.headers if name not in left_out for word in ("-H", f"{name}: {value}")]
    body = ["--data-raw", source.body.decode(errors="replace")] if source.body else []
    return shlex.join(["curl", "-g", "-X", source.method, _without_clock(source.reply.url), *options, *body])


def settings_for(source: DataRequest) -> dict[Key, Any] | None:
    """Return the settings that make a job send a request, or None if that has a token or a time that will expire."""
    command = as_curl(source, with_cookies=False)
    if _has_clock(command) or date.today().isoformat() in command:
        return None
    try:
        pasted = read_curl(command)
        return None if pasted.hidden else {**WITHOUT_SCRIPTS, **adopt(pasted, editing.NEW_JOB).changes}
    except SpiderError:
        return None


def bringing(_: Job, __: Document, rows: Sequence[Cells], requests: Sequence[DataRequest]) -> list[DataRequest]:
    """Return the requests whose replies have some text of most rows, those with the most of their cells first."""
    cells = [[text for cell in row.values() if len(text := as_text(cell)) > 1] for row in rows]
    written = [[json.dumps(text, ensure_ascii=False)[1:-1] for text in row] for row in cells]
    counts = {}
    for place, request in enumerate(requests):
        if reply := Document(request.reply).json:
            text = json.dumps(reply.value, ensure_ascii=False)
            found = [sum(cell in text for cell in row) for row in written]
            if 2 * sum(map(bool, found)) > len(rows):
                counts[place] = sum(found)
    return [requests[place] for place in sorted(counts, key=lambda place: -counts[place])]


def is_same_request(one: DataRequest, other: DataRequest) -> bool:
    return (_without_clock(one.reply.url), one.body) == (_without_clock(other.reply.url), other.body)


def counting_pagers(first: Request, second: Request) -> Iterator[tuple[str, Entry]]:
    """Yield a start address and a pager for each number that may have moved between a list's first two pages."""
    yield from _counting_in_path(first.url, second.url)
    before, after = _numbers_in(first), _numbers_in(second)
    for param, number in after.items():
        if param in before and number > before[param]:
            yield first.url, {"follow": "next", "param": param, "step": number - before[param]}
        elif param not in before and number and urls.parameter(second.url, param):
            step = 1 if number <= 2 else number  # The first page is asked for without its number or offset.
            start = urls.with_parameter(second.url, param, str(number - step))
            yield start, {"follow": "next", "param": param, "step": step}


def _counting_in_path(first: str, second: str) -> Iterator[tuple[str, Entry]]:
    path, mark, query = second.partition("?")
    found = _NUMBER_IN_PATH.fullmatch(path)
    if found is None or path == first.partition("?")[0]:
        return
    folder, before, number, after = found.groups()
    rule = {"follow": "next", "param": before + VALUE + after, "step": 1}
    if number == "1":
        yield first, rule
    yield f"{folder}{before}{int(number) - 1}{after}{mark}{query}", rule


def first_request(job: Job) -> Request:
    return job.start_request(job.first_url)


def _numbers_in(request: Request) -> dict[str, int]:
    """Return the whole numbers in a request's query and body, by the names that a pager's `param` has for them."""
    in_body = values_by_path(request.fields) if request.is_post else {}
    values = {".".join(map(str, path)): str(value) for path, value in in_body.items()}
    values |= dict(parse_qsl(request.url.partition("?")[2]))
    return {name: int(value) for name, value in values.items() if value.isdecimal() and len(value) < 8}


def _without_clock(url: str) -> str:
    """Drop the parameters that only get past caches: the time, or a random number."""
    address, _, query = url.partition("?")
    pairs = ((pair, pair.rpartition("=")[2]) for pair in query.split("&"))
    kept = [
        pair for pair, value in pairs if not (_RANDOM.fullmatch(value) or (value.isdecimal() and _has_clock(value)))
    ]
    return f"{address}?{'&'.join(kept)}".removesuffix("?")


def _has_clock(text: str) -> bool:
    return any(abs(int(seconds) - time.time()) < _CLOCK_SECONDS for seconds in _TIMESTAMP.findall(text))
