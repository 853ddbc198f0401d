"""Whether a run has far fewer rows than it should. Such a run must not replace a good export."""

from spidergui.core.report.alarms import COLLAPSE, fullest_run, rows_found, usual_rows_found
from spidergui.core.report.verdict import Verdict
from spidergui.core.store import runs
from spidergui.core.store.database import Store
from spidergui.core.store.schema import RowState, Run

_WHOLE = (RowState.KEPT, RowState.STALE)


def whole_rows_found(store: Store, run: Run) -> int:
    """Return how many rows a run found that lack no detail page or file."""
    whole = store.value("SELECT count(*) FROM table_row WHERE run = ? AND state IN (?, ?)", run.id, *_WHOLE)
    return min(rows_found(store, run), int(whole))


def has_collapsed(store: Store, run: Run) -> bool:
    """Tell whether a run found nothing, or far less than the last ones did."""
    found = rows_found(store, run)
    is_meant_to_be_short = runs.job_of(run).repeat.stop_at_known_rows
    return not found or (not is_meant_to_be_short and found < COLLAPSE * usual_rows_found(store, run))


def may_fall_short(store: Store, run: Run, verdict: Verdict) -> bool:
    """Tell whether a run could be small by accident, and not because the job now asks for less.

    The measure is the fullest run ever, so that no number of bad runs in a row comes to pass for normal.
    """
    found = whole_rows_found(store, run)
    return not found or bool(verdict.doubts) or found < COLLAPSE * fullest_run(store, run)[0]
