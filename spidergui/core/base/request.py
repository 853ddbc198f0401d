"""A request: all that decides what a server answers, apart from the job's headers and cookies."""

import json
import re
from dataclasses import dataclass, field, replace
from hashlib import blake2b
from typing import Any, Self

from spidergui.core.base import urls

BREAKS_A_HEADER = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")


@dataclass(frozen=True, slots=True)
class Request:
    """A GET, a POST or a download. Equal requests are fetched once."""

    url: str
    body: str | None = None  # The fields of a POST as JSON, with any secret still as its name.
    is_download: bool = False  # The response is saved as a file, and not read as a page.
    referrer: str = field(default="", compare=False)  # The page that led to it. Equality ignores it.

    @classmethod
    def with_fields(cls, url: str, fields: Any) -> Self:
        """Return a POST of these fields, or a GET if they are None."""
        return cls(url, None if fields is None else json.dumps(fields, ensure_ascii=False, separators=(",", ":")))

    @property
    def is_post(self) -> bool:
        return self.body is not None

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
        if self.is_post:
            return f"{url}#POST {self.body}"
        return f"{url}# FILE" if self.is_download else url

    def with_url(self, url: str) -> Self:
        return replace(self, url=url)
