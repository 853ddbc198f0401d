"""Excel's workbooks."""

import io
import math
import re
import warnings
import zipfile
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from typing import Any

import openpyxl
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.utils import coordinate_to_tuple, range_boundaries
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from spidergui.core import limits, urls
from spidergui.core.errors import JobError
from spidergui.core.input.cells import Cell, Grid, Line, Marked, Tally, check_width, refusal, text_of, value_of
from spidergui.core.language import tr
from spidergui.core.table import Value

Rows = dict[int, dict[int, Cell]]  # By the numbers of row and column.
_BOMB_RATIO, _BOMB_BYTES = 100, 2**23
_TERM = r'"(?:[^"]|"")*"|\$?[A-Z]{1,3}\$?\d+'
_JOINED = rf"\s*(?:{_TERM})(?:\s*&\s*(?:{_TERM}))*\s*"
_HYPERLINK = re.compile(rf"=\s*HYPERLINK\(({_JOINED})(?:[,;](?:({_JOINED})|.*))?\)", re.IGNORECASE | re.DOTALL)
_NOT_WORKED_OUT = tr("is a formula without a saved result; open the workbook in Excel and save it")


def read_workbook(data: bytes, sheet: str) -> tuple[list[str], list[Grid]]:
    """Return the names of all sheets, and the one that is named or else each of them."""
    try:
        _check_archive(zipfile.ZipFile(io.BytesIO(data)))
        with warnings.catch_warnings(action="ignore"):  # They are about what saving the workbook would lose.
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, keep_links=False)
            wanted = [one for one in book.worksheets if sheet.casefold() in ("", one.title.strip().casefold())]
            tally = Tally()
            return [one.title for one in book.worksheets], [_grid(one, tally) for one in wanted]
    except JobError:
        raise
    except Exception as error:  # What a damaged file makes zipfile, zlib, expat and openpyxl raise has no common type.
        raise refusal(tr("is damaged, or is no Excel workbook. Open it in Excel and save it as .xlsx.")) from error


def _check_archive(archive: zipfile.ZipFile) -> None:
    names = archive.namelist()
    if "content.xml" in names or "xl/workbook.bin" in names or "Index/Document.iwa" in names:
        raise refusal(tr("is an OpenDocument, Numbers or binary Excel file. Save it as .xlsx or .csv."))
    # zipfile unpacks no more of a part than the size that is stated here.
    parts = archive.infolist()
    if sum(part.file_size for part in parts) > limits.INPUT_BYTES_UNPACKED:
        raise refusal(
            tr("unpacks to more than the limit of {limit} MB. Split it.", limit=limits.INPUT_BYTES_UNPACKED >> 20)
        )
    if sum(part.file_size for part in parts if part.file_size > _BOMB_RATIO * part.compress_size) > _BOMB_BYTES:
        raise refusal(
            tr(
                "unpacks to more than the limit of {bomb_ratio} times its size. Save its rows as .csv.",
                bomb_ratio=_BOMB_RATIO,
            )
        )


class _Parser(WorkSheetParser):
    """openpyxl's public readers either skip links and merged cells, or make an object for each cell of their ranges."""

    def parse_cell(self, element: Any) -> Any:
        cell: Any = super().parse_cell(element)
        if element.find(FORMULA_TAG) is not None:
            formula = self.parse_formula(element)  # type: ignore[no-untyped-call]
            cell["formula"] = getattr(formula, "text", formula)
        return cell


def _grid(sheet: Any, tally: Tally) -> Grid:
    book = sheet.parent
    rows: Rows = {}
    links = []
    with sheet._get_source() as source:
        dates = {"date_formats": book._date_formats, "timedelta_formats": book._timedelta_formats}
        parser: Any = _Parser(source, sheet._shared_strings, data_only=True, epoch=book.epoch, **dates)
        for number, found in parser.parse():
            cells = {}
            for entry in found:
                formula = entry.pop("formula", None)
                if (cell := _cell(ReadOnlyCell(sheet, **entry), formula)) != "":
                    cells[entry["column"]] = cell
                if isinstance(formula, str) and (link := _HYPERLINK.fullmatch(formula)):
                    links.append((number, entry["column"], link))
            if cells:
                check_width(max(cells), number)
                tally.count(max(cells))
                rows[number] = cells
    for number, column, link in links:
        _work_out_link(rows, number, column, link)
    numbers = sorted(rows)
    for place, target in _links(sheet, parser):
        for number, columns in _within(place, numbers, tally):
            for column in (column for column in columns if column in rows[number]):
                rows[number][column] = Marked(value_of(rows[number][column]), target)
    for merged in parser.merged_cells.mergeCell if parser.merged_cells else ():
        # A cell that is merged down belongs to each of its rows. One that is merged across is still one value.
        cell = rows.get(merged.min_row, {}).get(merged.min_col, "")
        for number, _ in _within(merged.ref, numbers, tally) if cell != "" else ():
            rows[number][merged.min_col] = cell
    lines = (Line(at, [rows[at].get(column + 1, "") for column in range(max(rows[at]))]) for at in numbers)
    filled = [line for line in lines if any(map(text_of, line.cells))]
    return Grid(filled, sheet.title, is_hidden=sheet.sheet_state != "visible")


def _within(place: str, numbers: list[int], tally: Tally) -> Iterator[tuple[int, range]]:
    """Yield the rows of a range that are not empty, each with the range's columns."""
    left, top, right, bottom = range_boundaries(place)
    columns = range(left or 1, min(right or limits.COLUMNS, limits.COLUMNS) + 1)
    for number in numbers[bisect_left(numbers, top or 1) : bisect_right(numbers, bottom or math.inf)]:
        tally.count(len(columns), rows=0)
        yield number, columns


def _links(sheet: Any, parser: Any) -> list[tuple[str, str]]:
    outward = [link for link in parser.hyperlinks.hyperlink if link.id]
    part = get_rels_path(sheet._worksheet_path)  # type: ignore[no-untyped-call]
    related: Any = get_dependents(sheet.parent._archive, part) if outward else []
    targets = {relation.Id: relation.Target for relation in related if urls.is_web(relation.Target.lower())}
    return [(link.ref, targets[link.id]) for link in outward if link.id in targets]


def _work_out_link(rows: Rows, number: int, column: int, link: re.Match[str]) -> None:
    """A workbook keeps only the text that =HYPERLINK() shows, and not where it leads."""

    def term(written: str) -> str:
        if written.startswith('"'):
            return written[1:-1].replace('""', '"')
        row, at = coordinate_to_tuple(written.replace("$", ""))
        return text_of(rows.get(row, {}).get(at, ""))[: limits.URL_LENGTH]

    target, words = ("".join(map(term, re.findall(_TERM, part or "", re.IGNORECASE))) for part in link.groups())
    if (shown := rows.get(number, {}).get(column)) is not None:
        # Programs that work out no formulas save nothing as the result, or 0.
        value = words or target if isinstance(shown, Marked) or shown == 0 else shown
        rows[number][column] = Marked(value, target[: limits.URL_LENGTH + 1])


def _cell(cell: Any, formula: object) -> Cell:
    if cell.value is None:
        is_unknown = isinstance(formula, str) and cell.data_type == "n"
        return Marked(str(formula), fault=_NOT_WORKED_OUT) if is_unknown else ""
    if cell.data_type == "e":
        return Marked(str(cell.value), fault=tr("is Excel's error {value}", value=cell.value))
    return _value(cell.value, cell.number_format if cell.data_type == "n" and cell.has_style else "")


def _value(value: object, number_format: str) -> Value:
    match value:
        case bool():
            return str(value).upper()
        case int() | float() if math.isfinite(value):
            is_whole = value == int(value) and abs(value) < 1e15
            return _padded(int(value), number_format) if is_whole else value
        case datetime() if value.time() == time():
            return value.date().isoformat()
        case date() | time():
            return value.isoformat()
        case timedelta():
            minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
            return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return re.sub(r"_x(00[01][0-9A-F])_", lambda escape: chr(int(escape[1], 16)), str(value))


def _padded(number: int, number_format: str) -> Value:
    """A format such as 00000 or 000-0000 makes a number a code, whose zeros count."""
    shape = re.sub(r'[\\"]', "", number_format.partition(";")[0])
    if number < 0 or not re.fullmatch(r"0[0 -]*0", shape):
        return number
    digits = str(number).zfill(shape.count("0"))
    spare = len(digits) - shape.count("0")
    return digits[:spare] + shape.replace("0", "{}").format(*digits[spare:])
