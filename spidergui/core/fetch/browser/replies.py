"""The site's replies to a pager's clicks, which tell the end of a list from a page that failed to come."""

from collections import deque
from urllib.parse import urlsplit

from spidergui.core.base.faults import Cause, Fault, PageError
from spidergui.core.base.page import Page
from spidergui.core.base.text import printable, shortened
from spidergui.core.base.translation import tr
from spidergui.core.job.model import Job
from spidergui.core.read import markup
from spidergui.core.read.document import Document
from spidergui.core.read.layout import without_numbers
from spidergui.core.read.refusals import NO_RESULTS, check_rowless_reply, summary_of, unusual_statuses

_KEPT = 20
_LONGER_THAN_A_VALUE = 100


class Replies:
    """The latest replies that a page's scripts have had from their own site."""

    def __init__(self) -> None:
        self._earlier: deque[Page] = deque(maxlen=_KEPT)
        self._since_click: deque[Page] = deque(maxlen=_KEPT)
        self._source: str | None = None  # The path that brought the last page, which is empty if none did.

    def add(self, reply: Page) -> None:
        self._since_click.append(reply)

    def begin_click(self) -> None:
        self._earlier.extend(self._since_click.copy())
        self._since_click.clear()

    def note_new_rows(self) -> None:
        """Remember what brought them, so that a counter of visits is not taken for it later."""
        reply = max(self._since_click.copy(), key=_size, default=None)
        self._source = _path_of(reply) if reply else ""

    def check_end(self, job: Job) -> None:
        """Raise PageError if a click that brought no rows had a reply that does not show the end of the list."""
        replies = (reply for reply in self._since_click.copy() if self._source in (None, _path_of(reply)))
        if (reply := max(replies, key=_size, default=None)) is None:
            return
        document = Document(reply)
        check_rowless_reply(job, document, [])
        earlier = [Document(other) for other in self._earlier if _path_of(other) == _path_of(reply)]
        # A site may answer with its last page again.
        if not _is_empty(document, earlier) and _content_of(document) not in map(_content_of, earlier):
            words = printable(shortened(_text_of(document), 200))
            reason = tr("Next brought no new rows, and the site answered: {reply}", reply=words)
            raise PageError(Fault(Cause.API, reason, retry=self._source is not None))


def _size(reply: Page) -> int:
    return len(reply.body)


def _path_of(reply: Page) -> str:
    return without_numbers(urlsplit(reply.url).path)


def _text_of(document: Document) -> str:
    return document.text if document.json else markup.visible_text(document.text)


def _values_in(value: object) -> list[object]:
    """Return the lists and plain values of a JSON reply."""
    if isinstance(value, dict) and value:
        return [inner for outer in value.values() for inner in _values_in(outer)]
    return [value]


def _may_be_records(value: object) -> bool:
    return bool(value) and (isinstance(value, list) or len(str(value)) > _LONGER_THAN_A_VALUE)


def _content_of(document: Document) -> str:
    """Return a reply's records, without the time or the page number that it may have beside them."""
    if not document.json:
        return without_numbers(_text_of(document))
    return str(list(filter(_may_be_records, _values_in(document.json.value))))


def _is_empty(document: Document, earlier: list[Document]) -> bool:
    """Tell whether a reply says that there is nothing, or has an empty place for its records."""
    text = _text_of(document)
    if not text.strip() or NO_RESULTS.search(text):
        return True
    if not document.json:
        return "<th" in document.text and "<td" not in document.text
    statuses = unusual_statuses(document.json.value)
    if statuses and all(statuses != unusual_statuses(summary_of(other)) for other in earlier):
        return False
    values = _values_in(document.json.value)
    return not (all(values) or any(map(_may_be_records, values)))
