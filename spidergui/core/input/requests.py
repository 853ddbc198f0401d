"""Makes a request for each row of a job's input, with notes on what was guessed or left out."""

import dataclasses
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import product
from math import prod
from pathlib import Path
from typing import NamedTuple

from spidergui.core.base import limits, urls
from spidergui.core.base.cells import Value, digest
from spidergui.core.base.errors import JobError
from spidergui.core.base.request import Request
from spidergui.core.base.text import listed, shortened
from spidergui.core.base.translation import tr, tr_count
from spidergui.core.input.cells import CellGrid, SheetRow, has_stale_link, text_of, value_of
from spidergui.core.input.files import InputFile, read_source
from spidergui.core.input.headings import has_usual_heading, position_of
from spidergui.core.input.sheets import Sheet, no_such_column, sheet_for
from spidergui.core.input.templates import (
    BlankCellError,
    fields_in_body,
    fields_in_steps,
    filled_actions,
    filled_address,
    filled_body,
    keywords_for,
)
from spidergui.core.input.text_files import encoding_in_words
from spidergui.core.job import templates, validation
from spidergui.core.job.model import Job
from spidergui.core.job.steps import actions_of, search_lists

_QUOTED_LENGTH = 40

_URL_KEY = ("input", "url")
_LIKE_A_NAME = re.compile(r"[^\W\d][\w ]*")


class InputRow(NamedTuple):
    """A row of the input, and the request made from it."""

    cells: tuple[Value, ...]
    request: Request | None  # None if the row has no usable address.
    fault: str  # Why it has none.


@dataclasses.dataclass(frozen=True)
class InputTable:
    """A job's input as a crawl uses it."""

    columns: tuple[str, ...]
    rows: list[InputRow]
    blanks: int = 0  # The rows whose fault is a blank cell.
    notes: tuple[str, ...] = dataclasses.field(default=(), compare=False)  # What was guessed or left out, in sentences.

    @property
    def digest(self) -> bytes:
        """A hash that tells whether the input has changed. It leaves out the faults, which depend on the language."""
        return digest([self.columns, [(row.cells, row.request.as_text() if row.request else "") for row in self.rows]])

    def requests(self) -> Iterator[Request]:
        return (row.request for row in self.rows if row.request)

    @cached_property
    def in_words(self) -> str:
        """A sentence that counts the rows: those to fetch, repeated, blank and bad."""
        usable = sum(1 for _ in self.requests())
        distinct = len({request.fingerprint for request in self.requests()})
        repeated = usable - distinct
        bad = len(self.rows) - usable - self.blanks
        counts = (
            tr("{count:,} to fetch", count=distinct),
            tr("{count:,} repeated", count=repeated) if repeated else "",
            tr("{count:,} blank", count=self.blanks) if self.blanks else "",
            tr("{count:,} bad", count=bad) if bad else "",
        )
        parts = listed(filter(None, counts))
        return tr_count(len(self.rows), "{count:,} row: {parts}.", "{count:,} rows: {parts}.", parts=parts)


def read_input(job: Job, job_folder: Path) -> InputTable:
    """Make the request for each row of the job's input file, and for each search that its steps list."""
    if not job.input.file:
        _check_searches(job, sum(1 for _ in job.start_urls()))
        starts = [InputRow((), Request.with_fields(url, job.request.body), "") for url in job.start_urls()]
        return _with_searches(job, (), [(row, {}) for row in starts])
    return table_of(job, read_source(job_folder / job.input.file, job.input.sheet, job.input.encoding))


def start_requests(job: Job, job_folder: Path, on_note: Callable[[str], object] = lambda _: None) -> Iterator[Request]:
    """Yield the requests that a job starts from, whether it has an input or start URLs."""
    if job.has_input_rows:
        table = read_input(job, job_folder)
        job.with_input_columns(table.columns)  # This raises if they clash with the job's own columns.
        for note in table.notes:
            on_note(note)
        yield from table.requests()
    else:
        yield from map(job.start_request, job.start_urls())


def table_of(job: Job, source: InputFile) -> InputTable:
    """Make each row's request from a file that has been read, or raise JobError if no row gives one."""
    try:
        return _table_of(job, source)
    except JobError as error:
        # A wrong guess is the likely reason why a heading such as 网址 is not found.
        if guess := _note_on_encoding(source.name, source.grids[0]):
            raise JobError(error.key, f"{error.problem} {guess}") from None
        raise


def _table_of(job: Job, source: InputFile) -> InputTable:
    if templates.has_field_in_route(job.input.url) and not job.request.browser:
        raise JobError(
            _URL_KEY, tr("a field after #/ needs browser = true under [request], which runs the pages' scripts.")
        )
    body = job.request.body
    encoding = job.request.query_encoding
    in_body = fields_in_body(body) + fields_in_steps(job.steps)
    # Braces around anything but a name may be the body's own, as in {3F2504E0-4F89}.
    needed = templates.fields_in(job.input.url) + list(filter(_LIKE_A_NAME.fullmatch, in_body))
    sheet = sheet_for(source, needed if job.input.url or job.start else [])
    if not sheet.rows:
        raise JobError(("input", "file"), tr("{name} has headings, but no rows under them.", name=source.name))
    template = job.input.url or ("" if job.start else field_for(_address_column(source.name, sheet)))
    positions = _field_positions(job, source.name, sheet, templates.fields_in(template) + in_body, needed)

    starts = list(job.start_urls()) or [""]
    _check_searches(job, len(sheet.rows) * len(starts))
    rows = []
    blanks = dropped_routes = 0
    for row, start in product(sheet.rows, starts):
        cells = {name: row[position] for name, position in positions.items()}
        values = tuple(map(value_of, row))
        try:
            url = start or filled_address(template, cells, encoding)
            if urls.route_of(url) and not job.request.browser:
                url = urls.for_request(url)
                dropped_routes += 1
            request = Request.with_fields(url, None if body is None else filled_body(body, cells))
            rows.append((InputRow(values, request, ""), keywords_for(job.steps, cells)))
        except ValueError as error:
            rows.append((InputRow(values, None, str(error)), {}))
            blanks += isinstance(error, BlankCellError)
    if not any(row.request for row, _ in rows):
        raise JobError(
            _URL_KEY,
            tr(
                "no row of {name} has a usable address. {fault}{advice}",
                name=source.name,
                fault=rows[0][0].fault,
                advice=_advice(sheet),
            ),
        )
    whole = templates.FIELD.match(template)
    stale_links = sum(has_stale_link(row[positions[whole[1]]]) for row in sheet.rows) if whole else 0
    notes = [*notes_on(source.name, sheet), *_notes_on_addresses(stale_links, dropped_routes)]
    if not (job.input.url or job.start) and sheet.header and not has_usual_heading(sheet.header):
        notes.append(_note_on_guessed_headings(source.name, sheet.header))
    table = _with_searches(job, sheet.columns, rows)
    return dataclasses.replace(table, blanks=blanks * len(table.rows) // len(rows), notes=tuple(notes))


def _with_searches(job: Job, columns: tuple[str, ...], rows: list[tuple[InputRow, dict[str, str]]]) -> InputTable:
    """Give each row the steps' actions, once for each combination of their lists. Each row comes with its keywords."""
    if not job.steps:
        return InputTable(columns, [row for row, _ in rows])
    lists = search_lists(job.steps)
    if taken := next((name for name in lists if name in columns), None):
        problem = tr(
            '{file} has a column "{taken}" too. Name the control by its label.', file=job.input.file, taken=taken
        )
        raise JobError(("steps",), problem)
    searches = []
    for (row, keywords), values in product(rows, product(*lists.values())):
        actions = filled_actions(actions_of(job.steps, dict(zip(lists, values, strict=True))), keywords)
        request = row.request and dataclasses.replace(row.request, actions=actions)
        searches.append(InputRow((*row.cells, *values), request, row.fault))
    return InputTable((*columns, *lists), searches)


def _check_searches(job: Job, rows: int) -> None:
    if rows * prod(map(len, search_lists(job.steps).values())) > limits.INPUT_ROWS:
        problem = tr("the lists make more than the limit of {limit:,} searches.", limit=limits.INPUT_ROWS)
        raise JobError(("steps",), problem)


def _field_positions(job: Job, file: str, sheet: Sheet, fields: list[str], needed: list[str]) -> dict[str, int]:
    """Return the column of each field that has one, or raise JobError if a needed one has none."""
    positions = {}
    for field in fields:
        if (position := position_of(field, sheet.columns)) is not None:
            positions[field] = position
        elif field in needed:
            raise no_such_column(file, field, sheet.columns)
    if not positions and job.steps:
        problem = tr(
            'no value names a column of {file}. Write one like fill = {{ q = "{field}" }}.',
            file=file,
            field=field_for(sheet.columns[0]),
        )
        raise JobError(("steps",), problem)
    if not positions:
        example = f"https://shop.example/?q={field_for(sheet.columns[0])}"
        raise JobError(
            _URL_KEY,
            tr("this names no column, so every row would get the same page. Write it like {example}", example=example),
        )
    return positions


def field_for(column: str) -> str:
    """Return the field for a column, such as {Name}."""
    return "{" + re.sub(r"[{}]", "", column) + "}"


def _address_column(file: str, sheet: Sheet) -> str:
    if len(sheet.address_columns) == 1:
        return sheet.address_columns[0]
    if sheet.address_columns:
        raise JobError(_URL_KEY, tr("{file} has several columns of addresses.", file=file) + _advice(sheet))
    raise JobError(_URL_KEY, tr("{file} has no column of addresses.", file=file) + _advice(sheet))


def _advice(sheet: Sheet) -> str:
    """Return a sentence that suggests what to put in the input's `url`."""
    if sheet.address_columns:
        return tr(" Choose from: {names}.", names=", ".join(map(field_for, sheet.address_columns)))
    fields = list(map(field_for, sheet.columns))
    others = tr(" Its columns are {names}.", names=", ".join(fields)) if len(fields) > 1 else ""
    return tr(
        " For keywords, give a search address such as https://shop.example/?q={field}.{others}",
        field=fields[0],
        others=others,
    )


def notes_on(file: str, sheet: Sheet) -> Iterator[str]:
    """Yield notes on a guessed encoding, the rows that were left out, and those with unreadable characters."""
    if note := _note_on_encoding(file, sheet.grid):
        yield note
    lines = sheet.grid.lines
    heading_rows = 1 if sheet.header and sheet.header.number else 0
    if titles := len(lines) - len(sheet.rows) - heading_rows:
        yield tr_count(
            titles,
            "Left out {count:,} row above the headings in {file}: {first}.",
            "Left out {count:,} rows above the headings in {file}, starting with {first}.",
            file=file,
            first=_quoted_row(lines[0]),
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


def _notes_on_addresses(stale_links: int, dropped_routes: int) -> Iterator[str]:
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


def _note_on_guessed_headings(file: str, header: SheetRow) -> str:
    """Name the row that was taken for the headings. A row of data that lacks its address can look just the same."""
    return tr(
        "Row {number:,} of {file} was taken for the headings: {row}. If it is data, add a row of headings above it.",
        number=header.number,
        file=file,
        row=_quoted_row(header),
    )


def _note_on_encoding(file: str, grid: CellGrid) -> str:
    """Name the encoding if it is a guess, with a piece of text by which the user can judge it."""
    if not grid.is_encoding_guessed:
        return ""
    texts = (text_of(cell) for line in grid.lines for cell in line.cells)
    matches = (re.search(r".{0,15}[^\x00-\x7f].*", text) for text in texts)
    sample = next((match[0] for match in matches if match), "")
    return tr(
        "The encoding of {file} was guessed to be {encoding}, which gives {sample}. If that is wrong, "
        "choose its encoding, or set encoding under [input].",
        file=file,
        encoding=encoding_in_words(grid.encoding),
        sample=validation.quoted(shortened(sample, _QUOTED_LENGTH)),
    )


def _quoted_row(line: SheetRow) -> str:
    return validation.quoted(shortened(listed(filter(None, map(text_of, line.cells))), _QUOTED_LENGTH))
