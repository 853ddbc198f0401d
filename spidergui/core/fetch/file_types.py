"""Checking that a download is what its name says, and not a message that came in its place."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from spidergui.core.faults import Cause, Fault, PageError
from spidergui.core.language import tr
from spidergui.core.wording import printable, shortened

SNIFFED_BYTES = 1445  # As in the WHATWG's MIME Sniffing, which also names the bytes that no text has.
WEB_PAGE = Fault(Cause.BODY, tr("The server sent a web page in place of the file."))
_NOTHING = Fault(Cause.BODY, tr("The server sent nothing in place of the file."), retry=True)
_BINARY_BYTE = re.compile(rb"[\x00-\x08\x0b\x0e-\x1a\x1c-\x1f]")
_BINARY = set(
    "pdf docx xlsx xlsm pptx ppt odt ods odp ofd epub zip rar 7z gz tgz bz2 xz exe msi apk"  # no-tr
    " jpg jpeg png gif webp avif bmp tif tiff mp3 m4a wav ogg mp4 mov avi webm".split()
)
_PLAIN = {"csv", "tsv", "txt"}
_OFFICE = {"doc", "xls"}  # Many sites export HTML, RTF or tab-separated text under these names, and Office opens it.
_PAGE = re.compile(r"\s*+(?:<\?xml[^>]*+>\s*+)?<(?:!doctype html|html|head|body|script|meta)\b", re.IGNORECASE)
_JSON_OBJECT = re.compile(r'\s*+\{\s*+"')
_MESSAGE = re.compile(r"^\s*+[<\[{]|(?:\S++\s++){3}\S|error|denied|forbidden|expired|invalid|not found|[一-鿿]", re.I)


def check_content(beginning: bytes, content_type: str, names: Sequence[str], *, may_be_page: bool) -> None:
    """Raise PageError unless a file that begins so can be of the type that the first name with a known ending says."""
    if not beginning:
        raise PageError(_NOTHING)
    endings = (PurePosixPath(name).suffix.lower().removeprefix(".") for name in names)
    ending = next((one for one in endings if one in _BINARY | _PLAIN | _OFFICE), "")
    if not ending or b"%PDF" in beginning or _BINARY_BYTE.search(beginning):
        return
    text = beginning.decode("utf-8-sig", "replace")
    if _PAGE.match(text) and not may_be_page and not (ending in _OFFICE and _is_office_html(text, len(beginning))):
        raise PageError(WEB_PAGE)
    if ending in _BINARY:
        is_message = content_type.startswith("text/") or bool(_MESSAGE.search(text))
    else:
        is_message = bool(_JSON_OBJECT.match(text)) and (ending != "txt" or "json" in content_type)
    if is_message and not (may_be_page and _PAGE.match(text)):
        message = printable(shortened(" ".join(text.split()), 120))
        reason = tr("The server sent a message in place of the file: {message}", message=message)
        raise PageError(Fault(Cause.BODY, reason, retry=True))


def _is_office_html(text: str, size: int) -> bool:
    return size == SNIFFED_BYTES or "<table" in text.lower() or "office" in text.lower()
