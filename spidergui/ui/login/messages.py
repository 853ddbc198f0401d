"""What the login browser's process and its parent say to each other."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Begin:
    address: str
    sites: tuple[str, ...]  # Only their cookies leave the process.
    proxy: str
    theme: str


@dataclass(frozen=True)
class Unavailable:
    reason: str


class Cancelled:
    pass
