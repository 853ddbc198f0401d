"""From a job's input to a request for each row, with notes on what was guessed or left out."""

import dataclasses
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from spidergui.core.base import urls
from spidergui.core.base.cells import Value, digest
from spidergui.core.base.errors import JobError
from spidergui.core.base.request import Request
from spidergui.core.base.text import listed, shortened
from spidergui.core.base.translation import tr, tr_count
from spidergui.core.input.cells import CellGrid, has_stale_link, text_of, value_of
from spidergui.core.input.files import InputFile, read_source
from spidergui.core.input.sheets import Sheet, no_such_column, position_of, sheet_for
from spidergui.core.input.templates import Blank, fields_in_body, filled_address, filled_body
from spidergui.core.input.text_files import encoding_in_words
from spidergui.core.job import templates, validation
from spidergui.core.job.model import Job

_SHOWN = 40

_URL = ("input", "url")
_LIKE_A_NAME = re.compile(r"[^\W\d][\w ]*")


def notes_on(file: str, sheet: Sheet) -> Iterator[str]:
    if note := guessed_encoding(file, sheet.grid):
        yield note
    lines = sheet.grid.lines
    if titles := len(lines) - len(sheet.rows) - bool(sheet.header and sheet.header.number):
        first = validation.quoted(shortened(listed(filter(None, map(text_of, lines[0].cells))), _SHOWN))
        yield tr_count(
            titles,
            "Left out {count:,} row above the headings in {file}: {first}.",
            "Left out {count:,} rows above the headings in {file}, starting with {first}.",
            file=file,
            first=first,
        )
    if empty := lines[-1].number - len(lines):
        yield tr_count(
            empty, "Left out {count:,} empty row in {file}.", "Left out {count:,} empty rows in {file}.", file=file
        )
    if garbled := [line.number for line in lines if any("\ufffd" in text_of(cell) for cell in line.cells)]:
        yield tr_count(
            len(garbled),
            "{count:,} row of {file} has characters that could not be read: row {first:,}.",
            "{count:,} rows of {file} have characters that could not be read, starting with row {first:,}.",
            file=file,
            first=garbled[0],
        )


def notes_on_addresses(stale_links: int, dropped_routes: int) -> Iterator[str]:
    if stale_links:
        yield tr_count(
            stale_links,
            "{count:,} cell shows one address and links to another. The one that it shows is fetched.",
            "{count:,} cells show one address and link to another. The ones that they show are fetched.",
        )
    if dropped_routes:
        yield tr_count(
            dropped_routes,
            "{count:,} address has a #/route, which only counts with “Run the pages’ scripts” (browser = true).",
            "{count:,} addresses have a #/route, which only counts with “Run the pages’ scripts” (browser = true).",
        )


def guessed_encoding(file: str, grid: CellGrid) -> str:
    """Name the encoding if it is a guess, with a piece of text by which a reader can judge it."""
    if not grid.is_encoding_guessed:
        return ""
    texts = (text_of(cell) for line in grid.lines for cell in line.cells)
    sample = next((found[0] for text in texts if (found := re.search(r".{0,15}[^\x00-\x7f].*", text))), "")
    return tr(
        "The encoding of {file} was guessed to be {encoding}, which gives {sample}. If that is wrong, "
        "choose its encoding, or set encoding under [input].",
        file=file,
        encoding=encoding_in_words(grid.encoding),
        sample=validation.quoted(shortened(sample, _SHOWN)),
    )


class InputRow(NamedTuple):
    cells: tuple[Value, ...]
    request: Request | None  # None where the row has no usable address,
    fault: str  # and then why not.


@dataclasses.dataclass(frozen=True)
class InputTable:
    columns: tuple[str, ...]
    rows: list[InputRow]
    blanks: int = 0  # The rows whose fault is a blank cell.
    notes: tuple[str, ...] = dataclasses.field(default=(), compare=False)  # What was guessed or left out, in sentences.

    @property
    def digest(self) -> bytes:
        """Without the faults, whose wording depends on the language."""
        return digest([self.columns, [(row.cells, row.request.as_text() if row.request else "") for row in self.rows]])

    def requests(self) -> Iterator[Request]:
        return (row.request for row in self.rows if row.request)

    @cached_property
    def in_words(self) -> str:
        usable, distinct = sum(1 for _ in self.requests()), len({one.fingerprint for one in self.requests()})
        repeated, bad = usable - distinct, len(self.rows) - usable - self.blanks
        counts = (
            tr("{count:,} to fetch", count=distinct),
            tr("{count:,} repeated", count=repeated) if repeated else "",
            tr("{count:,} blank", count=self.blanks) if self.blanks else "",
            tr("{count:,} bad", count=bad) if bad else "",
        )
        parts = listed(filter(None, counts))
        return tr_count(len(self.rows), "{count:,} row: {parts}.", "{count:,} rows: {parts}.", parts=parts)


def read_input(job: Job, job_folder: Path) -> InputTable:
    return table_of(job, read_source(job_folder / job.input.file, job.input.sheet, job.input.encoding))


def start_requests(job: Job, job_folder: Path, on_note: Callable[[str], object] = lambda _: None) -> Iterator[Request]:
    if job.input.file:
        table = read_input(job, job_folder)
        job.with_input_columns(table.columns)
        for note in table.notes:
            on_note(note)
        yield from table.requests()
    else:
        yield from map(job.start_request, job.start_urls())


def table_of(job: Job, source: InputFile) -> InputTable:
    try:
        return _table_of(job, source)
    except JobError as error:
        # A wrong guess is the likely reason why a heading such as 网址 is not found.
        if guess := guessed_encoding(source.name, source.grids[0]):
            raise JobError(error.key, f"{error.problem} {guess}") from None
        raise


def _table_of(job: Job, source: InputFile) -> InputTable:
    if templates.has_field_in_route(job.input.url) and not job.request.browser:
        raise JobError(
            _URL, tr("a field after #/ needs browser = true under [request], which runs the pages' scripts.")
        )
    body, encoding = job.request.body, job.request.query_encoding
    in_body = fields_in_body(body)
    # Braces around anything but a name may be the body's own, as in {3F2504E0-4F89}.
    needed = templates.fields_in(job.input.url) + list(filter(_LIKE_A_NAME.fullmatch, in_body))
    sheet = sheet_for(source, needed if job.input.url else [])
    if not sheet.rows:
        raise JobError(("input", "file"), tr("{name} has headings, but no rows under them.", name=source.name))
    template = job.input.url or field_for(_address_column(source.name, sheet))
    positions = {}
    for field in (*templates.fields_in(template), *in_body):
        if (position := position_of(field, sheet.columns)) is not None:
            positions[field] = position
        elif field in needed:
            raise no_such_column(source.name, field, sheet.columns)
    if not positions:
        example = f"https://shop.example/?q={field_for(sheet.columns[0])}"
        raise JobError(
            _URL,
            tr("this names no column, so every row would get the same page. Write it like {example}", example=example),
        )

    rows, blanks, routes = [], 0, 0
    for row in sheet.rows:
        cells = {name: row[position] for name, position in positions.items()}
        values = tuple(map(value_of, row))
        try:
            url = filled_address(template, cells, encoding)
            if urls.route_of(url) and not job.request.browser:
                url, routes = urls.for_request(url), routes + 1
            request = Request.with_fields(url, None if body is None else filled_body(body, cells))
            rows.append(InputRow(values, request, ""))
        except ValueError as error:
            rows.append(InputRow(values, None, str(error)))
            blanks += isinstance(error, Blank)
    if not any(row.request for row in rows):
        raise JobError(
            _URL,
            tr(
                "no row of {name} has a usable address. {fault}{way_out}",
                name=source.name,
                fault=rows[0].fault,
                way_out=_way_out(sheet),
            ),
        )
    whole = templates.FIELD.match(template)
    stale = sum(has_stale_link(row[positions[whole[1]]]) for row in sheet.rows) if whole else 0
    return InputTable(sheet.columns, rows, blanks, (*notes_on(source.name, sheet), *notes_on_addresses(stale, routes)))


def field_for(column: str) -> str:
    return "{" + re.sub(r"[{}]", "", column) + "}"


def _address_column(file: str, sheet: Sheet) -> str:
    if len(sheet.address_columns) == 1:
        return sheet.address_columns[0]
    if sheet.address_columns:
        raise JobError(_URL, tr("{file} has several columns of addresses.", file=file) + _way_out(sheet))
    raise JobError(_URL, tr("{file} has no column of addresses.", file=file) + _way_out(sheet))


def _way_out(sheet: Sheet) -> str:
    if sheet.address_columns:
        return tr(" Choose from: {names}.", names=", ".join(map(field_for, sheet.address_columns)))
    fields = list(map(field_for, sheet.columns))
    others = tr(" Its columns are {names}.", names=", ".join(fields)) if len(fields) > 1 else ""
    return tr(
        " For keywords, give a search address such as https://shop.example/?q={field}.{others}",
        field=fields[0],
        others=others,
    )
