"""The lines of a workbook's second sheet, which say where its rows came from."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import NamedTuple

from spidergui.core.store import runs
from spidergui.core.store.database import Store
from spidergui.core.store.schema import Run
from spidergui.core.store.summary import Line, read_summary
from spidergui.core.store.tables import Which
from spidergui.core.wording import counted

_ROWS = {
    Which.LATEST: "all of run {run}",
    Which.NEW: "those that are new or changed in run {run}",
    Which.ALL_RUNS: "every record seen up to run {run}, with its latest values",
}


class Entry(NamedTuple):
    heading: str
    text: str
    indent: int = 0


def receipt_of(store: Store, run: Run, which: Which, total: int) -> list[Entry]:
    entries = [
        Entry("Job", store.path.stem),
        Entry("Exported", f"{counted(total, 'row')}: {_ROWS[which].format(run=run.id)}"),
        Entry("Exported at", _local(datetime.now())),
        Entry("Run started at", _local(datetime.fromtimestamp(run.started_at))),
    ]
    if (latest := runs.latest_run(store)) and latest.id != run.id:
        entries.append(Entry("Later run", f"Run {latest.id} has read no start page. The lines below are about it."))
    if summary := read_summary(store.path)[1]:
        entries.append(Entry("Outcome", summary.headline))
        entries += [Entry("Advice", line) for line in summary.advice.splitlines()]
        for heading, lines in summary.sections.items():
            first, *rest = _flattened(lines, 0)
            entries += [Entry("", ""), first._replace(heading=heading), *rest]
    return entries


def _flattened(lines: Iterable[Line], indent: int) -> Iterator[Entry]:
    for line in lines:
        yield Entry("", line.text, indent)
        yield from _flattened(line.lines, indent + 1)


def _local(moment: datetime) -> str:
    return moment.astimezone().isoformat(" ", "seconds")
