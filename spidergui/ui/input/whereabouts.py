"""Keeping a job and its input's file together while the job is unsaved, and when it moves."""

import re
import shutil
import tempfile
import weakref
from functools import cached_property
from hashlib import blake2b
from pathlib import Path

from spidergui.core.errors import JobError, SpiderError
from spidergui.core.job import editing
from spidergui.core.job.file import parse_toml
from spidergui.core.language import tr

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
