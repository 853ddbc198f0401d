"""The kinds of rule that the menus offer to add."""

from typing import Any, NamedTuple

from spidergui.core.base.translation import tr


class Template(NamedTuple):
    """A new rule's title in the menus, its usual name, and its entry in the job."""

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
