"""An API's error must not pass for an empty list."""

from collections.abc import Sequence

from spidergui.core.faults import Cause, Fault, PageError
from spidergui.core.job.model import Job
from spidergui.core.job.rules import Rule
from spidergui.core.language import tr
from spidergui.core.read.document import Document
from spidergui.core.read.json_text import spelled
from spidergui.core.wording import printable, shortened


def check_rowless_reply(job: Job, document: Document, rules: Sequence[Rule]) -> None:
    if document.json and (complaint := _complaint_in(document.json.value)):
        raise PageError(
            Fault(Cause.API, tr("The API answered with an error: {complaint}", complaint=complaint), retry=True)
        )
    finding = [rule for rule in rules if rule.has_finder]
    # Among discovered pages there are all sorts.
    needs_json = finding and all(rule.path and not rule.on_url for rule in finding) and not job.links.discover
    if needs_json and document.json is None and document.text.strip():
        raise PageError(
            Fault(
                Cause.NOT_JSON,
                tr("The rules read JSON, and this is none: {why_not_json}.", why_not_json=document.why_not_json),
            )
        )


def _complaint_in(reply: object) -> str:
    """Many APIs send their errors under HTTP 200."""
    if not isinstance(reply, dict):
        return ""
    has_message = any(reply.get(name) for name in ("message", "msg", "errmsg"))
    codes = (str(reply[name]).lower() for name in ("status", "code", "errcode", "errno", "success") if name in reply)
    has_failed = any(code.strip("0") not in ("", "1", "2", "ok", "true", "success") for code in codes)
    error = str(reply.get("error") or reply.get("errors") or "").lower()
    is_complaint = error not in ("", "0", "false", "ok") or (has_failed and (has_message or "success" in reply))
    return printable(shortened(spelled(reply), 200)) if is_complaint else ""
