"""Reads Excel's workbooks: .xlsx and .xlsm with openpyxl, and .xls with xlrd."""

import io
import sys
import warnings
from contextlib import suppress
from functools import partial
from typing import Any

import openpyxl
import xlrd
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.styles.numbers import is_timedelta_format
from openpyxl.utils import range_boundaries
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser
from xlrd.biffh import XLRDError

from spidergui.core.input.cells import Cell, CellGrid, file_error
from spidergui.core.input.workbooks import (
    LOCKED,
    CellRange,
    GridBuilder,
    error_cell,
    read_sheets,
    table_value,
    unsaved_result,
)

# Excel's own formats such as 2024年3月1日, which openpyxl takes for plain numbers.
_EAST_ASIAN_DATES = (*range(27, 37), *range(50, 59))


def read_xlsx(data: bytes, wanted: str) -> list[CellGrid]:
    """Read the wanted sheet of an .xlsx or .xlsm workbook, or else all of them."""
    with warnings.catch_warnings(action="ignore"):  # They are about what saving the workbook would lose.
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, keep_links=False)
        return read_sheets([(sheet.title, partial(_read_xlsx_sheet, sheet)) for sheet in book.worksheets], wanted)


class _SheetParser(WorkSheetParser):
    """Streams a sheet's cells with both their formulas and their saved results.

    openpyxl's public readers either skip links and merged cells, or make an object for each cell of their ranges.
    """

    def parse_cell(self, element: Any) -> Any:
        cell: Any = super().parse_cell(element)
        if element.find(FORMULA_TAG) is not None:
            formula = self.parse_formula(element)  # type: ignore[no-untyped-call]
            cell["formula"] = getattr(formula, "text", formula)
        return cell


def _read_xlsx_sheet(sheet: Any, builder: GridBuilder) -> None:
    book = sheet.parent
    builder.is_hidden = sheet.sheet_state != "visible"
    local_dates = {index for index, style in enumerate(book._cell_styles) if style.numFmtId in _EAST_ASIAN_DATES}
    dates: Any = {"date_formats": {*book._date_formats, *local_dates}, "timedelta_formats": book._timedelta_formats}
    with sheet._get_source() as source:
        parser: Any = _SheetParser(source, sheet._shared_strings, data_only=True, epoch=book.epoch, **dates)
        for number, found in parser.parse():
            cells = {}
            for entry in found:
                formula = entry.pop("formula", None)
                cells[entry["column"]] = _xlsx_cell(ReadOnlyCell(sheet, **entry), formula)
                if isinstance(formula, str):
                    builder.add_formula(number, entry["column"], formula)
            builder.add_row(number, cells)
    if external_links := [link for link in parser.hyperlinks.hyperlink if link.id]:
        part = get_rels_path(sheet._worksheet_path)  # type: ignore[no-untyped-call]
        related: Any = get_dependents(book._archive, part)
        targets = {relation.Id: relation.Target for relation in related}
        for link in external_links:
            builder.add_link(_range(link.ref), targets.get(link.id, ""), link.location)
    for merged in parser.merged_cells.mergeCell if parser.merged_cells else ():
        builder.add_merge(_range(merged.ref))


def _range(reference: str) -> CellRange:
    left, top, right, bottom = range_boundaries(reference)
    return CellRange(top or 1, left or 1, bottom or sys.maxsize, right or sys.maxsize)


def _xlsx_cell(cell: Any, formula: object) -> Cell:
    if cell.value is None:
        return unsaved_result(formula) if isinstance(formula, str) and cell.data_type == "n" else ""
    if cell.data_type == "e":
        return error_cell(str(cell.value))
    return table_value(cell.value, cell.number_format if cell.data_type == "n" and cell.has_style else "")


def read_xls(data: bytes, wanted: str) -> list[CellGrid]:
    """Read the wanted sheet of an .xls workbook, the format of 1995 to 2003, or else all of them."""
    try:
        book = xlrd.open_workbook(
            file_contents=data, logfile=io.StringIO(), formatting_info=True, on_demand=True, ragged_rows=True
        )
    except XLRDError as error:
        # A locked .xlsx is kept in the same kind of container.
        if "encrypted" in str(error) or "EncryptedPackage".encode("utf-16-le") in data:
            raise file_error(LOCKED) from None
        raise
    sheets = [(name, partial(_read_xls_sheet, book, index)) for index, name in enumerate(book.sheet_names())]
    return read_sheets(sheets, wanted)


def _read_xls_sheet(book: Any, index: int, builder: GridBuilder) -> None:
    sheet = book.sheet_by_index(index)
    builder.is_hidden = bool(sheet.visibility)
    for number, row in enumerate(sheet.get_rows(), 1):
        builder.add_row(number, {column: _xls_cell(cell, book) for column, cell in enumerate(row, 1)})
    for link in sheet.hyperlink_list:
        if link.type == "url":
            area = CellRange(link.frowx + 1, link.fcolx + 1, link.lrowx + 1, link.lcolx + 1)
            builder.add_link(area, link.url_or_path, link.textmark)
    for above, bottom, before, right in sheet.merged_cells:
        builder.add_merge(CellRange(above + 1, before + 1, bottom, right))
    book.unload_sheet(index)


def _xls_cell(cell: Any, book: Any) -> Cell:
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return error_cell(xlrd.error_text_from_code.get(cell.value, "#N/A"))
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return table_value(bool(cell.value))
    if cell.ctype not in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
        return str(cell.value)
    style = book.format_map.get(book.xf_list[cell.xf_index].format_key)
    number_format = getattr(style, "format_str", None) or ""
    if cell.ctype == xlrd.XL_CELL_DATE:
        epoch = MAC_EPOCH if book.datemode else WINDOWS_EPOCH
        with suppress(OverflowError):  # A number too large for a date stays a number.
            return table_value(from_excel(cell.value, epoch, timedelta=is_timedelta_format(number_format)))
    return table_value(cell.value, number_format)
