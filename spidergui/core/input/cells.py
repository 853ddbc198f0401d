"""The cells of an input file, and which of them hold an address."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from spidergui.core.base import limits, urls
from spidergui.core.base.cells import Value, as_text
from spidergui.core.base.errors import JobError
from spidergui.core.base.translation import tr

_SCHEME = re.compile(r"\W*https?[:：]", re.IGNORECASE)
_EMAIL = re.compile(r"(?:mailto:)?[^\s/:@]+@[^\s/@]+", re.IGNORECASE)
_HOST = re.compile(r"(?:[\w.-]+|\[.*\])(?::\d+)?")
# A browser would take "n/a" for the host "n", and "42" for 0.0.0.42.
_HOST_WITHOUT_SCHEME = re.compile(
    r"\W*(?:(?:[\w-]+[.。．])+(?:[^\W\d_]{2,}|xn--[\w-]+)\.?|\d+(?:\.\d+){3}|localhost|\[[\da-f:]+\]|[a-z][\w-]*(?=:\d))"
    r"(?::\d+)?(?:[/?#]|\W*$)",
    re.IGNORECASE,
)


class RichCell(NamedTuple):
    """A workbook's cell that has a link, or an error in place of a value."""

    value: Value
    link: str = ""
    fault: str = ""  # Why its value cannot be used.


Cell = Value | RichCell


class SheetRow(NamedTuple):
    """A row of a file, without the empty cells at its end."""

    number: int  # As a spreadsheet program counts.
    cells: list[Cell]


class CellGrid(NamedTuple):
    """The non-empty rows of a text file or of one sheet, before any is chosen as the headings."""

    lines: list[SheetRow]
    sheet: str = ""
    is_list: bool = False  # A text file with one value on each line.
    delimiter: str = ""  # Where it was guessed.
    is_hidden: bool = False
    encoding: str = ""  # Of a text file.
    is_encoding_guessed: bool = False


def value_of(cell: Cell) -> Value:
    return cell.value if isinstance(cell, RichCell) else cell


def text_of(cell: Cell) -> str:
    return as_text(value_of(cell)).strip()


def file_error(problem: str) -> JobError:
    """Return an error about the input file. The file's name is put in front of `problem` later."""
    return JobError(("input", "file"), problem)


class SizeCounter:
    """Counts rows and cells while a file is read, and raises JobError as soon as they pass a limit."""

    def __init__(self) -> None:
        self._rows = self._cells = 0

    def count(self, width: int, rows: int = 1) -> None:
        self._rows += rows
        self._cells += width
        if self._rows > limits.INPUT_ROWS:
            raise file_error(
                tr("has more than the limit of {limit:,} rows. Split it into several files.", limit=limits.INPUT_ROWS)
            )
        check_cells(self._cells)


def check_cells(count: int) -> None:
    if count > limits.INPUT_CELLS:
        raise file_error(
            tr("has more than the limit of {limit:,} cells. Split it, or remove columns.", limit=limits.INPUT_CELLS)
        )


def check_width(width: int, number: int) -> None:
    if width > limits.COLUMNS:
        raise file_error(
            tr(
                "has more than the limit of {limit} columns in row {number:,}. Remove some.",
                limit=limits.COLUMNS,
                number=number,
            )
        )


def address_in(cell: Cell) -> str:
    """Return the URL that a cell holds or links to, with its #/route, or raise ValueError with the cause."""
    text = text_of(cell)
    if not (isinstance(cell, RichCell) and cell.link):
        return _url_in(text)
    if not is_address(text):
        return _url_in(cell.link.strip())
    if is_address(cell.link):
        target = _url_in(cell.link.strip())
        if _text_matches_link(text, target):
            return target
    # Excel keeps a cell's link when its text is edited, so the address that the reader sees is the newer one.
    if _SCHEME.match(text) or text.lower().startswith("www."):
        return _url_in(text)
    raise ValueError(tr("links to {link}, but shows another address", link=re.sub(r"//[^/]*@", "//…@", cell.link)))


def has_stale_link(cell: Cell) -> bool:
    """Tell whether a cell's link is ignored in favour of the address that it shows."""
    if not (isinstance(cell, RichCell) and cell.link and is_address(cell)):
        return False
    return not is_address(cell.link) or address_in(cell) != address_in(cell.link)


def is_address(cell: Cell) -> bool:
    try:
        return bool(address_in(cell))
    except ValueError:
        return False


def _text_matches_link(text: str, target: str) -> bool:
    """Tell whether a text that looks like an address is the link's own, a short form of it, or its name."""
    parts = [_short_form(part) for part in re.split(r"…|\.\.\.", text)]
    link = _short_form(target)
    if len(parts) > 1:
        return link.startswith(parts[0]) and link.endswith(parts[-1])
    shown = _short_form(_url_in(text))
    if shown == link or _SCHEME.match(text):
        return shown == link
    if re.match(rf"(?:[\w.-]+\.)?{re.escape(shown)}(?:[/?#&]|$)", link):
        return True
    # A name with a dot in it, such as Node.js for nodejs.org, or report.pdf for /files/report.pdf.
    name = _short_form(text).lower()
    link = link.lower()
    path = link.partition("/")[2]
    is_in_path = name in path or name.rpartition(".")[0] in re.split(r"\W", path)
    is_word_of_link = re.sub(r"\W", "", name) in re.split(r"\W", link.replace("-", ""))
    return "/" not in name and (is_in_path or is_word_of_link)


def _short_form(address: str) -> str:
    """Return an address without what people leave out when they write it."""
    return re.sub(r"(?i)^(?:https?://)?(?:www\.)?", "", unquote(address).strip()).rstrip("/")


def _url_in(text: str) -> str:
    """Return the URL in a cell's text, or raise ValueError. This is stricter than for a typed address."""
    if _EMAIL.fullmatch(text):
        raise ValueError(tr("is an e-mail address, not a web address"))
    if re.search(r"[\t\n]|[\s,;，；]www\.", text.partition("?")[0]) or "\n" in text:
        raise ValueError(tr("holds more than one address or line; give each address its own row"))
    if not (_SCHEME.match(text[:20]) or "://" in text or _HOST_WITHOUT_SCHEME.match(text[:300])):
        raise ValueError(tr("is not a web address"))
    url = urls.from_typed(text, keeps_route=True)
    if not _HOST.fullmatch(urls.host_of(url)):
        raise ValueError(tr("is not a web address"))
    return url
