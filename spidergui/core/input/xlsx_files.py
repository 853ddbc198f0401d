"""Excel's .xlsx and .xlsm workbooks."""

import io
import sys
import warnings
from typing import Any

import openpyxl
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.utils import range_boundaries
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from spidergui.core.input.cells import Cell, CellGrid, Tally
from spidergui.core.input.workbooks import CellRange, GridBuilder, error_cell, is_wanted, table_value, unsaved_result

# Excel's own formats such as 2024年3月1日, which openpyxl takes for plain numbers.
_EAST_ASIAN_DATES = (*range(27, 37), *range(50, 59))


def read_xlsx(data: bytes, sheet: str) -> tuple[list[str], list[CellGrid]]:
    """Return the names of all sheets, and the one that is named or else each of them."""
    with warnings.catch_warnings(action="ignore"):  # They are about what saving the workbook would lose.
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, keep_links=False)
        tally = Tally()
        grids = [_grid(one, tally) for one in book.worksheets if is_wanted(one.title, sheet)]
        return [one.title for one in book.worksheets], grids


class _Parser(WorkSheetParser):
    """openpyxl's public readers either skip links and merged cells, or make an object for each cell of their ranges."""

    def parse_cell(self, element: Any) -> Any:
        cell: Any = super().parse_cell(element)
        if element.find(FORMULA_TAG) is not None:
            formula = self.parse_formula(element)  # type: ignore[no-untyped-call]
            cell["formula"] = getattr(formula, "text", formula)
        return cell


def _grid(sheet: Any, tally: Tally) -> CellGrid:
    book = sheet.parent
    builder = GridBuilder(sheet.title, tally, is_hidden=sheet.sheet_state != "visible")
    local_dates = {at for at, style in enumerate(book._cell_styles) if style.numFmtId in _EAST_ASIAN_DATES}
    dates: Any = {"date_formats": {*book._date_formats, *local_dates}, "timedelta_formats": book._timedelta_formats}
    with sheet._get_source() as source:
        parser: Any = _Parser(source, sheet._shared_strings, data_only=True, epoch=book.epoch, **dates)
        for number, found in parser.parse():
            cells = {}
            for entry in found:
                formula = entry.pop("formula", None)
                cells[entry["column"]] = _cell(ReadOnlyCell(sheet, **entry), formula)
                if isinstance(formula, str):
                    builder.add_formula(number, entry["column"], formula)
            builder.add_row(number, cells)
    if outward := [link for link in parser.hyperlinks.hyperlink if link.id]:
        part = get_rels_path(sheet._worksheet_path)  # type: ignore[no-untyped-call]
        related: Any = get_dependents(book._archive, part)
        targets = {relation.Id: relation.Target for relation in related}
        for link in outward:
            builder.add_link(_range(link.ref), targets.get(link.id, ""), link.location)
    for merged in parser.merged_cells.mergeCell if parser.merged_cells else ():
        builder.add_merge(_range(merged.ref))
    return builder.build()


def _range(reference: str) -> CellRange:
    left, top, right, bottom = range_boundaries(reference)
    return CellRange(top or 1, left or 1, bottom or sys.maxsize, right or sys.maxsize)


def _cell(cell: Any, formula: object) -> Cell:
    if cell.value is None:
        return unsaved_result(formula) if isinstance(formula, str) and cell.data_type == "n" else ""
    if cell.data_type == "e":
        return error_cell(str(cell.value))
    return table_value(cell.value, cell.number_format if cell.data_type == "n" and cell.has_style else "")
