"""Putting a pasted request into a job's text, and its secrets into the keyring."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

from spidergui.core import urls
from spidergui.core.errors import UsageError
from spidergui.core.job import editing, sending, start
from spidergui.core.job.entries import Key
from spidergui.core.job.file import parse_job, parse_toml
from spidergui.core.job.model import Job
from spidergui.core.language import tr
from spidergui.core.propose import hiding
from spidergui.core.propose.curl.pasted import Pasted

_REPLACED = ("method", "form", "json", "query", "headers")
_STARTS_COMPARED = 1000


@dataclass(frozen=True)
class Adopted:
    changes: Mapping[Key, Any]
    notes: tuple[str, ...]
    lack: str  # Why the request cannot be sent yet, and the way out.

    def applied_to(self, job_text: str) -> str:
        return editing.with_values(job_text, self.changes)


def is_asked_by(pasted: Pasted, job: Job) -> bool:
    """Tell whether the job makes this very request already, but for its headers and secrets."""

    def plain(body: Any) -> Any:
        return sending.with_leaves(body, lambda one: ... if isinstance(one, hiding.Hidden | dict) else one)

    body = pasted.request.get("json", pasted.request.get("form", {} if "method" in pasted.request else None))
    is_a_start = next(start.expand(pasted.start)) in islice(job.start_urls(), _STARTS_COMPARED)
    return is_a_start and plain(body) == plain(job.request.body)


def adopt(pasted: Pasted, job_text: str) -> Adopted:
    """Make the request the job's own. A job that starts from a spreadsheet goes on doing so."""
    data = parse_toml(job_text)
    changes: dict[Key, Any] = {("request", name): None for name in _REPLACED}
    if data.get("input", {}).get("file"):
        _check_origin(pasted, parse_job(job_text))
    else:
        changes["start",] = [pasted.start]
    return _kept(pasted, pasted.request, job_text, changes, pasted.notes)


def renew(pasted: Pasted, job_text: str) -> Adopted:
    """Take only the cookies and tokens. The job's start, its fields and its plain headers stay."""
    _check_origin(pasted, parse_job(job_text))
    if not pasted.hidden:
        raise UsageError(tr("The command has no cookie or token to renew the job's with. Log in, and copy it again."))
    table = hiding.parsed(parse_toml(job_text).get("request", {}))
    known = {hiding.folded(place): place for place in hiding.by_place(table)}
    for place, hidden in pasted.hidden.items():
        *outer, last = known.get(hiding.folded(place), place)
        holder: Any = table
        if place[0] in ("headers", "query"):
            table.setdefault(place[0], {})
        with suppress(LookupError, TypeError):  # The job's body is not that of this request.
            for part in outer:
                holder = holder[part]
            holder[last] = hidden
    touched = {place[0] for place in pasted.hidden}
    return _kept(pasted, {name: entry for name, entry in table.items() if name in touched}, job_text, {}, ())


def _check_origin(pasted: Pasted, job: Job) -> None:
    if pasted.origin not in job.origins:
        raise UsageError(
            tr(
                "The command asks {origin}, which the job's addresses do not spell out, so its headers would never be "
                "sent. Copy a request to the job's own site.",
                origin=pasted.origin,
            )
        )


def _kept(
    pasted: Pasted, table: dict[str, Any], job_text: str, changes: dict[Key, Any], notes: tuple[str, ...]
) -> Adopted:
    earlier = hiding.parsed(parse_toml(job_text).get("request", {}))
    named = hiding.named(table, earlier, [pasted.origin])
    changes |= {("request", name): entry for name, entry in named.table.items()}
    if "json" in named.table:
        changes["request", "json"] = sending.json_for_toml(named.table["json"])
    changes = {key: entry for key, entry in changes.items() if key[0] != "request" or entry != earlier.get(key[1])}
    # Before the keyring is touched. The rest of the job may have faults of its own.
    parse_job(editing.with_values(editing.NEW_JOB, {("start",): [pasted.start]} | changes))
    lack = named.keep_or_explain()
    places = hiding.by_place(table).items()
    what = dict.fromkeys(hiding.name_of(at) for at, one in places if isinstance(one, hiding.Hidden) and one.value)
    if what and not lack:
        notes = (hiding.kept_note(urls.host_of(pasted.origin), what), *notes)
    return Adopted(changes, notes, lack)
