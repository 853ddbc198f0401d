"""The proxy that is all of Chromium's network.

It ends TLS itself, with a certificate made up on the spot, which the renderer is told to take. The site's own is
verified by the fetcher. Each page has a password, which tells its requests from those of other pages and programs.
"""

import base64
import secrets
import ssl
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from email.message import Message
from functools import cached_property
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any

from spidergui.core.base import limits
from spidergui.core.fetch.responses import RawResponse

Answer = Callable[[str, str, Message, bytes], RawResponse | None]  # From a method, URL, headers and body.
# Those of one connection, those that the fetcher has undone, and those that would have Chromium connect by itself.
_NOT_PASSED_BACK = frozenset(
    """connection keep-alive transfer-encoding content-length content-encoding proxy-authenticate alt-svc
    strict-transport-security report-to nel reporting-endpoints""".split()
)


class Proxy(ThreadingTCPServer):
    """A server on loopback that hands each of Chromium's requests to its page's interceptor."""

    daemon_threads = True
    block_on_close = False
    request_queue_size = 128

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.port: int = self.server_address[1]
        self.pages: dict[str, Answer] = {}
        threading.Thread(target=self.serve_forever, args=(0.1,), daemon=True).start()

    @contextmanager
    def serving(self, answer: Answer) -> Iterator[str]:
        """Yield the password under which a page's requests are answered."""
        password = secrets.token_hex(16)
        credentials = "Basic " + base64.b64encode(f"page:{password}".encode()).decode()
        self.pages[credentials] = answer
        try:
            yield password
        finally:
            del self.pages[credentials]

    @cached_property
    def tls(self) -> ssl.SSLContext:
        import trustme  # Slow to load, and only https pages need it.

        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        trustme.CA().issue_cert("gateway.invalid").configure_cert(context)
        return context

    def handle_error(self, request: Any, client_address: Any) -> None:
        """Ignore it: Chromium hangs up whenever it no longer wants an answer."""


class _Handler(BaseHTTPRequestHandler):
    """One connection from Chromium, plain or as a TLS tunnel."""

    server: Proxy
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    _tunnel = _credentials = ""

    def do_CONNECT(self) -> None:
        if self._page():
            self.send_response_only(200)
            self.end_headers()
            self._tunnel = f"https://{self.path.removesuffix(':443')}"
            self.request = self.server.tls.wrap_socket(self.request, server_side=True)
            self.setup()
            self.close_connection = False

    def do_GET(self) -> None:
        length = int(self.headers.get("Content-Length", 0))
        if length > limits.PAGE_BYTES or "Transfer-Encoding" in self.headers or "Upgrade" in self.headers:
            self.close_connection = True
            return
        body = self.rfile.read(length)
        if answer := self._page():
            self._send(answer(self.command, self._tunnel + self.requestline.split()[1], self.headers, body))

    do_POST = do_PUT = do_PATCH = do_DELETE = do_HEAD = do_OPTIONS = do_GET

    def finish(self) -> None:
        super().finish()
        self.request.close()  # The server knows only the socket from before TLS.

    def log_message(self, format: str, *args: Any) -> None:
        """Log nothing: what matters is reported with the page."""

    def _page(self) -> Answer | None:
        self._credentials = self._credentials if self._tunnel else self.headers.get("Proxy-Authorization", "")
        if (answer := self.server.pages.get(self._credentials)) is None:
            self._send(RawResponse(407, [], b""))
        return answer

    def _send(self, reply: RawResponse | None) -> None:
        # Hanging up would have Chromium try the request again.
        status, headers, body, _ = reply or RawResponse(502, [], b"")
        self.send_response_only(status)
        for name, value in headers:
            if name.lower() not in _NOT_PASSED_BACK:
                self.send_header(name, " ".join(value.splitlines()))
        if status == 407:
            self.send_header("Proxy-Authenticate", 'Basic realm="page"')
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
