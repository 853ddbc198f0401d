import pytest

from spidergui.core.read import block_pages
from tests.support.logins import CAPTCHA, FORM

URL = "https://shop.example/page"
BOX = '<form><input name="user"><input type="password"><button>Log in</button></form>'
PROSE = "<p>Some words about one thing and another, as on any page.</p>" * 10
LINKS = '<a href="/x">Elsewhere</a>' * 10


@pytest.mark.parametrize(
    "html",
    [
        FORM,
        BOX,
        f"<title>Shop - Sign in to your account</title>{LINKS}{PROSE}{BOX}",
        f"<title>用户登录_书店</title>{PROSE}{BOX}",
        '<h1>Sign in</h1><form><input type="email"><button>Next</button></form>',
    ],
)
def test_login_pages_are_known(html):
    assert block_pages.is_login_page(html, URL)


@pytest.mark.parametrize(
    "html",
    [
        f"<header>{BOX}</header><h1>A teapot</h1><p>£12</p>",
        f'<div id="top">{LINKS}{BOX}</div><h1>A teapot</h1><p>£12</p>',
        f"<title>How to sign in</title><div>{BOX}</div><h1>How to sign in</h1>{PROSE}",
        f"<div>{BOX}</div><h1>如何登录</h1>{PROSE}",
        '<h1>Your new password</h1><form><input type="password"><input type="password"></form>',
        f'<a href="/bye">Log out</a>{BOX}',
        f"<h1>Sign in</h1>{PROSE}<form><input name=q></form>",
        '{"html": "<input type=password>"}',
    ],
)
def test_ordinary_pages_are_no_login_pages(html):
    assert not block_pages.is_login_page(html, "https://shop.example/blog/how-to-sign-in")


@pytest.mark.parametrize(
    ("html", "is_refusal"),
    [
        (CAPTCHA, False),
        ('<div class="h-captcha"></div><textarea name="h-captcha-response"></textarea>', False),
        (f"<h1>Pardon Our Interruption</h1>{PROSE}", False),
        ("<p>访问过于频繁，请完成安全验证</p>", False),
        ("<title>Just a moment...</title><p>Turn on scripts.</p>", True),
        (f"{LINKS}<h1>Sorry, you have been blocked</h1>{PROSE}", True),
    ],
)
def test_challenges_are_known(html, is_refusal):
    assert block_pages.may_be_a_challenge(html.encode(), is_refusal=is_refusal)
    assert block_pages.is_challenge(html, is_refusal=is_refusal)


@pytest.mark.parametrize(
    ("html", "is_refusal"),
    [
        (f"<h1>CAPTCHA</h1><p>A test that asks you to prove you are human.</p>{PROSE}", False),
        ("<article><h1>Are you a robot?</h1><p>A short poem.</p></article>", False),
        ("<h1>Just a Moment</h1><p>A novel. £9.99</p>", False),
        ('<h1>Contact</h1><form><input name="email"><div class="g-recaptcha"></div></form>', False),
        ('<h1>Contact</h1><p>Complete the captcha.</p><textarea></textarea><div class="g-recaptcha"></div>', False),
        ('<div id="app"></div><script src="/geetest.js"></script>', False),
        ("<h1>Access denied</h1><p>You have no permission to see this.</p>", True),
    ],
)
def test_ordinary_pages_are_no_challenges(html, is_refusal):
    assert not block_pages.is_challenge(html, is_refusal=is_refusal)


def test_addresses_are_judged_by_whole_steps():
    logins = ["/login", "/users/sign_in", "/wp-login.php", "/Account/LogOn?x=1", "/sso/start", "/oauth2/v2/authorize"]
    others = ["/blog/how-to-sign-in", "/docs/sso/", "/plugin", "/catalog-in", "/news/how-to-sign-out-of-anything"]
    logouts = ["/logout", "/users/sign_out", "/index.php?action=logout"]
    paths = logins + others + logouts

    assert [path for path in paths if block_pages.is_login_address(f"https://a.example{path}")] == logins
    assert [path for path in paths if block_pages.is_logout_address(f"https://a.example{path}")] == logouts
