"""Where on its page a cell came from."""

from spidergui.core.job.model import Job
from spidergui.core.preview.result import Span
from spidergui.core.read.document import Document
from spidergui.core.read.memo import Memo
from spidergui.core.read.reading import Trace, read_page
from spidergui.core.read.watch import ReadBudget


def locate_cell(job: Job, document: Document, kind: str, row: int, column: str) -> tuple[str, Span | None]:
    """Return the page's text and the cell's place in it. Rules give the same rows every time, so none is stored."""
    trace = Trace(Memo())
    if column:
        read_page(job, document, [kind], ReadBudget(), discover=False, trace=trace)
    piece = trace.pieces[row].get(column) if row < len(trace.pieces) else None
    return document.text, piece.place() if piece else None
