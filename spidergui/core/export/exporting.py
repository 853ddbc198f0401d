"""Streaming a run's rows into a file, all or nothing."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, TextIO

from spidergui.core.errors import SpiderError, UsageError
from spidergui.core.export.csv_format import write_csv
from spidergui.core.export.jsonl_format import write_jsonl
from spidergui.core.files import replacing
from spidergui.core.store import runs
from spidergui.core.store.database import reading
from spidergui.core.store.settling import settle_if_killed
from spidergui.core.store.tables import Which, table_of
from spidergui.core.table import Value

_ROWS_BETWEEN_REPORTS = 1000


class Format(NamedTuple):
    name: str
    encoding: str
    write: Callable[[TextIO, Sequence[str], Iterable[Sequence[Value]]], None]


FORMATS = {
    ".csv": Format("CSV", "utf-8-sig", write_csv),  # Excel needs the BOM to take it for UTF-8.
    ".jsonl": Format("JSON Lines", "utf-8", write_jsonl),
}


def format_for(target: Path) -> Format:
    """Return the target's format. Call it before a crawl, so that a wrong name costs no time."""
    if target.suffix.lower() not in FORMATS:
        raise UsageError(f"{target}: the file's ending picks the format, and must be one of {', '.join(FORMATS)}.")
    if not target.parent.is_dir():
        raise UsageError(f"{target}: there is no folder {target.parent}.")
    if target.is_dir():
        raise UsageError(f"{target}: this is a folder.")
    return FORMATS[target.suffix.lower()]


def export(
    store_path: Path,
    target: Path,
    report: Callable[[int, int], None] = lambda written, total: None,
    which: Which = Which.LATEST,
) -> int:
    """Write the latest rows and return their number. `report` may raise to give up."""
    file_format = format_for(target)
    settle_if_killed(store_path)
    with reading(store_path) as store:
        run = runs.run_with_table(store)
        if store is None or run is None:
            raise SpiderError("There is nothing to export: no run of this job has read a start page yet.")
        table = table_of(store, run, which)

        def rows() -> Iterator[list[Value]]:
            for written, row in enumerate(table.rows):
                if written % _ROWS_BETWEEN_REPORTS == 0:
                    report(written, table.total)
                yield row

        with replacing(target, file_format.encoding) as file:
            file_format.write(file, table.columns, rows())
    return table.total
