"""requests' adapter, over connections that can be aborted and that know where they really lead."""

import os
import socket
import ssl
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, cast

import certifi
from requests import PreparedRequest
from requests.adapters import HTTPAdapter
from urllib3 import BaseHTTPResponse, HTTPConnectionPool, HTTPSConnectionPool
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.util import create_urllib3_context
from urllib3.util.connection import allowed_gai_family

from spidergui.core import urls
from spidergui.core.fetch import addresses
from spidergui.core.fetch.heads import FastResponse
from spidergui.core.fetch.line import RequestHandle

# A host's first address may be a dead route, as IPv6 often is, and must leave time for the others.
_SECONDS_FOR_EACH_ADDRESS = 4


@dataclass(slots=True)
class Exchange:
    """What a connection must know about the request that uses it, and what it reports back."""

    url: str
    line: RequestHandle
    may_be_private: bool
    proxy: str | None
    private: bool = False


# urllib3 passes nothing of ours down to its connections, so each thread leaves its call here.
_call: ContextVar[Exchange] = ContextVar("call")


class _Connection(HTTPConnection):
    response_class = FastResponse
    _is_private = False

    def _new_conn(self) -> socket.socket:
        call = _call.get()
        call.line.step = "dns"
        found = socket.getaddrinfo(self._dns_host.strip("[]"), self.port, allowed_gai_family(), socket.SOCK_STREAM)
        if not (call.may_be_private or call.proxy):
            found = [entry for entry in found if not addresses.is_private(str(entry[4][0]))]
            if not found:
                raise addresses.private_refusal(self.host)
        call.line.step = "connect"
        for entry in found[:-1]:
            try:
                return self._connect_to(entry, call, _SECONDS_FOR_EACH_ADDRESS)
            except OSError:
                continue
        return self._connect_to(found[-1], call, self.timeout)

    def _connect_to(self, entry: Any, call: Exchange, timeout: Any) -> socket.socket:
        family, kind, protocol, _, address = entry
        sock = socket.socket(family, kind, protocol)
        try:
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            sock.settimeout(timeout)
            call.line.hold(sock)
            sock.connect(address)
            sock.settimeout(self.timeout)
        except BaseException:
            sock.close()
            raise
        self._is_private = addresses.is_private(address[0])
        call.line.step = "tls"
        return sock

    def request(self, method: str, url: str, *args: Any, **kwargs: Any) -> None:
        call = _call.get()
        if self.sock is None:
            self.connect()
        assert self.sock
        if not call.proxy:
            # A kept connection may have been opened for a request that was allowed more.
            if self._is_private and not call.may_be_private:
                raise addresses.private_refusal(self.host)
            call.private = self._is_private
        call.line.hold(self.sock)
        call.line.step = "headers"
        # urllib3 has re-encoded the URL by now. Servers expect it as their page wrote it.
        as_written = call.url.removeprefix(urls.origin_of(call.url)) if url.startswith("/") else call.url
        super().request(method, as_written, *args, **kwargs)


class _SecureConnection(_Connection, HTTPSConnection):
    pass


class _Pool(HTTPConnectionPool):
    ConnectionCls = _Connection


class _SecurePool(HTTPSConnectionPool):
    ConnectionCls = _SecureConnection


class Transport(HTTPAdapter):
    """Called directly: a Session would read .netrc, rewrite URLs and load redirects' bodies."""

    def __init__(self, hosts: int, connections: int) -> None:
        super().__init__(pool_connections=hosts, pool_maxsize=connections)
        self._use_our_pools(self.poolmanager)
        # Working these out takes a fifth of a request's time.
        self._route_to = lru_cache(hosts)(self._find_route)

    def call(self, call: Exchange, request: PreparedRequest, timeout: float) -> BaseHTTPResponse:
        _call.set(call)
        return cast("BaseHTTPResponse", self.send(request, stream=True, timeout=timeout))

    def get_connection_with_tls_context(self, request: Any, verify: Any, proxies: Any = None, cert: Any = None) -> Any:
        return self._route()[0]

    def request_url(self, request: Any, proxies: Any) -> str:
        """The connection needs only to know whether to send a path or a whole URL."""
        return self._route()[1]

    def _route(self) -> tuple[Any, str]:
        return self._route_to(urls.origin_of((call := _call.get()).url), call.proxy)

    def _find_route(self, origin: str, proxy: str | None) -> tuple[Any, str]:
        request, proxies = PreparedRequest(), {"all": proxy} if proxy else {}
        request.url = f"{origin}/"
        return super().get_connection_with_tls_context(request, True, proxies), super().request_url(request, proxies)

    def close(self) -> None:
        self._route_to.cache_clear()
        super().close()

    def proxy_manager_for(self, proxy: str, **proxy_kwargs: Any) -> Any:
        return self._use_our_pools(super().proxy_manager_for(proxy, **proxy_kwargs))

    def build_connection_pool_key_attributes(self, request: Any, verify: Any, cert: Any = None) -> Any:
        host, options = super().build_connection_pool_key_attributes(request, verify, cert)
        return host, {**options, "ssl_context": self._tls} if host["scheme"] == "https" else options

    def cert_verify(self, conn: Any, url: str, verify: Any, cert: Any) -> None:
        """`_tls` verifies. The base class would load every root certificate anew for each connection."""

    def build_response(self, req: PreparedRequest, resp: Any) -> Any:
        """The fetcher reads urllib3's own reply."""
        return resp

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        context = create_urllib3_context()
        context.load_default_certs()  # A company's own authority is in the system's store.
        context.load_verify_locations(os.environ.get("REQUESTS_CA_BUNDLE") or certifi.where())
        return context

    @staticmethod
    def _use_our_pools(manager: Any) -> Any:
        manager.pool_classes_by_scheme = {"http": _Pool, "https": _SecurePool}
        return manager
