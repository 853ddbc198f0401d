"""Each setting, declared once. The checks on a job file and the Settings tab are both made from these."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, TypeVar

from spidergui.core.job import entries, sending, templates
from spidergui.core.job.entries import Key
from spidergui.core.job.sending import Secret
from spidergui.core.job.setting import (
    Setting,
    checked_address,
    checked_cron,
    checked_encoding,
    checked_proxy,
    checked_selector,
    declare,
)
from spidergui.core.language import tr

Section = TypeVar("Section")


@dataclass(frozen=True)
class LinkSettings:
    discover: bool = declare(
        "flag",
        False,
        tr("Follow every link"),
        tr("Crawl the whole site, and not only the links that your rules follow."),
    )
    scope: str = declare(
        "choice",
        "site",
        tr("Stay on"),
        tr("Binds the links found by “Follow every link”. A link that a rule follows may lead anywhere."),
        choices={"site": tr("The sites of the start pages"), "any": tr("Any site")},
    )
    must_contain_all: tuple[str, ...] = declare(
        "keywords", (), tr("Address must contain"), tr("One keyword on each line. A found link needs all of them.")
    )
    must_not_contain_any: tuple[str, ...] = declare(
        "keywords", (), tr("Address must not contain"), tr("One keyword on each line. Any of them rules a link out.")
    )


@dataclass(frozen=True)
class LimitSettings:
    depth: int | None = declare(
        "whole", None, tr("Depth"), tr("How many links away from a start page. A next page adds none."), most=1_000_000
    )
    pages: int | None = declare(
        "whole",
        None,
        tr("Pages##the limit"),
        tr("Done and failed pages together. Raise it later to go on."),
        least=1,
        most=10**9,
    )
    minutes: float | None = declare(
        "number",
        None,
        tr("Time"),
        tr("Time spent crawling, without pauses."),
        least=0.001,
        most=1_000_000,
        unit=tr("min"),
    )


@dataclass(frozen=True)
class CrawlSettings:
    order: tuple[tuple[str, float], ...] = declare(
        "order",
        (("breadth-first", 1),),
        tr("Order"),
        tr("Which waiting page is fetched next. Detail pages always go first."),
    )
    rescore_every: int = declare(
        "whole",
        100,
        tr("Compute PageRank every"),
        tr("Only for that order. Less often is quicker."),
        least=1,
        most=10**9,
        unit=tr("pages"),
    )
    threads: int = declare("whole", 8, tr("Workers"), tr("Pages worked on at once, over all sites."), least=1, most=256)
    per_host: int = declare(
        "whole", 2, tr("Requests to one site"), tr("The most that one site is asked at once."), least=1, most=256
    )
    delay_seconds: float = declare(
        "number",
        0.5,
        tr("Delay"),
        tr("Between two requests to one site. Small sites need it."),
        most=86_400,
        unit=tr("s"),
    )
    stall_seconds: float = declare(
        "number",
        30,
        tr("Give up on a page after"),
        tr("A worker that spends this long on one page is replaced."),
        least=0.01,
        most=86_400,
        unit=tr("s"),
    )
    retries: int = declare(
        "whole",
        2,
        tr("Retries"),
        tr("After a stall, a network fault or a busy server. The wait doubles from 1 s."),
        most=100,
    )
    obey_robots: bool = declare(
        "flag", True, tr("Obey robots.txt"), tr("Leave out the pages that a site asks crawlers not to fetch.")
    )


@dataclass(frozen=True)
class RequestSettings:
    method: str = declare(
        "choice",
        "GET",
        tr("Method"),
        tr("For start pages and their next pages. With form fields or a JSON body it is POST."),
        choices={"GET": "GET", "POST": "POST"},
    )
    form: Mapping[str, Any] | None = declare("form", None, tr("Form fields"), tr("“name=value” on each line."))
    json: Mapping[str, Any] | Sequence[Any] | None = declare(
        "json", None, tr("JSON body"), tr('Such as {{"query": "books", "page": 1}}.')
    )
    query: tuple[tuple[str, Secret], ...] = declare(
        "query", (), tr("Secret parameters"), tr("Added to each address of the start pages’ sites as it is sent.")
    )
    headers: tuple[tuple[str, str | Secret], ...] = declare(
        "headers",
        (),
        tr("Headers"),
        tr("“Name: value” on each line. Only User-Agent and the Accept headers go beyond the start pages’ sites."),
    )
    login: str = declare(
        "text",
        "",
        tr("Log in at"),
        tr("The page at which you log in. The login itself is kept apart from the job."),
        check=checked_address,
    )
    browser: bool = declare(
        "flag",
        False,
        tr("Run the pages’ scripts"),
        tr("For content that scripts build. It is much slower than plain fetching."),
    )
    wait_for: str = declare(
        "text",
        "",
        tr("Wait for"),
        tr("A CSS selector. If empty, a page is read once it has been still for half a second."),
        check=checked_selector,
    )
    scroll: bool = declare("flag", False, tr("Scroll for more rows"), tr("Until no new rows come."))
    click: str = declare(
        "text", "", tr("Click for more rows"), tr("The text of a button such as Load more, or its CSS selector.")
    )
    most_loads: int = declare(
        "whole",
        500,
        tr("Load more at most"),
        tr("On one page. A feed may never end."),
        least=1,
        most=100_000,
        unit=tr("times"),
    )
    encoding: str = declare(
        "text", "", tr("Text encoding"), tr("Such as gbk, for a site that names the wrong one."), check=checked_encoding
    )
    proxy: str = declare(
        "text",
        "",
        tr("Proxy"),
        tr("Such as http://proxy.example:3128. If empty, the system’s is used."),
        check=checked_proxy,
    )

    @property
    def body(self) -> Any:
        """The fields to POST, or None for GET."""
        if self.json is not None:
            return self.json
        return {} if self.form is None and self.method == "POST" else self.form

    @property
    def query_encoding(self) -> str:
        """Python's name for the encoding of typed text in a query or a form. Sites expect that of their pages."""
        from w3lib.encoding import resolve_encoding

        encoding = resolve_encoding(self.encoding) if self.encoding else None
        return encoding if encoding and not encoding.startswith("utf") else "utf-8"

    @property
    def logs_in(self) -> bool:
        return bool(self.login) or any(
            name.lower() == "cookie" and isinstance(one, Secret) for name, one in self.headers
        )

    @property
    def secrets(self) -> set[str]:
        values = *(value for _, value in (*self.headers, *self.query)), *sending.leaves(self.body)
        return {value.name for value in values if isinstance(value, Secret)}


@dataclass(frozen=True)
class InputSettings:
    file: str = declare(
        "text", "", tr("File"), tr("A .csv, .tsv, .txt, .xlsx, .xls or .ods file. Each of its rows comes back.")
    )
    url: str = declare(
        "text",
        "",
        tr("Address of each row"),
        tr("{{Website}} for a column of addresses, or https://shop.example/?q={{Name}} for one of keywords."),
        check=templates.check_input_address,
    )
    sheet: str = declare("text", "", tr("Sheet"), tr("Of a workbook that has several."))
    encoding: str = declare(
        "text", "", tr("Encoding"), tr("Of a text file, such as gbk. If empty, it is guessed."), check=checked_encoding
    )


@dataclass(frozen=True)
class ScheduleSettings:
    every_minutes: float | None = declare(
        "number",
        None,
        tr("Every##interval"),
        tr("From the start of one run to that of the next."),
        least=0.001,
        most=10**6,
        unit=tr("min"),
    )
    cron: str = declare(
        "text", "", tr("Or at"), tr("A cron line, in local time. 0 7 * * * is every day at 7:00."), check=checked_cron
    )
    export: str = declare(
        "text",
        "",
        tr("Export to"),
        tr("Each run’s new and changed rows, beside the job. Such as news-{{date}}.csv."),
        check=templates.check_export_name,
    )

    @property
    def is_set(self) -> bool:
        return bool(self.every_minutes or self.cron)


@dataclass(frozen=True)
class RepeatSettings:
    skip_known_details: bool = declare(
        "flag",
        False,
        tr("Skip detail pages that it has"),
        tr("Takes them, and attachments, from the last run. A change on them goes unseen."),
    )
    stop_at_known_rows: bool = declare(
        "flag",
        False,
        tr("Stop paging at known rows"),
        tr("At a page without a new row. For lists with the newest first."),
    )
    keep_runs: int = declare(
        "whole",
        10,
        tr("Keep the last"),
        tr("With their pages and queues. Of older runs, every record is kept."),
        least=1,
        most=10**6,
        unit=tr("runs"),
    )


@dataclass(frozen=True)
class TopicSettings:
    words: tuple[str, ...] = declare(
        "keywords",
        (),
        tr("Topic words"),
        tr("One on each line. With words or examples, on-topic links are followed first."),
    )
    relevant: tuple[str, ...] = declare(
        "keywords",
        (),
        tr("Relevant examples"),
        tr("Folders, files or addresses. Each of several folders is a topic of its own."),
    )
    irrelevant: tuple[str, ...] = declare(
        "keywords", (), tr("Irrelevant examples"), tr("Not needed, but they sharpen the scores.")
    )
    threshold: float = declare(
        "number",
        0.2,
        tr("Skip links that score under"),
        tr("From 0 to 1. Lower it and run again to bring them back."),
        most=1,
    )

    @property
    def is_set(self) -> bool:
        return bool(self.words or self.relevant)


SECTIONS: dict[str, type] = {
    "input": InputSettings,
    "links": LinkSettings,
    "limits": LimitSettings,
    "crawl": CrawlSettings,
    "request": RequestSettings,
    "topic": TopicSettings,
    "schedule": ScheduleSettings,
    "repeat": RepeatSettings,
}
TITLES = {
    "start": tr("Where to start"),
    "links": tr("Which links to follow"),
    "limits": tr("When to stop"),
    "crawl": tr("How to crawl"),
    "request": tr("How to ask"),
    "schedule": tr("When to run by itself"),
    "repeat": tr("When the job runs again"),
    "topic": tr("What the crawl is about"),
}
DEFAULTS_WITH_TOPIC: dict[Key, Any] = {("links", "discover"): True, ("crawl", "order"): "best-first"}


def settings_of(section: type) -> Iterator[tuple[str, Setting]]:
    return ((entry.name, entry.metadata["setting"]) for entry in fields(section))


def read_section(section: type[Section], name: str, data: Mapping[str, Any], *, has_topic: bool = False) -> Section:
    settings = dict(settings_of(section))
    given = entries.table(data.get(name, {}), (name,), settings)
    if has_topic:
        given = {key[1]: value for key, value in DEFAULTS_WITH_TOPIC.items() if key[0] == name} | given
    return section(**{key: settings[key].read(value, (name, key)) for key, value in given.items()})
