"""The lines of a workbook's second sheet, which say where its rows came from."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import NamedTuple

from spidergui.core.language import tr, tr_count
from spidergui.core.store import runs
from spidergui.core.store.completeness import early_end
from spidergui.core.store.database import Store
from spidergui.core.store.lock import is_locked
from spidergui.core.store.receipt import read_receipt
from spidergui.core.store.schema import Run
from spidergui.core.store.status import status_of
from spidergui.core.store.summary import SummaryLine, summarise
from spidergui.core.store.tables import RowScope


class ReceiptEntry(NamedTuple):
    heading: str
    text: str
    indent: int = 0


def receipt_of(store: Store, run: Run, which: RowScope, total: int) -> list[ReceiptEntry]:
    entries = [] if runs.is_finished(run) else [ReceiptEntry(tr("Note"), early_end(run))]
    entries += [
        ReceiptEntry(tr("Job"), store.path.stem),
        ReceiptEntry(tr("Exported"), _rows_in_words(total, which, run.id)),
        ReceiptEntry(tr("Exported at"), _local(datetime.now())),
        ReceiptEntry(tr("Run started at"), _local(datetime.fromtimestamp(run.started_at))),
    ]
    job, latest = runs.job_of(run), runs.latest_run(store) or run
    if not latest.read_start_page:
        entries.append(ReceiptEntry(tr("Later run"), tr("Run {id} has read no start page.", id=latest.id)))
    # The lock alone does not tell: a scheduled export holds it too.
    status = status_of(store, run, running=run.stop_reason is None and latest.id == run.id and is_locked(store.path))
    summary = summarise(job, status, read_receipt(store, run, job, status))
    entries.append(ReceiptEntry(tr("Outcome"), summary.headline))
    entries += [ReceiptEntry(tr("Advice"), line) for line in summary.advice.splitlines()]
    for heading, lines in summary.sections.items():
        first, *rest = _flattened(lines, 0)
        entries += [ReceiptEntry("", ""), first._replace(heading=heading), *rest]
    return entries


def _rows_in_words(total: int, which: RowScope, run: int) -> str:
    rows = tr_count(total, "{count:,} row", "{count:,} rows")
    return {
        RowScope.LATEST: tr("{rows}: all of run {run}", rows=rows, run=run),
        RowScope.NEW: tr("{rows}: those that are new or changed in run {run}", rows=rows, run=run),
        RowScope.ALL_RUNS: tr("{rows}: every record seen up to run {run}, with its latest values", rows=rows, run=run),
    }[which]


def _flattened(lines: Iterable[SummaryLine], indent: int) -> Iterator[ReceiptEntry]:
    for line in lines:
        yield ReceiptEntry("", line.text, indent)
        yield from _flattened(line.lines, indent + 1)


def _local(moment: datetime) -> str:
    return moment.astimezone().isoformat(" ", "seconds")
