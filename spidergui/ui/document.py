"""The job that the window has open: its text, its file, its input's file and its undo history."""

import re
import shutil
import tempfile
import weakref
from collections.abc import Mapping
from functools import cached_property
from hashlib import blake2b
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from spidergui.core.base.errors import JobError, SpiderError
from spidergui.core.base.files import replacing
from spidergui.core.base.request import Request
from spidergui.core.base.translation import tr
from spidergui.core.base.urls import NO_START
from spidergui.core.input.requests import InputTable
from spidergui.core.job import editing
from spidergui.core.job.file import parse_job, parse_toml, store_path
from spidergui.core.job.model import Job
from spidergui.core.job.settings import SECTIONS
from spidergui.core.job.validation import Key

# Named by their contents, so that one paste never replaces another, and undo finds the earlier one.
_PASTED = re.compile(r"pasted-[0-9a-f]{8}\.(?:txt|tsv)")


class InputLocation:
    def __init__(self) -> None:
        self._folders: dict[str, Path] = {}  # Where each file of pasted rows was last seen.

    @cached_property
    def _scratch(self) -> Path:
        folder = tempfile.mkdtemp(prefix="spidergui-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        return Path(folder)

    def keep_pasted(self, text: str) -> Path:
        data, ending = text.encode("utf-8-sig", "replace"), ".tsv" if "\t" in text else ".txt"
        path = self._scratch / f"pasted-{blake2b(data, digest_size=4).hexdigest()}{ending}"
        path.write_bytes(data)
        self._folders[path.name] = path.parent
        return path

    def folder_of(self, file: str, job_folder: Path) -> Path:
        return self._folders[file] if file in self._folders and not (job_folder / file).exists() else job_folder

    def spelled(self, path: Path, job_folder: Path) -> str:
        """Return what a job calls a file."""
        if self._folders.get(path.name) == path.parent:
            return path.name
        path, job_folder = path.parent.resolve() / path.name, job_folder.resolve()
        return (path.relative_to(job_folder) if path.is_relative_to(job_folder) else path).as_posix()

    def relocated(self, text: str, old: Path, new: Path) -> str:
        """Return a job's text as it must be in another folder, to mean the same file."""
        file = _file_in(text) if old != new else ""
        if not file or file in self._folders or (spelled := self.spelled(old / file, new)) == file:
            return text
        return editing.with_values(text, {("input", "file"): spelled})

    def carry(self, text: str, old: Path, new: Path, *, copy: bool) -> str:
        """Get a job ready to be saved. Pasted rows go with it, and the user's own file stays where they keep it."""
        file = _file_in(text)
        source, target = self.folder_of(file, old) / file, new / file
        travels = _PASTED.fullmatch(file) or (copy and Path(file).name == file)
        if travels and source.is_file():
            try:
                data = source.read_bytes()
                if target.exists() and target.read_bytes() != data and source != target:
                    raise SpiderError(
                        tr("{new} has another {file} already. Save the job in another folder.", new=new, file=file)
                    )
                if not target.exists():
                    (draft := target.with_name(f".{file}.part")).write_bytes(data)
                    draft.replace(target)
            except OSError as error:
                raise SpiderError(
                    tr(
                        "{target} could not be written: {cause}. Nothing was changed.",
                        target=target,
                        cause=error.strerror,
                    )
                ) from None
            if not _PASTED.fullmatch(file):
                return text
            self._folders[file] = source.parent
        return self.relocated(text, old, new)


def _file_in(text: str) -> str:
    try:
        source = parse_toml(text).get("input")
    except JobError:
        return ""
    file = source.get("file") if isinstance(source, dict) else None
    return file.strip() if isinstance(file, str) else ""


class JobDocument(QObject):
    changed = Signal()
    opened = Signal()  # Another job, or the same under another name.
    input_read = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.history = QUndoStack(self)
        self.path: Path | None = None
        self.text = self._saved_text = editing.NEW_JOB
        self.data: dict[str, Any] = {}
        self.job: Job | None = None  # None while the text has an error.
        self.error: JobError | None = None
        self.fits_forms = True
        self.whereabouts = InputLocation()
        self.input_table: InputTable | None = None  # None without an input, while it is being read, and on a fault.
        self.input_fault: JobError | None = None
        self.last_good = parse_job(self.text, NO_START)
        self.show_text(self.text)

    @property
    def store(self) -> Path | None:
        return store_path(self.path) if self.path else None

    @property
    def folder(self) -> Path:
        return self.path.parent if self.path else Path.home()

    @property
    def input_folder(self) -> Path:
        """What the input's file is relative to. Pasted rows come beside the job only when it is saved."""
        return self.whereabouts.folder_of(self.last_good.input.file, self.folder)

    @property
    def first_request(self) -> Request:
        job = self.last_good
        return next(self.input_table.requests()) if self.input_table else job.start_request(job.first_url)

    def start_request(self, url: str) -> Request:
        """Return how to ask for a start page. An input's row has values of its own in a body."""
        return self.first_request.with_url(url)

    def with_names_free(self, text: str) -> str:
        """Keep proposed columns from being called like the input's."""
        return editing.with_names_free(text, self.input_table.columns) if self.input_table else text

    def note_input(self, table: InputTable | None, fault: JobError | None = None) -> None:
        self.input_table, self.input_fault = table, fault
        self.input_read.emit()

    @property
    def is_modified(self) -> bool:
        return self.text != self._saved_text

    @property
    def rules(self) -> dict[str, dict[str, Any]]:
        return self.data.get("rules", {}) if self.fits_forms else {}

    def value(self, *key: str) -> Any:
        found: Any = self.data
        for name in key:
            found = found.get(name) if isinstance(found, dict) else None
        return found

    def open(self, text: str = editing.NEW_JOB, path: Path | None = None) -> None:
        self.history.clear()
        self.path, self._saved_text = path, text
        self.input_table = self.input_fault = None
        self.last_good = parse_job(editing.NEW_JOB, NO_START)
        self.show_text(text)
        self.opened.emit()

    def save(self, path: Path, *, copy_input: bool = False) -> None:
        text = self.whereabouts.carry(self.text, self.folder, path.parent, copy=copy_input)
        with replacing(path) as file:
            file.write(text)
        self.path, self._saved_text = path, text
        if text == self.text:
            self.changed.emit()
        else:
            self.show_text(text)

    def set(self, name: str, changes: Mapping[Key, Any], typing_in: object = None) -> None:
        self.edit(name, editing.with_values(self.text, changes), typing_in)

    def edit(self, name: str, text: str, typing_in: object = None) -> None:
        """Change the text. Keystrokes in one field are undone together."""
        if text != self.text:
            self.history.push(_Edit(self, name, text, typing_in))

    def show_text(self, text: str) -> None:
        self.text, self.data, self.fits_forms = text, {}, False
        try:
            self.data = parse_toml(text)
            tables = [self.data.get(name, {}) for name in (*SECTIONS, "clean", "records", "rules")]
            self.fits_forms = _are_tables(tables) and _are_tables(list(tables[-1].values()))
            self.job = self.last_good = parse_job(text, NO_START)
            self.error = None
        except JobError as error:
            self.job, self.error = None, error
        self.changed.emit()


def _are_tables(values: list[Any]) -> bool:
    return all(isinstance(value, dict) for value in values)


class _Edit(QUndoCommand):
    def __init__(self, document: JobDocument, name: str, text: str, typing_in: object) -> None:
        super().__init__(name)
        self._document = document
        self._before, self._after = document.text, text
        self._typing_in = typing_in
        self._folder = document.folder

    def id(self) -> int:
        return -1 if self._typing_in is None else 1

    def mergeWith(self, other: QUndoCommand) -> bool:
        if not isinstance(other, _Edit) or (other._typing_in, other._folder) != (self._typing_in, self._folder):
            return False
        self._after = other._after
        return True

    def redo(self) -> None:
        self._show(self._after)

    def undo(self) -> None:
        self._show(self._before)

    def _show(self, text: str) -> None:
        """The job may have been saved to another folder since."""
        document = self._document
        document.show_text(document.whereabouts.relocated(text, self._folder, document.folder))
