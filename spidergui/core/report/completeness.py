"""Whether a run is known to have read everything. Only such a run may delete rows that were exported before."""

from collections.abc import Iterator

from spidergui.core.base.faults import Cause
from spidergui.core.base.translation import tr, tr_count
from spidergui.core.job.model import Job
from spidergui.core.report.alarms import COLLAPSE, fullest_run, rows_found, usual_rows_found
from spidergui.core.report.receipt import PagerEnd, Receipt, read_receipt
from spidergui.core.report.status import status_of
from spidergui.core.report.summary import pager_sentence
from spidergui.core.store import runs
from spidergui.core.store.database import Store
from spidergui.core.store.runs import RUNS_COMPARED, StopReason
from spidergui.core.store.schema import LinkKind, PagerStop, Role, RowState, Run, State
from spidergui.core.store.visits import links_from

_LISTS = int(Role.START | Role.NEXT)
_WHOLE = (RowState.KEPT, RowState.STALE)
_NATURAL_ENDS = (PagerStop.NO_LINK, PagerStop.END, PagerStop.JOINED)


def doubts_of(store: Store, run: Run, receipt: Receipt | None = None) -> list[str]:
    """Return a sentence for each sign that rows are missing from a run. Give its receipt if that is at hand."""
    job, receipt = runs.job_of(run), receipt or receipt_of_run(store, run)
    return [
        *filter(None, [early_end(run)]),
        *_page_doubts(store, run, job),
        *_pager_doubts(store, job, receipt),
        *_row_doubts(store, run, receipt),
    ]


def receipt_of_run(store: Store, run: Run) -> Receipt:
    """Return the receipt of any run, and not only of the latest."""
    return read_receipt(store, run, runs.job_of(run), status_of(store, run, running=False))


def early_end(run: Run) -> str:
    """Return a sentence if the run has not come to its last page."""
    if not runs.is_finished(run):
        return tr("The run is unfinished, so rows may be missing.")
    if run.stop_reason == StopReason.PAGE_LIMIT:
        return tr("The run ended at the page limit.")
    return tr("The run ended at the time limit.") if run.stop_reason == StopReason.TIME_LIMIT else ""


def whole_rows_found(store: Store, run: Run) -> int:
    """Return how many rows a run found that lack no detail page or file."""
    whole = store.value("SELECT count(*) FROM table_row WHERE run = ? AND state IN (?, ?)", run.id, *_WHOLE)
    return min(rows_found(store, run), int(whole))


def has_collapsed(store: Store, run: Run) -> bool:
    """Tell whether a run found nothing, or far less than the last ones did."""
    found = rows_found(store, run)
    is_meant_to_be_short = runs.job_of(run).repeat.stop_at_known_rows
    return not found or (not is_meant_to_be_short and found < COLLAPSE * usual_rows_found(store, run))


def may_fall_short(store: Store, run: Run) -> bool:
    """Tell whether a run could be small by accident, and not because the job now asks for less.

    The measure is the fullest run ever, so that no number of bad runs in a row comes to pass for normal.
    """
    found = whole_rows_found(store, run)
    return not found or bool(early_end(run)) or found < COLLAPSE * fullest_run(store, run)[0]


def _page_doubts(store: Store, run: Run, job: Job) -> Iterator[str]:
    def pages(state: State, condition: str = "1", *values: object) -> int:
        query = f"SELECT count(*) FROM visit WHERE run = ? AND state = ? AND {condition}"
        count: int = store.value(query, run.id, state, *values)
        return count

    if count := pages(State.ERROR):
        yield tr_count(count, "{count:,} page failed.", "{count:,} pages failed.")
    if count := pages(State.DONE, "cause = ?", Cause.PARTIAL):
        yield tr_count(count, "{count:,} page may be incomplete.", "{count:,} pages may be incomplete.")
    if count := pages(State.SKIPPED, "cause = ?", Cause.DEPTH):
        yield tr_count(
            count, "{count:,} page is beyond the depth limit.", "{count:,} pages are beyond the depth limit."
        )
    if count := pages(State.SKIPPED, "roles & ? AND cause NOT IN (?, ?)", _LISTS, Cause.DEPTH, Cause.KEYWORD):
        yield tr_count(count, "{count:,} list page was skipped.", "{count:,} list pages were skipped.")
    if count := len(
        (_lists_without_rows(store, run, job) | _emptied_pages(store, run, job)) - _past_the_end(store, run)
    ):
        yield tr_count(
            count,
            "The rules found nothing on {count:,} page that should have data.",
            "The rules found nothing on {count:,} pages that should have data.",
        )


def _lists_without_rows(store: Store, run: Run, job: Job) -> set[int]:
    """Return the start pages and next pages that gave no row, unless they are there only for their links."""
    led_on = int(Role.DISCOVERED | Role.ENTRY)
    if store.value("SELECT 1 FROM visit WHERE run = ? AND roles & ?", run.id, led_on):
        return set()
    found = store.sql(
        """SELECT id FROM visit WHERE run = ?1 AND state = 'done' AND roles & ?2
        AND id NOT IN (SELECT top_page FROM table_row WHERE run = ?1)""",
        *(run.id, int(Role.START) if _counts_pages(job) else _LISTS),
    )
    return {visit for (visit,) in found}


def _emptied_pages(store: Store, run: Run, job: Job) -> set[int]:
    """Return the pages that filled cells in one of the last runs, and fill none in this one."""
    earlier = [one.id for one in runs.runs_before(store, run.id, RUNS_COMPARED) if runs.job_of(one).reads_like(job)]
    emptied: set[int] = set()
    for slot, kind in enumerate(job.page_rules) if earlier else ():
        places = [
            str(place)
            for place, column in enumerate(job.columns)
            if (rule := job.rule_of(column)) and job.page_of(rule) == kind
        ]
        filling = f"""SELECT json_extract(pages, '$[{slot}]') FROM table_row WHERE run IN ({{}}) AND EXISTS (
            SELECT 1 FROM json_each(cells) AS cell WHERE cell.key IN ({", ".join(places)}) AND cell.value != '')"""
        found = store.sql(
            f"""SELECT id FROM visit WHERE run = ? AND state = 'done' AND id NOT IN ({filling.format(run.id)})
            AND hash IN (SELECT hash FROM visit WHERE id IN ({filling.format(", ".join(map(str, earlier)))}))""",
            run.id,
        )
        emptied.update(visit for (visit,) in found)
    return emptied


def _past_the_end(store: Store, run: Run) -> set[int]:
    """Return the pages that only showed a pager where its list ends, unless it lately went on well past them."""
    earlier = ", ".join(str(one.id) for one in runs.runs_before(store, run.id, RUNS_COMPARED))
    found = store.sql(
        f"""SELECT last.visit FROM pager_page AS last JOIN visit AS first ON first.id = last.pager
        WHERE last.run = ? AND last.number > 1 AND last.stop IN (?, ?) AND NOT EXISTS (
            SELECT 1 FROM visit AS same JOIN pager_page AS later ON later.pager = same.id AND later.rule = last.rule
            WHERE same.run IN ({earlier}) AND same.hash = first.hash
            AND later.number > last.number AND later.row_count > 0 AND later.repeats IS NULL)""",
        run.id,
        PagerStop.END,
        PagerStop.REPEAT,
    )
    return {visit for (visit,) in found}


def _pager_doubts(store: Store, job: Job, receipt: Receipt) -> Iterator[str]:
    """Yield a sentence for each way in which pagers stopped early."""
    for stop, count in receipt.pager_stops.items():
        ends = [end for end in receipt.pagers if end.stop == stop]
        # The receipt lists only so many, and these two kinds must be judged one by one.
        has_unjudged = count > len(ends) and stop in (PagerStop.LOOP, PagerStop.REPEAT)
        if end := next((end for end in ends if has_unjudged or not _is_natural(store, job, end)), None):
            yield pager_sentence(end.page, end.stop, end.repeats, end.reason)


def _is_natural(store: Store, job: Job, end: PagerEnd) -> bool:
    """Many a last page links to itself. A pager that counts learns of the end only by going past it."""
    match end.stop:
        case PagerStop.LOOP:
            links = [targets for kind, targets in links_from(store, end.visit) if kind == LinkKind.NEXT]
            return {target for targets in links for target in targets} == {end.visit}
        case PagerStop.REPEAT:
            return end.repeats == end.page - 1 and _counts_pages(job)
        case PagerStop.EMPTY:
            return _counts_pages(job)
    return end.stop in _NATURAL_ENDS


def _counts_pages(job: Job) -> bool:
    return any(rule.step for rule in job.rules.values())


def _row_doubts(store: Store, run: Run, receipt: Receipt) -> Iterator[str]:
    if not rows_found(store, run):
        yield tr("The run found no rows.")
    if receipt.rows_not_rebuilt:
        yield tr_count(
            receipt.rows_not_rebuilt, "{count:,} row could not be rebuilt.", "{count:,} rows could not be rebuilt."
        )
    yield from receipt.alarms
