"""Rules that are offered to the user."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from spidergui.core.job import editing
from spidergui.core.job.entries import Key
from spidergui.core.language import tr
from spidergui.core.wording import shortened

Entry = dict[str, Any]  # One rule, as the job file has it.


@dataclass(frozen=True)
class Proposal:
    rules: Mapping[str, Entry] = field(default_factory=dict)  # To add, or to put in place of those of the same name.
    clean: Mapping[str, list[Any]] = field(default_factory=dict)
    title: str = ""  # What it finds, in plain words, such as "20 rows: title, link, price".
    warnings: tuple[str, ...] = ()
    addresses: Mapping[str, str] = field(default_factory=dict)  # The columns that hold links, each with one of them.

    def applied_to(self, job_text: str) -> str:
        changes: dict[Key, Any] = {("rules", name): entry for name, entry in self.rules.items()}
        changes |= {("clean", column): steps for column, steps in self.clean.items()}
        return editing.with_values(job_text, changes)


def not_learned(name: str, value: str, *, is_on_page: bool) -> str:
    """Return the warning for an example that gave no rule."""
    if is_on_page:
        return tr('{name}: no rule was found that takes just "{value}".', name=name, value=shortened(value, 60))
    return tr('{name}: the page does not have "{value}".', name=name, value=shortened(value, 60))
