"""The changes that the Design tab makes to a job's rules."""

from itertools import count
from typing import Any, NamedTuple

from spidergui.core.errors import JobError
from spidergui.core.job import editing
from spidergui.core.job.model import TOP
from spidergui.core.job.rules import FINDERS
from spidergui.core.language import tr
from spidergui.ui.document import JobDocument

_KEY_ORDER = ("in", "on_url", *FINDERS, "attr", "take", "follow", "param", "step", "save_as", "html")


class Template(NamedTuple):
    title: str
    name: str
    entry: dict[str, Any]


TEMPLATES = {
    "list": Template(tr("A list: one row for each match"), "item", {"take": "each"}),
    "column": Template(tr("A column"), "column", {}),
    "detail": Template(tr("A link to each row’s own page"), "link", {"attr": "href", "follow": "detail"}),
    "next": Template(tr("The link to the next page"), "next", {"attr": "href", "follow": "next"}),
    "count": Template(
        tr("A page number or offset that counts up"), "next", {"follow": "next", "param": "page", "step": 1}
    ),
    "download": Template(tr("A file to download for each row"), "file", {"attr": "href", "follow": "download"}),
}


class _Typing(NamedTuple):
    field: object
    text_before: str
    columns_before: tuple[str, ...]
    text_now: str


class RuleEdits:
    """These work on the text as it is, since a job is often invalid halfway through an edit."""

    def __init__(self, document: JobDocument) -> None:
        self._document = document
        self._typing = _Typing(None, "", (), "")
        self.reads_json = False  # Whether the sample is JSON.
        self.addresses: set[str] = set()  # The json rules whose values on it are web addresses.

    def parent_of(self, name: str) -> str:
        rules = self._document.rules
        parent = rules.get(name, {}).get("in")
        return parent if isinstance(parent, str) and parent in rules else TOP

    def lineage(self, name: str) -> list[str]:
        """Return a rule and those that it is in, innermost first."""
        names: list[str] = []
        while name in self._document.rules and name not in names:
            names.append(name)
            name = self.parent_of(name)
        return names

    def page_of(self, name: str) -> str:
        return next((above for above in self.lineage(name)[1:] if self._document.rules[above].get("follow")), TOP)

    def add(self, template: str, parent: str, selector: str = "", name: str = "") -> str:
        _, usual_name, entry = TEMPLATES[template]
        name = self.free_name(name or usual_name)
        holder = self._document.rules.get(parent, {})
        if "step" in entry:
            finder = {}
        elif not selector and (self.reads_json or ("json" in holder and "follow" not in holder)):
            finder = {"json": "", "attr": ""}
        else:
            finder = {"css": selector}
        self._write(tr("Add Rule"), name, {"in": parent} | entry | finder)
        return name

    def free_name(self, stem: str) -> str:
        taken = {*self._document.rules, *self._document.last_good.columns}
        return next(one for number in count(1) if (one := stem if number == 1 else f"{stem}{number}") not in taken)

    def can_follow(self, name: str) -> bool:
        entry = self._document.rules.get(name, {})
        is_link = entry.get("attr") == "href" or ("json" in entry and name in self.addresses)
        return is_link and not entry.get("follow") and entry.get("take") != "joined"

    def usual_parent(self, template: str, selected: str, kind: str) -> str:
        """Return where a new rule most likely belongs, going by the selected rule and the page on show."""
        rules = self._document.rules
        if template in ("next", "count"):
            return kind
        lists = [name for name in rules if rules[name].get("take") == "each" and self.page_of(name) == kind]
        for name in self.lineage(selected):
            is_followed = bool(rules[name].get("follow"))
            if name == selected and is_followed and template == "column" and rules[name]["follow"] == "detail":
                return name
            if name in lists and not is_followed:
                return name
        return next((name for name in reversed(lists) if not rules[name].get("follow")), kind)

    def change(self, name: str, changes: dict[str, Any], typing_in: object = None) -> None:
        self._write(tr("Edit Rule"), name, self._document.rules[name] | changes, typing_in)

    def download(self, name: str) -> str:
        """Add a rule that saves what a column links to. The column stays, so the table has the address too."""
        entry = self._document.rules[name] | {"follow": "download"}
        self._write(tr("Download Files"), added := self.free_name("file"), entry)
        return added

    def rename(self, old: str, new: str) -> None:
        if not new:
            raise JobError(("rules", old), tr("A rule needs a name."))
        others = (rule for rule in self._document.last_good.rules.values() if rule.name != old)
        if new in self._document.rules or any(new in rule.columns for rule in others):
            raise JobError(("rules", old), tr('There is already a rule or column "{new}".', new=new))
        self._document.edit(tr("Rename Rule"), editing.with_rule_renamed(self._document.text, old, new))

    def remove(self, name: str) -> None:
        self._document.edit(tr("Remove Rule"), editing.without_rule(self._document.text, name))

    def neighbour(self, name: str, step: int) -> str | None:
        siblings = [other for other in self._document.rules if self.parent_of(other) == self.parent_of(name)]
        index = siblings.index(name) + step if name in siblings else -1
        return siblings[index] if 0 <= index < len(siblings) else None

    def move(self, name: str, step: int) -> None:
        if other := self.neighbour(name, step):
            self._document.edit(tr("Move Rule"), editing.with_rules_swapped(self._document.text, name, other))

    def _write(self, action: str, name: str, entry: dict[str, Any], typing_in: object = None) -> None:
        document = self._document
        usual = {"in": "", "on_url": "", "attr": "", "take": "first", "follow": "", "html": False}
        kept = {key: value for key, value in entry.items() if value is not None and value != usual.get(key)}
        ordered = {key: kept[key] for key in _KEY_ORDER if key in kept} | kept
        # Each keystroke starts from the job as it was before the first, so a column that is retyped loses nothing.
        if typing_in is None or (typing_in, document.text) != (self._typing.field, self._typing.text_now):
            self._typing = _Typing(typing_in, document.text, document.last_good.columns, "")
        text = editing.with_values(self._typing.text_before, {("rules", name): ordered})
        self._typing = self._typing._replace(text_now=editing.with_columns_followed(text, self._typing.columns_before))
        document.edit(action, self._typing.text_now, typing_in)
