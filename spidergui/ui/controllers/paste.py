"""Taking a pasted request or address into the open job, and its secrets into the keyring."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtWidgets import QWidget

from spidergui.core.base.errors import UsageError
from spidergui.core.base.translation import tr
from spidergui.core.base.urls import NO_START
from spidergui.core.curl.conversion import RequestEdits, adopt, is_sent_by, read_curl, renew
from spidergui.core.job.secret_fields import extract_url_keys
from spidergui.core.job.validation import Key
from spidergui.ui.background import in_thread
from spidergui.ui.document import JobDocument
from spidergui.ui.widgets import dialogs

_RENEW, _REPLACE = tr("Only Renew the Secrets"), tr("Replace the Request")


async def paste_request(parent: QWidget, document: JobDocument, command: str) -> RequestEdits | None:
    """Apply a cURL command to the job as one step that can be undone. Return None if the user cancels."""
    pasted = await in_thread(lambda: read_curl(command))
    if not document.fits_forms:
        raise UsageError(tr("Fix this first. {error}", error=document.error))
    job = document.last_good
    may_renew = bool(pasted.hidden) and pasted.origin in job.origins and document.job is not None
    only_renews = may_renew and is_sent_by(pasted, job)
    has_own_request = job.input.file or (document.rules and job.first_url != NO_START) or len(job.start) > 1
    if has_own_request and not only_renews:
        what = tr("method, fields and headers") if job.input.file else tr("start address, fields and headers")
        question = tr(
            "The job makes a different request. Replace its {what} with those of the pasted request?", what=what
        )
        answers = (_RENEW, _REPLACE) if may_renew else (_REPLACE,)
        answer = await dialogs.ask(parent, question, *answers)
        if answer is None:
            return None
        only_renews = answer == _RENEW
    adopted = await in_thread(partial(renew if only_renews else adopt, pasted, document.text))
    document.edit(tr("Paste as cURL"), adopted.applied_to(document.text))
    return adopted


class StoredKeys(NamedTuple):
    """The outcome of moving the API keys in some addresses to the keyring."""

    changes: dict[Key, Any]  # To make to the job.
    note: str
    obstacle: str  # Why the job cannot run yet, if it cannot.


async def store_url_keys(document: JobDocument, setting: Key, addresses: Sequence[str]) -> StoredKeys:
    """Put the API keys in the job's new start addresses, or in its input's address, into the keyring."""
    text = document.text
    typed = await in_thread(lambda: extract_url_keys(addresses, text))
    note, obstacle = await in_thread(typed.keep)
    value = typed.addresses if setting == ("start",) else typed.addresses[0]
    return StoredKeys({setting: value} | typed.changes, note, obstacle)
