"""IP addresses: which are private, and in which order a host's are tried."""

import socket
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address
from itertools import zip_longest
from typing import Any

from spidergui.core.base.faults import Cause, PageError, skipped
from spidergui.core.base.translation import tr

_NAT64 = IPv6Network("64:ff9b::/96")


@lru_cache(maxsize=4096)
def is_private(address: str) -> bool:
    """Tell whether an IP address is not a public one, also where IPv6 wraps an IPv4 address."""
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        ip = ip.ipv4_mapped or ip.sixtofour or (IPv4Address(int(ip) & 0xFFFFFFFF) if ip in _NAT64 else ip)
    return not ip.is_global or ip.is_multicast


def is_this_computer(hostname: str) -> bool:
    with suppress(ValueError):
        return ip_address(hostname).is_loopback
    return f".{hostname.rstrip('.')}".endswith(".localhost")


def looks_private(hostname: str) -> bool:
    """Judge a host that only a proxy will connect to. A name that is unknown here counts as public."""
    if is_this_computer(hostname):
        return True
    with suppress(OSError, UnicodeError):
        return any(is_private(str(entry[4][0])) for entry in socket.getaddrinfo(hostname, None))
    return False


def private_refusal(hostname: str) -> PageError:
    reason = tr("{hostname} is a private address, and the link to it came from a public site.", hostname=hostname)
    return PageError(skipped(Cause.PRIVATE, reason))


def interleaved(entries: Sequence[Any], first_family: int) -> list[Any]:
    """Return the entries of `getaddrinfo` with IPv6 and IPv4 in turn (RFC 8305), since one may have no route at all."""
    first = [entry for entry in entries if entry[0] == first_family]
    others = [entry for entry in entries if entry[0] != first_family]
    return [entry for pair in zip_longest(first, others) for entry in pair if entry]
