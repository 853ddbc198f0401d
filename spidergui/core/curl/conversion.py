"""Converts a curl command into a job's start and request, and saves its secrets in the keyring."""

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
from spidergui.core.curl.command import HOW_TO_COPY, MULTIPART, CurlCommand, read_command, split
from spidergui.core.job import editing, request_fields, secret_fields, start_urls
from spidergui.core.job.file import parse_job, parse_toml
from spidergui.core.job.model import Job
from spidergui.core.job.secret_fields import FieldPath, SecretValue
from spidergui.core.job.validation import Key
from spidergui.core.secrets import detection
from spidergui.core.secrets.masking import Mask

# These would fetch only part of the page or none, or they describe the browser, its connection or this one request.
_DROPPED_HEADERS = re.compile(
    r"host|authority|method|path|scheme|content-length|(?:accept|content|transfer)-encoding|if-.*|range|user-agent"
    r"|connection|keep-alive|te|expect|upgrade.*|proxy-.*|alt-used|sec-.*|priority|dnt|pragma|cache-control|purpose"
    r"|x-client-data|x-browser-.*|traceparent|tracestate|baggage|sentry-trace|newrelic|x-(?:b3|datadog)-.*"
    r"|x-request-id|dpr|viewport-width|device-memory|downlink|ect|rtt",
    re.IGNORECASE,
)
_FORM, _JSON = "application/x-www-form-urlencoded", "application/json"
_SESSION_IN_PATH = re.compile(r";jsessionid=([^;/]*)", re.IGNORECASE)
_SHORTEST_REPEATED_TOKEN = 16

_REPLACED_SETTINGS = ("method", "form", "json", "query", "headers")
_STARTS_COMPARED = 1000


@dataclass(frozen=True)
class PastedRequest:
    """A curl command, converted into a job's settings."""

    start: str
    origin: str
    request: dict[str, Any]  # The job's [request], with the secrets' values still in it.
    notes: tuple[str, ...]

    @property
    def hidden(self) -> dict[FieldPath, SecretValue]:
        return secret_fields.secret_values_in(self.request)


@dataclass(frozen=True)
class RequestEdits:
    """The edits that a pasted request makes to a job, and what to tell the user."""

    changes: Mapping[Key, Any]
    notes: tuple[str, ...]
    lack: str  # Why the request cannot be sent yet, and what to do.

    def applied_to(self, job_text: str) -> str:
        return editing.with_values(job_text, self.changes)


def read_curl(text: str) -> PastedRequest:
    """Convert a curl command, or raise UsageError if a job cannot send its request."""
    command = read_command(split(text))
    _check_method(command)
    address, _, query = command.url.partition("?")
    if session := _SESSION_IN_PATH.search(address):
        address = address.replace(session[0], "")
        if "jsessionid=" not in command.header("Cookie").lower():
            command.add_header("Cookie", f"JSESSIONID={session[1]}")
    request, plain_query = _request_table(command, query)
    _check_path(address, request)
    url = f"{address}?{plain_query}" if plain_query else address
    try:
        (pattern,) = start_urls.read_start(url)
        (origin,) = start_urls.origins(pattern)
    except (JobError, ValueError):
        raise UsageError(
            tr(
                "The command's address is not a web address that a job can start from. {how_to_copy}",
                how_to_copy=HOW_TO_COPY,
            )
        ) from None
    notes = []
    if command.is_insecure:
        notes.append(tr("The site's certificate is checked, though the command says not to."))
    if encoding := request.get("encoding"):
        notes.append(
            tr("The form is not in UTF-8, so the job's text encoding is set to {encoding}.", encoding=encoding)
        )
    return PastedRequest(pattern, origin, request, tuple(notes))


def _check_method(command: CurlCommand) -> None:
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


def _request_table(command: CurlCommand, query: str) -> tuple[dict[str, Any], str]:
    """Return the job's [request] with its secrets marked, and the query without the parameters that are secrets."""
    body = _body(command) if command.method == "POST" else {}
    pairs = [pair for pair in query.split("&") if pair]
    names = [unquote_plus(pair.partition("=")[0]) for pair in pairs]
    values = [unquote_plus(pair.partition("=")[2]) for pair in pairs]
    # A name may repeat, so each pair is a table of its own. The list keeps `secret=x` from passing for a reference.
    parameters = [{name: [value]} for name, value in zip(names, values, strict=True)]
    request = _with_secrets_hidden({**body, "query": parameters}, command)
    secrets = {
        name: value for entry in request["query"] for name, (value,) in entry.items() if isinstance(value, SecretValue)
    }
    request["query"] = secrets
    plain_query = "&".join(pair for pair, name in zip(pairs, names, strict=True) if name not in secrets)
    return {name: entry for name, entry in request.items() if entry or name == "json"}, plain_query


def _body(command: CurlCommand) -> dict[str, Any]:
    """Return the [request] settings for a POST's form or JSON body."""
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
                tr("The request's body is not a JSON object or list that can be sent. Check its quotes.")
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
    return {"secret": SecretValue(fields["secret"])} if request_fields.secret_in(fields) else fields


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


def _headers(command: CurlCommand, request: dict[str, Any]) -> dict[str, str]:
    """Return the headers that the job needs: those that are neither dropped nor sent by default."""
    default_type = _JSON if "json" in request else _FORM

    def is_needed(name: str, value: str) -> bool:
        if name == "content-type":
            return value.lower() != default_type
        if name == "accept":
            return not value.startswith("text/html")
        return not _DROPPED_HEADERS.fullmatch(name)

    return {name: value for name, value in command.headers.items() if value and is_needed(name.lower(), value)}


def _with_secrets_hidden(request: dict[str, Any], command: CurlCommand) -> dict[str, Any]:
    """Add the headers, and mark the secrets: first by their names, then any value that repeats one of those."""

    def by_name(path: FieldPath, value: Any) -> Any:
        return SecretValue(str(value)) if secret_fields.is_secret_at(path, value) else value

    request = secret_fields.map_values(request | {"headers": _headers(command, request)}, by_name)
    mask = _mask_of(request)

    def by_value(_: FieldPath, value: Any) -> Any:
        if isinstance(value, SecretValue):
            return SecretValue("") if detection.is_stand_in(value.value) else value
        return SecretValue(value) if isinstance(value, str) and _repeats_a_token(value, mask) else value

    return dict(secret_fields.map_values(request, by_value))


def _mask_of(request: dict[str, Any]) -> Mask:
    return Mask(secret_fields.checked_values(request))


def _repeats_a_token(text: str, mask: Mask) -> bool:
    """Tell whether a text contains a known secret. Sites send a cookie's token again, under any name."""
    return len(text) >= _SHORTEST_REPEATED_TOKEN and mask.in_text(text) != text


def _check_path(address: str, request: dict[str, Any]) -> None:
    """Raise UsageError if the URL's path has a token, since that cannot move to the keyring."""
    path = unquote("/" + address.split("://")[-1].partition("/")[2])
    mask = _mask_of(request)
    if detection.has_known_token(path) or any(_repeats_a_token(part, mask) for part in path.split("/")):
        raise UsageError(
            tr(
                "The address has a token in its path, which would have to be saved in the job file. "
                "Use a request that sends it as a header or a parameter."
            )
        )


def is_sent_by(pasted: PastedRequest, job: Job) -> bool:
    """Tell whether the job already makes this request, apart from its headers and secrets."""

    def without_secrets(body: Any) -> Any:
        return request_fields.with_leaves(body, lambda value: ... if isinstance(value, SecretValue | dict) else value)

    empty_body: Any = {} if "method" in pasted.request else None
    body = pasted.request.get("json", pasted.request.get("form", empty_body))
    is_a_start = next(start_urls.expand(pasted.start)) in islice(job.start_urls(), _STARTS_COMPARED)
    return is_a_start and without_secrets(body) == without_secrets(job.request.body)


def adopt(pasted: PastedRequest, job_text: str) -> RequestEdits:
    """Save the secrets, and return the edits that make the job send this request.

    A job that starts from a spreadsheet keeps its input.
    """
    data = parse_toml(job_text)
    changes: dict[Key, Any] = {("request", name): None for name in _REPLACED_SETTINGS}
    if data.get("input", {}).get("file"):
        _check_origin(pasted, parse_job(job_text))
    else:
        changes["start",] = [pasted.start]
    return _save_secrets(pasted, pasted.request, job_text, changes, pasted.notes)


def renew(pasted: PastedRequest, job_text: str) -> RequestEdits:
    """Replace only the job's cookies and tokens. Its start, its fields and its plain headers stay."""
    _check_origin(pasted, parse_job(job_text))
    if not pasted.hidden:
        raise UsageError(tr("The command has no cookie or token to renew the job's with. Log in, and copy it again."))
    table = secret_fields.with_decoded_json(parse_toml(job_text).get("request", {}))
    known = {secret_fields.normalized_path(path): path for path in secret_fields.values_by_path(table)}
    for path, hidden in pasted.hidden.items():
        *outer, last = known.get(secret_fields.normalized_path(path), path)
        holder: Any = table
        if path[0] in ("headers", "query"):
            table.setdefault(path[0], {})
        with suppress(LookupError, TypeError):  # The job's body is not that of this request.
            for part in outer:
                holder = holder[part]
            holder[last] = hidden
    touched = {path[0] for path in pasted.hidden}
    return _save_secrets(pasted, {name: entry for name, entry in table.items() if name in touched}, job_text, {}, ())


def _check_origin(pasted: PastedRequest, job: Job) -> None:
    if pasted.origin not in job.origins:
        raise UsageError(
            tr(
                "The command goes to {origin}, which is not in the job's addresses, so its headers would never be "
                "sent. Copy a request to the job's own site.",
                origin=pasted.origin,
            )
        )


def _save_secrets(
    pasted: PastedRequest, table: dict[str, Any], job_text: str, changes: dict[Key, Any], notes: tuple[str, ...]
) -> RequestEdits:
    """Save a table's secrets in the keyring, and return `changes` with the edits that put the table into the job."""
    earlier = secret_fields.with_decoded_json(parse_toml(job_text).get("request", {}))
    result = secret_fields.name_secrets(table, earlier, [pasted.origin])
    changes |= {("request", name): entry for name, entry in result.table.items()}
    if "json" in result.table:
        changes["request", "json"] = request_fields.json_for_toml(result.table["json"])
    changes = {key: entry for key, entry in changes.items() if key[0] != "request" or entry != earlier.get(key[1])}
    # Validate before the keyring changes, and in a new job, since this one may have errors of its own.
    parse_job(editing.with_values(editing.NEW_JOB, {("start",): [pasted.start]} | changes))
    problem = result.save_or_explain()
    secrets = secret_fields.secret_values_in(table)
    saved_fields = dict.fromkeys(secret_fields.field_name(path) for path, secret in secrets.items() if secret.value)
    if saved_fields and not problem:
        notes = (secret_fields.saved_note(urls.host_of(pasted.origin), saved_fields), *notes)
    return RequestEdits(changes, notes, problem)
