"""A receipt in words, for the window and the terminal alike."""

from dataclasses import dataclass
from pathlib import Path

from spidergui.core.job.model import Job
from spidergui.core.store import runs
from spidergui.core.store.database import reading
from spidergui.core.store.lock import is_locked
from spidergui.core.store.receipt import PagerEnd, Receipt, read_receipt
from spidergui.core.store.runs import StopReason
from spidergui.core.store.schema import PagerStop
from spidergui.core.store.selections import RowKind, RowSelection, Selection, VisitSelection
from spidergui.core.store.status import Status, read_status
from spidergui.core.wording import counted, duration

_PAGERS_NAMED = 5
HEADLINES = {
    None: "The run is under way.",
    StopReason.COMPLETED: "Finished: no page is left to fetch.",
    StopReason.PAGE_LIMIT: "Finished at the page limit. Raise it to go on.",
    StopReason.TIME_LIMIT: "Finished at the time limit. Raise it to go on.",
    StopReason.NO_START_PAGE: "No start page could be read.",
    StopReason.STOPPED: "Stopped before the end. Run the job again to go on.",
    StopReason.OFFLINE: "Stopped, because the network stayed down. Run the job again to go on.",
    StopReason.LOGIN: "Paused, because the login has expired. Log in again, and run the job to go on.",
    StopReason.BLOCKED: "Paused, because the site shows a captcha or a block page. Run the job later to go on.",
    StopReason.KILLED: "Cut off before the end. Run the job again to go on.",
}
_PAGER_ENDS = {
    PagerStop.NO_LINK: "it has no link to a next page.",
    PagerStop.LOOP: "it leads back to an earlier page, in a loop.",
    PagerStop.REPEAT: "it repeats the rows of page {repeats}.",
    PagerStop.EMPTY: "it is the third page in a row with an empty list.",
    PagerStop.END: "its list is empty.",
    PagerStop.KNOWN: "an earlier run had all its rows.",
    PagerStop.JOINED: "it was read already, as a start page or by another link.",
    PagerStop.ERROR: "it ended in an error: {reason}",
    PagerStop.SKIPPED: "it was skipped: {reason}",
    PagerStop.LIMIT: "the run reached its limit before this page.",
    PagerStop.UNFINISHED: "it is still waiting.",
}


@dataclass(frozen=True)
class Line:
    text: str
    leads_to: Selection | None = None
    lines: tuple["Line", ...] = ()
    warns: bool = False


@dataclass(frozen=True)
class Summary:
    headline: str
    advice: str
    sections: dict[str, list[Line]]
    receipt: Receipt


def pager_sentence(page: int, stop: PagerStop, repeats: int | None = None, reason: str = "") -> str:
    return f"Paging stopped at page {page}: " + _PAGER_ENDS[stop].format(repeats=repeats, reason=reason)


def read_summary(path: Path) -> tuple[Status, Summary | None]:
    running = is_locked(path)
    with reading(path) as store:
        status = read_status(store, running=running)
        run = runs.latest_run(store)
        if store is None or run is None:
            return status, None
        job = runs.job_of(run)
        return status, _summarise(job, status, read_receipt(store, run, job, status))


def _summarise(job: Job, status: Status, receipt: Receipt) -> Summary:
    sections = {
        "Pages": _page_lines(status, receipt),
        "Rows": _row_lines(job, status, receipt),
        "Columns": _column_lines(status, receipt),
        "Paging": _pager_lines(receipt),
    }
    return Summary(
        f"{HEADLINES[status.stop_reason]} ({duration(receipt.seconds)})",
        _advice(job, status, receipt),
        {name: lines for name, lines in sections.items() if lines},
        receipt,
    )


def _page_lines(status: Status, receipt: Receipt) -> list[Line]:
    counts = status.counts
    relevant = receipt.relevant_pages
    on_topic = () if relevant is None else (Line(f"{relevant:,} on the topic", VisitSelection("done", on_topic=True)),)
    lines = [Line(f"{counts['done']:,} done", VisitSelection("done"), on_topic)]
    if counts["run"]:
        lines.append(Line(f"{counts['run']:,} still waiting", VisitSelection("run")))
    for queue, word, causes in (("error", "failed", receipt.errors), ("skipped", "skipped", receipt.skipped)):
        by_cause = tuple(Line(f"{count:,} {cause}", VisitSelection(queue, cause)) for cause, count in causes.items())
        lines.append(
            Line(f"{counts[queue]:,} {word}", VisitSelection(queue), by_cause, queue == "error" and bool(causes))
        )
    if counts["restarts"]:
        lines.append(Line(f"{counted(counts['restarts'], 'stalled worker')} replaced"))
    return lines


def _row_lines(job: Job, status: Status, receipt: Receipt) -> list[Line]:
    missing = "a page or file" if job.input.file or job.downloads else "the detail page"
    among_kept = [
        (receipt.rows_without_detail, f"without {missing} (see _error)", RowSelection("open")),
        (receipt.input_rows_without_result, "of the input, with nothing found", RowSelection("bare")),
        (receipt.rows_not_rebuilt, "made under earlier rules (see _error)", RowSelection("carried")),
        (receipt.repeated_rows, "the same as an earlier row", RowSelection("repeated")),
    ]
    dropped: list[tuple[int, str, Selection]] = [
        (count, f'dropped: the required "{column}" is empty', RowSelection("incomplete", column))
        for column, count in receipt.dropped_for_require.items()
    ]
    dropped += [
        (receipt.dropped_for_key, "dropped: an earlier row has the same key", RowSelection("duplicate")),
        (receipt.dropped_on_repeated_pages, "dropped: on a repeated page", VisitSelection("done", repeated_pages=True)),
    ]
    notes = tuple(Line(f"{count:,} {text}", lead, warns=True) for count, text, lead in among_kept if count)
    if receipt.changes["new"] < status.counts["rows"]:
        kinds: tuple[RowKind, ...] = ("new", "changed", "unchanged")
        notes = (*(Line(f"{receipt.changes[kind]:,} {kind}", RowSelection(kind)) for kind in kinds), *notes)
    kept = Line(f"{status.counts['rows']:,} kept", RowSelection(), notes)
    return [kept, *(Line(f"{count:,} {text}", lead) for count, text, lead in dropped if count)]


def _column_lines(status: Status, receipt: Receipt) -> list[Line]:
    total = status.counts["rows"]
    lines = []
    for column in receipt.columns if total else ():
        notes = []
        if column.filled < total:
            notes.append(Line(f"{total - column.filled:,} empty", RowSelection("empty", column.name)))
        if column.not_cleaned:
            text = f"{column.not_cleaned:,} could not be cleaned, and stay as they were"
            notes.append(Line(text, RowSelection("unread", column.name), warns=True))
        text = f"{column.name}: filled in {column.filled:,} of {total:,}"
        lines.append(Line(text, RowSelection("filled", column.name), tuple(notes), warns=not column.filled))
    return lines


def _pager_lines(receipt: Receipt) -> list[Line]:
    def named(end: PagerEnd) -> Line:
        lead = VisitSelection(end.queue, ids=(end.visit,))
        text = pager_sentence(end.page, end.stop, end.repeats, end.reason)
        return Line(text, lead, (Line(end.url, lead),), warns=end.stop in (PagerStop.ERROR, PagerStop.SKIPPED))

    lines: list[Line] = []
    for stop, count in receipt.pager_stops.items():
        ends = [end for end in receipt.pagers if end.stop == stop]
        if count <= _PAGERS_NAMED:
            lines += map(named, ends)
        else:
            lead = VisitSelection(ends[0].queue, ids=tuple(end.visit for end in ends))
            lines.append(Line(f"{count:,} pagers stopped for: {stop}", lead))
    return lines


def _advice(job: Job, status: Status, receipt: Receipt) -> str:
    if status.stop_reason == StopReason.NO_START_PAGE:
        return receipt.start_page_fault or "The run reached its time limit before a start page answered."
    if receipt.barrier:
        return receipt.barrier
    if receipt.alarms:
        return "\n".join(receipt.alarms)
    if receipt.suggested_key:
        key = ", ".join(f'"{column}"' for column in receipt.suggested_key)
        return (
            f"Some rows are the same as earlier ones. To keep only the first of each, set key = [{key}] in [records]."
        )
    if status.counts["rows"] or not status.counts["done"] or status.state != "finished":
        return ""
    if not job.columns:
        return "There are no rows, because the job has no rule that makes a column."
    if receipt.dropped_for_require:
        column = max(receipt.dropped_for_require, key=receipt.dropped_for_require.__getitem__)
        return f'There are no rows: all were dropped, most for lack of the required "{column}". Check its rule.'
    if receipt.start_page_is_mostly_scripts and not job.request.browser:
        return (
            "There are no rows. The start page has hardly any text, so its scripts probably build its content. "
            "Turn on “Run the pages’ scripts” in Settings, or set browser = true under [request]."
        )
    roots = job.page_rules[""]
    if all(rule.on_url for rule in roots):
        keywords = " or ".join(sorted({f'"{rule.on_url}"' for rule in roots}))
        return (
            f"There are no rows. Check that the crawl reaches pages with {keywords} in their address, and preview one."
        )
    names = ", ".join(f'"{rule.name}"' for rule in roots if rule.follow != "next")
    return f"There are no rows: the rules ({names}) found nothing on any page. Try them in the preview."
