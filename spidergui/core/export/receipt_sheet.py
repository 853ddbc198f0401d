"""The lines of a workbook's second sheet, which say where its rows came from."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import NamedTuple

from spidergui.core.language import tr, tr_count
from spidergui.core.store import runs
from spidergui.core.store.database import Store
from spidergui.core.store.schema import Run
from spidergui.core.store.summary import Line, read_summary
from spidergui.core.store.tables import Which


class Entry(NamedTuple):
    heading: str
    text: str
    indent: int = 0


def receipt_of(store: Store, run: Run, which: Which, total: int) -> list[Entry]:
    entries = [
        Entry(tr("Job"), store.path.stem),
        Entry(tr("Exported"), _rows_in_words(total, which, run.id)),
        Entry(tr("Exported at"), _local(datetime.now())),
        Entry(tr("Run started at"), _local(datetime.fromtimestamp(run.started_at))),
    ]
    if (latest := runs.latest_run(store)) and latest.id != run.id:
        entries.append(
            Entry(tr("Later run"), tr("Run {id} has read no start page. The lines below are about it.", id=latest.id))
        )
    if summary := read_summary(store.path)[1]:
        entries.append(Entry(tr("Outcome"), summary.headline))
        entries += [Entry(tr("Advice"), line) for line in summary.advice.splitlines()]
        for heading, lines in summary.sections.items():
            first, *rest = _flattened(lines, 0)
            entries += [Entry("", ""), first._replace(heading=heading), *rest]
    return entries


def _rows_in_words(total: int, which: Which, run: int) -> str:
    rows = tr_count(total, "{count:,} row", "{count:,} rows")
    return {
        Which.LATEST: tr("{rows}: all of run {run}", rows=rows, run=run),
        Which.NEW: tr("{rows}: those that are new or changed in run {run}", rows=rows, run=run),
        Which.ALL_RUNS: tr("{rows}: every record seen up to run {run}, with its latest values", rows=rows, run=run),
    }[which]


def _flattened(lines: Iterable[Line], indent: int) -> Iterator[Entry]:
    for line in lines:
        yield Entry("", line.text, indent)
        yield from _flattened(line.lines, indent + 1)


def _local(moment: datetime) -> str:
    return moment.astimezone().isoformat(" ", "seconds")
