"""Rules: what to take from a page, as a tree."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from operator import attrgetter
from typing import Any

import regex

from spidergui.core.base import limits
from spidergui.core.base.errors import JobError
from spidergui.core.base.translation import tr
from spidergui.core.job import templates, validation
from spidergui.core.job.patterns import compile_path, compile_pattern, compile_selector

FINDERS = ("regex", "css", "cell", "json", "auto")
AUTOS = ("article", "title", "date", "author")
TAKES = ("first", "each", "joined")
FOLLOWS = ("detail", "next", "download")
BY_ROWS = -1  # The step of a pager that counts on by the number of rows on each page.
OWN_COLUMNS = ("_url", "_error")
_KEYS = ("in", "on_url", *FINDERS, "attr", "take", "follow", "param", "step", "save_as", "html")


@dataclass(frozen=True, eq=False)
class Rule:
    name: str
    parent: str = ""
    on_url: str = ""
    pattern: regex.Pattern[str] | None = None
    selector: str = ""
    attr: str = ""
    cell: int = 0
    path: Any = None  # A compiled JMESPath.
    auto: str = ""
    take: str = "first"
    follow: str = ""
    param: str = ""
    step: int = 0
    save_as: str = ""
    html: bool = False
    children: tuple["Rule", ...] = ()

    @cached_property
    def columns(self) -> dict[str, int | None]:
        """Map each column that this rule fills to its regex group, or to None for the rule's whole piece."""
        if self.follow == "next":
            return {}
        if self.pattern and self.pattern.groupindex:
            named = sorted(self.pattern.groupindex.items(), key=lambda item: item[1])
            return {name: None if self.pattern.groups == 1 else group for name, group in named}
        if self.children and not self.follow:
            return {}
        if self.pattern and self.pattern.groups > 1:
            return {f"{self.name}_{group}": group for group in range(1, self.pattern.groups + 1)}
        return {self.name: None}

    @cached_property
    def signature(self) -> str:
        """Equal for two rules that find the same matches and cells in a piece."""
        finder = self.pattern.pattern if self.pattern else self.path.expression if self.path else self.auto or None
        return repr(
            (self.name, finder, self.selector, self.attr, self.cell, self.take, self.follow, self.html, self.columns)
        )

    @property
    def has_finder(self) -> bool:
        """Only a pager that counts can do without."""
        return bool(self.pattern or self.selector or self.cell or self.path or self.auto)

    @property
    def is_filtered_list(self) -> bool:
        """A page on which it finds nothing need not be the last."""
        return bool(self.repeats and self.path and "[?" in self.path.expression)

    @property
    def same_page_children(self) -> tuple["Rule", ...]:
        return () if self.follow else self.children

    @property
    def repeats(self) -> bool:
        return self.take == "each" and self.follow != "next"


def on_page(rules: Sequence[Rule]) -> Iterator[Rule]:
    """Yield these rules and all below them that run on the same page."""
    for rule in rules:
        yield rule
        yield from on_page(rule.same_page_children)


def descend(rules: Sequence[Rule]) -> Iterator[Rule]:
    """Yield these rules and all below them, on whatever page."""
    for rule in rules:
        yield rule
        yield from descend(rule.children)


def repeats_on_page(rule: Rule) -> Rule | None:
    return next((inner for inner in on_page([rule]) if inner.repeats), None)


def read_rules(value: object) -> dict[str, Rule]:
    """Return every rule by its name, in file order, each with its children."""
    given = validation.table(value, ("rules",))
    if len(given) > limits.RULES:
        raise JobError(("rules",), tr("there are more than the limit of {limit} rules.", limit=limits.RULES))
    flat = {name: _read_rule(name, entry) for name, entry in given.items()}
    for rule in flat.values():
        _check_parents(rule, flat)

    def with_children(parent: str) -> tuple[Rule, ...]:
        return tuple(
            replace(rule, children=with_children(name)) for name, rule in flat.items() if rule.parent == parent
        )

    roots = with_children("")
    by_name = {rule.name: rule for rule in descend(roots)}
    _check_one_chain(roots)
    _check_counting(roots)
    for rule in by_name.values():
        _check_children(rule)
    return {name: by_name[name] for name in flat}


def columns_of(rules: Mapping[str, Rule]) -> tuple[str, ...]:
    owners: dict[str, str] = {}
    for rule in rules.values():
        for column in rule.columns:
            key = ("rules", rule.name)
            if column in OWN_COLUMNS:
                raise JobError(
                    key, tr('every export has a column "{column}" of its own. Choose another name.', column=column)
                )
            if column in owners:
                raise JobError(
                    key,
                    tr(
                        'the rule "{rule}" makes a column "{column}" too. Rename one.',
                        rule=owners[column],
                        column=column,
                    ),
                )
            owners[column] = rule.name
    if len(owners) > limits.COLUMNS:
        raise JobError(("rules",), tr("the rules make more than the limit of {limit} columns.", limit=limits.COLUMNS))
    return tuple(owners)


def _read_rule(name: str, value: object) -> Rule:
    key = ("rules", name)
    if not name.strip():
        raise JobError(key, tr("a rule needs a name."))
    if isinstance(value, str):
        raise JobError(
            key,
            tr("say how to find it, as in {name} = {{ css = {value} }}.", name=name, value=validation.quoted(value)),
        )
    given = validation.table(value, key, _KEYS)
    if sum(finder in given for finder in FINDERS) not in ((0, 1) if "step" in given else (1,)):
        raise JobError(key, tr("a rule needs exactly one of {names}.", names=", ".join(FINDERS)))

    def text(entry: str) -> str:
        return validation.text(given.get(entry, ""), (*key, entry))

    found: dict[str, Any] = {}
    if "regex" in given:
        found["pattern"] = compile_pattern(text("regex"), key)
    elif "css" in given:
        found["selector"] = compile_selector(text("css"), key)
    elif "auto" in given:
        found["auto"] = validation.choice(given["auto"], (*key, "auto"), AUTOS)
    elif "json" in given:
        found["path"] = compile_path(text("json"), key)
    elif "cell" in given:
        found["cell"] = validation.number(given["cell"], (*key, "cell"), 1, limits.TABLE_COLUMNS, whole=True)
    if "step" in given:
        found["step"] = _read_step(given["step"], (*key, "step"))
    if "save_as" in given or given.get("follow") == "download":
        found["save_as"] = templates.check_path(
            text("save_as").strip() or templates.USUAL_SAVE_AS, (*key, "save_as"), None
        )
    rule = Rule(
        name,
        parent=text("in"),
        on_url=text("on_url").strip(),
        param=text("param").strip(),
        attr=text("attr").strip().lower(),
        take=validation.choice(given.get("take", "first"), (*key, "take"), TAKES),
        follow=validation.choice(given["follow"], (*key, "follow"), FOLLOWS) if "follow" in given else "",
        html=validation.flag(given.get("html", False), (*key, "html")),
        **found,
    )
    if problem := _contradiction(rule):
        raise JobError(key, problem)
    return rule


def _read_step(value: object, key: tuple[str, ...]) -> int:
    if value == "rows":
        return BY_ROWS
    if isinstance(value, bool) or not isinstance(value, int) or not 1 <= value <= 10**9:
        raise JobError(
            key, tr('must be a whole number above 0, or "rows", not {value}.', value=validation.quoted(value))
        )
    return value


def _contradiction(rule: Rule) -> str:
    if (rule.param or rule.step) and rule.follow != "next":
        return tr('param and step are for a rule with follow = "next".')
    if rule.step and not rule.param:
        return tr('a pager that counts needs the parameter to count in, such as param = "page".')
    if rule.save_as and rule.follow != "download":
        return tr('save_as is for a rule with follow = "download".')
    if rule.attr and not rule.selector:
        return tr("only a css rule can take an attribute.")
    if rule.on_url and rule.parent:
        return tr('on_url is for rules on the whole page, and this one is in "{parent}".', parent=rule.parent)
    if rule.cell and not rule.parent:
        return tr('a cell rule must be in a rule that finds table rows, such as {{ css = "tr", take = "each" }}.')
    if rule.auto and rule.take != "first":
        return tr(
            "there is only one {auto} to take. For several, put this rule in one that takes each item.", auto=rule.auto
        )
    if rule.auto and rule.follow:
        return tr("the {auto} is text, and not a link to follow. Find the link with css or regex.", auto=rule.auto)
    if rule.follow and rule.take == "joined":
        return tr('joined links cannot be followed. Take "each" of them.')
    if rule.follow and rule.pattern and rule.pattern.groups > 1:
        return tr("a pattern that is followed needs one group, around the address. Write the others as (?:...).")
    return ""


def _check_parents(rule: Rule, rules: Mapping[str, Rule]) -> None:
    key = ("rules", rule.name, "in")
    if rule.parent and rule.parent not in rules:
        others = [name for name in rules if name != rule.name]
        raise JobError(
            key,
            tr('there is no rule "{parent}". {hint}', parent=rule.parent, hint=validation.nearest(rule.parent, others)),
        )
    above = rules.get(rule.parent)
    for _ in rules:
        if above is rule:
            raise JobError(key, tr("the rule is inside itself."))
        above = above and rules.get(above.parent)


def _check_children(rule: Rule) -> None:
    if rule.follow == "next" and rule.children:
        problem = tr(
            '"{name}" leads to the next page, where the same rules run, so no rule can be in it.', name=rule.name
        )
        raise JobError(("rules", rule.children[0].name), problem)
    if rule.follow == "download" and rule.children:
        raise JobError(
            ("rules", rule.children[0].name), tr('"{name}" saves a file, so no rule can be in it.', name=rule.name)
        )
    if rule.follow:
        _check_counting(rule.children)
    for inner in on_page(rule.children):
        if rule.take == "joined" and (inner.repeats or inner.follow):
            problem = tr(
                '"{name}" is joined into one cell, so a rule in it cannot repeat or be followed.', name=rule.name
            )
            raise JobError(("rules", inner.name), problem)
        if (rule.follow or rule.auto) and inner.cell and inner.parent == rule.name:
            raise JobError(("rules", inner.name), tr("a cell rule must be in a rule that finds table rows."))
    _check_one_chain(rule.children)


def _check_counting(page_rules: Sequence[Rule]) -> None:
    counting = next((rule for rule in on_page(page_rules) if rule.step), None)
    if counting and not any(map(repeats_on_page, page_rules)):
        problem = tr('a pager that counts ends at an empty list, so its page needs a rule that takes "each" match.')
        raise JobError(("rules", counting.name), problem)
    if counting and (filtered := next((rule for rule in on_page(page_rules) if rule.is_filtered_list), None)):
        problem = tr("a pager that counts must see the whole list. Take out the filter, and drop rows with `require`.")
        raise JobError(("rules", filtered.name), problem)


def _check_one_chain(siblings: Sequence[Rule]) -> None:
    lists = [
        (sibling, rule) for sibling in siblings for rule in [*filter(attrgetter("repeats"), descend([sibling]))][:1]
    ]
    for (one, first), (other, second) in combinations(lists, 2):
        on_different_pages = one.on_url and other.on_url and one.on_url.casefold() != other.on_url.casefold()
        if not on_different_pages:
            raise JobError(
                ("rules", second.name),
                tr(
                    '"{first}" and "{second}" both take each match, so their rows would pair wrongly. '
                    'Put both in one rule that finds each item, or let one of them take "joined".',
                    first=first.name,
                    second=second.name,
                ),
            )
