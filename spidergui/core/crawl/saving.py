"""Giving a file that has arrived its name in the job's folder. No file that is there is ever replaced."""

import hashlib
import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath

from spidergui.core.attachments import PART, Attachment, arrivals_of
from spidergui.core.file_names import path_for, with_mark
from spidergui.core.language import tr
from spidergui.core.store.database import Store
from spidergui.core.table import Value


class FileStore:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._folder = store.path.parent.resolve()
        self._arrivals = arrivals_of(store.path)

    def source_of(self, file: Attachment) -> Path | None:
        """Return where the file's bytes are, unless all copies have since been moved or changed."""
        if (arrived := self._arrivals / file.digest).is_file():
            return arrived
        saved = self._store.sql("SELECT path FROM saved_file WHERE digest = ?", file.digest)
        return next((self._folder / path for (path,) in saved if self._holds(PurePosixPath(path), file)), None)

    def save(self, file: Attachment, source: Path, template: str, cells: Mapping[str, Value]) -> str:
        """Return the file's path from the job's folder, or raise OSError."""
        wanted = path_for(template, cells, file.name)
        folder = self._make_folders(wanted.parent)
        # Marked by its content and not by a count, a file has the same name in every run.
        for name in (wanted.name, with_mark(wanted.name, file.digest[:8]), with_mark(wanted.name, file.digest)):
            path = folder / name
            if not self._is_reserved(path) and (self._holds(path, file) or self._put(source, self._folder / path)):
                self._store.sql(
                    "REPLACE INTO saved_file (path, digest, modified_ns) VALUES (?, ?, ?)",
                    *(str(path), file.digest, (self._folder / path).stat().st_mtime_ns),
                )
                (self._arrivals / file.digest).unlink(missing_ok=True)
                return str(path)
        raise FileExistsError(0, tr("other files have taken the name {wanted}", wanted=wanted))

    def _make_folders(self, wanted: PurePosixPath) -> PurePosixPath:
        made = PurePosixPath()
        for name in wanted.parts:
            path = self._folder / made / name
            is_taken = self._is_reserved(made / name) or (os.path.lexists(path) and not path.is_dir())
            made /= f"{name}-files" if is_taken else name
            if not (self._folder / made).resolve().is_relative_to(self._folder):
                raise PermissionError(0, tr("{made} is a link that leads out of the job's folder", made=made))
            (self._folder / made).mkdir(exist_ok=True)
        return made

    def _is_reserved(self, path: PurePosixPath) -> bool:
        """SQLite would take a file with such a name for a journal of the store beside it."""
        return path.name.lower().endswith((".db-wal", ".db-shm", ".db-journal", ".db-lock"))

    def _holds(self, path: PurePosixPath, file: Attachment) -> bool:
        with suppress(OSError):
            found = (self._folder / path).lstat()
            if found.st_size != file.size:
                return False
            known = self._store.sql("SELECT digest, modified_ns FROM saved_file WHERE path = ?", str(path)).fetchone()
            if known and known[1] == found.st_mtime_ns:
                return bool(known[0] == file.digest)
            with (self._folder / path).open("rb") as content:
                return hashlib.file_digest(content, "sha256").hexdigest() == file.digest
        return False

    def _put(self, source: Path, target: Path) -> bool:
        """Return False if the name is taken."""
        if os.path.lexists(target):
            return False
        if source.parent != self._arrivals:  # It has a name already, under which it must stay.
            self._arrivals.mkdir(exist_ok=True)
            source = shutil.copyfile(source, self._arrivals / f"copy{PART}")
        try:
            target.hardlink_to(source)  # Unlike a rename, this fails if the name has just been taken.
        except FileExistsError:
            return False
        except OSError:  # Not every disk has links.
            source.rename(target)
        source.unlink(missing_ok=True)
        return True


def clear_arrivals(store_path: Path, *, only_halves: bool) -> None:
    """Whole files may still be waiting for their rows, while a run can go on."""
    arrivals = arrivals_of(store_path)
    with suppress(OSError):
        for path in arrivals.iterdir():
            if path.suffix == PART or not only_halves:
                path.unlink()
        arrivals.rmdir()
