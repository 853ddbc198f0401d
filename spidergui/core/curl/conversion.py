"""Turning a curl command into a job's start and request, with its secrets in the keyring."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any
from urllib.parse import parse_qsl, unquote, unquote_plus, unquote_to_bytes

from spidergui.core.base import urls
from spidergui.core.base.errors import JobError, UsageError
from spidergui.core.base.translation import tr
from spidergui.core.curl.command import HOW_TO_COPY, MULTIPART, Command, read_command, split
from spidergui.core.job import editing, request_fields, secret_fields, start_urls
from spidergui.core.job.file import parse_job, parse_toml
from spidergui.core.job.model import Job
from spidergui.core.job.secret_fields import Hidden, Place
from spidergui.core.job.validation import Key
from spidergui.core.secrets import detection
from spidergui.core.secrets.masking import Mask

# They would get a part of the page or none, or they tell of the browser, its connection or this one request.
_DROPPED = re.compile(
    r"host|authority|method|path|scheme|content-length|(?:accept|content|transfer)-encoding|if-.*|range|user-agent"
    r"|connection|keep-alive|te|expect|upgrade.*|proxy-.*|alt-used|sec-.*|priority|dnt|pragma|cache-control|purpose"
    r"|x-client-data|x-browser-.*|traceparent|tracestate|baggage|sentry-trace|newrelic|x-(?:b3|datadog)-.*"
    r"|x-request-id|dpr|viewport-width|device-memory|downlink|ect|rtt",
    re.IGNORECASE,
)
_FORM, _JSON = "application/x-www-form-urlencoded", "application/json"
_SESSION_IN_PATH = re.compile(r";jsessionid=([^;/]*)", re.IGNORECASE)
_UNMISTAKABLE = 16

_REPLACED = ("method", "form", "json", "query", "headers")
_STARTS_COMPARED = 1000


@dataclass(frozen=True)
class Pasted:
    start: str
    origin: str
    request: dict[str, Any]  # With each secret as a Hidden.
    notes: tuple[str, ...]

    @property
    def hidden(self) -> dict[Place, Hidden]:
        return {place: one for place, one in secret_fields.by_place(self.request).items() if isinstance(one, Hidden)}


def read_curl(text: str) -> Pasted:
    command = read_command(split(text))
    if command.method not in ("GET", "POST"):
        method = command.method if re.fullmatch("[A-Z]{3,9}", command.method) else "other"
        raise UsageError(
            tr(
                "SpiderGUI sends only GET and POST, and no {method} request. Copy one that reads the data.",
                method=method,
            )
        )
    if command.method == "GET" and command.body:
        raise UsageError(
            tr("This is a GET with a body, which SpiderGUI cannot send. Many APIs take it as -X POST too.")
        )
    address, _, query = command.url.partition("?")
    if session := _SESSION_IN_PATH.search(address):
        address = address.replace(session[0], "")
        if "jsessionid=" not in command.header("Cookie").lower():
            command.add_header("Cookie", f"JSESSIONID={session[1]}")
    body = _body(command) if command.method == "POST" else {}
    pairs = [(pair, *map(unquote_plus, pair.partition("=")[::2])) for pair in query.split("&") if pair]
    request = _with_secrets_hidden({**body, "query": [{name: [value]} for _, name, value in pairs]}, command)
    hidden = {name: one for entry in request["query"] for name, (one,) in entry.items() if isinstance(one, Hidden)}
    plain = "&".join(pair for pair, name, _ in pairs if name not in hidden)
    request = {name: entry for name, entry in (request | {"query": hidden}).items() if entry or name == "json"}
    _check_path(address, request)
    url = f"{address}?{plain}" if plain else address
    try:
        (pattern,) = start_urls.read_start(url)
        (origin,) = start_urls.origins(pattern)
    except (JobError, ValueError):
        raise UsageError(
            tr(
                "The command's address is no web address that a job can start from. {how_to_copy}",
                how_to_copy=HOW_TO_COPY,
            )
        ) from None
    notes = [tr("The site's certificate is checked, though the command says not to.")] * command.is_insecure
    if encoding := request.get("encoding"):
        notes.append(
            tr("The form is not in UTF-8, so the job's text encoding is set to {encoding}.", encoding=encoding)
        )
    return Pasted(pattern, origin, request, tuple(notes))


def _body(command: Command) -> dict[str, Any]:
    text, kind = command.body or "", command.header("Content-Type").lower()
    if kind.startswith("multipart/"):
        raise UsageError(MULTIPART)
    if not text:
        return {"method": "POST"}
    if text.lstrip().startswith(("{", "[")) or "json" in kind:
        try:
            # A field of the API's own that is called "secret" must not pass for the name of one in the keyring.
            fields = json.loads(text, object_hook=_without_names_of_secrets)
            request_fields.read_json(json.dumps(fields, default=lambda _: 0), ())
        except (ValueError, RecursionError, JobError):
            raise UsageError(
                tr("The request's body is no JSON object or list that can be sent. Check its quotes.")
            ) from None
        return {"method": "POST", "json": fields}
    if not (kind or _FORM).startswith(_FORM) or "=" not in text or text.lstrip().startswith("<"):
        raise UsageError(tr("The request's body is neither a form nor JSON, and SpiderGUI sends only those."))
    encoding = _encoding_of(text, kind)
    form: dict[str, list[str]] = {}
    for name, value in parse_qsl(text, keep_blank_values=True, encoding=encoding):
        form.setdefault(name, []).append(value)
    fields = {name: values[0] if len(values) == 1 else values for name, values in form.items()}
    return {"method": "POST", "form": fields} | ({} if encoding == "utf-8" else {"encoding": encoding})


def _without_names_of_secrets(fields: dict[str, Any]) -> dict[str, Any]:
    return {"secret": Hidden(fields["secret"])} if request_fields.secret_in(fields) else fields


def _encoding_of(form: str, content_type: str) -> str:
    """Return an encoding in which the form's escapes are text, so that the same bytes are sent again."""
    data = unquote_to_bytes(re.sub(r"[^\x00-\x7f]", "", form))
    declared = re.findall(r"charset=\"?([\w-]+)", content_type)
    # A Chinese character's two bytes are nearly always both high, while a Western accent stands among letters.
    guesses = ("gbk", "windows-1252") if re.search(rb"[\x80-\xff]{2}", data) else ("windows-1252", "gbk")
    for encoding in ("utf-8", *declared, *guesses):
        with suppress(UnicodeError, LookupError):
            data.decode(encoding)
            return str(encoding)
    raise UsageError(tr("The form's fields are in an unknown encoding. Add its charset to the Content-Type header."))


def _headers(command: Command, request: dict[str, Any]) -> dict[str, str]:
    usual = {"content-type": _JSON if "json" in request else _FORM}
    return {
        name: value
        for name, value in command.headers.items()
        if value and not _DROPPED.fullmatch(name) and usual.get(name.lower()) != value.lower()
        if not (name.lower() == "accept" and value.startswith("text/html"))
    }


def _with_secrets_hidden(request: dict[str, Any], command: Command) -> dict[str, Any]:
    def by_name(place: Place, value: Any) -> Any:
        return Hidden(str(value)) if secret_fields.is_secret_at(place, value) else value

    request = secret_fields.changed(request | {"headers": _headers(command, request)}, by_name)
    mask = _mask_of(request)

    def by_value(_: Place, value: Any) -> Any:
        if isinstance(value, Hidden):
            return Hidden("") if detection.is_stand_in(value.value) else value
        return Hidden(value) if isinstance(value, str) and _repeats_a_token(value, mask) else value

    return dict(secret_fields.changed(request, by_value))


def _mask_of(request: dict[str, Any]) -> Mask:
    return Mask(secret_fields.checked_values(request))


def _repeats_a_token(text: str, mask: Mask) -> bool:
    """Sites send a cookie's token again, under any name."""
    return len(text) >= _UNMISTAKABLE and mask.in_text(text) != text


def _check_path(address: str, request: dict[str, Any]) -> None:
    path, mask = unquote("/" + address.split("://")[-1].partition("/")[2]), _mask_of(request)
    if detection.has_known_token(path) or any(_repeats_a_token(part, mask) for part in path.split("/")):
        raise UsageError(
            tr(
                "The address has a token in its path, which would have to stand in the job. "
                "Use a request that sends it as a header or a parameter."
            )
        )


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
        return request_fields.with_leaves(
            body, lambda one: ... if isinstance(one, secret_fields.Hidden | dict) else one
        )

    body = pasted.request.get("json", pasted.request.get("form", {} if "method" in pasted.request else None))
    is_a_start = next(start_urls.expand(pasted.start)) in islice(job.start_urls(), _STARTS_COMPARED)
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
    table = secret_fields.parsed(parse_toml(job_text).get("request", {}))
    known = {secret_fields.folded(place): place for place in secret_fields.by_place(table)}
    for place, hidden in pasted.hidden.items():
        *outer, last = known.get(secret_fields.folded(place), place)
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
    earlier = secret_fields.parsed(parse_toml(job_text).get("request", {}))
    named = secret_fields.named(table, earlier, [pasted.origin])
    changes |= {("request", name): entry for name, entry in named.table.items()}
    if "json" in named.table:
        changes["request", "json"] = request_fields.json_for_toml(named.table["json"])
    changes = {key: entry for key, entry in changes.items() if key[0] != "request" or entry != earlier.get(key[1])}
    # Before the keyring is touched. The rest of the job may have faults of its own.
    parse_job(editing.with_values(editing.NEW_JOB, {("start",): [pasted.start]} | changes))
    lack = named.keep_or_explain()
    places = secret_fields.by_place(table).items()
    what = dict.fromkeys(
        secret_fields.name_of(at) for at, one in places if isinstance(one, secret_fields.Hidden) and one.value
    )
    if what and not lack:
        notes = (secret_fields.kept_note(urls.host_of(pasted.origin), what), *notes)
    return Adopted(changes, notes, lack)
