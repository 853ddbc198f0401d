"""Names for downloaded files that every system takes, whatever a page or a server has put into them."""

import re
import unicodedata
from collections.abc import Mapping
from pathlib import PurePosixPath

from spidergui.core.job import templates
from spidergui.core.table import Value, as_text

_LONGEST_NAME = 120  # In bytes. A few folders of this length still fit the paths of most Windows programs.
_ENDING = re.compile(r"(?:\.tar)?\.[A-Za-z0-9]{1,10}$")


def path_for(template: str, cells: Mapping[str, Value], file_name: str) -> PurePosixPath:
    """Fill a rule's `save_as`. Only the template's own slashes make folders."""
    own = {"filename": file_name, "ext": _split(file_name)[1].removeprefix(".")}

    def value_of(field: str) -> str:
        return own[field] if field in own else as_text(cells.get(field, ""))

    return PurePosixPath(*(_safe(templates.filled(part, value_of)) for part in template.split("/")))


def with_mark(name: str, mark: str) -> str:
    stem, ending = _split(name)
    return f"{stem}-{mark}{ending}"


def _safe(name: str) -> str:
    from pathvalidate import sanitize_filename

    unseen = "Cf", "Cs"  # no-tr
    seen = "".join(one for one in unicodedata.normalize("NFC", name) if unicodedata.category(one) not in unseen)
    # A leading dot would hide the file, or make it the settings of some program.
    stem, ending = _split(" ".join(seen.split()).strip(". "))
    stem = stem.encode()[: _LONGEST_NAME - len(ending)].decode(errors="ignore")
    return sanitize_filename(stem + ending, replacement_text="_", platform="universal").strip(". ") or "_"


def _split(name: str) -> tuple[str, str]:
    ending = _ENDING.search(name[-20:])
    return (name[: -len(ending[0])], ending[0]) if ending else (name, "")
