"""What all formats of workbook share: typed values, links, merged cells and the limits on archives."""

import math
import re
import zipfile
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from openpyxl.utils import coordinate_to_tuple

from spidergui.core.base import limits, urls
from spidergui.core.base.cells import Value
from spidergui.core.base.translation import tr
from spidergui.core.input.cells import Cell, CellGrid, Marked, SheetRow, Tally, check_width, refusal, text_of, value_of

LOCKED = tr("is locked with a password. Save a copy without one.")
_BOMB_RATIO, _BOMB_BYTES = 100, 2**23
_TERM = r'"(?:[^"]|"")*"|\$?[A-Z]{1,3}\$?\d+'
_JOINED = rf"\s*(?:{_TERM})(?:\s*&\s*(?:{_TERM}))*\s*"
_HYPERLINK = re.compile(rf"=\s*HYPERLINK\(({_JOINED})(?:[,;](?:({_JOINED})|.*))?\)", re.IGNORECASE | re.DOTALL)
_NOT_WORKED_OUT = tr("is a formula without a saved result; open the workbook in Excel and save it")


class CellRange(NamedTuple):
    """A block of cells, counted from 1, with both ends included."""

    top: int
    left: int
    bottom: int
    right: int


class GridBuilder:
    """Collects a sheet's cells, links and merged ranges, and makes a grid of them."""

    def __init__(self, name: str, tally: Tally, *, is_hidden: bool) -> None:
        self._name, self._tally, self._is_hidden = name, tally, is_hidden
        self._rows: dict[int, dict[int, Cell]] = {}
        self._formulas: list[tuple[int, int, re.Match[str]]] = []
        self._links: list[tuple[CellRange, str]] = []
        self._merges: list[CellRange] = []

    def add_row(self, number: int, cells: dict[int, Cell]) -> None:
        if filled := {column: cell for column, cell in cells.items() if cell != ""}:
            check_width(max(filled), number)
            self._tally.count(max(filled))
            self._rows[number] = filled

    def add_formula(self, number: int, column: int, formula: str) -> None:
        if link := _HYPERLINK.fullmatch(formula):
            self._formulas.append((number, column, link))

    def add_link(self, place: CellRange, target: str, fragment: str | None = None) -> None:
        """Note a link, if it leads to the web. Excel keeps what follows # apart from the rest."""
        if urls.is_web(target.lower()):
            self._links.append((place, f"{target}#{fragment}" if fragment else target))

    def add_merge(self, place: CellRange) -> None:
        self._merges.append(place)

    def build(self) -> CellGrid:
        rows, numbers = self._rows, sorted(self._rows)
        for number, column, link in self._formulas:
            self._work_out_link(number, column, link)
        for place, target in self._links:
            for number in self._rows_within(place, numbers):
                for column in range(place.left, min(place.right, limits.COLUMNS) + 1):
                    if column in rows[number]:
                        rows[number][column] = Marked(value_of(rows[number][column]), target)
        for place in self._merges:
            # A cell that is merged down belongs to each of its rows. One that is merged across is still one value.
            if (cell := rows.get(place.top, {}).get(place.left)) is not None:
                for number in self._rows_within(place, numbers):
                    rows[number][place.left] = cell
        lines = (SheetRow(at, [rows[at].get(column + 1, "") for column in range(max(rows[at]))]) for at in numbers)
        filled = [line for line in lines if any(map(text_of, line.cells))]
        return CellGrid(filled, self._name, is_hidden=self._is_hidden)

    def _rows_within(self, place: CellRange, numbers: list[int]) -> Iterator[int]:
        width = max(min(place.right, limits.COLUMNS) - place.left + 1, 1)
        for number in numbers[bisect_left(numbers, place.top) : bisect_right(numbers, place.bottom)]:
            self._tally.count(width, rows=0)
            yield number

    def _work_out_link(self, number: int, column: int, link: re.Match[str]) -> None:
        """A workbook keeps only the text that =HYPERLINK() shows, and not where it leads."""

        def term(written: str) -> str:
            if written.startswith('"'):
                return written[1:-1].replace('""', '"')
            row, at = coordinate_to_tuple(written.replace("$", ""))
            return text_of(self._rows.get(row, {}).get(at, ""))[: limits.URL_LENGTH]

        target, words = ("".join(map(term, re.findall(_TERM, part or "", re.IGNORECASE))) for part in link.groups())
        if (shown := self._rows.get(number, {}).get(column)) is not None:
            # Programs that work out no formulas save nothing as the result, or 0.
            value = words or target if isinstance(shown, Marked) or shown == 0 else shown
            self._rows[number][column] = Marked(value, target[: limits.URL_LENGTH + 1])


def is_wanted(name: str, sheet: str) -> bool:
    """Tell whether a sheet is the one that the job names. If it names none, all are wanted."""
    return sheet.casefold() in ("", name.strip().casefold())


def check_archive(archive: zipfile.ZipFile) -> None:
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


def error_cell(error: str) -> Marked:
    return Marked(error, fault=tr("is Excel's error {value}", value=error))


def unsaved_result(formula: str) -> Marked:
    return Marked(formula, fault=_NOT_WORKED_OUT)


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
