"""Whether a reply is the page that was asked for, or a login or captcha in its place."""

from urllib.parse import urlsplit

from w3lib.encoding import html_to_unicode

from spidergui.core import barriers, request
from spidergui.core.faults import Cause, Fault, PageError, skipped
from spidergui.core.page import Page

BLOCKED = Fault(
    Cause.BLOCKED, "The site shows a captcha or a block page in its place. A longer delay may keep it from doing so."
)
EXPIRED = Fault(Cause.LOGIN, "The site asks for the login again.", retry=True)
_NEEDS_LOGIN = Fault(Cause.LOGIN, "The site asks for a login. Choose Job ▸ Log In, or run `spidergui login`.")
_LOGIN_FORM = skipped(Cause.LOGOUT, "This is the site's login page.")


def check_page(page: Page, *, is_logged_in: bool, was_redirected: bool, is_start: bool) -> None:
    may_ask_for_login = (is_logged_in or was_redirected) and b"assword" in page.body
    may_challenge = barriers.may_be_a_challenge(page.body)
    if not (may_ask_for_login or may_challenge):
        return
    url = request.url_of(page.url)
    html = html_to_unicode(page.content_type or None, page.body, url=url)[1]
    if may_ask_for_login and barriers.is_login_page(html, url):
        is_linked_to = barriers.is_login_address(url) and not (was_redirected or is_start)
        raise PageError(_LOGIN_FORM if is_linked_to else EXPIRED if is_logged_in else _NEEDS_LOGIN)
    if may_challenge and barriers.is_challenge(html):
        raise PageError(BLOCKED)


def check_redirect(source: str, target: str, form_urls: tuple[str, ...]) -> None:
    """For a job that is logged in. The login may lie on another site, or be forbidden by robots.txt."""
    url = request.url_of(target)
    # A site may show its form on the home page too, which other pages redirect to for many reasons.
    is_form = url.partition("?")[0] in form_urls and urlsplit(url).path != "/"
    if (is_form or barriers.is_login_address(url)) and not barriers.is_login_address(source):
        raise PageError(EXPIRED)
