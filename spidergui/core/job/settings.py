"""Each setting, declared once. The checks on a job file and the Settings tab are both made from these."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal, TypeVar
from urllib.parse import urlsplit

from spidergui.core import urls
from spidergui.core.errors import JobError
from spidergui.core.job import entries
from spidergui.core.job.entries import Key

Kind = Literal["flag", "whole", "number", "choice", "text", "keywords", "headers"]
Section = TypeVar("Section")

_HEADER_NAME = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
_FRAMING_HEADERS = ("content-length", "transfer-encoding")


@dataclass(frozen=True)
class Setting:
    kind: Kind
    default: Any
    label: str
    help: str
    least: float = 0
    most: float = 0
    unit: str = ""
    choices: Mapping[str, str] = field(default_factory=dict)  # Each value, with its name in plain words.
    check: Callable[[str, Key], str] | None = None

    def read(self, value: object, key: Key) -> Any:
        match self.kind:
            case "flag":
                return entries.flag(value, key)
            case "whole" | "number":
                return entries.number(value, key, self.least, self.most, whole=self.kind == "whole")
            case "choice":
                return entries.choice(value, key, self.choices)
            case "keywords":
                return tuple(keyword.strip() for keyword in entries.texts(value, key))
            case "headers":
                return tuple(_header(name, text, (*key, name)) for name, text in entries.table(value, key).items())
            case "text":
                text = entries.text(value, key).strip()
                return self.check(text, key) if text and self.check else text


def _setting(kind: Kind, default: Any, label: str, help: str, **details: Any) -> Any:
    return field(default=default, metadata={"setting": Setting(kind, default, label, help, **details)})


def _header(name: str, value: object, key: Key) -> tuple[str, str]:
    if not _HEADER_NAME.fullmatch(name):
        raise JobError(key, "a header's name may hold only letters, digits and hyphens.")
    if name.lower() in _FRAMING_HEADERS:
        raise JobError(key, "this header is worked out for each request. Remove it.")
    text = entries.text(value, key).strip()
    if re.search(r"[\x00-\x08\x0a-\x1f\x7f]", text):
        raise JobError(key, "a header's value must be one line, without control characters.")
    return name, text


def _encoding(label: str, key: Key) -> str:
    from w3lib.encoding import resolve_encoding

    if not re.fullmatch(r"[\w-]+", label) or not resolve_encoding(label):
        common = ("utf-8", "gbk", "gb18030", "big5", "shift_jis", "euc-kr", "windows-1252")
        raise JobError(key, f"{entries.quoted(label)} is no encoding of the web. {entries.nearest(label, common)}")
    return label


def _proxy(address: str, key: Key) -> str:
    if "@" in address:
        raise JobError(key, "a job must hold no password. Set such a proxy in the system, and leave this empty.")
    try:
        url = urls.from_typed(address if "://" in address else f"http://{address}")
    except ValueError as error:
        raise JobError(key, f"{entries.quoted(address)} {error}.") from None
    if urlsplit(url).path != "/":
        raise JobError(key, 'must be a host and a port, such as "http://proxy.example:3128".')
    return urls.origin_of(url)


@dataclass(frozen=True)
class Links:
    """Which links to follow"""

    discover: bool = _setting(
        "flag", False, "Follow every link", "Crawl the whole site, and not only the links that your rules follow."
    )
    scope: str = _setting(
        "choice",
        "site",
        "Stay on",
        "Binds the links found by “Follow every link”. A link that a rule follows may lead anywhere.",
        choices={"site": "The sites of the start pages", "any": "Any site"},
    )
    must_contain_all: tuple[str, ...] = _setting(
        "keywords", (), "Address must contain", "One keyword on each line. A found link needs all of them."
    )
    must_not_contain_any: tuple[str, ...] = _setting(
        "keywords", (), "Address must not contain", "One keyword on each line. Any of them rules a link out."
    )


@dataclass(frozen=True)
class Limits:
    """When to stop"""

    depth: int | None = _setting(
        "whole", None, "Depth", "How many links away from a start page. A next page adds none.", most=1_000_000
    )
    pages: int | None = _setting(
        "whole", None, "Pages", "Done and failed pages together. Raise it later to go on.", least=1, most=10**9
    )
    minutes: float | None = _setting(
        "number", None, "Time", "Time spent crawling, without pauses.", least=0.001, most=1_000_000, unit="min"
    )


@dataclass(frozen=True)
class Crawl:
    """How to crawl"""

    order: str = _setting(
        "choice",
        "breadth-first",
        "Order",
        "Which waiting page is fetched next. Detail pages always go first.",
        choices={"breadth-first": "Nearest to the start first"},
    )
    threads: int = _setting("whole", 8, "Workers", "Pages worked on at once, over all sites.", least=1, most=256)
    per_host: int = _setting(
        "whole", 2, "Requests to one site", "The most that one site is asked at once.", least=1, most=256
    )
    delay_seconds: float = _setting(
        "number", 0.5, "Delay", "Between two requests to one site. Small sites need it.", most=86_400, unit="s"
    )
    stall_seconds: float = _setting(
        "number",
        30,
        "Give up on a page after",
        "A worker that spends this long on one page is replaced.",
        least=0.01,
        most=86_400,
        unit="s",
    )
    retries: int = _setting(
        "whole", 2, "Retries", "After a stall, a network fault or a busy server. The wait doubles from 1 s.", most=100
    )
    obey_robots: bool = _setting(
        "flag", True, "Obey robots.txt", "Leave out the pages that a site asks crawlers not to fetch."
    )


@dataclass(frozen=True)
class Request:
    """How to ask"""

    headers: tuple[tuple[str, str], ...] = _setting(
        "headers",
        (),
        "Headers",
        "“Name: value” on each line. Only User-Agent and the Accept headers go beyond the start pages’ sites.",
    )
    encoding: str = _setting(
        "text", "", "Text encoding", "Such as gbk, for a site that names the wrong one.", check=_encoding
    )
    proxy: str = _setting(
        "text", "", "Proxy", "Such as http://proxy.example:3128. If empty, the system’s is used.", check=_proxy
    )


SECTIONS: dict[str, type] = {"links": Links, "limits": Limits, "crawl": Crawl, "request": Request}


def settings_of(section: type) -> Iterator[tuple[str, Setting]]:
    return ((entry.name, entry.metadata["setting"]) for entry in fields(section))


def read_section(section: type[Section], name: str, data: Mapping[str, Any]) -> Section:
    settings = dict(settings_of(section))
    given = entries.table(data.get(name, {}), (name,), settings)
    return section(**{key: settings[key].read(value, (name, key)) for key, value in given.items()})
