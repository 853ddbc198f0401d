"""A request: all that decides what a server answers, apart from the job's headers and cookies."""

import json
import re
from dataclasses import dataclass, field, replace
from hashlib import blake2b
from typing import Any, NamedTuple, Self

from spidergui.core.base import urls
from spidergui.core.base.actions import Action, NextPage, actions_as_text

BREAKS_A_HEADER = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")


class FormData(NamedTuple):
    """The body of a page's own form, ready to be sent."""

    content_type: str
    data: bytes


@dataclass(frozen=True, slots=True)
class Request:
    """A GET, a POST or a download, and what is then done on its page. Equal requests are fetched once."""

    url: str
    body: str | None = None  # The fields of a POST as JSON, with any secret still as its name.
    is_download: bool = False  # The response is saved as a file, and not read as a page.
    referrer: str = field(default="", compare=False)  # The page that led to it. Equality ignores it.
    session: str = ""  # The browsing session whose answer is wanted, if another's could differ.
    actions: tuple[Action, ...] = ()  # They lead from the URL's page to the one that is wanted.
    form: FormData | None = None  # Only while an action is carried out. It has tokens and secrets, and is never stored.

    @classmethod
    def with_fields(cls, url: str, fields: Any) -> Self:
        """Return a POST of these fields, or a GET if they are None."""
        return cls(url, None if fields is None else json.dumps(fields, ensure_ascii=False, separators=(",", ":")))

    @property
    def is_post(self) -> bool:
        return self.body is not None or self.form is not None

    @property
    def method(self) -> str:
        return "POST" if self.is_post else "GET"

    @property
    def fields(self) -> Any:
        """The fields of a POST, or None."""
        return None if self.body is None else json.loads(self.body)

    @property
    def fingerprint(self) -> bytes:
        """A digest that equal requests share. Stores hold it, so it must never change for an existing request."""
        return blake2b(self.as_text(urls.canonical(self.url)).encode(), digest_size=16).digest()

    def as_text(self, url: str = "") -> str:
        """Return a text to hash. No URL has a space in its fragment, so no two requests share one."""
        url = url or self.url
        if self.session or self.actions:
            return f"{url}# {json.dumps([self.body, self.is_download, self.session, actions_as_text(self.actions)])}"
        if self.is_post:
            return f"{url}#POST {self.body}"
        return f"{url}# FILE" if self.is_download else url

    def with_url(self, url: str) -> Self:
        return replace(self, url=url)

    def with_session(self, session: str) -> "Request":
        if session == self.session:
            return self
        # Each visit needs this several times, and `replace` is five times as slow.
        return Request(self.url, self.body, self.is_download, self.referrer, session, self.actions, self.form)

    def without_actions(self) -> Self:
        """Return the request for the page at which the way begins."""
        return replace(self, actions=(), is_download=False)

    def then(self, action: Action) -> Self:
        """Return the request for the page that one more action leads to."""
        match self.actions[-1:], action:
            case (NextPage(level, times),), NextPage() if level == action.level:
                return replace(self, actions=(*self.actions[:-1], NextPage(level, times + action.times)))
        return replace(self, actions=(*self.actions, action))

    def before_last_action(self) -> tuple[Self, Action]:
        """Return the request for the page on which the last click or entry is made, and that action. See `then`."""
        *earlier, last = self.actions
        if isinstance(last, NextPage) and last.times > 1:
            earlier.append(NextPage(last.level, last.times - 1))
            last = NextPage(last.level)
        return replace(self, actions=tuple(earlier), is_download=False), last
