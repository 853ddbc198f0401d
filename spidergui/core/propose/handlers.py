"""Rules that build an address from the argument of a click's handler, once a click has shown where it leads."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from spidergui.core.base import urls
from spidergui.core.base.actions import NextPage, OpenLink
from spidergui.core.job.model import Job
from spidergui.core.job.rules import VALUE
from spidergui.core.propose.naming import names_in, unused
from spidergui.core.propose.proposal import Entry, Proposal, inside
from spidergui.core.read.clicks import element_for
from spidergui.core.read.document import Document

_ARGUMENT = re.compile(r"""([\w$]+)\s*\(([^()]*)\)""")
_SKIPPED_ARGUMENT = r"[^,]*,"
_TAKEN_ARGUMENT = r"""\s*['"]?([^'",)]+)"""


def built_addresses(job: Job, document: Document, name: str, action: NextPage | OpenLink, url: str) -> list[Proposal]:
    """Return rules in place of one whose click led to an address, for each value of its element that is in that."""
    rule: Entry = job.data["rules"][name]
    if "css" not in rule or (rule.get("take") == "each" and rule["follow"] == "next"):
        return []
    finder = {key: value for key, value in rule.items() if key in ("in", "css", "take")}
    if rule["follow"] == "next":
        finder["css"] = enabled(rule["css"])
    proposals = []
    for attribute, pattern, value in _values_of(element_for(job, document, action)):
        if template := _template(url, value, document):
            follow = {"follow": rule["follow"], "url": template}
            source = finder | {"attr": attribute}
            holder = unused(f"{name}_script", names_in(job))
            rules = {holder: source, name: inside(holder, {"regex": pattern, **follow})}
            proposals.append(Proposal(rules if pattern else {name: source | follow}))
    return proposals


def enabled(css: str) -> str:
    """Narrow a selector to buttons that are not disabled, for a rule that reads a button and does not click it."""
    return f"{f':is({css})' if ',' in css else css}:not([disabled], [class*=disabled i], [class*=disabled i] > *)"


def _values_of(node: LexborNode) -> Iterator[tuple[str, str, str]]:
    """Yield each value that an element may give its handler, with its attribute and the pattern that finds it there."""
    for attribute, text in node.attributes.items():
        if attribute in ("href", "onclick"):
            for function, arguments in _ARGUMENT.findall(text or ""):
                for place, argument in enumerate(arguments.split(",")):
                    pattern = rf"{re.escape(function)}\s*\({_SKIPPED_ARGUMENT * place}{_TAKEN_ARGUMENT}"
                    yield attribute, pattern, argument.strip().strip("'\"")
        elif text and attribute not in ("class", "style"):
            yield attribute, "", text


def _template(url: str, value: str, document: Document) -> str:
    """Return an address with a place for the value, or nothing if the value is not a whole part of it."""
    origin = urls.origin_of(url)
    rest = url.removeprefix(origin)
    written = re.escape(urls.encoded(value, "utf-8"))
    places = list(re.finditer(rf"(?<![^\W_]){written}(?![^\W_])", rest)) if value else []
    # The page's own address may have the same number for something else.
    places = [place for place in places if not f"{document.url}&".startswith(f"{origin}{rest[: place.end()]}&")]
    if not places:
        return ""
    template = rest[: places[-1].start()] + VALUE + rest[places[-1].end() :]
    return template if origin == urls.origin_of(document.base) else origin + template
