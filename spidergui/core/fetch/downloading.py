"""Streaming a reply into a file, which has no name of its own until a row gives it one."""

import hashlib
import mimetypes
import os
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from email.message import Message
from email.utils import collapse_rfc2231_value
from pathlib import Path
from urllib.parse import unquote_to_bytes, urlsplit

from urllib3 import BaseHTTPResponse
from w3lib.encoding import html_to_unicode

from spidergui.core import limits
from spidergui.core.attachments import PART, Attachment, disk_fault
from spidergui.core.faults import Cause, Fault, PageError
from spidergui.core.fetch import bodies
from spidergui.core.fetch.file_types import SNIFFED_BYTES, WEB_PAGE, check_content
from spidergui.core.fetch.line import RequestHandle
from spidergui.core.language import tr

_CHUNK = 2**20


def receive_file(
    reply: BaseHTTPResponse, url: str, line: RequestHandle, arrivals: Path, *, may_be_page: bool
) -> Attachment:
    """Leave the file in the folder of arrivals, under its digest."""
    content_type = reply.headers.get("Content-Type", "").lower()
    if "html" in content_type and "Content-Disposition" not in reply.headers and not may_be_page:
        raise PageError(WEB_PAGE)
    _check_size(reply.length_remaining or 0)
    name, digest, size, counted = file_name(reply, url), hashlib.sha256(), 0, 0
    draft, checked_at = arrivals / f"{secrets.token_hex(8)}{PART}", time.monotonic()
    # Some servers call an archive's own packing an encoding. Browsers save it packed all the same.
    is_archive = name.lower().endswith((".gz", ".tgz"))
    beginning = b""
    try:
        with _on_disk():
            arrivals.mkdir(exist_ok=True)
            file = draft.open("xb")
        with file:
            for chunk in bodies.stream_body(reply, _CHUNK, unpack=not is_archive):
                _check_size(size := size + len(chunk))
                digest.update(chunk)
                beginning += chunk[: SNIFFED_BYTES - len(beginning)]
                with _on_disk():
                    file.write(chunk)
                if size - counted >= limits.FILE_BYTES_A_SECOND * ((now := time.monotonic()) - checked_at):
                    line.progressed_at = checked_at = now
                    counted = size
            line.check_not_aborted()
            check_content(beginning, content_type, [name, urlsplit(url).path], may_be_page=may_be_page)
            line.step = "disk"
            with _on_disk():
                file.flush()
                os.fsync(file.fileno())
        with _on_disk():
            if not (whole := arrivals / digest.hexdigest()).exists():  # Windows cannot replace one that is open.
                draft.replace(whole)
    finally:
        with suppress(OSError):
            draft.unlink()
    return Attachment(name, size, digest.hexdigest())


def file_name(reply: BaseHTTPResponse, url: str) -> str:
    """Return the name that the server gives a file. It is not yet safe to use."""
    message = Message()
    message["Content-Disposition"] = reply.headers.get("Content-Disposition", "")
    given = [value for key, value in message.get_params([], "Content-Disposition") if key.lower() == "filename"]
    # RFC 6266: filename*, which comes as a tuple, goes before filename.
    if extended := next((value for value in given if isinstance(value, tuple)), None):
        name = collapse_rfc2231_value(extended)
    else:
        written = next(filter(None, given), "") or urlsplit(url).path.rpartition("/")[2]
        name = html_to_unicode(None, unquote_to_bytes(written.encode("latin-1", "replace")), url=url)[1]
    name = name.replace("\\", "/").rpartition("/")[2].strip() or "file"
    media_type = reply.headers.get("Content-Type", "").partition(";")[0].strip().lower()
    ending = "" if media_type == "application/octet-stream" else mimetypes.guess_extension(media_type) or ""
    stem, dot, own_ending = name.rpartition(".")
    if ending and not given and own_ending.lower() in ("php", "asp", "aspx", "ashx", "jsp", "do", "action", "cgi"):
        return stem + ending
    return name if dot else name + ending


def _check_size(size: int) -> None:
    if size > limits.FILE_BYTES:
        raise PageError(
            Fault(Cause.LIMIT, tr("The file is larger than the limit of {limit} GB.", limit=limits.FILE_BYTES >> 30))
        )


@contextmanager
def _on_disk() -> Iterator[None]:
    """Tell the disk's faults from the network's, which are OSErrors too."""
    try:
        yield
    except OSError as error:
        raise PageError(disk_fault(error)) from None
