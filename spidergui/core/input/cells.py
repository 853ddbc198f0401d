"""The cells of an input file, before it is known which row holds the headings."""

from typing import NamedTuple

from spidergui.core import limits
from spidergui.core.errors import JobError
from spidergui.core.language import tr
from spidergui.core.table import Value, as_text


class Marked(NamedTuple):
    """A workbook's cell that is more than it shows."""

    value: Value
    link: str = ""
    fault: str = ""  # Why its value is no real one.


Cell = Value | Marked


class SheetRow(NamedTuple):
    number: int  # As a spreadsheet program counts.
    cells: list[Cell]


class CellGrid(NamedTuple):
    """The lines of a file or a sheet that are not empty."""

    lines: list[SheetRow]
    sheet: str = ""
    is_list: bool = False  # A text file with one value on each line.
    delimiter: str = ""  # Where it was guessed.
    is_hidden: bool = False
    encoding: str = ""  # Of a text file.
    is_encoding_guessed: bool = False


def value_of(cell: Cell) -> Value:
    return cell.value if isinstance(cell, Marked) else cell


def text_of(cell: Cell) -> str:
    return as_text(value_of(cell)).strip()


def refusal(problem: str) -> JobError:
    """`problem` reads on from the file's name."""
    return JobError(("input", "file"), problem)


class Tally:
    """Stops the reading of a file as soon as it passes a limit."""

    def __init__(self) -> None:
        self._rows = self._cells = 0

    def count(self, width: int, rows: int = 1) -> None:
        self._rows += rows
        self._cells += width
        if self._rows > limits.INPUT_ROWS:
            raise refusal(
                tr("has more than the limit of {limit:,} rows. Split it into several files.", limit=limits.INPUT_ROWS)
            )
        check_cells(self._cells)


def check_cells(count: int) -> None:
    if count > limits.INPUT_CELLS:
        raise refusal(
            tr("has more than the limit of {limit:,} cells. Split it, or remove columns.", limit=limits.INPUT_CELLS)
        )


def check_width(width: int, number: int) -> None:
    if width > limits.COLUMNS:
        raise refusal(
            tr(
                "has more than the limit of {limit} columns in row {number:,}. Remove some.",
                limit=limits.COLUMNS,
                number=number,
            )
        )
