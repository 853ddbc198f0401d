"""A login's cookies, and where they are kept: in the keyring, or without one in a file that only the user can read."""

import json
import os
from collections.abc import Collection
from contextlib import suppress
from dataclasses import astuple, dataclass, field, replace
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_data_path

from spidergui.core.base import urls
from spidergui.core.base.errors import SpiderError, UsageError
from spidergui.core.base.translation import tr
from spidergui.core.base.urls import NO_START
from spidergui.core.secrets import keyring


class NotLoggedInError(UsageError):
    pass


class LoginCookie(NamedTuple):
    name: str
    value: str
    domain: str  # With a dot in front, it is for the subdomains too.
    path: str = "/"
    is_secure: bool = False
    is_http_only: bool = False
    expires: int | None = None

    def is_for(self, site: str) -> bool:
        name = site.partition(":")[0]
        if self.domain.startswith("."):
            return f".www.{name}".endswith(self.domain)
        return self.domain in (name, f"www.{name}", f"{name}.local")  # A jar adds .local to a name without a dot.


@dataclass(frozen=True)
class Login:
    sites: tuple[str, ...]  # As `urls.site_of` gives them.
    cookies: tuple[LoginCookie, ...] = field(repr=False)
    user_agent: str  # Some sites tie a login to it.
    form_urls: tuple[str, ...]  # Where the password was asked for, without the query.
    made_at: float

    def covers(self, site: str) -> bool:
        """Tell whether a site is the login's own, or shares a cookie's domain and a port with one that is."""
        if site in self.sites:
            return True
        name, _, port = site.partition(":")
        shares_port = any(own.partition(":")[2] == port for own in self.sites)
        return shares_port and any(f".{name}".endswith(one.domain) for one in self.cookies if one.domain[0] == ".")


def keep_login(address: str, login: Login) -> None:
    text, path = json.dumps(astuple(login)), _file_for(address)
    try:
        keyring.keep_secret(_name_for(address), text, "login:")  # No origin is that, so no job can send it as a secret.
    except SpiderError:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft = path.with_suffix(f".{os.getpid()}")
        with open(draft, "w", encoding="utf-8", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(text)
        draft.replace(path)
    else:
        path.unlink(missing_ok=True)


def add_login(address: str, login: Login) -> None:
    """Jobs for different sites may log in at the same address, and one must not log the others out."""
    earlier = find_login(address)
    if earlier and (others := tuple(site for site in earlier.sites if not login.covers(site))):
        kept = (one for one in earlier.cookies if not any(map(one.is_for, login.sites)))
        login = replace(login, sites=login.sites + others, cookies=(*kept, *login.cookies))
    try:
        keep_login(address, login)
    except OSError as error:
        raise SpiderError(
            tr("The login cannot be kept in {parent}: {cause}.", parent=_file_for(address).parent, cause=error.strerror)
        ) from None


def find_login(address: str) -> Login | None:
    """Return the login that was made at an address's site."""
    with suppress(SpiderError, OSError, ValueError, TypeError):
        if _file_for(address).exists():
            text = _file_for(address).read_text(encoding="utf-8")
        else:
            text = kept.value if (kept := keyring.kept_secret(_name_for(address))) else ""
        sites, cookies, user_agent, form_urls, made_at = json.loads(text)
        return Login(tuple(sites), tuple(LoginCookie(*one) for one in cookies), user_agent, tuple(form_urls), made_at)
    return None


def lacks_login(address: str, origins: Collection[str]) -> bool:
    return bool(address) and _login_for(address, origins) is None


def _login_for(address: str, origins: Collection[str]) -> Login | None:
    """A login that another job made at the same address may be for other sites."""
    login, sites = find_login(address), set(map(urls.site_of, origins)) - {urls.site_of(NO_START)}
    return login if login and (not sites or any(map(login.covers, sites))) else None


def needed_login(address: str, origins: Collection[str]) -> Login:
    if login := _login_for(address, origins):
        return login
    raise NotLoggedInError(
        tr(
            "The job needs a login at {host}, and this computer has none, or its keyring is locked. "
            "Choose Job ▸ Log In, or run `spidergui login`.",
            host=urls.host_of(address),
        )
    )


def forget_login(address: str) -> None:
    from keyring.errors import NoKeyringError

    _file_for(address).unlink(missing_ok=True)
    try:
        keyring.forget_secret(_name_for(address))
    except keyring.NoKeyringError as error:  # A keyring that is only locked still has the login.
        if not isinstance(error.__context__, NoKeyringError):
            raise SpiderError(tr("The login may still be in the keyring. {error}", error=error)) from None


def _name_for(address: str) -> str:
    return f"login at {urls.site_of(address)}"


def _file_for(address: str) -> Path:
    name = blake2b(urls.site_of(address).encode(), digest_size=16).hexdigest()
    return user_data_path("spidergui", appauthor=False) / "logins" / name
