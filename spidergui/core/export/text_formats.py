"""Writes rows as text: CSV in which nothing runs as a formula, JSON Lines, and the clipboard's text and HTML."""

import csv
import html
import io
import json
import re
from collections.abc import Iterable, Sequence
from datetime import date
from typing import NamedTuple, Protocol, TextIO

from spidergui.core.base.cells import Value, as_text
from spidergui.core.export.cell_types import is_spreadsheet_number, spreadsheet_date

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NEGATIVE_NUMBER = re.compile(r"-[0-9][0-9,]*(?:\.[0-9]+)?")

# JSON allows these raw, but terminals obey them and many readers take them for line ends.
_RISKY = re.compile(r"[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")

# Excel reads the mso- styles, and LibreOffice the attributes sdnum and sdval.
_HTML_HEAD = (
    '<html><head><meta http-equiv="Content-Type" content="text/html; charset=utf-8"><style>'
    'td{white-space:pre-wrap} .t{mso-number-format:"\\@"} .i{mso-number-format:"0"} br{mso-data-placement:same-cell}'
    "</style></head><body><table>"
)
_LINE_END = re.compile(r"\r\n?|\n")
_LOOSE_SPACE = re.compile(r"\s{2,}|\t|^ | $")
_DAY_ZERO = date(1899, 12, 30)


class _Writable(Protocol):
    """What the csv module needs of a file."""

    def write(self, text: str, /) -> object: ...


def escape_formula(value: Value) -> str:
    """Return a cell's text, with an apostrophe in front if a spreadsheet would run it as a formula."""
    text = as_text(value)
    return f"'{text}" if _FORMULA.match(text) and not _NEGATIVE_NUMBER.fullmatch(text) else text


def write_csv(file: _Writable, columns: Sequence[str], rows: Iterable[Sequence[Value]], dialect: str = "excel") -> None:
    writer = csv.writer(file, dialect)
    if columns:
        writer.writerow(map(escape_formula, columns))
    writer.writerows(map(escape_formula, row) for row in rows)


def json_line(value: object) -> str:
    """Return a value as one line of JSON that is safe to print."""
    return _RISKY.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(value, ensure_ascii=False)) + "\n"


def write_jsonl(file: TextIO, columns: Sequence[str], rows: Iterable[Sequence[Value]]) -> None:
    file.writelines(json_line(dict(zip(columns, row, strict=True))) for row in rows)


class ClipboardData(NamedTuple):
    """Cells as tab-separated text and as HTML. Spreadsheets prefer the HTML, which can mark a cell as text."""

    text: str
    html: str


def format_for_clipboard(headings: Sequence[str], rows: Sequence[Sequence[Value]]) -> ClipboardData:
    """Format cells for the clipboard."""
    buffer = io.StringIO()
    write_csv(buffer, headings, rows, "excel-tab")
    text = buffer.getvalue().removesuffix("\r\n")
    if text == '""':  # The CSV writer quotes a single empty cell.
        text = ""
    all_rows = [headings, *rows] if headings else rows
    html_rows = "".join(f"<tr>{''.join(map(_html_cell, row))}</tr>" for row in all_rows)
    return ClipboardData(text, f"{_HTML_HEAD}{html_rows}</table></body></html>")


def _html_cell(value: Value) -> str:
    text = as_text(value)
    if is_spreadsheet_number(value):
        # sdval and x:num hold the number whatever the computer's decimal mark is.
        style = ' class="i"' if isinstance(value, int) else ""
        return f'<td{style} x:num="{text}" sdval="{text}">{text}</td>'
    day = spreadsheet_date(text)
    if type(day) is date:
        return f'<td sdval="{(day - _DAY_ZERO).days}" sdnum="1033;1033;YYYY-MM-DD">{text}</td>'
    lines = (
        _LOOSE_SPACE.sub(r'<span style="mso-spacerun:yes">\g<0></span>', line)
        for line in _LINE_END.split(html.escape(text.replace("\0", "␀")))
    )
    return f'<td class="t" sdnum="1033;0;@">{"<br>".join(lines)}</td>' if text else "<td></td>"
