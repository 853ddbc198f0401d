"""From a job's input to a request for each of its rows."""

import dataclasses
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from spidergui.core import request, urls
from spidergui.core.errors import JobError
from spidergui.core.input import filling
from spidergui.core.input.addresses import has_stale_link
from spidergui.core.input.cells import value_of
from spidergui.core.input.files import InputFile, read_source
from spidergui.core.input.headings import position_of
from spidergui.core.input.notes import guessed_encoding, notes_on, notes_on_addresses
from spidergui.core.input.sheets import Sheet, no_such_column, sheet_for
from spidergui.core.job import templates
from spidergui.core.job.model import Job
from spidergui.core.language import tr, tr_count
from spidergui.core.table import Value, digest
from spidergui.core.wording import listed

_URL = ("input", "url")
_LIKE_A_NAME = re.compile(r"[^\W\d][\w ]*")


class InputRow(NamedTuple):
    cells: tuple[Value, ...]
    request: str  # Nothing where the row has no usable address,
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
        return digest([self.columns, [(row.cells, row.request) for row in self.rows]])

    def requests(self) -> Iterator[str]:
        return (row.request for row in self.rows if row.request)

    @cached_property
    def in_words(self) -> str:
        usable, distinct = sum(1 for _ in self.requests()), len(set(map(urls.request_hash, self.requests())))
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


def start_requests(job: Job, job_folder: Path, on_note: Callable[[str], object] = lambda _: None) -> Iterator[str]:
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
    in_body = filling.fields_in_body(body)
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
        try:
            url = filling.filled_address(template, cells, encoding)
            if urls.route_of(url) and not job.request.browser:
                url, routes = urls.for_request(url), routes + 1
            asked, fault = url if body is None else request.posted(url, filling.filled_body(body, cells)), ""
        except ValueError as error:
            asked, fault = "", str(error)
            blanks += isinstance(error, filling.Blank)
        rows.append(InputRow(tuple(map(value_of, row)), asked, fault))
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
