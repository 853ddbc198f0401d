"""Ways to the rows that a browser has shown which need no browser. Each is taken only if it gives the same rows."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from spidergui.core.base import urls
from spidergui.core.base.actions import NextPage
from spidergui.core.base.errors import SpiderError
from spidergui.core.base.faults import PageError
from spidergui.core.base.request import Request
from spidergui.core.base.translation import tr
from spidergui.core.fetch.responses import DataRequest
from spidergui.core.fetch.samples import Sample
from spidergui.core.job.model import TOP
from spidergui.core.job.start_urls import as_start
from spidergui.core.preview import data_requests
from spidergui.core.preview.same_rows import matching_columns
from spidergui.core.preview.trials import Cells, Trials, Tried, other_rows
from spidergui.core.propose.handlers import built_addresses, enabled
from spidergui.core.propose.proposal import RUNS_SCRIPTS, START, Proposal
from spidergui.core.propose.suggestion import NO_PAGER, SCRIPT_PAGER

ALL_IN_THE_HTML = tr("Its pager only hides rows that are all in the page, so the job needs neither that nor a browser.")
NUMBERED = tr("Its pager’s script only opens a numbered address, so the job asks for those without a browser.")
_PAGES_COMPARED = 4
_WAYS_TRIED = 3


class ShownList(NamedTuple):
    """A list as the browser shows it, at first and after Next or scrolling."""

    first: Tried
    second: Tried | None

    @property
    def later_rows(self) -> list[Cells]:
        return other_rows(self.first.rows, self.second.rows) if self.second else []


def in_the_html(shown: ShownList, plain: Tried) -> bool:
    """Tell whether the page without its scripts has all the rows."""
    rows = [*shown.first.rows, *shown.later_rows]
    is_enough = len(plain.rows) >= max(len(rows), shown.first.found.total or 0)
    return is_enough and matching_columns(rows, plain.rows) is not None


def by_numbered_address(trials: Trials, shown: ShownList, plain: Tried, *, may_move: bool) -> Tried | None:
    """Return the plain page with a pager that makes the address to which the browser's Next has led."""
    second = shown.second
    if second is None or second.sample.page.url == plain.sample.page.url or not shown.first.proposal.pager:
        return None
    if matching_columns(shown.first.rows, plain.rows) is None:
        return None
    for proposal in islice(_numbered_pagers(trials, plain, shown.first, second, may_move=may_move), _WAYS_TRIED):
        with suppress(PageError, SpiderError):
            has_moved = proposal.settings.get(START) != plain.proposal.settings.get(START)
            first = trials.read(proposal, trials.fetch_start(proposal, plain.sample) if has_moved else plain.sample)
            pages = trials.pages_from(first, len(first.rows) + 1, 2)
            # The browser's second page had a Next, so this one must have too.
            goes_on = bool(pages[-1].found.next or not second.found.next)
            if len(pages) == 2 and goes_on and _gives_the_same(shown, pages):
                return first.with_warnings(NUMBERED)
    return None


def _numbered_pagers(
    trials: Trials, plain: Tried, first: Tried, second: Tried, *, may_move: bool
) -> Iterator[Proposal]:
    bare = plain.proposal.with_pager(None).without_warnings(NO_PAGER, SCRIPT_PAGER)
    button, url = first.proposal.pager or {}, second.sample.page.url
    clicking = bare.with_pager(button)
    with suppress(PageError):  # The plain page lacks the button if a script writes it.
        job = trials.job_with(clicking.with_settings(RUNS_SCRIPTS))
        name, action = list(job.rules)[-1], NextPage(list(job.page_rules).index(TOP))
        for built in trials.previewer.ask(job, plain.sample, built_addresses, name, action, url):
            yield replace(bare, rules={**bare.rules, **built.rules})
    for start, rule in data_requests.counting_pagers(Request(plain.sample.page.url), Request(urls.for_request(url))):
        if start == plain.sample.page.url or may_move:
            moved = bare if start == plain.sample.page.url else bare.with_settings({START: [as_start(start)]})
            if "css" in button and "take" not in button:  # The button then says where the list ends.
                yield moved.with_pager({"css": enabled(button["css"]), **rule})
            yield moved.with_pager(rule)


def source_of(trials: Trials, rows: Sequence[Cells], sample: Sample) -> DataRequest | None:
    """Return the request of a page's scripts whose reply has something of most of these rows."""
    return next(
        iter(trials.previewer.ask(trials.job, sample, data_requests.bringing, rows[:10], sample.json_replies)), None
    )


def by_json_request(trials: Trials, shown: ShownList, source: DataRequest) -> Tried | None:
    """Return the job for the request that brought a list's first rows, if it works as a new run would make it."""
    settings = data_requests.settings_for(source)
    later = shown.second.sample.json_replies if shown.second else ()
    # What differs between two loads of the same rows is a token or a signature.
    again = [other for other in later if other.reply.body == source.reply.body]
    if settings is None or (again and not any(data_requests.is_same_request(source, other) for other in again)):
        return None
    trials = trials.as_new_run()
    sample = trials.fetch_start(Proposal(settings=settings), shown.first.sample)
    lists = (trials.read(proposal, sample) for proposal in trials.suggest(settings, sample) if proposal.has_list)
    for first in lists:
        some = shown.first.rows if len(first.rows) >= len(shown.first.rows) else shown.first.rows[: len(first.rows)]
        if not some or (columns := matching_columns(some, first.rows)) is None:
            continue
        for candidate in islice(_json_pagers(trials, shown, first), _WAYS_TRIED):
            wanted = len(shown.first.rows) + len(shown.later_rows[: len(shown.first.rows)])
            pages = trials.pages_from(candidate, max(wanted, len(first.rows) + 1), _PAGES_COMPARED)
            if _gives_the_same(shown, pages):
                return _as_found(candidate, shown.first, columns, source)
    return None


def _json_pagers(trials: Trials, shown: ShownList, first: Tried) -> Iterator[Tried]:
    """Yield a reply with the pager that it suggests itself, and with those that the page's next request shows."""
    yield first
    source = shown.second and source_of(trials, shown.later_rows, shown.second.sample)
    if not source or (settings := data_requests.settings_for(source)) is None:
        return
    second = data_requests.first_request(trials.job_with(Proposal(settings=settings)))
    for start, rule in data_requests.counting_pagers(first.sample.page.request, second):
        proposal = replace(first.proposal, warnings=()).with_pager(rule).with_settings({START: [as_start(start)]})
        has_moved = start != first.sample.page.url
        yield trials.read(proposal, trials.fetch_start(proposal, first.sample) if has_moved else first.sample)


def _gives_the_same(shown: ShownList, pages: Sequence[Tried]) -> bool:
    """Tell whether a source's first pages have the shown rows, and are no larger list of which those are a part."""
    rows = [row for page in pages for row in page.rows]
    first, later, total = shown.first.rows, shown.later_rows, shown.first.found.total
    if matching_columns([*first, *later[: len(first)]], rows) is None:
        return False
    goes_on = len(pages) > 1 and bool(pages[-1].found.next)
    if not goes_on and (len(rows) < len(first) + len(later) or total not in (None, len(rows))):
        return False
    # A page may sort its rows, but then only their number shows that it has not filtered them too.
    return matching_columns(first, rows[: len(first)]) is not None or total == len(rows)


def _as_found(found: Tried, shown: Tried, columns: dict[str, str], source: DataRequest) -> Tried:
    """Give the job for a request the cleaning of the shown columns, and say what it is."""
    texts = {name for row in found.rows for name, value in row.items() if isinstance(value, str)}
    clean = {columns[name]: steps for name, steps in shown.proposal.clean.items() if columns.get(name) in texts}
    note = tr(
        "The page’s scripts get these rows from {method} {url}, so the job asks for that, and needs no browser.",
        method=source.method,
        url=source.reply.url.partition("?")[0],
    )
    return replace(found, proposal=replace(found.proposal, clean=clean, warnings=(note,)))
