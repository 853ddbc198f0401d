"""A whole job, checked."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from spidergui.core.errors import JobError
from spidergui.core.job import entries, start
from spidergui.core.job.rules import Rule, columns_of, descend, read_rules
from spidergui.core.job.settings import SECTIONS, Crawl, Limits, Links, Request, Topic, read_section, settings_of
from spidergui.core.job.steps import Step, known_column, read_cleaning

FORMAT = 1
TOP = ""  # Stands where a detail rule's name would, for the pages on which the top-level rules run.
TOPIC_COLUMNS = ("_relevance", "_topic")
_KEYS = ("format", "start", *SECTIONS, "rules", "clean", "records")


@dataclass(frozen=True, eq=False)
class Job:
    text: str
    data: Mapping[str, Any]
    start: tuple[str, ...]
    links: Links
    limits: Limits
    crawl: Crawl
    request: Request
    topic: Topic
    rules: Mapping[str, Rule]
    columns: tuple[str, ...]
    clean: Mapping[str, tuple[Step, ...]]
    require: tuple[str, ...]
    key: tuple[str, ...]

    @cached_property
    def page_rules(self) -> dict[str, tuple[Rule, ...]]:
        """The outermost rules for each kind of page: TOP, and then each detail rule, parents first."""
        roots = tuple(rule for rule in self.rules.values() if not rule.parent)
        return {TOP: roots} | {rule.name: rule.children for rule in descend(roots) if rule.follow == "detail"}

    @cached_property
    def paged(self) -> frozenset[str]:
        """The kinds of page that have a rule for the next page."""
        return frozenset(self.page_of(name) for name, rule in self.rules.items() if rule.follow == "next")

    @cached_property
    def needs_true_depths(self) -> bool:
        """Whether depths must be right at every moment. Other orders find shorter paths all the time."""
        return self.limits.depth is not None or "breadth-first" in dict(self.crawl.order)

    @cached_property
    def needs_no_standings(self) -> bool:
        """Whether the order goes only by depth and by the size of hosts, which are known without bookkeeping."""
        return not self.topic.is_set and dict(self.crawl.order).keys() <= {"breadth-first", "large-site"}

    def rule_of(self, column: str) -> str:
        """Return the name of the rule that fills a column, or nothing."""
        return next((rule.name for rule in self.rules.values() if column in rule.columns), "")

    def page_of(self, name: str) -> str:
        """Return the kind of page on which a rule runs."""
        parent = self.rules[name].parent
        return parent if parent in self.page_rules else self.page_of(parent)

    def start_urls(self) -> Iterator[str]:
        for pattern in self.start:
            yield from start.expand(pattern)

    @cached_property
    def origins(self) -> frozenset[str]:
        return frozenset(origin for pattern in self.start for origin in start.origins(pattern))

    def reads_like(self, other: "Job") -> bool:
        """Tell whether rows made by the two jobs can stand in one table."""
        return self._reading() == other._reading()

    def _reading(self) -> tuple[object, ...]:
        rules = [(name, {"take": "first", "html": False} | entry) for name, entry in self.data.get("rules", {}).items()]
        cleaning = {column: steps for column, steps in self.data.get("clean", {}).items() if steps}
        return (
            self.start,
            self.links.discover,
            self.topic.is_set,
            self.request.encoding,
            rules,
            cleaning,
            self.require,
            self.key,
        )


def read_job(text: str, data: Mapping[str, Any]) -> Job:
    version = entries.number(data.get("format", FORMAT), ("format",), 1, 1_000_000, whole=True)
    if version > FORMAT:
        raise JobError(("format",), f"this job is in format {version}, from a newer SpiderGUI. Please upgrade.")
    _check_places(data)
    entries.table(data, (), _KEYS)
    rules = read_rules(data.get("rules", {}))
    columns = columns_of(rules)
    topic = read_section(Topic, "topic", data)
    crawl = read_section(Crawl, "crawl", data, has_topic=topic.is_set)
    if data.get("topic") and not topic.is_set:
        raise JobError(("topic", "words"), "a topic needs words, or relevant examples.")
    if "best-first" in dict(crawl.order) and not topic.is_set:
        raise JobError(("crawl", "order"), "best-first needs a topic: give words or relevant examples under [topic].")
    if topic.is_set and (taken := next((name for name in TOPIC_COLUMNS if name in columns), None)):
        raise JobError(("rules",), f'a job with a topic has a column "{taken}" of its own. Choose another name.')
    records = entries.table(data.get("records", {}), ("records",), ("require", "key"))

    def named_columns(name: str) -> tuple[str, ...]:
        key = ("records", name)
        return tuple(known_column(column, key, columns) for column in entries.texts(records.get(name, []), key))

    return Job(
        text=text,
        data=data,
        start=start.read_start(data.get("start", [])),
        links=read_section(Links, "links", data, has_topic=topic.is_set),
        limits=read_section(Limits, "limits", data),
        crawl=crawl,
        topic=topic,
        request=read_section(Request, "request", data),
        rules=rules,
        columns=columns,
        clean=read_cleaning(data.get("clean", {}), columns),
        require=named_columns("require"),
        key=named_columns("key"),
    )


def _check_places(data: Mapping[str, Any]) -> None:
    """Name the right place for a valid key that stands under the wrong heading."""
    homes = {name: home for home, section in SECTIONS.items() for name, _ in settings_of(section)}
    homes |= {"start": "", "format": "", "require": "records", "key": "records"}
    for heading in ("", *SECTIONS, "records"):
        given = data.get(heading) if heading else data
        for name in given if isinstance(given, dict) else ():
            if (home := homes.get(name, heading)) != heading:
                place = f"under [{home}]" if home else "at the top of the file, before any [heading]"
                raise JobError((heading, name) if heading else (name,), f"this key belongs {place}.")
