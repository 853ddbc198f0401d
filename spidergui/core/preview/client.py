"""The caller's end of the preview process."""

import re
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from spidergui.core.base import limits
from spidergui.core.base.faults import Cause, Fault, PageError
from spidergui.core.base.processes import Child, Ended
from spidergui.core.base.text import duration
from spidergui.core.base.translation import tr
from spidergui.core.fetch.fetcher import ENDLESS_REDIRECTS
from spidergui.core.fetch.samples import Sample, Sampler
from spidergui.core.job.model import TOP, Job
from spidergui.core.preview.results import Ancestor, Marks, Preview, PreviewRow, SourceText
from spidergui.core.read.document import Document

Rest = ParamSpec("Rest")
Answer = TypeVar("Answer")
_LOADING_SECONDS = 60


class Previewer:
    """Every call waits for its answer, and may raise PageError. Only `interrupt` is for another thread."""

    def __init__(self, job_folder: Path = Path(), pattern_seconds: float = limits.PATTERN_SECONDS) -> None:
        self._pattern_seconds = pattern_seconds
        self.job_folder = job_folder  # What the paths of a topic's examples are relative to.
        self._lock = threading.RLock()
        self._child: Child | None = None
        self._loaded: tuple[Sample, str] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.interrupt()

    def source_text(self, job: Job, sample: Sample) -> SourceText:
        with self._lock:
            self._load(job, sample)
            text: SourceText = self._call("source_text")
            return text

    def glance(self, job: Job, sample: Sample, kind: str) -> list[PreviewRow] | None:
        rows: list[PreviewRow] | None = self._read("glance", job, sample, kind)
        return rows

    def preview(self, job: Job, sample: Sample, kind: str) -> Preview:
        preview: Preview = self._read("preview", job, sample, kind)
        return preview

    def ask(
        self,
        job: Job,
        sample: Sample,
        question: Callable[Concatenate[Job, Document, Rest], Answer],
        *arguments: Rest.args,
        **_: Rest.kwargs,
    ) -> Answer:
        """Call a module's function in the preview process, with the job and the sample's located document."""
        with self._lock:
            self._load(job, sample)
            self._call("use_job", job.text, self.job_folder)
            answer: Answer = self._call("ask", question, *arguments)
            return answer

    def marks(self) -> Marks:
        marks: Marks = self._call("marks")
        return marks

    def ancestors(self, job: Job, sample: Sample, offset: int) -> list[Ancestor]:
        with self._lock:
            self._load(job, sample)
            ancestors: list[Ancestor] = self._call("ancestors", offset)
            return ancestors

    def past_refreshes(self, job: Job, sample: Sample, sampler: Sampler, kind: str = TOP) -> Sample:
        """Return a fetched page or, as the crawl would, the one that its meta refresh leads to."""
        for _ in range(limits.REDIRECTS + 1):
            has_refresh = re.search(rb"(?i)http-equiv\s*=\W*refresh", sample.page.body)
            if not (has_refresh and (forward := self.preview(job, sample, kind).forward)):
                return sample
            sample = sampler.fetch(job, forward, may_be_private=sample.page.private)
        raise PageError(ENDLESS_REDIRECTS)

    def interrupt(self) -> None:
        """End the process, and with it any call. The next call starts another."""
        child, self._child, self._loaded = self._child, None, None
        if child:
            child.kill()

    def _read(self, name: str, job: Job, sample: Sample, kind: str) -> Any:
        with self._lock:
            self._load(job, sample)
            self._call("use_job", job.text, self.job_folder)
            seconds = job.crawl.stall_seconds
            return self._call(name, kind, min(self._pattern_seconds, seconds), seconds=seconds + 1)

    def _load(self, job: Job, sample: Sample) -> None:
        if self._child is None or self._loaded != (sample, job.request.encoding):
            self._child = self._child or Child("spidergui.core.preview.process")
            self._call("load", sample, job.request.encoding)
            self._loaded = sample, job.request.encoding

    def _call(self, name: str, *arguments: Any, seconds: float = _LOADING_SECONDS) -> Any:
        with self._lock:
            reply: Any = Ended()
            if child := self._child:
                child.send((name, arguments, seconds))
                reply = child.receive(seconds)
            if reply is None or isinstance(reply, Ended):
                self.interrupt()
                what = (
                    tr("Reading the page was given up after {time}.", time=duration(seconds))
                    if reply is None
                    else tr("Reading the page ended the preview process.")
                )
                raise PageError(Fault(Cause.HANG, what))
            if isinstance(reply[0], Exception):
                raise reply[0]
            return reply[0]
