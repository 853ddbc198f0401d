"""What the login browser's process and its parent say to each other."""

from dataclasses import dataclass


@dataclass(frozen=True)
class BeginLogin:
    address: str
    sites: tuple[str, ...]  # Only their cookies leave the process.
    proxy: str
    theme: str


@dataclass(frozen=True)
class LoginUnavailable:
    reason: str


class Cancelled:
    pass
