"""Taking secrets out of what a server sends back, before any of it is read or stored."""

import json
import re
from collections.abc import Iterable, Iterator
from urllib.parse import quote, quote_plus

MASK = b"SECRET"  # Fit to stand in a URL, in JSON and in HTML.
_SHORTEST = 6  # Anything shorter would turn up in pages by chance.
# Other cookies hold such things as a city, which the page shows too, and which must stay.
_TELLING_COOKIE = re.compile(r"sess|token|auth|sid|key|jwt|[cx]srf|login|pass|secret|ticket", re.IGNORECASE)


class Mask:
    def __init__(self, secrets: Iterable[str]) -> None:
        spellings = {spelling for secret in secrets for part in _parts(secret) for spelling in _spellings(part)}
        self._patterns = [
            # The look behind stands last, so that the search is one for a plain text, which is quick.
            re.compile(
                rb"%s(?![A-Za-z0-9])(?:(?<![A-Za-z0-9].{%d})|(?<=%%[0-9A-F]{2}.{%d})|(?<=\\u.{%d}))"
                % (re.escape(one), len(one), len(one), len(one) + 4)
            )
            for one in sorted(spellings, key=len, reverse=True)
        ]

    def in_bytes(self, data: bytes) -> bytes:
        for pattern in self._patterns:
            data = pattern.sub(MASK, data)
        return data

    def in_text(self, text: str) -> str:
        return self.in_bytes(text.encode()).decode() if self._patterns else text


def _parts(secret: str) -> Iterator[str]:
    """Yield a secret, the token of "Bearer token", and the values of the cookies that log in."""
    cookies = re.findall(r"(?:^|;)\s*([^=;\s]+)=([^;=][^;]*)", secret)
    token = re.fullmatch(r"[A-Za-z-]+ (\S+)", secret)
    parts = (
        secret,
        *(token.groups() if token else ()),
        *(value for name, value in cookies if _TELLING_COOKIE.search(name)),
    )
    return (part for part in parts if len(part) >= _SHORTEST)


def _spellings(text: str) -> set[bytes]:
    in_json = json.dumps(text)[1:-1]
    return {
        one.encode() for one in (text, quote(text, safe=""), quote_plus(text), in_json, in_json.replace("/", r"\/"))
    }
