"""From an input's file to its cells."""

import io
import zipfile
from pathlib import Path
from typing import NamedTuple

from spidergui.core.base import limits
from spidergui.core.base.errors import JobError
from spidergui.core.base.translation import tr
from spidergui.core.input.cells import CellGrid, refusal
from spidergui.core.input.text_files import read_text_file
from spidergui.core.job import validation

TEXT_ENDINGS = (".csv", ".tsv", ".txt")
ENDINGS = (*TEXT_ENDINGS, ".xlsx", ".xlsm", ".xls", ".ods")
_ZIP, _COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


class InputFile(NamedTuple):
    name: str
    grids: list[CellGrid]  # Those that have cells, and at least one.


def read_source(path: Path, sheet: str = "", encoding: str = "") -> InputFile:
    """Read the sheet that is named, or else all that show."""
    try:
        grids = [grid for grid in _grids(path, sheet, encoding) if grid.lines and (sheet or not grid.is_hidden)]
        if not grids:
            raise refusal(tr('has nothing on the sheet "{sheet}".', sheet=sheet) if sheet else tr("is empty."))
    except JobError as error:
        raise JobError(error.key, f"{path.name} {error.problem}") from None
    return InputFile(path.name, grids)


def is_unchanged_since(path: Path, moment: float) -> bool:
    try:
        status = path.stat()
    except OSError:
        return False
    return max(status.st_mtime, status.st_ctime) <= moment


def _grids(path: Path, sheet: str, encoding: str) -> list[CellGrid]:
    data, ending = _bytes_of(path), path.suffix.lower()
    if data.startswith((_ZIP, _COMPOUND_FILE)):
        names, grids = _read_workbook(data, sheet)
        if sheet and not grids:
            raise JobError(
                ("input", "sheet"),
                tr(
                    "has no sheet {sheet}. {hint}",
                    sheet=validation.quoted(sheet),
                    hint=validation.nearest(sheet, names),
                ),
            )
        return grids
    if ending not in ENDINGS:
        raise refusal(tr("is no .csv, .tsv, .txt, .xlsx, .xls or .ods file. Save it as one of those."))
    if data and ending not in TEXT_ENDINGS:
        raise refusal(tr("is damaged, or is no Excel workbook. If it is text, let its name end in .csv."))
    if sheet:
        raise JobError(("input", "sheet"), tr("is a text file, which has no sheets. Remove this key."))
    return [read_text_file(data, ending, encoding)]


def _read_workbook(data: bytes, sheet: str) -> tuple[list[str], list[CellGrid]]:
    """Read a workbook by what it holds, whatever its name says. Each library is loaded only for its format."""
    from spidergui.core.input.workbooks import check_archive

    try:
        if data.startswith(_COMPOUND_FILE):
            from spidergui.core.input.xls_files import read_xls

            return read_xls(data, sheet)
        archive = zipfile.ZipFile(io.BytesIO(data))
        check_archive(archive)
        parts = set(archive.namelist())
        if parts & {"xl/workbook.bin", "Index/Document.iwa"}:
            raise refusal(tr("is a Numbers or binary Excel file. Save it as .xlsx or .csv."))
        if "META-INF/manifest.xml" in parts and "[Content_Types].xml" not in parts:
            from spidergui.core.input.ods_files import read_ods

            return read_ods(archive, sheet)
        from spidergui.core.input.xlsx_files import read_xlsx

        return read_xlsx(data, sheet)
    except (JobError, ImportError):
        raise
    except Exception as error:  # What a damaged file makes these libraries raise has no common type.
        raise refusal(tr("is damaged, or is no Excel workbook. Open it in Excel and save it as .xlsx.")) from error


def _bytes_of(path: Path) -> bytes:
    try:
        if not path.is_file():  # Opening a pipe would wait for ever.
            raise refusal(
                tr("is not a file.")
                if path.exists()
                else tr("was not found in {parent}.", parent=path.absolute().parent)
            )
        with path.open("rb") as file:
            data = file.read(limits.INPUT_BYTES + 1)
    except OSError as error:
        raise refusal(
            tr("cannot be read: {cause}. If another program has it open, close it there.", cause=error.strerror)
        ) from None
    if len(data) > limits.INPUT_BYTES:
        raise refusal(
            tr("is larger than the limit of {limit} MB. Split it into several files.", limit=limits.INPUT_BYTES >> 20)
        )
    return data
