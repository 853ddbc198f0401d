"""A cookie jar for each site, so that no cookie can travel to another."""

import shutil
import threading
from contextlib import suppress
from hashlib import blake2b
from http.cookiejar import DefaultCookiePolicy, LWPCookieJar
from pathlib import Path

from platformdirs import user_cache_path
from requests import PreparedRequest
from requests.cookies import extract_cookies_to_jar, get_cookie_header
from urllib3 import BaseHTTPResponse

from spidergui.core import urls


class Cookies:
    """With a folder, the jars outlast the process, so that a resumed run is the same visitor."""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder
        self._jars: dict[str, LWPCookieJar] = {}
        self._changed: set[str] = set()
        self._login = ""
        self._lock = threading.Lock()

    def belong_to(self, login: str) -> None:
        """What a site set under an earlier login, such as sid=expired, must not take the place of a renewed one."""
        with self._lock:
            if login != self._login:
                self._login, self._jars, self._changed = login, {}, set()

    def header(self, url: str) -> str:
        with self._lock:
            jar = self._jar(urls.site_of(url))
            return (len(jar) and get_cookie_header(jar, _request_for(url))) or ""

    def keep(self, url: str, response: BaseHTTPResponse) -> None:
        if "Set-Cookie" in response.headers:
            with self._lock:
                extract_cookies_to_jar(self._jar(urls.site_of(url)), _request_for(url), response)
                self._changed.add(urls.site_of(url))

    def clear(self) -> None:
        """A new run is a new visitor."""
        if self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)

    def save(self) -> None:
        # Without them a resumed run is a new visitor, which is no reason to stop this one.
        with self._lock, suppress(OSError, UnicodeError):
            while self._folder and self._changed:
                site = self._changed.pop()
                self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                draft = self._folder / "draft"
                self._jars[site].save(str(draft), ignore_discard=True)
                draft.replace(self._folder / _file_name(site + self._login))

    def _jar(self, site: str) -> LWPCookieJar:
        if site not in self._jars:
            policy = DefaultCookiePolicy(strict_ns_domain=DefaultCookiePolicy.DomainStrictNonDomain)
            self._jars[site] = LWPCookieJar(policy=policy)
            if self._folder:
                with suppress(OSError, ValueError):
                    self._jars[site].load(str(self._folder / _file_name(site + self._login)), ignore_discard=True)
        return self._jars[site]


def cookie_folder(store_path: Path) -> Path:
    """Cookies can be secrets, so they stay out of the job's folder, which people pass on."""
    name = blake2b(bytes(store_path.resolve()), digest_size=16).hexdigest()
    return user_cache_path("spidergui", appauthor=False) / "cookies" / name


def _file_name(site: str) -> str:
    return blake2b(site.encode(), digest_size=16).hexdigest()


def _request_for(url: str) -> PreparedRequest:
    request = PreparedRequest()
    request.url = url
    request.prepare_headers({})
    return request
