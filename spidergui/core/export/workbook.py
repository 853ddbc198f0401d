"""Writes an Excel workbook with real numbers and dates, nothing cut off, and the receipt on a second sheet."""

import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO, NamedTuple
from unicodedata import east_asian_width

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.utility import xl_rowcol_to_cell
from xlsxwriter.worksheet import Worksheet

from spidergui.core.base.cells import Value, as_text
from spidergui.core.base.translation import tr, tr_count
from spidergui.core.export.cell_types import is_spreadsheet_number, spreadsheet_date
from spidergui.core.report.status import status_of
from spidergui.core.report.summary import SummaryLine, summarise, verdict_lines
from spidergui.core.store import runs
from spidergui.core.store.database import Store
from spidergui.core.store.locks import is_locked
from spidergui.core.store.schema import Run
from spidergui.core.store.tables import RowScope, Table

SHEET_ROWS = 1_048_576
_CELL_UNITS = 32_767  # In UTF-16, where an emoji is two.
_LONGEST_IN_TEXT_FORMAT = 255  # Some versions of Excel show a longer text in that format as ####.
_ROWS_MEASURED = 200
_NARROWEST, _WIDEST = 8, 60
_NEEDS_ESCAPE = re.compile(r"_(?=x[0-9a-fA-F]{4}[_\x00-\x1f\ufffe\uffff])|[\x00-\x08\x0b-\x1f\ufffe\uffff]")


class ReceiptEntry(NamedTuple):
    """A row of the receipt's sheet."""

    heading: str
    text: str
    indent: int = 0


def receipt_of(store: Store, run: Run, which: RowScope, total: int) -> list[ReceiptEntry]:
    """Return the rows of the receipt's sheet for an export of a run."""
    latest = runs.latest_run(store) or run
    # The lock alone does not tell: a scheduled export holds it too.
    is_running = run.stop_reason is None and latest.id == run.id and is_locked(store.path)
    summary = summarise(store, run, status_of(store, run, running=is_running))
    entries = [ReceiptEntry(tr("Completeness"), summary.verdict.title), *_flattened(verdict_lines(summary.verdict), 0)]
    entries += [
        ReceiptEntry(tr("Job"), store.path.stem),
        ReceiptEntry(tr("Exported"), _rows_in_words(total, which, run.id)),
        ReceiptEntry(tr("Exported at"), _local_time(datetime.now())),
        ReceiptEntry(tr("Run started at"), _local_time(datetime.fromtimestamp(run.started_at))),
    ]
    if not latest.read_start_page:
        entries.append(ReceiptEntry(tr("Later run"), tr("Run {id} has read no start page.", id=latest.id)))
    entries.append(ReceiptEntry(tr("Outcome"), summary.headline))
    entries += [ReceiptEntry(tr("Advice"), line) for line in summary.further_advice.splitlines()]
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


def _local_time(moment: datetime) -> str:
    return moment.astimezone().isoformat(" ", "seconds")


def write_xlsx(file: BinaryIO, table: Table, receipt: Sequence[ReceiptEntry]) -> list[str]:
    """Write the workbook, and return notes on what did not fit. The receipt has them too."""
    with TemporaryDirectory(prefix="spidergui-", ignore_cleanup_errors=True) as folder:
        packed = Path(folder) / "book.xlsx"
        book = Workbook(packed, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        try:
            notes = _WorkbookWriter(book, table).write(receipt)
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None
        finally:
            for sheet in book.worksheets():  # Windows cannot delete open files.
                with suppress(OSError):
                    sheet.row_data_fh.close()
        with packed.open("rb") as source:
            shutil.copyfileobj(source, file)
    return notes


class _Sheet(Worksheet):  # type: ignore[misc]
    """A worksheet that escapes every text so that Excel reads it back unchanged."""

    @staticmethod
    def _escape_control_characters(text: str) -> str:
        # XlsxWriter's own misses look-alikes that overlap, so that _x0041_x0042_ would open as _x0041B.
        return _NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


class _ExactFloat(float):
    """A float that XlsxWriter writes with all its digits."""

    def __format__(self, _: str) -> str:
        return repr(float(self))  # XlsxWriter asks for 16 digits, and some floats need 17.


class _WorkbookWriter:
    """Fills a workbook, with further sheets for the rows and the texts that pass Excel's limits."""

    def __init__(self, book: Any, table: Table) -> None:
        self._book = book
        self._table = table
        self._style = cache(lambda **properties: book.add_format(properties))
        self._text_style = self._style(num_format="@")
        self._widths = [_width(name) + 3 for name in table.columns]  # With room for the filter's button.
        self._row_sheets: list[Any] = []
        self._long_sheet: Any = None
        self._long_cells = self._long_parts = 0
        self._zones: dict[str, set[str]] = {}

    def write(self, receipt: Sequence[ReceiptEntry]) -> list[str]:
        """Write all sheets, and return the notes on what did not fit."""
        self._add_row_sheet()
        receipt_sheet = self._book.add_worksheet("Receipt", _Sheet)
        self._write_rows()
        notes = list(self._notes())
        self._write_receipt(receipt_sheet, [*(ReceiptEntry(tr("Note"), note) for note in notes), *receipt])
        return notes

    def _write_rows(self) -> None:
        columns = self._table.columns
        sheet = self._row_sheets[0]
        self._write_header(sheet, columns)
        last_row = 0
        for number, row in enumerate(self._table.rows):
            if last_row == SHEET_ROWS - 1:
                sheet = self._add_row_sheet()
                self._write_header(sheet, columns)
                last_row = 0
            last_row += 1
            for column, value in enumerate(row):
                if value != "":
                    self._write_cell(sheet, last_row, column, value)
            if number < _ROWS_MEASURED:
                self._widths = list(map(max, self._widths, map(_width, row)))
        for written in self._row_sheets:
            written.autofilter(0, 0, last_row if written is sheet else SHEET_ROWS - 1, len(columns) - 1)
            for column, width in enumerate(self._widths):
                written.set_column(column, column, min(max(width + 2, _NARROWEST), _WIDEST))

    def _add_row_sheet(self) -> Any:
        number = len(self._row_sheets) + 1
        sheet = self._book.add_worksheet("Rows" if number == 1 else f"Rows {number}", _Sheet)
        sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
        self._row_sheets.append(sheet)
        return sheet

    def _write_header(self, sheet: Any, names: Sequence[str]) -> None:
        sheet.freeze_panes(1, 0)
        for column, name in enumerate(names):
            self._write_text(sheet, 0, column, name, self._style(bold=True, bottom=1, num_format="@"))

    def _write_cell(self, sheet: Any, row: int, column: int, value: Value) -> None:
        name = self._table.columns[column]
        text = as_text(value)
        if is_spreadsheet_number(value):
            if isinstance(value, int):  # The general format would show 12 digits as 1.2E+11.
                sheet.write_number(row, column, value, self._style(num_format="0"))
                self._widths[column] = max(self._widths[column], len(text))
            else:
                sheet.write_number(row, column, _ExactFloat(value))
        elif name in self._table.date_columns and (moment := spreadsheet_date(text)):
            self._write_date(sheet, row, column, moment)
            self._widths[column] = max(self._widths[column], len(text))
        else:
            # Either style keeps it text even when the cell is edited.
            is_short = len(text) <= _LONGEST_IN_TEXT_FORMAT
            self._write_text(sheet, row, column, text, self._text_style if is_short else self._style(quote_prefix=True))

    def _write_date(self, sheet: Any, row: int, column: int, moment: date) -> None:
        layout = "yyyy-mm-dd"
        if isinstance(moment, datetime):
            layout += " hh:mm:ss"
            if moment.tzinfo:  # Excel knows no zones. The page's own clock time is kept, and the format shows whose.
                zone = moment.isoformat()[-6:]
                self._zones.setdefault(self._table.columns[column], set()).add(zone)
                layout += f'" {zone}"'
                moment = moment.replace(tzinfo=None)
        sheet.write_datetime(row, column, moment, self._style(num_format=layout))

    def _write_text(self, sheet: Any, row: int, column: int, text: str, style: Any) -> None:
        parts = list(_split_long_text(text)) if len(text) > _CELL_UNITS // 2 else [text]
        sheet.write_string(row, column, parts[0], style)
        if len(parts) == 1:
            return
        if self._long_sheet is None:
            self._long_sheet = self._book.add_worksheet("Long cells", _Sheet)
            self._write_header(self._long_sheet, (tr("Sheet"), tr("Cell"), tr("Part"), tr("Text")))
            self._long_sheet.set_column(3, 3, 100)
        self._long_cells += 1
        for number, part in enumerate(parts[1:], 2):
            self._long_parts += 1
            self._long_sheet.write_row(self._long_parts, 0, (sheet.name, xl_rowcol_to_cell(row, column), number))
            self._long_sheet.write_string(self._long_parts, 3, part, self._style(quote_prefix=True))

    def _notes(self) -> Iterator[str]:
        if len(self._row_sheets) > 1:
            later = ", ".join(f'"{sheet.name}"' for sheet in self._row_sheets[1:])
            yield tr(
                "A sheet holds {sheet_rows:,} rows under its header, so the rows go on in {later}.",
                sheet_rows=SHEET_ROWS - 1,
                later=later,
            )
        if self._long_cells:
            yield tr_count(
                self._long_cells,
                "Excel holds {cell_units:,} characters in a cell. "
                'The rest of {count:,} longer cell is on the sheet "Long cells".',
                "Excel holds {cell_units:,} characters in a cell. "
                'The rest of {count:,} longer cells is on the sheet "Long cells".',
                cell_units=_CELL_UNITS,
            )
        for name, zones in self._zones.items():
            if len(zones) > 1:
                yield tr(
                    '"{name}" has times of {number} zones. Each cell shows its zone, but Excel sorts without it.',
                    name=name,
                    number=len(zones),
                )

    def _write_receipt(self, sheet: Any, entries: Sequence[ReceiptEntry]) -> None:
        sheet.set_column(0, 0, 16)
        sheet.set_column(1, 1, 110)
        for row, entry in enumerate(entries):
            sheet.write_string(row, 0, entry.heading, self._style(bold=True, valign="top"))
            sheet.write_string(row, 1, entry.text, self._style(indent=entry.indent, text_wrap=True, quote_prefix=True))


def _split_long_text(text: str) -> Iterator[str]:
    """Split a text into parts that each fit in a cell."""
    start = 0
    while start < len(text):
        units = text[start : start + _CELL_UNITS].encode("utf-16-le")[: 2 * _CELL_UNITS]
        part = units.decode("utf-16-le", "ignore")  # Half an emoji at the end is left for the next part.
        start += len(part)
        yield part


def _width(value: Value) -> int:
    """Return a value's width in characters, where an East Asian one counts as two."""
    return sum(2 if east_asian_width(character) in "WF" else 1 for character in as_text(value)[:_WIDEST])
