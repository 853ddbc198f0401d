"""Serving the shop on loopback."""

from contextlib import suppress
from hashlib import blake2b
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer
from typing import Any
from urllib.parse import parse_qsl

from spidergui.core.sample_site.replies import SiteRequest
from spidergui.core.sample_site.shop import Shop

_LONGEST_BODY = 10_000


class SampleSite(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.shop = Shop()

    def server_bind(self) -> None:
        TCPServer.server_bind(self)  # HTTPServer's own would ask DNS for this computer's name.


class _Handler(BaseHTTPRequestHandler):
    server: SampleSite

    def do_GET(self) -> None:
        path, _, query = self.path.partition("?")
        body = self.rfile.read(min(int(self.headers.get("Content-Length", 0)), _LONGEST_BODY))
        reply = self.server.shop.reply_to(
            SiteRequest(path, dict(parse_qsl(query)), body, self.headers.get("Cookie", ""))
        )
        etag = f'"{blake2b(reply.body, digest_size=8).hexdigest()}"'
        is_unchanged = reply.status == 200 and self.headers.get("If-None-Match") == etag
        headers = {"Content-Type": reply.content_type, "Content-Length": str(len(reply.body)), "ETag": etag}
        with suppress(ConnectionError):
            self.send_response(304 if is_unchanged else reply.status)
            for name, value in (headers | dict(reply.headers)).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(b"" if is_unchanged else reply.body)

    do_POST = do_GET

    def log_message(self, format: str, *args: Any) -> None:
        """The site is part of the program, and keeps no log."""
