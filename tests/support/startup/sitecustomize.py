"""Loaded by every Python process that the tests start. It keeps them on loopback, and supplies rare faults."""

import ipaddress
import os
import socket
import time
from pathlib import Path

# A loopback address that the tests pass off as a public one.
PUBLIC = "127.0.0.9"
_real_getaddrinfo = socket.getaddrinfo
_real_is_global = ipaddress.IPv4Address.is_global.fget


def _getaddrinfo(host, port, *args, **kwargs):
    if host == "stall.test":
        time.sleep(600)
    if Path(os.environ.get("TEST_DNS_DOWN_FILE", "")).is_file():
        raise socket.gaierror(socket.EAI_AGAIN, "Temporary failure in name resolution")
    if host.endswith("public.test"):
        host = PUBLIC
    elif host == "localhost" or host.endswith("private.test"):
        host = "127.0.0.1"
    elif not host.startswith("127."):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
    return _real_getaddrinfo(host, port, *args, **kwargs)


socket.getaddrinfo = _getaddrinfo
ipaddress.IPv4Address.is_global = property(lambda ip: str(ip) == PUBLIC or _real_is_global(ip))

if os.environ.get("TEST_PARSER_FAULTS"):
    import ctypes

    from selectolax import lexbor

    _real_parser = lexbor.LexborHTMLParser

    def _parser(html, **options):
        text = str(html)  # It may be bytes.
        if "HANG-THE-THREAD" in text:
            time.sleep(600)
        if "HANG-THE-PROCESS" in text:
            ctypes.PyDLL(None).sleep(600)  # Keeps the GIL, as a loop in C would.
        if "CRASH-THE-PROCESS" in text:
            os.kill(os.getpid(), 9)
        return _real_parser(html, **options)

    lexbor.LexborHTMLParser = _parser
