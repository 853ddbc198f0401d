"""Atomic file writes, and a test of whether two paths name the same file."""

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


def may_be_same_file(path: Path, other: Path) -> bool:
    """Tell whether two paths could name one file, even one that is not there yet. Neither is opened.

    Many file systems ignore letter case and how an accent is encoded.
    """
    with suppress(OSError):
        if path.samefile(other):
            return True
    first, second = (unicodedata.normalize("NFC", os.path.realpath(name)).casefold() for name in (path, other))
    return first == second


def replacing(path: Path, encoding: str = "utf-8") -> AbstractContextManager[TextIO]:
    """Yield a text file that replaces `path` only once it is complete."""
    return cast(AbstractContextManager[TextIO], _replacing(path, "x", encoding=encoding, newline=""))


def replacing_bytes(path: Path) -> AbstractContextManager[BinaryIO]:
    """Yield a binary file that replaces `path` only once it is complete."""
    return cast(AbstractContextManager[BinaryIO], _replacing(path, "xb"))


@contextmanager
def _replacing(path: Path, mode: str, **options: Any) -> Iterator[IO[Any]]:
    target = path.resolve()
    temporary = target.with_name(f".spidergui-{secrets.token_hex(4)}.part")
    try:
        with temporary.open(mode, **options) as file:
            if target.exists():
                shutil.copymode(target, temporary)
            yield file
            file.flush()
            os.fsync(file.fileno())
        _move(temporary, target)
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
            if sys.platform == "win32":  # It cannot delete a file that was given a read-only mode.
                temporary.chmod(0o600)
            temporary.unlink()


def _move(temporary: Path, target: Path) -> None:
    """Rename a file over another, with retries on Windows.

    Windows refuses while either file is open, as it briefly is in a virus scanner or our own file watcher.
    """
    for _ in range(10 if sys.platform == "win32" else 0):
        with suppress(PermissionError):
            temporary.replace(target)
            return
        time.sleep(0.03)
    temporary.replace(target)
