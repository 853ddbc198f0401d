"""Every place at which a page has a value, and the finders that may reach it there."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice, takewhile
from typing import NamedTuple
from urllib.parse import unquote

from selectolax.lexbor import LexborNode

from spidergui.core.base.lazy import lazy
from spidergui.core.base.text import Span
from spidergui.core.job.patterns import literal
from spidergui.core.propose.examples.finder import FinderCandidate
from spidergui.core.propose.examples.labels import echoes, labels_before
from spidergui.core.propose.examples.paths import Paths
from spidergui.core.propose.examples.patterns import captures, general, patterns_around, shape_of
from spidergui.core.propose.examples.text import PageText, folded
from spidergui.core.propose.selectors import ancestors, children, text_of
from spidergui.core.read import links
from spidergui.core.read.document import Document
from spidergui.core.read.fragments import Fragment, TextSpan
from spidergui.core.read.markup import STAMP
from spidergui.core.read.styles import lineage

_MOST_PLACES = 200
_MOST_SPOTS = 14
_LONGEST_SHOWN = 1000
_HIDDEN_COST = 1
_ADDRESSES = ("href", "src")
_MARGINS = frozenset(("nav", "footer", "aside", "select"))
_JSON_PAIR = re.compile(r'"([\w@-]{1,40})"\s*:\s*(?:"((?:[^"\\]|\\.)*+)"|([\d.-]+))')
_JSON_OWNER = re.compile(r'"(\w{1,40})"\s*:\s*\[?\s*\{[^{}]*$')


class Spot(NamedTuple):
    place: Span
    node: LexborNode
    kind: str  # "element" when the value is all of its text, else "part", "attribute" or "script".
    cost: float
    attr: str = ""


def is_same(cell: str, value: str, document: Document) -> bool:
    """Tell whether a cell is the value that someone typed. An address may be relative, or lack its scheme."""
    if folded(cell) == folded(value):
        return bool(cell)
    return "://" in cell and _bare(cell) in (_bare(value), _bare(links.absolute(document, value.strip())))


def _bare(address: str) -> str:
    return re.sub(r"^https?://(?:www\.)?|^www\.", "", folded(unquote(address))).rstrip("/")


def _last_part(address: str) -> str:
    return re.split(r"[/?]", _bare(address))[-1]


class Search:
    def __init__(self, document: Document) -> None:
        self.page = PageText(document)
        self._document = document

    def spots(self, value: str) -> list[Spot]:
        """Return the likeliest places of a value."""
        in_text = [self._in_text(place, value) for place in islice(self.page.places_of(value), _MOST_PLACES)]
        in_text += islice(self._as_shown(value), _MOST_SPOTS)
        found = [*in_text, *islice(self._in_attributes(value), _MOST_SPOTS), *islice(self._in_scripts(value), 3)]
        return sorted(found, key=lambda spot: spot.cost)[:_MOST_SPOTS]

    def finders(self, spot: Spot, within: Fragment, column: str, value: str) -> Iterator[FinderCandidate]:
        """Yield finders that are yet to be tried."""
        paths = Paths(self.page, within, column, value)
        bounds = within.place() or (0, 0)
        found: Iterator[FinderCandidate]
        if spot.kind == "attribute":
            found = (replace(finder, attr=spot.attr) for finder in paths.to(spot.node) if finder.css)
        elif spot.kind == "script":
            found = self._by_key(spot, column)
        else:
            wrappers = self._wrappers(spot.node) if spot.kind == "element" else []
            # The outer element also holds what other pages add to the value, such as a second author.
            found = chain(
                (finder.dearer(level * 0.6) for level, node in enumerate(wrappers) for finder in paths.to(node)),
                (finder.dearer(2.5 * bool(wrappers)) for finder in self.by_label(spot.place, bounds, column)),
                () if wrappers else self._inside_holder(spot, paths),
            )
        around = (finder.dearer(9) for finder in patterns_around(self._document.text, spot.place, bounds))
        return (finder.dearer(spot.cost) for finder in chain(found, around))

    def by_label(self, place: Span, bounds: Span, column: str) -> Iterator[FinderCandidate]:
        text = self._document.text
        for label in labels_before(self.page, place[0], bounds[0], column):
            if place[0] - label.start > 400:
                return
            # Text between the label and the value is another value, which will differ.
            first, *rest = re.split(r"(?=<)", text[label.start : place[0]])
            later = (re.match(r"(<[^>]*>?)(.*)", part, re.DOTALL) for part in rest)
            left = general(first) + "".join(general(one[1]) + _filler(one[2]) for one in later if one)
            for ending, cost in captures(text, place, bounds[1]):
                yield FinderCandidate(regex=left + ending, cost=label.cost + cost + 0.3 * len(rest))
                if text[label.start - 1 : label.start] == ">":
                    yield FinderCandidate(regex=f">{left}{ending}", cost=label.cost + cost + 0.3 * len(rest) - 0.1)

    def _inside_holder(self, spot: Spot, paths: Paths) -> Iterator[FinderCandidate]:
        text, bounds = self._document.text, self.page.place_of(spot.node)
        value = text[slice(*spot.place)]
        endings = list(captures(text, spot.place, bounds[1]))
        inner = [finder.dearer(1.5) for finder in patterns_around(text, spot.place, bounds)]
        if re.fullmatch(r"<[^>]*>\s*", text[bounds[0] : spot.place[0]][:500]):
            inner += [FinderCandidate(regex=r">\s*" + ending, cost=cost) for ending, cost in endings]
        if re.search(r"\d", value) and "<" not in value and len(value) <= 40:
            is_distinct = bool(re.search(r"[^\d.,]", value))
            inner.append(FinderCandidate(regex=f"({shape_of(value)})", cost=0.2 if is_distinct else 3))
        holder = [TextSpan(self.page.source, *bounds)]
        tried = (
            one
            for one in sorted(inner, key=lambda one: one.cost)[:30]
            if (fragment := one.fragments(self._document, holder)[0]) and fragment.place() == spot.place
        )
        best = next(tried, None)
        yield from (path.dearer(3) for path in paths.to_holder(spot.node, spot.place[0]))
        for path in paths.to(spot.node):
            # With a cleaning step, the whole element may give the value.
            yield path.dearer(3)
            if best and path.css:
                yield replace(path, regex=best.regex, cost=path.cost + best.cost + 0.5)

    def _by_key(self, spot: Spot, column: str) -> Iterator[FinderCandidate]:
        text = self._document.text
        before = text[max(spot.place[0] - 300, 0) : spot.place[0]]
        ending = '"([^"]*)' if before.endswith('"') else r"([\d.-]+)"
        pattern = rf'"{literal(spot.attr)}":\s*{ending}'
        patterns = [pattern, pattern.replace('":', r'"\s*:', 1)]
        if owner := _JSON_OWNER.search(before):
            patterns = [rf'"{owner[1]}"[^{{}}]*\{{[^{{}}]*?{one}' for one in patterns] + patterns
        for rank, one in enumerate(patterns):
            yield FinderCandidate(regex=one, cost=1.5 + rank / 10 - echoes(spot.attr, column))

    def _wrappers(self, node: LexborNode) -> list[LexborNode]:
        length = self.page.length_of(node)
        return [node, *takewhile(lambda above: self.page.length_of(above) == length, islice(ancestors(node), 3))]

    def _in_text(self, place: Span, value: str) -> Spot:
        text, node = self._document.text, self.page.holder(*place)
        cost = 1.5 * any(above.tag in _MARGINS for above in islice(ancestors(node), 8)) + (node.tag == "option") * 3
        cost += place[0] / len(text) / 2
        if "<" not in (written := text[slice(*place)]) and "&" not in written and written.split() != value.split():
            cost += 1
        cost += _HIDDEN_COST * any(map(self.page.source.styles.hides, islice(lineage(node), 2)))
        if self.page.length_of(node) == len(folded(value)):
            return Spot(place, node, "element", cost)
        first, last = (self.page.runs[self.page.run_at(offset)] for offset in (place[0], place[1] - 1))
        cuts = (first.start != place[0]) + (last.end != place[1])
        edges = (text[max(edge - 1, 0) : edge + 1] for edge in place)
        splits_word = any(len(pair) == 2 and pair.isascii() and pair.isalnum() for pair in edges)
        return Spot(place, node, "part", cost + 0.3 + 1.5 * cuts + 6 * splits_word + (len(first.text) > 150))

    def _as_shown(self, value: str) -> Iterator[Spot]:
        """Yield the elements that show a value which is written otherwise, with hidden text or raised cents."""
        wanted = folded(value)
        signs = [sign for sign in wanted if sign.isalnum()]
        for node in self._with_parts if signs else []:
            written = self.page.folded_text_of(node)
            remaining = iter(written)
            if written == wanted or not all(sign in remaining for sign in signs):
                continue
            if self._shows(node, wanted) and not any(self._shows(child, wanted) for child in children(node)):
                runs = self.page.runs_in(self.page.place_of(node))
                place = self.page.runs[runs[0]].start, self.page.runs[runs[-1]].end
                yield Spot(place, node, "element", place[0] / len(self._document.text) / 2)

    def _shows(self, node: LexborNode, wanted: str) -> bool:
        return folded(text_of(node, self._document)) == wanted

    @lazy
    def _with_parts(self) -> list[LexborNode]:
        return [node for node in self.page.root.css("body :has(> *)") if self.page.length_of(node) <= _LONGEST_SHOWN]

    def _in_attributes(self, value: str) -> Iterator[Spot]:
        linking = (
            (node, name)
            for node, name in self._attributes.get(f"/{_last_part(value)}", [])
            if re.search(r"[/.?]", value)
            and is_same(links.absolute(self._document, node.attrs[name] or ""), value, self._document)
        )
        for node, name in chain(self._attributes.get(folded(value), []), linking):
            cost = 0.5 if name in ("content", "datetime") else 1 if name in _ADDRESSES else 3
            start = self.page.place_of(node)[0]
            yield Spot((start, start + 1), node, "attribute", cost + 2 * ("://" not in value and name == "href"), name)

    def _in_scripts(self, value: str) -> Iterator[Spot]:
        wanted = folded(value)
        for script in self.page.root.css("script:not([src])"):
            is_linked_data = "ld+json" in (script.attrs.get("type") or "")
            for pair in _JSON_PAIR.finditer(self._document.text, *self.page.place_of(script)):
                group = 2 if pair[3] is None else 3
                if folded(pair[group]) == wanted:
                    yield Spot(pair.span(group), script, "script", 0.5 if is_linked_data else 5, pair[1])

    @lazy
    def _attributes(self) -> dict[str, list[tuple[LexborNode, str]]]:
        """By folded value. An address is under a slash and its last part, which resolving it leaves alone."""
        index = defaultdict(list)
        for node in self.page.root.css("*"):
            for name, value in node.attributes.items():
                if value and name not in (STAMP, "class", "style"):
                    index[f"/{_last_part(value)}" if name in _ADDRESSES else folded(value)].append((node, name))
        return index


def _filler(text: str) -> str:
    return "[^<]*" if any(map(str.isalnum, re.sub(r"&#?\w+;", "", text))) else general(text)
