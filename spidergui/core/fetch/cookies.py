"""A cookie jar for each site, so that no cookie can travel to another."""

import shutil
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from hashlib import blake2b
from http.cookiejar import Cookie, DefaultCookiePolicy, LWPCookieJar
from pathlib import Path
from urllib.parse import urlsplit

from platformdirs import user_cache_path
from requests import PreparedRequest
from requests.cookies import create_cookie, extract_cookies_to_jar, get_cookie_header
from urllib3 import BaseHTTPResponse

from spidergui.core.base import urls
from spidergui.core.secrets.logins import Login, LoginCookie, find_login, replace_login

_LOGGED_IN = "/login"  # In place of a site.
_SECONDS_BETWEEN_KEYRING_WRITES = 30


class Cookies:
    """The cookie jars of all sites. With a folder they outlast the process, so a resumed run is the same visitor."""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder
        self._jars: dict[str, LWPCookieJar] = {}
        self._changed: set[str] = set()
        self._cookie_header = ""
        self._lock = threading.Lock()
        self.login: Login | None = None
        self._login_address = ""
        self._login_saved_at = time.monotonic()

    def use_login(self, address: str, login: Login | None) -> None:
        """Load a login's cookies. Its sites share one jar, which is never written to the folder."""
        with self._lock:
            if login != self.login:  # Also when another process has had its cookies renewed.
                self.login, self._login_address = login, address
                self._jars[_LOGGED_IN] = jar = _new_jar()
                for cookie in login.cookies if login else ():
                    jar.set_cookie(_to_jar_cookie(cookie))

    def for_scripts(self, url: str) -> list[str]:
        """Return the cookies that a page's scripts may see."""
        with self._lock:
            hidden = {cookie.name for cookie in self._jar(self._site(url)) if _is_http_only(cookie)}
        return [pair for pair in self.header(url).split("; ") if pair and pair.partition("=")[0] not in hidden]

    def store_from_scripts(self, url: str, pairs: Iterable[str]) -> None:
        """Take the cookies that a page's scripts have set."""
        known = {pair.partition("=")[0] for pair in self.header(url).split("; ")}
        with self._lock:
            for name, _, value in (pair.partition("=") for pair in pairs):
                if name and name not in known:
                    cookie = LoginCookie(name, value, urlsplit(url).hostname or "")
                    self._jar(self._site(url)).set_cookie(_to_jar_cookie(cookie))

    def save_login(self) -> None:
        """Write the login's cookies back to the keyring, since sites renew them and the next run needs the latest."""
        self._login_saved_at = time.monotonic()
        with self._lock:
            if not (self.login and _LOGGED_IN in self._changed):
                return
            self._changed.remove(_LOGGED_IN)
            renewed = replace(self.login, cookies=tuple(map(_to_login_cookie, self._jars[_LOGGED_IN])))
        with suppress(OSError):
            if (stored := find_login(self._login_address)) and stored.made_at == renewed.made_at:
                replace_login(self._login_address, renewed)
                self.login = renewed

    def belong_to(self, cookie_header: str) -> None:
        """Start with empty jars when the job's Cookie header has changed.

        What a site set under an earlier one, such as sid=expired, must not take the place of a renewed cookie.
        """
        with self._lock:
            if cookie_header != self._cookie_header:
                self._cookie_header = cookie_header
                self._jars.clear()
                self._changed.clear()
                self.login = None

    def header(self, url: str) -> str:
        """Return the Cookie header for a URL."""
        with self._lock:
            jar = self._jar(self._site(url))
            if not len(jar):
                return ""
            return get_cookie_header(jar, _request_for(url)) or ""

    def store(self, url: str, response: BaseHTTPResponse) -> None:
        """Take the cookies that a response sets."""
        if "Set-Cookie" in response.headers:
            with self._lock:
                extract_cookies_to_jar(self._jar(self._site(url)), _request_for(url), response)
                self._changed.add(self._site(url))

    def clear(self) -> None:
        """Delete the saved jars, since a new run is a new visitor."""
        if self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)

    def save(self) -> None:
        """Write the jars that have changed."""
        if time.monotonic() - self._login_saved_at > _SECONDS_BETWEEN_KEYRING_WRITES:
            self.save_login()
        # Without them a resumed run is a new visitor, which is no reason to stop this one.
        with self._lock, suppress(OSError, UnicodeError):
            if self._folder is None:
                return
            for site in self._changed - {_LOGGED_IN}:
                self._changed.remove(site)
                self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                partial_file = self._folder / "partial_file"
                self._jars[site].save(str(partial_file), ignore_discard=True)
                partial_file.replace(self._folder / _file_name(site + self._cookie_header))

    def _site(self, url: str) -> str:
        site = urls.site_of(url)
        return _LOGGED_IN if self.login and self.login.covers(site) else site

    def _jar(self, site: str) -> LWPCookieJar:
        if site not in self._jars:
            self._jars[site] = _new_jar()
            if self._folder:
                with suppress(OSError, ValueError):
                    self._jars[site].load(
                        str(self._folder / _file_name(site + self._cookie_header)), ignore_discard=True
                    )
        return self._jars[site]


def cookie_folder(store_path: Path) -> Path:
    """Return where a job's cookies are saved. They can be secrets, so not in its folder, which people pass on."""
    name = blake2b(bytes(store_path.resolve()), digest_size=16).hexdigest()
    return user_cache_path("spidergui", appauthor=False) / "cookies" / name


def _new_jar() -> LWPCookieJar:
    return LWPCookieJar(policy=DefaultCookiePolicy(strict_ns_domain=DefaultCookiePolicy.DomainStrictNonDomain))


def _to_jar_cookie(cookie: LoginCookie) -> Cookie:
    domain = cookie.domain if "." in cookie.domain else f"{cookie.domain}.local"  # As the jar itself writes it.
    converted: Cookie = create_cookie(
        cookie.name,
        cookie.value,
        domain=domain,
        path=cookie.path,
        secure=cookie.is_secure,
        expires=cookie.expires,
        rest={"HttpOnly": None} if cookie.is_http_only else {},
    )
    converted.domain_specified = domain.startswith(".")
    return converted


def _to_login_cookie(cookie: Cookie) -> LoginCookie:
    value = cookie.value or ""
    return LoginCookie(
        cookie.name, value, cookie.domain, cookie.path, cookie.secure, _is_http_only(cookie), cookie.expires
    )


def _is_http_only(cookie: Cookie) -> bool:
    return any(map(cookie.has_nonstandard_attr, ("HttpOnly", "httponly", "HTTPOnly", "Httponly", "httpOnly")))


def _file_name(site: str) -> str:
    return blake2b(site.encode(), digest_size=16).hexdigest()


def _request_for(url: str) -> PreparedRequest:
    request = PreparedRequest()
    request.url = url
    request.prepare_headers({})
    return request
