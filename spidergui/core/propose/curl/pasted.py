"""A command as a job would ask it: a start, and a request whose secrets are set apart."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl, unquote, unquote_plus, unquote_to_bytes

from spidergui.core.errors import JobError, UsageError
from spidergui.core.job import secrecy, sending, start
from spidergui.core.job.masking import Mask
from spidergui.core.language import tr
from spidergui.core.propose import hiding
from spidergui.core.propose.curl import options, words
from spidergui.core.propose.hiding import Hidden, Place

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


@dataclass(frozen=True)
class Pasted:
    start: str
    origin: str
    request: dict[str, Any]  # With each secret as a Hidden.
    notes: tuple[str, ...]

    @property
    def hidden(self) -> dict[Place, Hidden]:
        return {place: one for place, one in hiding.by_place(self.request).items() if isinstance(one, Hidden)}


def read_curl(text: str) -> Pasted:
    command = options.read_command(words.split(text))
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
        if "jsessionid=" not in command.header("Cookie").lower():  # no-tr
            command.add_header("Cookie", f"JSESSIONID={session[1]}")  # no-tr
    body = _body(command) if command.method == "POST" else {}
    pairs = [(pair, *map(unquote_plus, pair.partition("=")[::2])) for pair in query.split("&") if pair]
    request = _with_secrets_hidden({**body, "query": [{name: [value]} for _, name, value in pairs]}, command)
    hidden = {name: one for entry in request["query"] for name, (one,) in entry.items() if isinstance(one, Hidden)}
    plain = "&".join(pair for pair, name, _ in pairs if name not in hidden)
    request = {name: entry for name, entry in (request | {"query": hidden}).items() if entry or name == "json"}
    _check_path(address, request)
    url = f"{address}?{plain}" if plain else address
    try:
        (pattern,) = start.read_start(url)
        (origin,) = start.origins(pattern)
    except (JobError, ValueError):
        raise UsageError(
            tr(
                "The command's address is no web address that a job can start from. {how_to_copy}",
                how_to_copy=words.HOW_TO_COPY,
            )
        ) from None
    notes = [tr("The site's certificate is checked, though the command says not to.")] * command.is_insecure
    if encoding := request.get("encoding"):
        notes.append(
            tr("The form is not in UTF-8, so the job's text encoding is set to {encoding}.", encoding=encoding)
        )
    return Pasted(pattern, origin, request, tuple(notes))


def _body(command: options.Command) -> dict[str, Any]:
    text, kind = command.body or "", command.header("Content-Type").lower()
    if kind.startswith("multipart/"):
        raise UsageError(options.MULTIPART)
    if not text:
        return {"method": "POST"}
    if text.lstrip().startswith(("{", "[")) or "json" in kind:
        try:
            # A field of the API's own that is called "secret" must not pass for the name of one in the keyring.
            fields = json.loads(text, object_hook=_without_names_of_secrets)
            sending.read_json(json.dumps(fields, default=lambda _: 0), ())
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
    return {"secret": Hidden(fields["secret"])} if sending.secret_in(fields) else fields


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


def _headers(command: options.Command, request: dict[str, Any]) -> dict[str, str]:
    usual = {"content-type": _JSON if "json" in request else _FORM}
    return {
        name: value
        for name, value in command.headers.items()
        if value and not _DROPPED.fullmatch(name) and usual.get(name.lower()) != value.lower()
        if not (name.lower() == "accept" and value.startswith("text/html"))
    }


def _with_secrets_hidden(request: dict[str, Any], command: options.Command) -> dict[str, Any]:
    def by_name(place: Place, value: Any) -> Any:
        return Hidden(str(value)) if hiding.is_secret_at(place, value) else value

    request = hiding.changed(request | {"headers": _headers(command, request)}, by_name)
    mask = _mask_of(request)

    def by_value(_: Place, value: Any) -> Any:
        if isinstance(value, Hidden):
            return Hidden("") if secrecy.is_stand_in(value.value) else value
        return Hidden(value) if isinstance(value, str) and _repeats_a_token(value, mask) else value

    return dict(hiding.changed(request, by_value))


def _mask_of(request: dict[str, Any]) -> Mask:
    return Mask(hiding.checked_values(request))


def _repeats_a_token(text: str, mask: Mask) -> bool:
    """Sites send a cookie's token again, under any name."""
    return len(text) >= _UNMISTAKABLE and mask.in_text(text) != text


def _check_path(address: str, request: dict[str, Any]) -> None:
    path, mask = unquote("/" + address.split("://")[-1].partition("/")[2]), _mask_of(request)
    if secrecy.has_known_token(path) or any(_repeats_a_token(part, mask) for part in path.split("/")):
        raise UsageError(
            tr(
                "The address has a token in its path, which would have to stand in the job. "
                "Use a request that sends it as a header or a parameter."
            )
        )
