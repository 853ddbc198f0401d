"""Cells for pasting. Spreadsheets prefer the HTML, in which each cell can say that it is text."""

import html
import io
import re
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from spidergui.core.base.cells import Value, as_text
from spidergui.core.export.cell_types import is_spreadsheet_number, spreadsheet_date
from spidergui.core.export.text_formats import write_csv

# Excel reads the mso- styles, and LibreOffice the attributes sdnum and sdval.
_HTML_HEAD = (
    '<html><head><meta http-equiv="Content-Type" content="text/html; charset=utf-8"><style>'
    'td{white-space:pre-wrap} .t{mso-number-format:"\\@"} .i{mso-number-format:"0"} br{mso-data-placement:same-cell}'
    "</style></head><body><table>"
)
_LINE_END = re.compile(r"\r\n?|\n")
_LOOSE_SPACE = re.compile(r"\s{2,}|\t|^ | $")
_DAY_ZERO = date(1899, 12, 30)


class Copied(NamedTuple):
    """Cells as tab-separated text and as HTML. Spreadsheets prefer the HTML, which can mark a cell as text."""

    text: str
    html: str


def copied(headings: Sequence[str], rows: Sequence[Sequence[Value]]) -> Copied:
    """Format cells for the clipboard."""
    buffer = io.StringIO()
    write_csv(buffer, headings, rows, "excel-tab")
    text = buffer.getvalue().removesuffix("\r\n")
    if text == '""':  # The CSV writer quotes a single empty cell.
        text = ""
    all_rows = [headings, *rows] if headings else rows
    html_rows = "".join(f"<tr>{''.join(map(_html_cell, row))}</tr>" for row in all_rows)
    return Copied(text, f"{_HTML_HEAD}{html_rows}</table></body></html>")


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
