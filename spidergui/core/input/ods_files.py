"""Reads OpenDocument's .ods workbooks, which LibreOffice saves."""

import re
import zipfile
from collections.abc import Iterator
from copy import deepcopy
from datetime import datetime, timedelta
from decimal import Decimal
from functools import partial
from typing import IO, Any

import odfdo
from lxml import etree

from spidergui.core.input.cells import Cell, CellGrid, check_width, file_error
from spidergui.core.input.workbooks import (
    LOCKED,
    CellRange,
    GridBuilder,
    SheetReader,
    error_cell,
    read_sheets,
    table_value,
    unsaved_result,
)

_OFFICE, _STYLE, _TABLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "style", "table", "text")
)
_KIND_IN_CALC = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"
_TARGET = "{http://www.w3.org/1999/xlink}href"
_CODE = re.compile(r"0[0-9][0-9 -]*|[0-9]+(?:-[0-9]+)+")  # How a format such as 00000 or 000-0000 shows a number.
_REFERENCE = re.compile(r'("[^"]*")|\[\.([$A-Z0-9]+)\]')


def read_ods(archive: zipfile.ZipFile, wanted: str) -> list[CellGrid]:
    """Read the wanted sheet, or else all of them."""
    if b"encryption-data" in archive.read("META-INF/manifest.xml"):
        raise file_error(LOCKED)
    with archive.open("content.xml") as content:
        return read_sheets(_sheets(_events(content)), wanted)


def _sheets(events: Iterator[tuple[str, Any]]) -> Iterator[tuple[str, SheetReader]]:
    """Yield each sheet's name and reader. The file is streamed, so a reader works only until the next is yielded."""
    hidden_styles = set()
    for event, element in events:
        if element.tag == f"{_STYLE}table-properties" and element.get(f"{_TABLE}display") == "false":
            hidden_styles.add(element.getparent().get(f"{_STYLE}name"))
        elif event == "start" and _is_sheet(element):
            is_hidden = element.get(f"{_TABLE}style-name") in hidden_styles
            yield element.get(f"{_TABLE}name", ""), partial(_read_sheet, element, events, is_hidden)


def _events(content: IO[bytes]) -> Iterator[tuple[str, Any]]:
    """Yield the starts and ends of sheets and rows. Rows are dropped once read, as a whole tree may take gigabytes."""
    tags = f"{_STYLE}table-properties", f"{_TABLE}table", f"{_TABLE}table-row"
    for event, element in etree.iterparse(content, ("start", "end"), tag=tags, resolve_entities=False):
        yield event, element
        if event == "end" and element.tag == f"{_TABLE}table-row":
            element.clear()
            while (earlier := element.getprevious()) is not None:
                element.getparent().remove(earlier)


def _is_sheet(element: Any) -> bool:
    return bool(element.tag == f"{_TABLE}table" and element.getparent().tag == f"{_OFFICE}spreadsheet")


def _read_sheet(table: Any, events: Iterator[tuple[str, Any]], is_hidden: bool, builder: GridBuilder) -> None:
    builder.is_hidden = is_hidden
    number = 1
    for event, element in events:
        if element is table:
            break
        if event == "end" and element.tag == f"{_TABLE}table-row":
            # Rows that are alike are written once. A sheet often ends in a million empty ones.
            repeats = _count(element, "number-rows-repeated")
            if filled := list(_filled_cells(element, number)):
                for index in range(number, number + repeats):
                    _add_row(builder, index, filled)
            number += repeats


def _filled_cells(row: Any, number: int) -> Iterator[tuple[int, Cell, Any]]:
    """Yield the column, value and element of each cell that is not empty."""
    column = 1
    for element in row.iterchildren(f"{_TABLE}table-cell", f"{_TABLE}covered-table-cell"):
        repeats = _count(element, "number-columns-repeated")
        if element.tag == f"{_TABLE}table-cell" and (cell := _cell(element)) != "":
            check_width(column + repeats - 1, number)
            yield from ((index, cell, element) for index in range(column, column + repeats))
        column += repeats


def _add_row(builder: GridBuilder, number: int, filled: list[tuple[int, Cell, Any]]) -> None:
    builder.add_row(number, {column: cell for column, cell, _ in filled})
    for column, _, element in filled:
        if formula := _formula(element):
            builder.add_formula(number, column, formula)
        if (link := element.find(f"{_TEXT}p//{_TEXT}a")) is not None:
            builder.add_link(CellRange(number, column, number, column), link.get(_TARGET, ""))
        if (height := _count(element, "number-rows-spanned")) > 1:
            builder.add_merge(CellRange(number, column, number + height - 1, column))


def _count(element: Any, attribute: str) -> int:
    return max(int(element.get(_TABLE + attribute, 1)), 1)


def _formula(element: Any) -> str:
    """Return a cell's formula as Excel writes it: =A1 for of:=[.A1]."""
    formula: str = element.get(f"{_TABLE}formula", "")
    return formula and _REFERENCE.sub(lambda part: part[1] or part[2], formula[formula.find("=") :])


def _text(paragraph: Any) -> str:
    if not len(paragraph):
        return paragraph.text or ""
    plain = deepcopy(paragraph)
    etree.strip_tags(plain, f"{_TEXT}a")  # odfdo would write a link in Markdown.
    return odfdo.Element.from_tag(plain).inner_text


def _cell(element: Any) -> Cell:
    kind = element.get(f"{_OFFICE}value-type")
    if kind is None and not len(element):
        return unsaved_result(formula) if (formula := _formula(element)) else ""
    shown = "\n".join(map(_text, element.iterchildren(f"{_TEXT}p")))
    if element.get(_KIND_IN_CALC) == "error":
        return error_cell(shown)
    if kind in (None, "string"):
        return shown or element.get(f"{_OFFICE}string-value", "")
    if kind == "time":  # odfdo would take 1.5 seconds for 15.
        element.set(f"{_OFFICE}time-value", re.sub(r"\.\d+", "", element.get(f"{_OFFICE}time-value")))
    match odfdo.Cell(tag_or_elem=element).value:
        case None:
            return shown
        case 0 | 1 if shown in ("TRUE", "FALSE"):  # LibreOffice saves those that came from Excel as numbers.
            return shown
        case int(number) if _CODE.fullmatch(shown) and int(re.sub(r"\D", "", shown)) == number:
            return shown
        case Decimal() as number:
            return table_value(float(number))
        case timedelta(days=0) as time_of_day:
            return table_value((datetime.min + time_of_day).time())
        case value:
            return table_value(value)
