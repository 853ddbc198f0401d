"""A site with members, and a login browser that reaches only loopback."""

import time

import pytest

from spidergui.core.base import urls
from spidergui.core.secrets.logins import Login, LoginCookie, replace_login
from spidergui.ui.login import client
from tests.support.site import page

FORM = (
    '<title>Log in | Shop</title><h1>Log in</h1><form><input name="user"><input type="password" name="password"></form>'
)
CAPTCHA = '<h1>One more step</h1><p>Please verify you are human.</p><div class="g-recaptcha"></div>'
FIRST, SECOND = "f3a9c1d27be84065a1b2c3d4e5f60718", "0b7e44d19ac2f8356e1d90c7ab32f5e4"


@pytest.fixture
def hands(monkeypatch, tmp_path):
    """Return the file in which whoever sits at the browser notes a message that made them give up."""
    rules = "MAP * ~NOTFOUND,EXCLUDE 127.0.0.1"
    monkeypatch.setenv("QTWEBENGINE_CHROMIUM_FLAGS", f'--disable-background-networking "--host-resolver-rules={rules}"')
    monkeypatch.setenv("TEST_LOGIN_REPORT", str(tmp_path / "report.json"))
    monkeypatch.setattr(client, "PROCESS", "login_hands")
    return tmp_path / "report.json"


def log_in(site, token=FIRST):
    cookie = LoginCookie("sid", token, "127.0.0.1", is_http_only=True)
    replace_login(site.url("/"), Login((urls.site_of(site.origin),), (cookie,), "Browser/1", (), time.time()))


def only_for(token, body, otherwise):
    def reply(handler):
        allowed = page(body) if isinstance(body, str) else body
        (allowed if token in handler.headers.get("Cookie", "") else otherwise)(handler)

    return reply
