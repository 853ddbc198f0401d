"""Taking secrets out of what a server sends back, before any of it is read or stored."""

import base64
import html
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from urllib.parse import quote, unquote

from spidergui.core.job import secrecy

MASK = b"SECRET"  # Fit to stand in a URL, in JSON and in HTML.
_SHORTEST = 6  # Anything shorter would turn up in pages by chance.
_UNMISTAKABLE = 16  # Anything shorter may be a part of another word or number.
_LONGER_THAN_AN_ID = 40  # A cookie may hold the id of the product last seen, which links need.
_ONE_PLAIN_COOKIE = re.compile(r"[A-Za-z_]+=(?:[A-Za-z_-]{1,15}|\d{1,15})")  # Links have lang=en too.
_MOST_ESCAPES = 200  # With more, a pattern that lets each vary takes seconds to compile.
_ENTITIES = {"&": "&amp;", '"': "&quot;", "'": "&apos;", "<": "&lt;", ">": "&gt;"}


class Mask:
    def __init__(self, secrets: Iterable[str]) -> None:
        parts = {part for secret in secrets for one in _parts(secret) for part in (one, unquote(one))}
        self._patterns = [_pattern(part) for part in sorted(parts, key=len, reverse=True) if len(part) >= _SHORTEST]

    @property
    def hides_any(self) -> bool:
        return bool(self._patterns)

    def in_bytes(self, data: bytes) -> bytes:
        for pattern in self._patterns:
            data = pattern.sub(MASK, data)
        return data

    def in_text(self, text: str) -> str:
        return self.in_bytes(text.encode()).decode(errors="replace") if self._patterns else text


def _parts(secret: str) -> Iterator[str]:
    """Yield a secret, and what in it would be enough to log in.

    Other cookies hold such things as a city, which the page shows too, and which must stay.
    """
    if not _ONE_PLAIN_COOKIE.fullmatch(secret):
        yield secret
    if token := re.fullmatch(r"([A-Za-z-]+) (\S+)", secret):
        yield token[2]
        if token[1].lower() == "basic":
            with suppress(ValueError):
                user, _, password = base64.b64decode(token[2]).decode().partition(":")
                yield password or user
    for name, quoted in re.findall(r"(?:^|;)\s*([^=;\s]+)=([^;=][^;]*)", secret):
        value = quoted.strip('" ')
        if secrecy.looks_random(value, _LONGER_THAN_AN_ID) or _is_no_word(value, name):
            yield value
        elif secrecy.looks_random(value, _UNMISTAKABLE) or secrecy.is_secret(name, value):
            yield f"{name}={quoted}"
    yield from (value for value in secrecy.tokens_inside(secret) if _is_no_word(value, "token"))


def _is_no_word(value: str, name: str) -> bool:
    is_ordinary = len(value) < _UNMISTAKABLE and (value.isalpha() or value.isdecimal())
    return secrecy.is_secret(name, value) and not is_ordinary


def _pattern(text: str) -> re.Pattern[bytes]:
    """Servers differ in which characters they escape, so each may be spelled in any way."""
    if len(re.findall(r"[^A-Za-z0-9]", text)) > _MOST_ESCAPES:
        spellings = {text, quote(text, safe=""), json.dumps(text)[1:-1], html.escape(text)}
        return re.compile(b"|".join(re.escape(one.encode()) for one in spellings))
    rest = re.sub(r"^[A-Za-z0-9]+", "", text)
    head = text.removesuffix(rest).encode()
    tail = b"".join(map(_spellings, rest))
    if len(text) >= _UNMISTAKABLE:
        return re.compile(head + tail)
    # The look behind stands after the head, so that the search is one for a plain text, which is quick.
    escapes = b"".join(b"|(?<=%s%s)" % (escape, head) for escape in (rb"%[0-9A-Fa-f]{2}", rb"\\u....", rb"\\[nrt]"))
    return re.compile(rb"%s(?:(?<![A-Za-z0-9]%s)%s)%s(?![A-Za-z0-9])" % (head, head, escapes, tail))


@cache
def _spellings(character: str) -> bytes:
    if character.isascii() and character.isalnum():
        return character.encode()
    code, encoded = ord(character), {character.encode(encoding, "replace") for encoding in ("utf-8", "gb18030")}
    escapes = {
        json.dumps(character)[1:-1],
        *(f"\\u{code:04x}", f"\\x{code:02x}", f"\\{character}"),
        *(f"&#{code};", f"&#{code:03};", f"&#x{code:x};", _ENTITIES.get(character, character)),
        *("".join(f"{sign}{byte:02x}" for byte in one) for one in encoded for sign in ("%", "%25")),
        *(("+", "%2b") if character == " " else ()),
    }
    spellings = sorted(encoded | {escape.encode(errors="replace") for escape in escapes}, key=len, reverse=True)
    return b"(?i:%s)" % b"|".join(map(re.escape, spellings))
