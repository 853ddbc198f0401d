"""A login's cookies, and where they are kept: in the keyring, or without one in a file that only the user can read."""

import json
import os
from contextlib import suppress
from dataclasses import astuple, dataclass
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_data_path

from spidergui.core import urls
from spidergui.core.errors import SpiderError, UsageError
from spidergui.core.fetch import vault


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


@dataclass(frozen=True)
class Login:
    sites: tuple[str, ...]  # As `urls.site_of` gives them.
    cookies: tuple[LoginCookie, ...]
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
        vault.keep_secret(_name_for(address), text, "login:")  # No origin is that, so no job can send it as a secret.
    except SpiderError:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft = path.with_suffix(f".{os.getpid()}")
        with open(draft, "w", encoding="utf-8", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(text)
        draft.replace(path)
    else:
        path.unlink(missing_ok=True)


def find_login(address: str) -> Login | None:
    """Return the login that was made at an address's site."""
    with suppress(SpiderError, OSError, ValueError, TypeError):
        if _file_for(address).exists():
            text = _file_for(address).read_text(encoding="utf-8")
        else:
            text = kept.value if (kept := vault.kept_secret(_name_for(address))) else ""
        sites, cookies, user_agent, form_urls, made_at = json.loads(text)
        return Login(tuple(sites), tuple(LoginCookie(*one) for one in cookies), user_agent, tuple(form_urls), made_at)
    return None


def needed_login(address: str) -> Login:
    if login := find_login(address):
        return login
    raise NotLoggedInError(
        f"The job needs a login at {urls.host_of(address)}, and this computer has none, or its keyring is locked. "
        "Choose Job ▸ Log In, or run `spidergui login`."
    )


def forget_login(address: str) -> None:
    _file_for(address).unlink(missing_ok=True)
    with suppress(vault.NoKeyringError):
        vault.forget_secret(_name_for(address))


def _name_for(address: str) -> str:
    return f"login at {urls.site_of(address)}"


def _file_for(address: str) -> Path:
    name = blake2b(urls.site_of(address).encode(), digest_size=16).hexdigest()
    return user_data_path("spidergui", appauthor=False) / "logins" / name
