"""Makes the names of the files that a job saves, safe for every system."""

import re
import unicodedata
from collections.abc import Mapping
from pathlib import PurePosixPath

from spidergui.core.base.cells import Value, as_text
from spidergui.core.job import templates

_LONGEST_NAME = 120  # In bytes. A few folders of this length still fit the paths of most Windows programs.
_ENDING = re.compile(r"(?:\.tar)?\.[A-Za-z0-9]{1,10}$")


def path_for(template: str, cells: Mapping[str, Value], file_name: str) -> PurePosixPath:
    """Fill a rule's `save_as`. Only the template's own slashes make folders."""
    own = {"filename": file_name, "ext": _split(file_name)[1].removeprefix(".")}

    def value_of(field: str) -> str:
        return own[field] if field in own else as_text(cells.get(field, ""))

    return PurePosixPath(*(_safe(templates.fill_fields(part, value_of)) for part in template.split("/")))


def with_mark(name: str, mark: str) -> str:
    """Return a file name with a mark before its extension, such as report-2.pdf."""
    stem, ending = _split(name)
    return f"{stem}-{mark}{ending}"


def _safe(name: str) -> str:
    """Return a name that every system accepts, without invisible characters."""
    from pathvalidate import sanitize_filename  # Only for jobs with downloads.

    characters = unicodedata.normalize("NFC", name)
    visible = "".join(character for character in characters if unicodedata.category(character) not in ("Cf", "Cs"))
    # A leading dot would hide the file, or make it the settings of some program.
    stem, ending = _split(" ".join(visible.split()).strip(". "))
    stem = stem.encode()[: _LONGEST_NAME - len(ending)].decode(errors="ignore")
    return sanitize_filename(stem + ending, replacement_text="_", platform="universal").strip(". ") or "_"


def _split(name: str) -> tuple[str, str]:
    ending = _ENDING.search(name[-20:])
    return (name[: -len(ending[0])], ending[0]) if ending else (name, "")
