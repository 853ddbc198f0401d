"""What is taken along from the login browser: the cookies of the job's own sites, and where the forms were."""

import time

from PySide6.QtNetwork import QNetworkCookie

from spidergui.core import barriers, urls
from spidergui.core.fetch.logins import Login, LoginCookie


class LoginCapture:
    def __init__(self, sites: tuple[str, ...]) -> None:
        self._sites = sites
        self._cookies: dict[tuple[str, str, str], LoginCookie] = {}
        self._form_urls: set[str] = set()

    def add_cookie(self, cookie: QNetworkCookie) -> None:
        one = _converted(cookie)
        if one.name:
            self._cookies[one.name, one.domain, one.path] = one

    def remove_cookie(self, cookie: QNetworkCookie) -> None:
        one = _converted(cookie)
        self._cookies.pop((one.name, one.domain, one.path), None)

    def note_page(self, url: str, html: str) -> None:
        if not urls.is_web(url):
            return
        address = url.partition("#")[0].partition("?")[0]
        if barriers.is_login_page(html, url):
            self._form_urls.add(address)
        elif urls.site_of(url) in self._sites:  # It showed the form only in place of its own content.
            self._form_urls.discard(address)

    def login(self, user_agent: str, last_url: str) -> Login:
        """A site may move its members to a subdomain, which is then the job's own too."""
        sites = set(self._sites)
        if urls.is_web(last_url) and urls.site_of(last_url).endswith(tuple(f".{site}" for site in sites)):
            sites.add(urls.site_of(last_url))
        cookies = tuple(one for one in self._cookies.values() if any(map(one.is_for, sites)))
        return Login(tuple(sorted(sites)), cookies, user_agent, tuple(sorted(self._form_urls)), time.time())


def _converted(cookie: QNetworkCookie) -> LoginCookie:
    name, value = (bytes(part.data()).decode("latin-1") for part in (cookie.name(), cookie.value()))
    expires = None if cookie.isSessionCookie() else cookie.expirationDate().toSecsSinceEpoch()
    return LoginCookie(
        name, value, cookie.domain(), cookie.path() or "/", cookie.isSecure(), cookie.isHttpOnly(), expires
    )
