"""What a fetch brings back, besides a redirect."""

from dataclasses import dataclass
from typing import NamedTuple

from spidergui.core.base.faults import Fault
from spidergui.core.base.page import Page


class RawResponse(NamedTuple):
    """A response as it is passed on to the browser."""

    status: int
    headers: list[tuple[str, str]]
    body: bytes
    private: bool = False

    def header(self, name: str) -> str:
        return next((value for given, value in self.headers if given.lower() == name), "")

    def without_cookies(self) -> "RawResponse":
        """Return it for being given again, when its cookies would be out of date."""
        return self._replace(headers=[(name, value) for name, value in self.headers if name.lower() != "set-cookie"])


class DataRequest(NamedTuple):
    """A request of a page's scripts that was answered with JSON."""

    method: str
    headers: tuple[tuple[str, str], ...]
    body: bytes
    reply: Page


@dataclass(frozen=True, slots=True)
class Fetched:
    """A page, with what was learned while its scripts ran."""

    page: Page
    note: str = ""  # Why it may lack rows.
    refusal: Fault | None = None  # Why one of its requests was not made, which would explain an empty page.
    json_replies: tuple[DataRequest, ...] = ()
    found_button: bool = False  # It had the button of the job's `click`.
