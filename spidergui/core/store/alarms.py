"""Noticing, by comparison with earlier runs, that a rule has probably broken."""

import json
from statistics import median_high

from spidergui.core.job.model import Job
from spidergui.core.language import tr, tr_count
from spidergui.core.store import runs
from spidergui.core.store.database import Store
from spidergui.core.store.records import Fills
from spidergui.core.store.schema import Run

RUNS_COMPARED = 10
_COLLAPSE = 0.5
_NEARLY_EMPTY = 0.2  # Of how often the column used to be filled.
_SURELY_MISSED = 5  # Of a column that is seldom filled, fewer cells may be missing by chance.


def alarms_of(store: Store, run: Run, job: Job, now: Fills, partial_rows: int) -> dict[str, str]:
    """Return each alarm, with the rule that it suspects, if any.

    Several runs are compared, so that the second run with a broken rule does not pass for normal.
    """
    if not (runs.is_finished(run) and run.read_start_page):
        return {}
    earlier = [
        (one, Fills(*json.loads(one.fills)))
        for one in runs.runs_before(store, run.id, RUNS_COMPARED)
        if one.fills and runs.is_finished(one)
    ]
    earlier = [(one, fills) for one, fills in earlier if fills.rows]
    counts = [fills.rows for one, fills in earlier if _covers_the_same(one, run, job)]
    # A run that stops at known rows is meant to have few.
    least = 1 if job.repeat.stop_at_known_rows else _COLLAPSE * median_high(counts or [0])
    alarms = {}
    if counts and now.rows < least:
        text = tr_count(
            now.rows,
            "This run has {count:,} row, and earlier ones had about {usual:,}.",
            "This run has {count:,} rows, and earlier ones had about {usual:,}.",
            usual=median_high(counts),
        )
        alarms[tr("{text} The site may have changed, and a rule probably broke.", text=text)] = ""
    whole_rows = now.rows - partial_rows  # A page that failed is no rule's fault.
    for column, filled in now.filled.items() if whole_rows else ():
        shares = [fills.filled[column] / fills.rows for _, fills in earlier if fills.filled.get(column)]
        share = median_high(shares or [0])
        is_sure = share * whole_rows >= _SURELY_MISSED or share >= 0.5
        if is_sure and filled < _NEARLY_EMPTY * share * whole_rows and (rule := job.rule_of(column)):
            text = tr(
                '"{column}" used to be filled in {share:.0%} of the rows, and now is in {filled:,} of {rows:,}.',
                column=column,
                share=share,
                filled=filled,
                rows=now.rows,
            )
            alarms[tr('{text} The rule "{rule}" probably broke.', text=text, rule=rule)] = rule
    return alarms


def _covers_the_same(earlier: Run, run: Run, job: Job) -> bool:
    other = runs.job_of(earlier)
    return (earlier.input_digest, other.start, other.request.body, other.links, other.limits) == (
        (run.input_digest, job.start, job.request.body, job.links, job.limits)
    )
