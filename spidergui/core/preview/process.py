"""The preview process. Rules run here, so that no page or pattern can freeze the window or outlast its time."""

import gc
from collections.abc import Callable
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from spidergui.core.base.errors import SpiderError, unexpected
from spidergui.core.base.faults import PageError
from spidergui.core.base.processes import Ended, Parent, die_after, leave
from spidergui.core.fetch.samples import Sample
from spidergui.core.job.file import parse_job
from spidergui.core.job.model import Job
from spidergui.core.preview.results import Ancestor, Marks, Preview, PreviewRow, SourceText
from spidergui.core.preview.session import PreviewFocus, PreviewSession
from spidergui.core.read.cleaning.steps import prepare


class Service:
    """The calls that a Previewer makes."""

    _sample: Sample
    _session: PreviewSession
    _job: Job

    def __init__(self) -> None:
        self._focus = PreviewFocus()

    def load(self, sample: Sample, encoding: str) -> None:
        self._sample, self._session = sample, PreviewSession(sample, encoding)

    def use_job(self, text: str, folder: Path) -> None:
        self._job = parse_job(text, self._session.document.url)
        prepare(self._job)
        self._folder = folder

    def source_text(self) -> SourceText:
        return self._session.source_text()

    def glance(self, kind: str, pattern_seconds: float) -> list[PreviewRow] | None:
        return self._session.glance(self._job, kind, pattern_seconds)

    def preview(self, kind: str, pattern_seconds: float) -> Preview:
        self._focus.prepare(self._job, self._folder)
        return self._session.preview(self._job, kind, pattern_seconds, self._focus)

    def ask(self, question: Callable[..., Any], *arguments: Any) -> Any:
        return question(self._job, self._session.document, *arguments)

    def marks(self) -> Marks:
        return self._session.marks()

    def ancestors(self, offset: int) -> list[Ancestor]:
        return self._session.outline.ancestors(offset)


def main() -> None:
    gc.set_threshold(200_000)  # A page's pieces are many and hold no cycles, so the usual pace only wastes time.
    parent, service = Parent(), Service()
    calls: SimpleQueue[tuple[str, tuple[Any, ...], float]] = SimpleQueue()
    parent.listen(lambda call: leave() if isinstance(call, Ended) else calls.put(call))
    while True:
        name, arguments, seconds = calls.get()
        die_after(seconds + 2)
        try:
            reply = getattr(service, name)(*arguments)
        except (SpiderError, PageError) as error:
            reply = error
        except BaseException as error:  # A panic in a Rust library is no Exception.
            reply = unexpected(error)
        die_after(None)
        parent.send([reply])


if __name__ == "__main__":
    main()
