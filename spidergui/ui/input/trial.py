"""A file under the dialog's changing choices. It is read once, and all that takes time here is for a thread."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from spidergui.core.errors import JobError
from spidergui.core.input import sheets
from spidergui.core.input.cells import text_of
from spidergui.core.input.files import read_source
from spidergui.core.input.sheets import Sheet
from spidergui.core.input.starts import InputTable, table_of
from spidergui.core.job import templates
from spidergui.core.job.model import Job
from spidergui.core.job.settings import InputSettings, read_section
from spidergui.core.language import tr
from spidergui.core.wording import shortened

_HEADERS_OFFERED = 10


class InputPreview:
    def __init__(self, path: Path, job: Job, encoding: str = "") -> None:
        self.path, self.source = path, read_source(path, encoding=encoding)
        self._encoding = encoding if self.source.grids[0].encoding else ""  # A workbook has none.
        self._job = job

    def first_sheet(self, name: str, url: str) -> Sheet:
        """Return the sheet as a job with these entries reads it, or else as seems likely."""
        grids = [grid for grid in self.source.grids if grid.sheet.casefold() == name.casefold()] or self.source.grids
        with suppress(JobError):
            return _with_addresses_found(sheets.sheet_for(self.source._replace(grids=grids), templates.fields_in(url)))
        return _with_addresses_found(sheets.likely_sheet(grids[0]))

    def with_header(self, sheet: Sheet, number: int) -> Sheet:
        header = next((line for line in sheet.grid.lines if line.number == number), None)
        return _with_addresses_found(sheets.sheet_under(sheet.grid, header))

    @staticmethod
    def header_choices(sheet: Sheet) -> dict[str, str]:
        lines = [*sheet.grid.lines[:_HEADERS_OFFERED], *filter(None, [sheet.header])]
        return {"0": tr("None: the first row is like the others")} | {
            str(line.number): shortened(
                tr(
                    "Row {number}: {names}", number=line.number, names=", ".join(filter(None, map(text_of, line.cells)))
                ),
                60,
            )
            for line in lines
            if line.number
        }

    def entries(self, file: str, sheet: Sheet, url: str) -> dict[str, str]:
        """Return the job's [input]."""
        name = sheet.grid.sheet if len(self.source.grids) > 1 else ""
        optional = {"sheet": name, "encoding": self._encoding}
        return {"file": file, "url": url} | {key: value for key, value in optional.items() if value}

    def table(self, sheet: Sheet, url: str) -> InputTable:
        """Return the rows just as a run will read them."""
        source = read_section(InputSettings, "input", {"input": self.entries(self.path.name, sheet, url)})
        table = table_of(replace(self._job, input=source), self.source._replace(grids=[sheet.grid]))
        _ = table.in_words
        return table


def _with_addresses_found(sheet: Sheet) -> Sheet:
    _ = sheet.address_columns
    return sheet
