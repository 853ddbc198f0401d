"""What a request and its JSON reply say about paging, apart from the records."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

from spidergui.core import request
from spidergui.core.job.sending import secret_in
from spidergui.core.propose.json.steps import Steps, entries, path_of, plain

_KEYS_SEEN = 200
_ABOUT_PAGES = re.compile(r"meta\w*|pag\w+|links|cursors?|info")


class Fact(NamedTuple):
    """A plain value in the reply."""

    name: str  # Its key, made plain.
    path: str
    value: Any
    steps: Steps


class Parameter(NamedTuple):
    name: str  # Its last part, made plain.
    param: str  # As a rule names it.
    value: Any


def facts_around(top: Any, way: Steps) -> list[Fact]:
    """Return the values beside the way to a list, those nearest to it first."""
    levels, value = [], top
    for depth, step in enumerate(way):
        if step is None:  # The lone entry of a wrapper.
            step = 0
            way = (*way[:depth], 0, *way[depth + 1 :])
        beside = ((key, entry) for key, entry in islice(entries(value), _KEYS_SEEN) if key != step)
        levels.append([fact for key, entry in beside for fact in _facts(entry, (*way[:depth], key), 3)])
        value = value[step]
    return [fact for level in reversed(levels) for fact in sorted(level, key=lambda fact: len(fact.steps))]


def _facts(value: Any, steps: Steps, depth: int) -> Iterator[Fact]:
    if isinstance(value, list):
        for link in value[:20]:
            if isinstance(link, dict) and (key := "rel" if "rel" in link else "relation") and link.get(key) == "next":
                target = "href" if "href" in link else "url"
                path = f"{path_of(steps)}[?{key} == 'next'].{target}"
                yield Fact("nextlink", path, link.get(target), (*steps, value.index(link), target))
    elif not isinstance(value, dict):
        name = plain(steps[-1])
        is_link = name in ("href", "url", "link", "uri") and len(steps) > 1 and plain(steps[-2]).startswith("next")
        yield Fact("nextlink" if is_link else name, path_of(steps), value, steps)
    elif depth and (_ABOUT_PAGES.fullmatch(plain(steps[-1])) or not _has_records(value)):  # Or it is another's pager.
        for key, entry in islice(value.items(), _KEYS_SEEN):
            yield from _facts(entry, (*steps, key), depth - 1)


def _has_records(holder: dict[str, Any]) -> bool:
    return any(isinstance(entry, list) and entry and isinstance(entry[0], dict) for entry in holder.values())


def parameters_of(asked: str) -> list[Parameter]:
    """Return those of the body, and then those of the query."""
    query = parse_qsl(request.url_of(asked).partition("?")[2], keep_blank_values=True)
    body = request.body_of(asked) if request.is_post(asked) else None
    return [*_in_body(body, ""), *(Parameter(plain(name), name, value) for name, value in query)]


def _in_body(body: Any, prefix: str) -> Iterator[Parameter]:
    for key, value in body.items() if isinstance(body, dict) else ():
        if not isinstance(value, dict):
            is_bare = plain(key) in ("number", "index", "no", "num") and "pag" in prefix.lower()
            yield Parameter("page" if is_bare else plain(key.rpartition(".")[2]), prefix + key, value)
        elif not secret_in(value) and "." not in key:
            yield from _in_body(value, f"{prefix}{key}.")


def graphql_query(asked: str) -> str:
    texts = (one.value for one in parameters_of(asked) if one.param == "query" and isinstance(one.value, str))
    return next((text for text in texts if re.match(r"\s*(?:query\b[^{]*|fragment\b[^{]*)?\{\s*\w", text)), "")


def whole_number(value: Any) -> int | None:
    is_whole = type(value) is int or (isinstance(value, str) and value.isdecimal() and len(value) < 19)
    return int(value) if is_whole and int(value) >= 0 else None
