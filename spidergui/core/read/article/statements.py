"""What a page states about itself for machines: meta tags, microdata and JSON-LD."""

import html
import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from selectolax.lexbor import LexborNode

_MOST_SCRIPTS = 20


class MetadataValue(NamedTuple):
    text: str
    node: LexborNode | None  # Where it stands.


def meta_values(root: LexborNode, names: Sequence[str]) -> Iterator[MetadataValue]:
    """Yield the contents of the meta tags with these lower-case names, in the order of the names."""
    by_name: dict[str, MetadataValue] = {}
    for meta in root.css("meta[content]"):
        attributes = meta.attributes
        if content := " ".join((attributes["content"] or "").split()):
            for key in ("property", "name", "itemprop"):
                by_name.setdefault((attributes.get(key) or "").lower(), MetadataValue(content, meta))
    return (by_name[name] for name in names if name in by_name)


def linked_values(root: LexborNode, key: str) -> Iterator[MetadataValue]:
    """Yield a property of the things that the page describes in JSON-LD, articles first. A person is a name."""
    things = [
        (thing, script)
        for script in root.css('script[type="application/ld+json" i]')[:_MOST_SCRIPTS]
        for thing in _things(script.text())
    ]
    names = {
        thing["@id"]: thing["name"] for thing, _ in things if isinstance(thing.get("@id"), str) and "name" in thing
    }
    for thing, script in sorted(things, key=lambda pair: "headline" not in pair[0]):
        values = [
            value.get("name") or names.get(str(value.get("@id"))) if isinstance(value, dict) else value
            for value in _listed(thing.get(key))
        ]
        texts = [" ".join(html.unescape(value[:500]).split()) for value in values if isinstance(value, str)]
        if text := ", ".join(dict.fromkeys(filter(None, texts))):
            # A JSON escape can spell half of a character, which no file could hold.
            yield MetadataValue(text.encode(errors="replace").decode(), script)


def _things(script: str) -> list[dict[str, Any]]:
    try:
        data = json.loads(script, strict=False)
    except (ValueError, RecursionError):
        return []
    outer = [thing for thing in _listed(data) if isinstance(thing, dict)]
    inner = [one for thing in outer for key in ("@graph", "mainEntity") for one in _listed(thing.get(key))]
    return outer + [thing for thing in inner if isinstance(thing, dict)]


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]
