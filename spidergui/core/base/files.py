"""Files that ship with the program, telling files apart, and writing a file all or nothing."""

import os
import secrets
import shutil
import sys
import time
import unicodedata
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import IO, Any, BinaryIO, TextIO, cast

from spidergui.core.base.errors import SpiderError
from spidergui.core.base.translation import tr

_PACKAGE = Path(__file__).parents[2]
# A wheel holds the folder inside the package; a checkout holds it beside.
RESOURCES = _PACKAGE / "resources" if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent / "resources"


def may_be_same_file(one: Path, other: Path) -> bool:
    """Tell whether two paths could name one file, even one that is not there yet. Neither is opened.

    Many file systems ignore letter case and how an accent is encoded.
    """
    with suppress(OSError):
        if one.samefile(other):
            return True
    first, second = (unicodedata.normalize("NFC", os.path.realpath(path)).casefold() for path in (one, other))
    return first == second


def replacing(path: Path, encoding: str = "utf-8") -> AbstractContextManager[TextIO]:
    """Yield a file that takes the place of `path` only once it is complete."""
    return cast(AbstractContextManager[TextIO], _replacing(path, "x", encoding=encoding, newline=""))


def replacing_bytes(path: Path) -> AbstractContextManager[BinaryIO]:
    return cast(AbstractContextManager[BinaryIO], _replacing(path, "xb"))


@contextmanager
def _replacing(path: Path, mode: str, **options: Any) -> Iterator[IO[Any]]:
    target = path.resolve()
    draft = target.with_name(f".spidergui-{secrets.token_hex(4)}.part")
    try:
        with draft.open(mode, **options) as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        _move(draft, target)
    except OSError as error:
        advice = tr(" If it is open in another program, close it there.") if isinstance(error, PermissionError) else ""
        raise SpiderError(
            tr(
                "{path} could not be written: {cause}. Nothing was changed.{advice}",
                path=path,
                cause=error.strerror,
                advice=advice,
            )
        ) from error
    finally:
        with suppress(OSError):
            if sys.platform == "win32":  # It cannot delete a draft that took on a read-only mode.
                draft.chmod(0o600)
            draft.unlink()


def _move(draft: Path, target: Path) -> None:
    """Windows refuses while either file is open, as it is for a moment to a virus scanner or to our own watcher."""
    for _ in range(10 if sys.platform == "win32" else 0):
        with suppress(PermissionError):
            draft.replace(target)
            return
        time.sleep(0.03)
    draft.replace(target)
