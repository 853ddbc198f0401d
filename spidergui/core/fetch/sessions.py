"""Noticing a login that has expired at a site which then shows a visitor's page, with no form and no redirect."""

import re
from collections.abc import Sequence

from w3lib.encoding import html_to_unicode

from spidergui.core import barriers, request
from spidergui.core.faults import PageError
from spidergui.core.fetch.admission import EXPIRED
from spidergui.core.page import Page

_SHORT_LABEL = re.compile(r">\s*+([^<>]{2,20}?)\s*+</(?:a|button|span)>", re.IGNORECASE)
_LOGIN_TEXT = re.compile(
    r"(?:log|sign)[ -]?[io]n(?: ?(?:/|or) ?(?:register|sign up))?|请?登[录陆錄入](?: ?/ ?注册)?", re.IGNORECASE
)


class LoginSigns:
    """Remembers the kinds of page on which a site has offered to log out, and not to log in."""

    def __init__(self) -> None:
        self._logged_in: set[tuple[str, str]] = set()

    def check(self, page: Page, kinds: Sequence[str]) -> None:
        """Raise PageError if such a page now offers to log in, and not to log out."""
        if not kinds or "html" not in page.content_type.lower() or request.is_download(page.url):
            return
        url = request.url_of(page.url)
        html = html_to_unicode(page.content_type, page.body, url=url)[1]
        labels = _SHORT_LABEL.findall(html)
        offers_in, offers_out = (any(map(text.fullmatch, labels)) for text in (_LOGIN_TEXT, barriers.LOGOUT_TEXT))
        # Another part of the site, such as its blog, may show everyone the visitor's menu.
        folder = "/".join(url.partition("?")[0].rpartition("/")[0].split("/")[:4])
        places = {(folder, kind) for kind in kinds}
        if offers_out and not offers_in:
            self._logged_in |= places
        elif offers_in and not offers_out and places & self._logged_in:
            raise PageError(EXPIRED)
