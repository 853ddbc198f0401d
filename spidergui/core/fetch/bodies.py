"""Reading a reply's body whole, or not at all. urllib3's own decoding lets a cut stream pass."""

import zlib
from collections.abc import Callable
from typing import Any

import brotli
from backports import zstd
from urllib3 import BaseHTTPResponse

from spidergui.core import limits
from spidergui.core.faults import Cause, Fault, PageError, past_limit, too_large
from spidergui.core.wording import printable, shortened

ACCEPT_ENCODING = "gzip, deflate, br, zstd"
_CHUNK = 2**18
_GZIP_MAGIC, _ZSTD_MAGIC = b"\x1f\x8b", b"\x28\xb5\x2f\xfd"


def read_body(response: BaseHTTPResponse) -> bytes:
    if (response.length_remaining or 0) > limits.PAGE_BYTES:
        raise too_large()
    chunks, size = [], 0
    while chunk := response.read(_CHUNK, decode_content=False):
        chunks.append(chunk)
        size += len(chunk)
        if size > limits.PAGE_BYTES:
            raise too_large()
    body = b"".join(chunks)
    for name in reversed(response.headers.get("Content-Encoding", "").lower().split(",")[-5:]):
        body = body and _unpack(name.strip(), body)
    return body


def _unpack(name: str, body: bytes) -> bytes:
    try:
        match name:
            case "" | "identity" | "none" | "utf-8" | "utf8":  # Servers do put a charset here.
                return body
            case "gzip" | "x-gzip":
                return _members(body, lambda: zlib.decompressobj(16 + zlib.MAX_WBITS), _GZIP_MAGIC)
            case "deflate":
                is_wrapped = body[0] & 0x0F == 8 and int.from_bytes(body[:2]) % 31 == 0
                return _members(body, lambda: zlib.decompressobj(zlib.MAX_WBITS if is_wrapped else -zlib.MAX_WBITS))
            case "zstd":
                return _members(body, zstd.ZstdDecompressor, _ZSTD_MAGIC)
            case "br":
                unpacker = brotli.Decompressor()
                data: bytes = unpacker.process(body, output_buffer_limit=limits.PAGE_BYTES + 1)
                return _whole(data, len(data), is_finished=unpacker.is_finished())
    except (zlib.error, zstd.ZstdError, brotli.error):
        raise PageError(Fault(Cause.BODY, f"The {name} data of the reply is damaged.", retry=True)) from None
    raise PageError(Fault(Cause.BODY, f'The reply has the unknown encoding "{printable(shortened(name, 40))}".'))


def _members(body: bytes, new_unpacker: Callable[[], Any], magic: bytes | None = None) -> bytes:
    """Unpack a stream, and any further ones that follow it."""
    parts, size = [], 0
    while True:
        unpacker = new_unpacker()
        part = unpacker.decompress(body, limits.PAGE_BYTES + 1 - size)
        size += len(part)
        parts.append(_whole(part, size, is_finished=unpacker.eof))
        body = unpacker.unused_data
        if magic is None or not body.startswith(magic):
            return b"".join(parts)
        if len(parts) > 1000:  # Each member copies all that follows it.
            raise past_limit("is packed in more than 1,000 parts")


def _whole(data: bytes, size: int, *, is_finished: bool) -> bytes:
    if size > limits.PAGE_BYTES:
        raise too_large()
    if not is_finished:
        raise PageError(Fault(Cause.BODY, "The compressed reply was cut off before its end.", retry=True))
    return data
