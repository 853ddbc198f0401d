"""Detecting that a login page, a captcha or a visitor's page was sent in place of the page that was asked for."""

import re
from collections.abc import Sequence
from urllib.parse import urlsplit

from w3lib.encoding import html_to_unicode

from spidergui.core.base.faults import Cause, Fault, PageError, skipped
from spidergui.core.base.page import Page
from spidergui.core.base.translation import tr
from spidergui.core.read import block_pages

BLOCKED = Fault(
    Cause.BLOCKED, tr("The site shows a captcha or a block page in its place. A longer delay may prevent that.")
)
EXPIRED = Fault(Cause.LOGIN, tr("The site asks for the login again."), retry=True)
_NEEDS_LOGIN = Fault(Cause.LOGIN, tr("The site asks for a login. Choose Job ▸ Log In, or run `spidergui login`."))
_LOGIN_FORM = skipped(Cause.LOGOUT, tr("This is the site's login page."))

_SHORT_LABEL = re.compile(r">\s*+([^<>]{2,20}?)\s*+</(?:a|button|span)>", re.IGNORECASE)
_LOGIN_TEXT = re.compile(
    r"(?:log|sign)[ -]?[io]n(?: ?(?:/|or) ?(?:register|sign up))?|请?登[录陆錄入](?: ?/ ?注册)?", re.IGNORECASE
)


def check_page(
    page: Page, *, is_logged_in: bool, was_redirected: bool, is_start: bool, is_refusal: bool = False
) -> None:
    if (is_logged_in or was_redirected) and shows_login(page):
        is_linked_to = block_pages.is_login_address(page.url) and not (was_redirected or is_start)
        raise PageError(_LOGIN_FORM if is_linked_to else EXPIRED if is_logged_in else _NEEDS_LOGIN)
    may_be_one = block_pages.may_be_a_challenge(page.body, is_refusal=is_refusal)
    if may_be_one and block_pages.is_challenge(_html_of(page), is_refusal=is_refusal):
        raise PageError(BLOCKED)


def shows_login(page: Page) -> bool:
    return block_pages.may_be_a_login(page.body) and block_pages.is_login_page(_html_of(page), page.url)


def _html_of(page: Page) -> str:
    return html_to_unicode(page.content_type or None, page.body, url=page.url)[1]


def check_redirect(source: str, url: str, form_urls: tuple[str, ...]) -> None:
    """For a job that is logged in. The login may lie on another site, or be forbidden by robots.txt."""
    # A site may show its form on the home page too, which other pages redirect to for many reasons.
    is_form = url.partition("?")[0] in form_urls and urlsplit(url).path != "/"
    asked = source.partition("?")[0]
    only_gains_a_slash = url.partition("?")[0] == f"{asked}/"
    if (is_form or block_pages.is_login_address(url)) and not (
        only_gains_a_slash or block_pages.is_login_address(asked)
    ):
        raise PageError(EXPIRED)


class LoginSigns:
    """Remembers the kinds of page on which a site has offered to log out, and not to log in."""

    def __init__(self) -> None:
        self._logged_in: set[tuple[str, str]] = set()

    def check(self, page: Page, kinds: Sequence[str]) -> None:
        """Raise PageError if such a page now offers to log in, and not to log out."""
        if not kinds or "html" not in page.content_type.lower() or page.request.is_download:
            return
        url = page.url
        html = html_to_unicode(page.content_type, page.body, url=url)[1]
        labels = _SHORT_LABEL.findall(html)
        offers_in, offers_out = (any(map(text.fullmatch, labels)) for text in (_LOGIN_TEXT, block_pages.LOGOUT_TEXT))
        # Another part of the site, such as its blog, may show everyone the visitor's menu.
        folder = "/".join(url.partition("?")[0].rpartition("/")[0].split("/")[:4])
        places = {(folder, kind) for kind in kinds}
        if offers_out and not offers_in:
            self._logged_in |= places
        elif offers_in and not offers_out and places & self._logged_in:
            raise PageError(EXPIRED)
