"""A topic's example pages, from folders, files and URLs."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from spidergui.core.base import limits, urls
from spidergui.core.base.errors import JobError, SpiderError
from spidergui.core.base.faults import PageError
from spidergui.core.base.request import Request
from spidergui.core.base.translation import tr
from spidergui.core.fetch.samples import Sampler, saved_sample
from spidergui.core.job.model import Job
from spidergui.core.read.document import Document
from spidergui.core.topic.observation import page_vector
from spidergui.core.topic.terms import Vector, terms_of, vector_of

_PAGE_ENDINGS, _TEXT_ENDINGS = (".html", ".htm", ".xhtml", ""), (".txt", ".md")


class Example(NamedTuple):
    is_relevant: bool
    topic: str  # Its folder, where there are several of relevant examples.
    vector: Vector


def load_examples(job: Job, job_folder: Path) -> list[Example]:
    folders = [entry for entry in job.topic.relevant if not _is_url(entry) and _path(job_folder, entry).is_dir()]
    names = [_path(job_folder, entry).resolve().name for entry in folders]
    topics = (
        dict(zip(folders, names if len(set(names)) == len(names) else folders, strict=True)) if len(folders) > 1 else {}
    )
    sampler, examples = Sampler(), []
    for key, entries in (("relevant", job.topic.relevant), ("irrelevant", job.topic.irrelevant)):
        for entry in entries:
            try:
                vectors = [vector for vector in _vectors(job, job_folder, entry, sampler) if vector]
            except (PageError, SpiderError, OSError, ValueError) as error:
                raise JobError(
                    ("topic", key), tr('the example "{entry}" cannot be used. {error}', entry=entry, error=error)
                ) from None
            if not vectors:
                raise JobError(
                    ("topic", key), tr('"{entry}" holds no text. Examples are .html, .txt or .md files.', entry=entry)
                )
            examples += [
                Example(key == "relevant", topics.get(entry, "") if key == "relevant" else "", one) for one in vectors
            ]
    return examples


def _is_url(entry: str) -> bool:
    return urls.is_web(entry.lower())


def _path(job_folder: Path, entry: str) -> Path:
    return job_folder / entry.replace("\\", "/")  # The job may have been written on Windows.


def _vectors(job: Job, job_folder: Path, entry: str, sampler: Sampler) -> Iterator[Vector]:
    if _is_url(entry):
        yield page_vector(Document(sampler.fetch(job, Request(urls.from_typed(entry))).page, job.request.encoding))
        time.sleep(job.crawl.delay_seconds)
        return
    path = _path(job_folder, entry)
    if not path.exists():
        raise SpiderError(tr("There is no such file or folder as {path}.", path=path))
    files = list(_files_in(path)) if path.is_dir() else [path]
    if len(files) > limits.EXAMPLES_IN_FOLDER:
        raise SpiderError(tr("It has more than the limit of {limit:,} files.", limit=limits.EXAMPLES_IN_FOLDER))
    for file in files:
        if file.suffix.lower() not in (*_PAGE_ENDINGS, *_TEXT_ENDINGS):
            raise SpiderError(
                tr("{name} is no .html, .txt or .md file. Save it as one, or move it away.", name=file.name)
            )
        document = Document(saved_sample(file, Request(job.first_url)).page)
        yield vector_of(terms_of(document.text)) if file.suffix.lower() in _TEXT_ENDINGS else page_vector(document)


def _files_in(folder: Path) -> Iterator[Path]:
    """Leave out what systems and browsers put beside saved pages."""
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.name.lower() in ("thumbs.db", "desktop.ini"):
            continue
        if not path.is_dir():
            yield path
        elif not path.is_symlink() and not path.name.endswith(("_files", ".files")):
            yield from _files_in(path)
