"""A file's cells as a table with named columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from spidergui.core.errors import JobError
from spidergui.core.input import headings
from spidergui.core.input.addresses import is_address
from spidergui.core.input.cells import Cell, CellGrid, SheetRow, check_cells, text_of
from spidergui.core.input.files import InputFile
from spidergui.core.job import entries
from spidergui.core.language import tr

_VALUES_SAMPLED = 200
_GUARD = re.compile(r"^'(?=\s*[=+\-@＝＋－＠])")


@dataclass(frozen=True)
class Sheet:
    grid: CellGrid
    header: SheetRow | None
    columns: tuple[str, ...]
    rows: list[list[Cell]]

    @cached_property
    def address_columns(self) -> list[str]:
        """Those of which a good part is addresses. A few company names look like one, too."""
        found = []
        for position, name in enumerate(self.columns):
            values = [row[position] for row in self.rows[: 10 * _VALUES_SAMPLED] if text_of(row[position])]
            addresses = [cell for cell in values[:_VALUES_SAMPLED] if is_address(cell)]
            if addresses and 3 * len(addresses) >= len(values[:_VALUES_SAMPLED]):
                found.append(name)
        return found


def width_of(grid: CellGrid) -> int:
    return max(len(line.cells) for line in grid.lines)


def sheet_under(grid: CellGrid, header: SheetRow | None) -> Sheet:
    lines = [line for line in grid.lines if header is None or line.number > header.number]
    used = [*filter(None, [header]), *lines]
    width = max(len(line.cells) for line in used)
    names = headings.names_in(header, width)
    kept = sorted({at for line in used for at, cell in enumerate(line.cells) if cell != ""})
    check_cells(len(kept) * len(lines))
    rows = [[line.cells[at] if at < len(line.cells) else "" for at in kept] for line in lines]
    if not grid.sheet and {"input_url", "input_error"} <= set(names):
        # Our own CSV, where an apostrophe kept a text from running as a formula.
        rows = [[_GUARD.sub("", cell) if isinstance(cell, str) else cell for cell in row] for row in rows]
    return Sheet(grid, header, tuple(names[at] for at in kept), rows)


def likely_sheet(grid: CellGrid) -> Sheet:
    return sheet_under(grid, headings.likely_header(grid, width_of(grid)))


def sheet_for(source: InputFile, fields: Sequence[str]) -> Sheet:
    """Return the one sheet that has these columns or, if none is named, a column of addresses."""
    if fields:
        fitting = [sheet for grid in source.grids if (sheet := _sheet_with(grid, fields))]
    else:
        sheets = list(map(likely_sheet, source.grids))
        fitting = [sheet for sheet in sheets if sheet.address_columns] or sheets[:1]
    fitting = [sheet for sheet in fitting if sheet.rows] or fitting
    fitting = [sheet for sheet in fitting if sheet.header] or fitting
    if len(fitting) > 1:
        names = ", ".join(entries.quoted(sheet.grid.sheet) for sheet in fitting)
        raise JobError(
            ("input", "sheet"),
            tr("{name} has such rows on several sheets. Choose from: {names}.", name=source.name, names=names),
        )
    if not fitting:
        raise _no_such_columns(source, fields)
    _check_cut_values(source.name, fitting[0])
    return fitting[0]


def _check_cut_values(file: str, sheet: Sheet) -> None:
    """Under a single heading, "Smith, John" may be one value or two."""
    mark, header = sheet.grid.delimiter.strip(), sheet.header
    if mark and header and len(header.cells) == 1 and len(sheet.columns) > 1:
        advice = tr("If that is part of the values, let the file's name end in .txt; if not, add the missing headings.")
        raise JobError(
            ("input", "file"),
            tr(
                '{file} has one heading, but rows with a "{mark}" in them. {advice}',
                file=file,
                mark=mark,
                advice=advice,
            ),
        )


def no_such_column(file: str, field: str, columns: Sequence[str], advice: str = "") -> JobError:
    problem = tr(
        "{file} has no column {field}. {hint}{advice}",
        file=file,
        field=entries.quoted(field),
        hint=entries.nearest(field, columns),
        advice=advice,
    )
    return JobError(("input", "url"), problem)


def _sheet_with(grid: CellGrid, fields: Sequence[str]) -> Sheet | None:
    width = width_of(grid)
    header = headings.line_with(grid, fields, width)
    if header and not headings.rows_above(grid, header, fields, width):
        return sheet_under(grid, header)
    if all(headings.position_of(field, headings.names_in(None, width)) is not None for field in fields):
        return sheet_under(grid, None)
    first = grid.lines[0].cells[0]
    is_headless_list = width == 1 and (grid.is_list or is_address(first)) and not _is_joined(text_of(first), fields)
    if is_headless_list and len(set(map(headings.folded, fields))) == 1:
        return sheet_under(grid, SheetRow(0, [fields[0]]))
    return None


def _is_joined(line: str, fields: Sequence[str]) -> bool:
    """Tell whether a list's first line is really several headings."""
    return headings.position_of(fields[0], [part.strip('" ') for part in re.split(r"[,;|，；]", line)]) is not None


def _headings_among_rows(file: str, field: str, header: SheetRow, row: SheetRow) -> JobError:
    problem = tr(
        "{file} has {field} in row {number}, but the rows above it look like data, starting with {first}. "
        "If they are a title, put an empty row under them. If not, name a heading of the first row, "
        "or write {{column_1}} for a first column without one.",
        file=file,
        field=entries.quoted(field),
        number=header.number,
        first=entries.quoted(next(filter(None, map(text_of, row.cells)))),
    )
    return JobError(("input", "url"), problem)


def _no_such_columns(source: InputFile, fields: Sequence[str]) -> JobError:
    grid = source.grids[0]
    if width_of(grid) == 1 and _is_joined(text_of(grid.lines[0].cells[0]), fields):
        cause = (
            tr("A .txt file has one value on each line") if grid.is_list else tr("Each of its rows is a single cell")
        )
        problem = tr(
            "{name} has all its headings in one column. {cause}; save it as .csv, with plain commas.",
            name=source.name,
            cause=cause,
        )
        return JobError(("input", "file"), problem)
    for one in source.grids:
        header = headings.line_with(one, fields, width_of(one))
        if header and (rows := headings.rows_above(one, header, fields, width_of(one))):
            return _headings_among_rows(source.name, fields[0], header, rows[0])
    columns = [name for one in source.grids for name in likely_sheet(one).columns]
    if columns == [headings.unnamed(0)]:
        columns = headings.names_in(grid.lines[0], 1)
    missing = next((field for field in fields if headings.position_of(field, columns) is None), fields[0])
    advice = tr(" If its first line is no heading, write {{column_1}}.") if len(columns) == 1 else ""
    return no_such_column(source.name, missing, columns, advice)
