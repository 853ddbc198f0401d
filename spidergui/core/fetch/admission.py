"""Whether a reply is the page that was asked for, or a login or captcha in its place."""

from urllib.parse import urlsplit

from w3lib.encoding import html_to_unicode

from spidergui.core import barriers, request
from spidergui.core.faults import Cause, Fault, PageError, skipped
from spidergui.core.language import tr
from spidergui.core.page import Page

BLOCKED = Fault(
    Cause.BLOCKED, tr("The site shows a captcha or a block page in its place. A longer delay may prevent that.")
)
EXPIRED = Fault(Cause.LOGIN, tr("The site asks for the login again."), retry=True)
_NEEDS_LOGIN = Fault(Cause.LOGIN, tr("The site asks for a login. Choose Job ▸ Log In, or run `spidergui login`."))
_LOGIN_FORM = skipped(Cause.LOGOUT, tr("This is the site's login page."))


def check_page(
    page: Page, *, is_logged_in: bool, was_redirected: bool, is_start: bool, is_refusal: bool = False
) -> None:
    if (is_logged_in or was_redirected) and shows_login(page):
        is_linked_to = barriers.is_login_address(request.url_of(page.url)) and not (was_redirected or is_start)
        raise PageError(_LOGIN_FORM if is_linked_to else EXPIRED if is_logged_in else _NEEDS_LOGIN)
    may_be_one = barriers.may_be_a_challenge(page.body, is_refusal=is_refusal)
    if may_be_one and barriers.is_challenge(_html_of(page), is_refusal=is_refusal):
        raise PageError(BLOCKED)


def shows_login(page: Page) -> bool:
    return barriers.may_be_a_login(page.body) and barriers.is_login_page(_html_of(page), request.url_of(page.url))


def _html_of(page: Page) -> str:
    return html_to_unicode(page.content_type or None, page.body, url=request.url_of(page.url))[1]


def check_redirect(source: str, target: str, form_urls: tuple[str, ...]) -> None:
    """For a job that is logged in. The login may lie on another site, or be forbidden by robots.txt."""
    url = request.url_of(target)
    # A site may show its form on the home page too, which other pages redirect to for many reasons.
    is_form = url.partition("?")[0] in form_urls and urlsplit(url).path != "/"
    asked = request.url_of(source).partition("?")[0]
    only_gains_a_slash = url.partition("?")[0] == f"{asked}/"
    if (is_form or barriers.is_login_address(url)) and not (only_gains_a_slash or barriers.is_login_address(asked)):
        raise PageError(EXPIRED)
