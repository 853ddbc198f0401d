"""What a setting is, and how its value is read from a job file and checked."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal
from urllib.parse import urlsplit

from spidergui.core import urls
from spidergui.core.errors import JobError
from spidergui.core.job import entries, sending
from spidergui.core.job.entries import Key
from spidergui.core.job.patterns import compile_selector
from spidergui.core.language import tr

Kind = Literal["flag", "whole", "number", "choice", "text", "keywords", "headers", "query", "form", "json", "order"]

# Each crawl order in plain words, and when to use it.
ORDERS = {
    "breadth-first": (tr("Nearest to the start first"), tr("For a whole site, or its top levels. The usual choice.")),
    "depth-first": (tr("Newest links first"), tr("To finish one branch of a site before the next.")),
    "best-first": (tr("Most on-topic first"), tr("To spend few pages on one subject. It needs a topic.")),
    "backlinks": (tr("Most linked-to first"), tr("For the pages that a site itself points to most.")),
    "pagerank": (
        tr("Most important first (PageRank)"),
        tr("Like most linked-to, but links from important pages count more."),
    ),
    "opic": (
        tr("Most important first (quick)"),
        tr("Importance kept up to date with each page (OPIC), for large crawls."),
    ),
    "large-site": (
        tr("Largest site first"),
        tr("Over many sites, so that the largest is not left for last with its delay."),
    ),
}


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
            case "order":
                return _order(value, key)
            case "keywords":
                return tuple(keyword.strip() for keyword in entries.texts(value, key))
            case "headers":
                return sending.read_headers(value, key)
            case "query":
                return sending.read_query(value, key)
            case "form":
                return sending.read_form(value, key)
            case "json":
                return sending.read_json(value, key)
            case "text":
                text = entries.text(value, key).strip()
                return self.check(text, key) if text and self.check else text


def declare(kind: Kind, default: Any, label: str, help: str, **details: Any) -> Any:
    return field(default=default, metadata={"setting": Setting(kind, default, label, help, **details)})


def _order(value: object, key: Key) -> tuple[tuple[str, float], ...]:
    if not isinstance(value, dict):
        return ((entries.choice(value, key, ORDERS), 1),)
    given = entries.table(value, key, ORDERS).items()
    weights = tuple((name, entries.number(weight, (*key, name), 0, 1_000_000, whole=False)) for name, weight in given)
    if not any(weight for _, weight in weights):
        raise JobError(key, tr("a blend needs an order with a weight above 0, such as {{ best-first = 3, opic = 1 }}."))
    return tuple(pair for pair in weights if pair[1])


def checked_cron(line: str, key: Key) -> str:
    from datetime import datetime

    from cronsim import CronSim, CronSimError

    advice = tr('It has five fields: minute, hour, day, month and weekday. "0 7 * * *" is every day at 7:00.')
    if len(line.split()) != 5:
        raise JobError(key, tr("{line} is no cron line. {advice}", line=entries.quoted(line), advice=advice))
    try:
        next(CronSim(line, datetime(2024, 1, 1)))
    except CronSimError as error:
        raise JobError(
            key,
            tr(
                "{line} is no cron line: {lower}. {advice}",
                line=entries.quoted(line),
                lower=str(error).lower(),
                advice=advice,
            ),
        ) from None
    except StopIteration:
        raise JobError(key, tr("{line} names a day that never comes.", line=entries.quoted(line))) from None
    return line


def checked_encoding(label: str, key: Key) -> str:
    from w3lib.encoding import resolve_encoding

    if not re.fullmatch(r"[\w-]+", label) or not resolve_encoding(label):
        common = ("utf-8", "gbk", "gb18030", "big5", "shift_jis", "euc-kr", "windows-1252")
        raise JobError(
            key,
            tr(
                "{label} is no encoding of the web. {hint}",
                label=entries.quoted(label),
                hint=entries.nearest(label, common),
            ),
        )
    return label


def checked_address(typed: str, key: Key) -> str:
    try:
        return urls.from_typed(typed, keeps_route=True)
    except ValueError as error:
        raise JobError(key, tr("this {error}.", error=error)) from None


def checked_selector(source: str, key: Key) -> str:
    compile_selector(source, key)
    return source


def checked_proxy(address: str, key: Key) -> str:
    if "@" in address:
        raise JobError(key, tr("a job must hold no password. Set such a proxy in the system, and leave this empty."))
    try:
        url = urls.from_typed(address if "://" in address else f"http://{address}")
    except ValueError as error:
        raise JobError(key, tr("{name} {error}.", name=entries.quoted(address), error=error)) from None
    if urlsplit(url).path != "/":
        raise JobError(key, tr('must be a host and a port, such as "http://proxy.example:3128".'))
    return urls.origin_of(url)
