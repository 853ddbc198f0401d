"""Moving the secrets in a request or a typed address into the keyring, so that the job only names them.

A table here is `[request]` or a part of it, with `json` parsed.
"""

import json
import re
import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from spidergui.core.base import urls
from spidergui.core.base.errors import UsageError
from spidergui.core.base.text import listed, shortened
from spidergui.core.base.translation import tr
from spidergui.core.job import url_keys
from spidergui.core.job.file import parse_toml
from spidergui.core.job.request_fields import secret_in
from spidergui.core.job.url_keys import UrlKey
from spidergui.core.job.validation import Key
from spidergui.core.secrets import detection, keyring

Place = tuple[str | int, ...]  # Such as ("headers", "Cookie") or ("json", "auth", "token").
_MOST_SECRETS = 50
_SHORTEST_PIN = 1000


@dataclass(frozen=True)
class Hidden:
    """A secret on its way to the keyring. Without a value, it is one that the user has yet to enter."""

    value: str = field(repr=False)


def changed(table: Any, change: Callable[[Place, Any], Any], place: Place = ()) -> Any:
    """Return a copy with each value, and each secret's table, put through a function."""
    if isinstance(table, list):
        return [changed(entry, change, (*place, index)) for index, entry in enumerate(table)]
    if isinstance(table, dict) and not (len(place) > 1 and secret_in(table)):  # A form may have a field "secret".
        return {name: changed(entry, change, (*place, name)) for name, entry in table.items()}
    return change(place, table)


def by_place(table: Any) -> dict[Place, Any]:
    found: dict[Place, Any] = {}
    changed(table, found.__setitem__)
    return found


def parsed(table: Mapping[str, Any]) -> dict[str, Any]:
    if isinstance(text := table.get("json"), str):
        with suppress(ValueError, RecursionError):
            return {**table, "json": json.loads(text)}
    return dict(table)


def name_of(place: Place) -> str:
    return next(part for part in reversed(place) if isinstance(part, str))


def folded(place: Place) -> Place:
    """Browsers differ in the letter case of headers."""
    return tuple(str(part).lower() for part in place) if place[0] == "headers" else place


def is_secret_at(place: Place, value: object) -> bool:
    if type(value) is int and value >= _SHORTEST_PIN:
        value = str(value)
    if not isinstance(value, str):
        return False
    return (detection.is_secret_header if place[0] == "headers" else detection.is_secret)(name_of(place), value)


def checked_values(table: Mapping[str, Any]) -> list[str]:
    """Return the hidden values, or raise UsageError if they cannot all be kept."""
    values = {place: one.value for place, one in by_place(table).items() if isinstance(one, Hidden) and one.value}
    if len(values) > _MOST_SECRETS:
        raise UsageError(
            tr("The request has more than the limit of {most_secrets} secrets.", most_secrets=_MOST_SECRETS)
        )
    for place, value in values.items():
        keyring.check_value(shortened(name_of(place), 40), value)
    return list(values.values())


@dataclass(frozen=True)
class Named:
    table: dict[str, Any]  # Fit for a job.
    values: dict[str, keyring.StoredSecret]  # By name.

    def keep(self) -> None:
        for name, kept in self.values.items():
            if kept.value:
                keyring.keep_secret(name, kept.value, kept.origin)

    def keep_or_explain(self) -> str:
        """Keep the values. If the request cannot be sent yet, return why not, and the way out."""
        try:
            self.keep()
            missing = [name for name, kept in self.values.items() if not (kept.value or keyring.kept_secret(name))]
        except keyring.NoKeyringError as error:
            return tr(
                "{error} So the job has only the names of its secrets. "
                "Set up or unlock one, and paste again, or set {variables}.",
                error=error,
                variables=", ".join(map(keyring.variable_for, self.values)),
            )
        lack = tr(
            "There is only a stand-in for {names}. "
            "Enter the whole value, with any “Bearer”, in Settings or with `spidergui secret set`.",
            names=", ".join(missing),
        )
        return lack if missing else ""


def kept_note(host: str, names: Iterable[str]) -> str:
    return tr("Kept in the system's keyring, for {host} alone: {names}.", host=host, names=", ".join(names))


def named(table: Mapping[str, Any], earlier: Mapping[str, Any], origins: Sequence[str]) -> Named:
    """Give each hidden value a name. This asks the keyring, but changes nothing in it.

    A name that the job had in the same place is used again, unless it is kept for another origin. A new one is for
    the first origin, and ends at random, so that it is also free on the computer of whoever gets the job by mail.
    """
    checked_values(table)
    known = {folded(place): one.name for place, value in by_place(earlier).items() if (one := secret_in(value))}
    values: dict[str, keyring.StoredSecret] = {}

    def names_for(place: Place) -> Iterator[str]:
        yield from filter(None, [known.get(folded(place))])
        site, what = (re.findall(r"[a-z][a-z0-9]*", one.lower()) for one in (urls.site_of(origins[0]), name_of(place)))
        while True:
            yield "-".join(filter(None, ("-".join(site[:2])[:30], "-".join(what)[:30], secrets.token_hex(2))))

    def name_it(place: Place, value: Any) -> Any:
        if not isinstance(value, Hidden):
            return value
        for name in names_for(place):
            kept = values.get(name) or kept_if_any(name)
            is_own = name == known.get(folded(place)) and (name not in values or values[name].value == value.value)
            if kept is None or (is_own and kept.origin in origins):
                break
        values[name] = keyring.StoredSecret(value.value, kept.origin if kept else origins[0])
        return {"secret": name}

    return Named(changed(table, name_it), values)


def kept_if_any(name: str) -> keyring.StoredSecret | None:
    with suppress(keyring.NoKeyringError):  # Keeping it will say so.
        return keyring.kept_secret(name)
    return None


@dataclass(frozen=True)
class TypedAddresses:
    addresses: list[str]  # Without the keys that moved.
    changes: dict[Key, Any]  # The entries under `[request] query` that name those.
    secrets: Named

    def keep(self) -> tuple[str, str]:
        """Put the keys into the keyring. Return a note on that, and why the job cannot run yet, if it cannot."""
        lack, warning = self.secrets.keep_or_explain(), url_keys.left_in_warning(self.addresses)
        if lack or not self.changes:
            return warning, lack
        hosts = dict.fromkeys(urls.host_of(kept.origin) for kept in self.secrets.values.values())
        return f"{kept_note(listed(hosts), [key[-1] for key in self.changes])} {warning}".strip(), ""


def name_keys(addresses: Sequence[str], job_text: str) -> TypedAddresses:
    """Take the keys out of what are to be a job's addresses. This asks the keyring, but changes nothing in it.

    Raise UsageError for a key that would replace the one that another of the addresses is sent with.
    """
    plain, keys = url_keys.split_keys(addresses)
    query = parse_toml(job_text).get("request", {}).get("query", {})
    earlier = {"query": query if isinstance(query, dict) else {}}
    changes: dict[Key, Any] = {}
    values: dict[str, keyring.StoredSecret] = {}
    for name, key in keys.items():
        if secret := secret_in(earlier["query"].get(name)):
            _check_not_in_use(name, key, kept_if_any(secret.name), addresses)
        hidden = Hidden("" if detection.is_stand_in(key.value) else key.value)
        result = named({"query": {name: hidden}}, earlier, [key.origin])
        changes["request", "query", name] = result.table["query"][name]
        values |= result.values
    return TypedAddresses(plain, changes, Named({}, values))


def _check_not_in_use(name: str, key: UrlKey, kept: keyring.StoredSecret | None, addresses: Sequence[str]) -> None:
    if kept is None or kept == keyring.StoredSecret(key.value, key.origin):
        return
    others = (one for one in addresses if name not in dict(url_keys.parameters_of(one)))
    if kept.origin in map(url_keys.only_origin_of, others):
        raise UsageError(
            tr(
                'The job sends another "{name}" with its other addresses at {host}. To replace it for all, renew it '
                "under Secret parameters. To give each address its own, remove it there.",
                name=name,
                host=urls.host_of(kept.origin),
            )
        )
