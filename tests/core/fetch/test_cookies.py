import time
from hashlib import blake2b
from http.cookiejar import LWPCookieJar

import pytest
from requests.cookies import create_cookie
from urllib3 import HTTPHeaderDict, HTTPResponse

from spidergui.core.fetch import cookies as cookies_module
from spidergui.core.fetch import saved_jars
from spidergui.core.fetch.cookies import Cookies
from spidergui.core.secrets.logins import Login, LoginCookie

SHOP = "https://www.shop.co.uk/a/b"


def give(cookies, url, *lines, session="", **headers):
    fields = HTTPHeaderDict([*(("Set-Cookie", line) for line in lines), *headers.items()])
    cookies.store(url, HTTPResponse(headers=fields), session)
    return cookies


@pytest.mark.parametrize(
    ("source", "line", "target", "is_sent"),
    [
        (SHOP, "k=v; Domain=shop.co.uk; Path=/", "https://item.shop.co.uk/", True),
        (SHOP, "k=v; Domain=.SHOP.co.uk; Path=/", "https://shop.co.uk/", True),
        (SHOP, "k=v; Path=/", "https://item.shop.co.uk/", False),
        (SHOP, "k=v; Path=/", "https://a.www.shop.co.uk/", False),
        (SHOP, "k=v; Domain=co.uk; Path=/", "https://tea.co.uk/", False),
        (SHOP, "k=v; Domain=co.uk", SHOP, False),
        (SHOP, "k=v; Domain=item.shop.co.uk; Path=/", "https://item.shop.co.uk/", False),
        (SHOP, "k=v; Domain=hop.co.uk", SHOP, False),
        ("https://tea.github.io/", "k=v; Domain=github.io", "https://shop.github.io/", False),
        ("https://github.io/", "k=v; Domain=github.io", "https://github.io/", True),
        ("https://github.io/", "k=v; Domain=github.io", "https://shop.github.io/", False),
        ("http://127.0.0.1/", "k=v; Domain=127.0.0.1", "http://127.0.0.1/", True),
        ("http://127.0.0.1/", "k=v; Domain=0.0.1", "http://127.0.0.1/", False),
        ("http://[::1]:81/", "k=v", "http://[::1]:81/", True),
        ("http://intranet/", "k=v; Domain=intranet", "http://intranet/", True),
        ("http://shop.test:81/", "k=v", "http://shop.test:82/", False),
        (SHOP, "k=v", "https://www.shop.co.uk/a/c", True),
        (SHOP, "k=v", "https://www.shop.co.uk/ab", False),
        (SHOP, "k=v; Path=/x; path=/", "https://www.shop.co.uk/", True),
        (SHOP, "k=v; Secure", "http://www.shop.co.uk/a/b", False),
        ("http://www.shop.co.uk/a/b", "k=v; Secure", SHOP, False),
        (SHOP, " k = v ; Domain= ; Version=1; Max-Age=soon; Expires=never", SHOP, True),
        (SHOP, "k=v; Max-Age=0", SHOP, False),
        (SHOP, "k=v; Max-Age=60; Expires=Thu, 01 Jan 1970 00:00:00 GMT", SHOP, True),
        (SHOP, "k=v; Max-Age=" + "9" * 5000, SHOP, True),
        (SHOP, "k=v; expires=Thursday, 01-Jan-98 00:00:01 GMT", SHOP, False),
        (SHOP, "k=v; expires=Jan 1 00:00:01 1998", SHOP, False),
        (SHOP, "k=v; expires=Fri, 31 Dec 9999 23:59:59 GMT", SHOP, True),
        (SHOP, "k=v; expires=30 Feb 1998 00:00:00", SHOP, True),
    ],
)
def test_a_cookie_goes_where_a_browser_would_send_it(source, line, target, is_sent):
    assert give(Cookies(), source, line).header(target) == ("k=v" if is_sent else "")


def test_cookies_are_sent_as_they_came_with_the_longest_path_first():
    lines = ("a=1; Path=/", 'b="x y",{z}; Path=/a', "bare; Path=/", "a=2; Path=/", "c=\x01", "__Host-d=1; Secure")

    assert give(Cookies(), SHOP, *lines).header(SHOP) == 'b="x y",{z}; a=2; bare'


def test_an_expiry_date_is_by_the_servers_clock():
    cookies = give(Cookies(), SHOP, "k=v; Expires=Sat, 01 Jan 2000 01:00:00 GMT", Date="Sat, 01 Jan 2000 00:00:00 GMT")

    assert cookies.header(SHOP) == "k=v"


def test_a_site_that_sets_cookies_without_end_does_not_push_out_its_session():
    cookies = give(Cookies(), SHOP, "sid=1; HttpOnly", *(f"seen{number}=1" for number in range(400)))

    pairs = cookies.header(SHOP).split("; ")
    assert (len(pairs), pairs[0], pairs[-1]) == (300, "sid=1", "seen399=1")


def test_scripts_change_cookies_but_neither_see_nor_change_those_for_http_only():
    cookies = give(Cookies(), SHOP, "sid=1; HttpOnly", "page=1")

    cookies.store_from_scripts(SHOP, ["sid=2", "page=2", "new=1"])

    assert (cookies.header(SHOP), cookies.for_scripts(SHOP)) == ("sid=1; page=2; new=1", ["page=2", "new=1"])


def test_the_latest_searches_jars_outlast_the_process_and_older_ones_go(tmp_path, monkeypatch):
    monkeypatch.setattr(saved_jars, "_SEARCH_JARS_KEPT", 3)
    monkeypatch.setattr(cookies_module, "_JARS_IN_MEMORY", 1)
    cookies = give(Cookies(tmp_path), SHOP, "shared=1")
    for number in range(5):
        give(cookies, SHOP, f"q={number}", session=f"own:0{number}").save()

    for reader in (cookies, Cookies(tmp_path)):
        assert [reader.header(SHOP, f"own:0{number}") for number in range(5)] == ["", "", "q=2", "q=3", "q=4"]
        assert reader.header(SHOP) == reader.header(SHOP, "0a") == "shared=1"


def test_a_damaged_file_of_jars_only_makes_a_new_visitor(tmp_path):
    (tmp_path / "jars.db").write_text("damaged" * 100)
    cookies = give(Cookies(tmp_path), SHOP, "k=v")

    cookies.save()

    assert cookies.header(SHOP) == "k=v"


def test_a_jar_and_a_login_of_an_earlier_release_still_load(tmp_path):
    jar = LWPCookieJar()
    jar.set_cookie(create_cookie("k", "v", domain="intranet.local"))
    jar.save(str(tmp_path / blake2b(b"intranet:81", digest_size=16).hexdigest()), ignore_discard=True)
    cookies = Cookies(tmp_path)
    login = Login(("office",), (LoginCookie("sid", "old", "office.local"),), "Browser/1", (), time.time())
    cookies.use_login("http://office/", login)

    assert (cookies.header("http://intranet:81/"), cookies.header("http://office/")) == ("k=v", "sid=old")
    assert give(cookies, "http://office/", "sid=new").header("http://office/") == "sid=new"
    cookies.save()
    assert Cookies(tmp_path).header("http://intranet:81/") == "k=v"
