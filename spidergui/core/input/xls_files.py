"""Excel's .xls workbooks, the format of 1995 to 2003."""

import io
from contextlib import suppress
from typing import Any

import xlrd
from openpyxl.styles.numbers import is_timedelta_format
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel
from xlrd.biffh import XLRDError

from spidergui.core.input.cells import Cell, CellGrid, Tally, refusal
from spidergui.core.input.workbooks import LOCKED, CellRange, GridBuilder, error_cell, is_wanted, table_value


def read_xls(data: bytes, sheet: str) -> tuple[list[str], list[CellGrid]]:
    """Return the names of all sheets, and the one that is named or else each of them."""
    try:
        book = xlrd.open_workbook(
            file_contents=data, logfile=io.StringIO(), formatting_info=True, on_demand=True, ragged_rows=True
        )
    except XLRDError as error:
        # A locked .xlsx is kept in the same kind of container.
        if "encrypted" in str(error) or "EncryptedPackage".encode("utf-16-le") in data:
            raise refusal(LOCKED) from None
        raise
    names, grids, tally = book.sheet_names(), [], Tally()
    for index, name in enumerate(names):
        if is_wanted(name, sheet):
            grids.append(_grid(book.sheet_by_index(index), tally))
            book.unload_sheet(index)
    return names, grids


def _grid(sheet: Any, tally: Tally) -> CellGrid:
    builder = GridBuilder(sheet.name, tally, is_hidden=bool(sheet.visibility))
    for number, row in enumerate(sheet.get_rows(), 1):
        builder.add_row(number, {column: _cell(cell, sheet.book) for column, cell in enumerate(row, 1)})
    for link in sheet.hyperlink_list:
        if link.type == "url":
            place = CellRange(link.frowx + 1, link.fcolx + 1, link.lrowx + 1, link.lcolx + 1)
            builder.add_link(place, link.url_or_path, link.textmark)
    for above, bottom, before, right in sheet.merged_cells:
        builder.add_merge(CellRange(above + 1, before + 1, bottom, right))
    return builder.build()


def _cell(cell: Any, book: Any) -> Cell:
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
