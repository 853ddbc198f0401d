"""Reads an input file into grids of cells, with the reader for its format."""

import io
import zipfile
from pathlib import Path
from typing import NamedTuple

from spidergui.core.base import limits
from spidergui.core.base.errors import JobError
from spidergui.core.base.translation import tr
from spidergui.core.input.cells import CellGrid, file_error
from spidergui.core.input.text_files import read_text_file

TEXT_ENDINGS = (".csv", ".tsv", ".txt")
ENDINGS = (*TEXT_ENDINGS, ".xlsx", ".xlsm", ".xls", ".ods")
_ZIP, _COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


class InputFile(NamedTuple):
    """A file's name and its sheets. A text file counts as one sheet."""

    name: str
    grids: list[CellGrid]  # Those that have cells, and at least one.


def read_source(path: Path, sheet: str = "", encoding: str = "") -> InputFile:
    """Read the sheet that is named, or else all that are not hidden."""
    try:
        grids = [grid for grid in _grids(path, sheet, encoding) if grid.lines and (sheet or not grid.is_hidden)]
        if not grids:
            raise file_error(tr('has nothing on the sheet "{sheet}".', sheet=sheet) if sheet else tr("is empty."))
    except JobError as error:
        raise JobError(error.key, f"{path.name} {error.problem}") from None
    return InputFile(path.name, grids)


def is_unchanged_since(path: Path, moment: float) -> bool:
    """Tell whether a file has been neither changed nor replaced since a time."""
    try:
        status = path.stat()
    except OSError:
        return False
    return max(status.st_mtime, status.st_ctime) <= moment


def _grids(path: Path, sheet: str, encoding: str) -> list[CellGrid]:
    data = _bytes_of(path)
    ending = path.suffix.lower()
    if data.startswith((_ZIP, _COMPOUND_FILE)):
        return _read_workbook(data, sheet)
    if ending not in ENDINGS:
        raise file_error(tr("is not a .csv, .tsv, .txt, .xlsx, .xls or .ods file. Save it as one of those."))
    if data and ending not in TEXT_ENDINGS:
        raise file_error(tr("is damaged, or is not an Excel workbook. If it is text, rename it to end in .csv."))
    if sheet:
        raise JobError(("input", "sheet"), tr("is a text file, which has no sheets. Remove this key."))
    return [read_text_file(data, ending, encoding)]


def _read_workbook(data: bytes, sheet: str) -> list[CellGrid]:
    """Read a workbook by its content, whatever its name says. The readers' libraries are slow to load."""
    from spidergui.core.input.workbooks import check_archive

    try:
        if data.startswith(_COMPOUND_FILE):
            from spidergui.core.input.excel_files import read_xls

            return read_xls(data, sheet)
        archive = zipfile.ZipFile(io.BytesIO(data))
        check_archive(archive)
        parts = set(archive.namelist())
        if parts & {"xl/workbook.bin", "Index/Document.iwa"}:
            raise file_error(tr("is a Numbers or binary Excel file. Save it as .xlsx or .csv."))
        if "META-INF/manifest.xml" in parts and "[Content_Types].xml" not in parts:
            from spidergui.core.input.ods_files import read_ods

            return read_ods(archive, sheet)
        from spidergui.core.input.excel_files import read_xlsx

        return read_xlsx(data, sheet)
    except (JobError, ImportError):
        raise
    except Exception as error:  # What a damaged file makes these libraries raise has no common type.
        raise file_error(
            tr("is damaged, or is not an Excel workbook. Open it in Excel and save it as .xlsx.")
        ) from error


def _bytes_of(path: Path) -> bytes:
    try:
        if not path.exists():
            raise file_error(tr("was not found in {parent}.", parent=path.absolute().parent))
        if not path.is_file():  # Opening a pipe would wait for ever.
            raise file_error(tr("is not a file."))
        with path.open("rb") as file:
            data = file.read(limits.INPUT_BYTES + 1)
    except OSError as error:
        raise file_error(
            tr("cannot be read: {cause}. If another program has it open, close it there.", cause=error.strerror)
        ) from None
    if len(data) > limits.INPUT_BYTES:
        raise file_error(
            tr("is larger than the limit of {limit} MB. Split it into several files.", limit=limits.INPUT_BYTES >> 20)
        )
    return data
