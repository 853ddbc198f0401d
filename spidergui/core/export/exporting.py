"""Streaming a job's rows into a file or a database, all or nothing."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from spidergui.core.errors import SpiderError, UsageError
from spidergui.core.export.csv_format import write_csv
from spidergui.core.export.jsonl_format import write_jsonl
from spidergui.core.export.targets import DatabaseTarget, Target
from spidergui.core.files import replacing, replacing_bytes
from spidergui.core.language import tr
from spidergui.core.store import runs
from spidergui.core.store.database import reading
from spidergui.core.store.schema import Run
from spidergui.core.store.settling import settle_if_killed
from spidergui.core.store.tables import Table, Which, table_of
from spidergui.core.table import Value

FORMATS = {".xlsx": tr("Excel workbook"), ".csv": "CSV", ".jsonl": "JSON Lines"}
_ROWS_BETWEEN_REPORTS = 200
_READING_SHARE = 0.3  # Of the time that an export into a database takes.


def format_for(target: Path) -> str:
    """Return the ending that picks the file's format."""
    if target.suffix.lower() not in FORMATS:
        raise UsageError(
            tr(
                "{target}: the file's ending picks the format, and must be one of {names}. "
                "A database is given by its URL, such as sqlite:///rows.db.",
                target=target,
                names=", ".join(FORMATS),
            )
        )
    if not target.parent.is_dir():
        raise UsageError(tr("{target}: there is no folder {parent}.", target=target, parent=target.parent))
    if target.is_dir():
        raise UsageError(tr("{target}: this is a folder.", target=target))
    return target.suffix.lower()


def check_target(target: Target, store_path: Path) -> None:
    """Call it before a crawl, so that a wrong name or password costs no time."""
    if isinstance(target, Path):
        format_for(target)
    else:
        from spidergui.core.export.database.updating import check_database

        check_database(target, store_path)


def export(
    store_path: Path,
    target: Target,
    report: Callable[[int, int], None] = lambda done, total: None,
    which: Which = Which.LATEST,
    note: Callable[[str], None] = lambda sentence: None,
    of_run: Run | None = None,
) -> int:
    """Write the rows, of the latest run unless another is given, and return their number.

    `report` may raise to give up, and its total is never 0. `note` is told what the target could not take as it was.
    """
    check_target(target, store_path)
    settle_if_killed(store_path)
    with reading(store_path) as store:
        run = of_run or runs.run_with_table(store)
        if store is None or run is None:
            raise SpiderError(tr("There is nothing to export: no run of this job has read a start page yet."))
        table = table_of(store, run, which)
        steps = max(table.total, 1)

        def advance(share: float) -> None:
            report(round(share * steps), steps)

        if isinstance(target, DatabaseTarget):
            from spidergui.core.export.database.batch import Source
            from spidergui.core.export.database.updating import update_database

            is_complete = which == Which.ALL_RUNS or (which == Which.LATEST and runs.is_finished(run))
            notes = update_database(
                target,
                _watched(table, lambda share: advance(share * _READING_SHARE)),
                Source(runs.job_of(run), store_path, is_complete),
                lambda share: advance(_READING_SHARE + share * (1 - _READING_SHARE)),
            )
        elif format_for(target) == ".xlsx":
            from spidergui.core.export.receipt_sheet import receipt_of
            from spidergui.core.export.xlsx_format import write_xlsx

            receipt = receipt_of(store, run, which, table.total)
            with replacing_bytes(target) as file:
                notes = write_xlsx(file, _watched(table, advance), receipt)
                advance(1)  # Packing takes a while, in which Cancel may have been pressed.
        else:
            notes = []
            _write_text(target, _watched(table, advance))
    for sentence in notes:
        note(sentence)
    return table.total


def _write_text(target: Path, table: Table) -> None:
    is_csv = format_for(target) == ".csv"
    with replacing(target, "utf-8-sig" if is_csv else "utf-8") as file:  # Excel needs the BOM to take it for UTF-8.
        (write_csv if is_csv else write_jsonl)(file, table.columns, table.rows)


def _watched(table: Table, advance: Callable[[float], None]) -> Table:
    def rows() -> Iterator[list[Value]]:
        for done, row in enumerate(table.rows):
            if done % _ROWS_BETWEEN_REPORTS == 0:
                advance(done / table.total)
            yield row
        advance(1)

    return replace(table, rows=rows())
