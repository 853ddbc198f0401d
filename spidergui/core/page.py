"""A fetched page, as it passes between fetching, reading and the store."""

from dataclasses import dataclass

from backports import zstd


@dataclass(frozen=True, slots=True)
class Page:
    url: str
    body: bytes
    content_type: str = ""
    language: str = ""  # The Content-Language header.
    fetched_at: float = 0.0
    private: bool = False  # It came from a private address, so its links may lead to others.


def compress(body: bytes) -> bytes:
    return zstd.compress(body, level=1)


def decompress(packed: bytes) -> bytes:
    return zstd.decompress(packed)
