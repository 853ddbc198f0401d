"""From a job's input to a request for each of its rows."""

import csv
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from spidergui.core import urls
from spidergui.core.job import templates
from spidergui.core.job.model import Job
from spidergui.core.table import Value, digest


class InputRow(NamedTuple):
    cells: tuple[Value, ...]
    request: str  # Nothing where the row has no usable address,
    fault: str  # and then why not.


@dataclass(frozen=True)
class InputTable:
    columns: tuple[str, ...]
    rows: list[InputRow]

    @property
    def digest(self) -> bytes:
        return digest([self.columns, self.rows])


def read_input(job: Job, job_folder: Path) -> InputTable:
    with (job_folder / job.input.file).open(encoding="utf-8-sig", newline="") as file:
        columns, *lines = csv.reader(file)

    def row(cells: list[str]) -> InputRow:
        try:
            url = urls.from_typed(templates.filled(job.input.url, lambda name: cells[columns.index(name)]))
        except ValueError as error:
            return InputRow(tuple(cells), "", f"The address {error}.")
        return InputRow(tuple(cells), job.start_request(url), "")

    return InputTable(tuple(columns), [row(cells) for cells in lines if any(cells)])
