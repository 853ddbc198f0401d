"""What the workbook readers share: the choice of sheets, typed values, links, merged cells and size limits."""

import math
import re
import zipfile
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from openpyxl.utils import coordinate_to_tuple

from spidergui.core.base import limits, urls
from spidergui.core.base.cells import Value
from spidergui.core.base.errors import JobError
from spidergui.core.base.translation import tr
from spidergui.core.input.cells import (
    Cell,
    CellGrid,
    RichCell,
    SheetRow,
    SizeCounter,
    check_width,
    file_error,
    text_of,
    value_of,
)
from spidergui.core.job import validation

LOCKED = tr("is locked with a password. Save a copy without one.")
_BOMB_RATIO, _BOMB_BYTES = 100, 2**23
_TERM = r'"(?:[^"]|"")*"|\$?[A-Z]{1,3}\$?\d+'
_JOINED = rf"\s*(?:{_TERM})(?:\s*&\s*(?:{_TERM}))*\s*"
_HYPERLINK = re.compile(rf"=\s*HYPERLINK\(({_JOINED})(?:[,;](?:({_JOINED})|.*))?\)", re.IGNORECASE | re.DOTALL)
_NO_SAVED_RESULT = tr("is a formula without a saved result; open the workbook in Excel and save it")


class CellRange(NamedTuple):
    """A block of cells, counted from 1, with both ends included."""

    top: int
    left: int
    bottom: int
    right: int


class GridBuilder:
    """Collects a sheet's cells, links and merged ranges, and makes a grid of them."""

    def __init__(self, name: str, counter: SizeCounter) -> None:
        self.is_hidden = False
        self._name = name
        self._counter = counter
        self._rows: dict[int, dict[int, Cell]] = {}
        self._formulas: list[tuple[int, int, re.Match[str]]] = []
        self._links: list[tuple[CellRange, str]] = []
        self._merges: list[CellRange] = []

    def add_row(self, number: int, cells: dict[int, Cell]) -> None:
        if filled := {column: cell for column, cell in cells.items() if cell != ""}:
            check_width(max(filled), number)
            self._counter.count(max(filled))
            self._rows[number] = filled

    def add_formula(self, number: int, column: int, formula: str) -> None:
        if link := _HYPERLINK.fullmatch(formula):
            self._formulas.append((number, column, link))

    def add_link(self, area: CellRange, target: str, fragment: str | None = None) -> None:
        """Note a link, if it leads to the web. Excel keeps what follows # apart from the rest."""
        if urls.is_web(target.lower()):
            self._links.append((area, f"{target}#{fragment}" if fragment else target))

    def add_merge(self, area: CellRange) -> None:
        self._merges.append(area)

    def build(self) -> CellGrid:
        rows = self._rows
        numbers = sorted(rows)
        for number, column, link in self._formulas:
            self._evaluate_hyperlink(number, column, link)
        for area, target in self._links:
            for number in self._rows_within(area, numbers):
                for column in range(area.left, min(area.right, limits.COLUMNS) + 1):
                    if column in rows[number]:
                        rows[number][column] = RichCell(value_of(rows[number][column]), target)
        for area in self._merges:
            # A cell that is merged down belongs to each of its rows. One that is merged across is still one value.
            if (cell := rows.get(area.top, {}).get(area.left)) is not None:
                for number in self._rows_within(area, numbers):
                    rows[number][area.left] = cell
        lines = (
            SheetRow(number, [rows[number].get(column + 1, "") for column in range(max(rows[number]))])
            for number in numbers
        )
        filled = [line for line in lines if any(map(text_of, line.cells))]
        return CellGrid(filled, self._name, is_hidden=self.is_hidden)

    def _rows_within(self, area: CellRange, numbers: list[int]) -> Iterator[int]:
        """Yield the non-empty rows of a range, and count its cells toward the limit."""
        width = max(min(area.right, limits.COLUMNS) - area.left + 1, 1)
        for number in numbers[bisect_left(numbers, area.top) : bisect_right(numbers, area.bottom)]:
            self._counter.count(width, rows=0)
            yield number

    def _evaluate_hyperlink(self, number: int, column: int, link: re.Match[str]) -> None:
        """Give a =HYPERLINK() cell its link. A workbook saves only the text that it shows."""

        def term(written: str) -> str:
            if written.startswith('"'):
                return written[1:-1].replace('""', '"')
            row, cell_column = coordinate_to_tuple(written.replace("$", ""))
            return text_of(self._rows.get(row, {}).get(cell_column, ""))[: limits.URL_LENGTH]

        target, words = ("".join(map(term, re.findall(_TERM, part or "", re.IGNORECASE))) for part in link.groups())
        if (shown := self._rows.get(number, {}).get(column)) is not None:
            # Programs that do not evaluate formulas save nothing as the result, or 0.
            value = (words or target) if isinstance(shown, RichCell) or shown == 0 else shown
            self._rows[number][column] = RichCell(value, target[: limits.URL_LENGTH + 1])


SheetReader = Callable[[GridBuilder], None]  # Adds one sheet's content to a builder.


def read_sheets(sheets: Iterable[tuple[str, SheetReader]], wanted: str) -> list[CellGrid]:
    """Read the sheet that is wanted, or all if none is. `sheets` gives the name and the reader of each."""
    names, grids = [], []
    counter = SizeCounter()
    for name, read in sheets:
        names.append(name)
        if not wanted or wanted.casefold() == name.strip().casefold():
            builder = GridBuilder(name, counter)
            read(builder)
            grids.append(builder.build())
    if wanted and not grids:
        hint = validation.nearest(wanted, names)
        raise JobError(
            ("input", "sheet"), tr("has no sheet {sheet}. {hint}", sheet=validation.quoted(wanted), hint=hint)
        )
    return grids


def check_archive(archive: zipfile.ZipFile) -> None:
    """Raise JobError if a workbook would unpack to too many bytes."""
    # zipfile unpacks no more of a part than the size that is stated here.
    parts = archive.infolist()
    if sum(part.file_size for part in parts) > limits.INPUT_BYTES_UNPACKED:
        raise file_error(
            tr("unpacks to more than the limit of {limit} MB. Split it.", limit=limits.INPUT_BYTES_UNPACKED >> 20)
        )
    if sum(part.file_size for part in parts if part.file_size > _BOMB_RATIO * part.compress_size) > _BOMB_BYTES:
        raise file_error(
            tr(
                "unpacks to more than the limit of {bomb_ratio} times its size. Save its rows as .csv.",
                bomb_ratio=_BOMB_RATIO,
            )
        )


def error_cell(error: str) -> RichCell:
    """Return a cell that shows one of Excel's errors, such as #N/A."""
    return RichCell(error, fault=tr("is Excel's error {value}", value=error))


def unsaved_result(formula: str) -> RichCell:
    """Return a cell whose formula has no saved result."""
    return RichCell(formula, fault=_NO_SAVED_RESULT)


def table_value(value: object, number_format: str = "") -> Value:
    """Return a workbook's typed value as the table holds it."""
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
            sign = "-" if value.days < 0 else ""
            return f"{sign}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return re.sub(r"_x(00[01][0-9A-F])_", lambda escape: chr(int(escape[1], 16)), str(value))


def _padded(number: int, number_format: str) -> Value:
    """Apply a format such as 00000 or 000-0000, which makes a number a code whose zeros count."""
    shape = re.sub(r'[\\"]', "", number_format.partition(";")[0])
    if number < 0 or not re.fullmatch(r"0[0 -]*0", shape):
        return number
    digits = str(number).zfill(shape.count("0"))
    spare = len(digits) - shape.count("0")
    return digits[:spare] + shape.replace("0", "{}").format(*digits[spare:])
