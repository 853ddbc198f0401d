"""Turns an input file's grids into a table, and chooses the sheet that has the job's columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from spidergui.core.base.errors import JobError
from spidergui.core.base.translation import tr
from spidergui.core.input.cells import Cell, CellGrid, SheetRow, check_cells, is_address, text_of
from spidergui.core.input.files import InputFile
from spidergui.core.input.headings import (
    column_names,
    data_rows_above,
    has_columns,
    header_with,
    likely_header,
    normalized,
    position_of,
    unnamed,
)
from spidergui.core.job import validation

_VALUES_SAMPLED = 200
_FORMULA_GUARD = re.compile(r"^'(?=\s*[=+\-@＝＋－＠])")


@dataclass(frozen=True)
class Sheet:
    """A grid as a table: its headings, if it has any, its columns' names, and the rows of data."""

    grid: CellGrid
    header: SheetRow | None
    columns: tuple[str, ...]
    rows: list[list[Cell]]

    @cached_property
    def address_columns(self) -> list[str]:
        """The columns in which at least a third of the values are addresses. A few company names look like one too."""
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
    """Return the table that these headings give, without the lines above them and without empty columns."""
    lines = [line for line in grid.lines if header is None or line.number > header.number]
    used = [header, *lines] if header else lines
    width = max(len(line.cells) for line in used)
    names = column_names(header, width)
    used_columns = sorted({index for line in used for index, cell in enumerate(line.cells) if cell != ""})
    check_cells(len(used_columns) * len(lines))
    rows = [[line.cells[index] if index < len(line.cells) else "" for index in used_columns] for line in lines]
    if not grid.sheet and {"input_url", "input_error"} <= set(names):
        # Our own CSV, where an apostrophe kept a text from running as a formula.
        rows = [[_FORMULA_GUARD.sub("", cell) if isinstance(cell, str) else cell for cell in row] for row in rows]
    return Sheet(grid, header, tuple(names[index] for index in used_columns), rows)


def likely_sheet(grid: CellGrid) -> Sheet:
    """Return a grid's table under its guessed headings."""
    return sheet_under(grid, likely_header(grid, width_of(grid)))


def sheet_for(source: InputFile, fields: Sequence[str]) -> Sheet:
    """Return the one sheet that has these columns or, if none is named, a column of addresses."""
    if fields:
        found = (_sheet_with(grid, fields) for grid in source.grids)
        candidates = [sheet for sheet in found if sheet]
    else:
        sheets = list(map(likely_sheet, source.grids))
        candidates = [sheet for sheet in sheets if sheet.address_columns] or sheets[:1]
    candidates = [sheet for sheet in candidates if sheet.rows] or candidates
    candidates = [sheet for sheet in candidates if sheet.header] or candidates
    if len(candidates) > 1:
        names = ", ".join(validation.quoted(sheet.grid.sheet) for sheet in candidates)
        raise JobError(
            ("input", "sheet"),
            tr("{name} has such rows on several sheets. Choose from: {names}.", name=source.name, names=names),
        )
    if not candidates:
        raise _no_such_columns(source, fields)
    _check_split_values(source.name, candidates[0])
    return candidates[0]


def _check_split_values(file: str, sheet: Sheet) -> None:
    """Raise JobError if rows have more cells than a single heading: "Smith, John" may be one value or two."""
    mark = sheet.grid.delimiter.strip()
    header = sheet.header
    if mark and header and len(header.cells) == 1 and len(sheet.columns) > 1:
        advice = tr("If that is part of the values, rename the file to end in .txt; if not, add the missing headings.")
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
    """Return the error for a field that names no column."""
    problem = tr(
        "{file} has no column {field}. {hint}{advice}",
        file=file,
        field=validation.quoted(field),
        hint=validation.nearest(field, columns),
        advice=advice,
    )
    return JobError(("input", "url"), problem)


def _sheet_with(grid: CellGrid, fields: Sequence[str]) -> Sheet | None:
    """Return a grid's table if it has a column for every field."""
    width = width_of(grid)
    header = header_with(grid, fields, width)
    if header and not data_rows_above(grid, header, fields, width):
        return sheet_under(grid, header)
    if has_columns(None, fields, width):
        return sheet_under(grid, None)
    first = grid.lines[0].cells[0]
    is_headless_list = (
        width == 1 and (grid.is_list or is_address(first)) and not _has_joined_headings(text_of(first), fields)
    )
    if is_headless_list and len(set(map(normalized, fields))) == 1:
        return sheet_under(grid, SheetRow(0, [fields[0]]))  # No line has the number 0, so all are data.
    return None


def _has_joined_headings(line: str, fields: Sequence[str]) -> bool:
    """Tell whether a list's first line is really several headings."""
    return position_of(fields[0], [part.strip('" ') for part in re.split(r"[,;|，；]", line)]) is not None


def _headings_under_data(file: str, field: str, header: SheetRow, row: SheetRow) -> JobError:
    problem = tr(
        "{file} has {field} in row {number}, but the rows above it look like data, starting with {first}. "
        "If they are a title, put an empty row under them. If not, name a heading of the first row, "
        "or write {{column_1}} for a first column without one.",
        file=file,
        field=validation.quoted(field),
        number=header.number,
        first=validation.quoted(next(filter(None, map(text_of, row.cells)))),
    )
    return JobError(("input", "url"), problem)


def _no_such_columns(source: InputFile, fields: Sequence[str]) -> JobError:
    """Return the error that best explains why no sheet has these columns."""
    grid = source.grids[0]
    if width_of(grid) == 1 and _has_joined_headings(text_of(grid.lines[0].cells[0]), fields):
        cause = (
            tr("A .txt file has one value on each line") if grid.is_list else tr("Each of its rows is a single cell")
        )
        problem = tr(
            "{name} has all its headings in one column. {cause}; save it as .csv, with plain commas.",
            name=source.name,
            cause=cause,
        )
        return JobError(("input", "file"), problem)
    for candidate in source.grids:
        width = width_of(candidate)
        header = header_with(candidate, fields, width)
        if header and (rows := data_rows_above(candidate, header, fields, width)):
            return _headings_under_data(source.name, fields[0], header, rows[0])
    columns = [name for candidate in source.grids for name in likely_sheet(candidate).columns]
    if columns == [unnamed(0)]:
        columns = column_names(grid.lines[0], 1)
    missing = next((field for field in fields if position_of(field, columns) is None), fields[0])
    advice = tr(" If its first line is not a heading, write {{column_1}}.") if len(columns) == 1 else ""
    return no_such_column(source.name, missing, columns, advice)
