"""A page's visible text: finding a typed value's place in the source, and the label before it."""

import html
import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from spidergui.core.base.text import Span
from spidergui.core.propose.nodes import ancestors, and_ancestors, is_first_of_two
from spidergui.core.read.document import Document
from spidergui.core.read.fragments import Element, TextSpan
from spidergui.core.read.markup import visible_text
from spidergui.core.read.styles import lineage

_UNSEEN = re.compile(
    r"""<(script|style|template)[\s>].*?(?:</\1\s*>|\Z) | <!--.*?(?:-->|\Z)
      | <[a-z/!?](?:[^>=]++|=\s*+(?:"[^"]*+"|'[^']*+')?)*+>?""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
_CHARACTER = re.compile(r"&#?\w{1,30};|&nbsp|.[\u0300-\u036f\u3099\u309a\uff9e\uff9f]*", re.DOTALL)
_LOOKALIKES = str.maketrans("‘’“”–—−", "''\"\"---", "\u00ad\u200b\u200e\u200f\ufeff")

LONGEST_LABEL = 40
COLONS = (":", "：")
_RUNS_BACK = 6
_MARKED_UP_COST = 1.3
_LABEL_CLASS = re.compile(r"label|key|term|caption", re.IGNORECASE)
_EMPHASIS = frozenset(("b", "strong", "h2", "h3", "h4", "h5", "h6", "legend", "caption"))
_TAIL = 200
_ENTITY = re.compile(r"&#?\w+;")
_HAN = re.compile(r"[\u3400-\u9fff]")
_DIVIDER = re.compile(r"(?:[|｜·•]|\s[-–—/]\s)\s*")
_BEFORE_LABEL = re.compile(rf"{_DIVIDER.pattern}|[:：;；,，。]\s*|\d\s+")
_LAST_WORD = re.compile(r"(?:(?<!\S)[\u3400-\u9fff]\s+)+[\u3400-\u9fff]$|\S+$")  # "作 者" is one word.


def folded(text: str) -> str:
    """Return text without what typists vary: spacing, letter case, full-width forms, kinds of quote and dash."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_LOOKALIKES)
    return "".join(text.casefold().split())


class TextPart(NamedTuple):
    """The text between two tags."""

    start: int
    end: int
    text: str


class PageText:
    """The text of a page as runs between tags, with the elements that hold them."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.source = document.source
        self.runs = list(_runs(document.text))
        self._run_starts = [run.start for run in self.runs]
        parts = [folded(run.text) for run in self.runs]
        self._folded = "".join(parts)
        self._offsets = [0, *accumulate(map(len, parts))]
        self.root = self.source.root  # Parsing is what fills in the elements' ends.
        self._element_starts = sorted(self.source.ends)

    def places_of(self, value: str) -> Iterator[Span]:
        wanted = folded(value)
        at = self._folded.find(wanted) if wanted else -1
        while at >= 0:
            yield self._character(at)[0], self._character(at + len(wanted) - 1)[1]
            at = self._folded.find(wanted, at + len(wanted))

    def run_at(self, offset: int) -> int:
        """Return the number of the last run that starts at or before an offset."""
        return bisect_right(self._run_starts, offset) - 1

    def runs_in(self, place: Span) -> range:
        return range(bisect_left(self._run_starts, place[0]), bisect_left(self._run_starts, place[1]))

    def text_in(self, place: Span) -> str:
        return TextSpan(self.source, *place).text()

    def length_of(self, node: LexborNode) -> int:
        """Return the length of an element's folded text."""
        inside = self.runs_in(self.place_of(node))
        return self._offsets[inside.stop] - self._offsets[inside.start]

    def folded_text_of(self, node: LexborNode) -> str:
        """Return all the text that is written in an element, shown or not."""
        inside = self.runs_in(self.place_of(node))
        return self._folded[self._offsets[inside.start] : self._offsets[inside.stop]]

    def place_of(self, node: LexborNode) -> Span:
        """Return an element's range of the source, or its nearest written ancestor's if the parser supplied it."""
        places = (Element(self.source, above).place() for above in lineage(node))
        return next(filter(None, places), (0, len(self.source.text)))

    def holder(self, start: int, end: int) -> LexborNode:
        """Return the innermost element around a range of the source."""
        index = bisect_right(self._element_starts, start)
        for earlier in reversed(self._element_starts[max(index - 5, 0) : index]):
            if (node := self.source.element_at(earlier)) is not None:
                if self.place_of(node)[1] >= end:
                    return node
                return next((above for above in ancestors(node) if self.place_of(above)[1] >= end), self.root)
        return self.root

    def _character(self, position: int) -> Span:
        number = bisect_right(self._offsets, position) - 1
        run, left = self.runs[number], position - self._offsets[number]
        if position + 1 == self._offsets[number + 1] and left:
            return run.end - 1, run.end
        for character in _CHARACTER.finditer(self.source.text, run.start, run.end):
            left -= len(folded(html.unescape(character[0])))
            if left < 0:
                return character.span()
        return run.end - 1, run.end


def _runs(source: str) -> Iterator[TextPart]:
    edges = [0, *(edge for unseen in _UNSEEN.finditer(source) for edge in unseen.span()), len(source)]
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        written = source[start:end]
        if (stripped := written.strip()) and (text := visible_text(stripped)):
            start += len(written) - len(written.lstrip())
            yield TextPart(start, start + len(stripped), text)


class Label(NamedTuple):
    """A text that may be a label. The lower its cost, the likelier."""

    text: str
    start: int
    node: LexborNode
    cost: float


def words_of(text: str) -> set[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)
    return {folded(word).removesuffix("s") for word in re.findall(r"[^\W\d_]{2,}", spaced)}


def name_from(label: str) -> str:
    """Return a column's name: "Shelf code:" gives shelf_code."""
    joined = re.sub(r"(?<=[\u3400-\u9fff])\s+(?=[\u3400-\u9fff])", "", label)
    return "_".join(re.findall(r"[^\W_]+", joined.lower())) or "value"


def echoes(text: str, column: str) -> bool:
    """Tell whether a label or a class has a word of the column's name: people name a column as the page does."""
    return not words_of(text).isdisjoint(words_of(column))


def labels_before(page: PageText, start: int, bound: int, column: str) -> Iterator[Label]:
    """Yield the short texts before an offset, nearest first, as far back as the first that is plainly a label."""
    last = page.run_at(start - 1)
    passed, has_colon = 0, False
    for run in reversed(page.runs[max(last - _RUNS_BACK + 1, 0) : last + 1]):
        if run.start < bound:
            return
        text = run.text if run.end <= start else page.source.text[run.start : start].strip()
        written = page.source.text[run.start : min(run.end, start)]
        number = page.run_at(run.start)
        if cut := _last_label(written, follows_label=number > 0 and page.runs[number - 1].text.endswith(COLONS)):
            text = visible_text(written[cut:])
        if not any(map(str.isalnum, text)):
            has_colon |= text.endswith(COLONS)
            continue
        if len(text) <= LONGEST_LABEL and any(map(str.isalpha, text)):
            node = page.holder(run.start, run.end)
            cost = _label_cost(text, node, has_colon=has_colon or text.endswith(COLONS))
            wordiness = 0.8 * max(len(text.split()) - 2, 0)
            yield Label(text, run.start + cut, node, cost + wordiness + 2.5 * passed - 2 * echoes(text, column))
            if cost <= _MARKED_UP_COST:
                return
        passed, has_colon = passed + 1, False


def _last_label(written: str, *, follows_label: bool) -> int:
    """Return where the last label of a text starts. In "Source: Reuters | Author:", all before it is another fact."""
    skipped = max(len(written) - _TAIL, 0)
    # Entities become as many spaces, so that offsets hold.
    text = _ENTITY.sub(lambda found: html.unescape(found[0])[:1].rjust(len(found[0])), written[skipped:]).rstrip()
    has_colon = text.endswith(COLONS)
    body = text[:-1].rstrip() if has_colon else text
    cut = max((found.end() for found in (_BEFORE_LABEL if has_colon else _DIVIDER).finditer(body)), default=0)
    earlier = body[:cut].rstrip()
    follows_value = earlier.endswith(COLONS) or earlier[-1:].isdecimal() if earlier else follows_label
    if has_colon and (word := _LAST_WORD.search(body, cut)):
        if word.start() > cut and (follows_value or _HAN.match(word[0])):
            cut = word.start()
        elif cut and body[cut - 1] in COLONS and _HAN.match(word[0]):
            cut = max(len(body) - 2, cut)  # No space shows where the value ends, and most labels have two characters.
    return skipped + cut if cut and any(map(str.isalpha, body[cut:])) else 0


def _label_cost(text: str, node: LexborNode, *, has_colon: bool) -> float:
    around = and_ancestors(node, 2)
    if has_colon:
        return 1
    numbers = 3 * any(map(str.isdigit, text))
    if any(part.tag in ("dt", "th", "label") or _LABEL_CLASS.search(part.attrs.get("class") or "") for part in around):
        return _MARKED_UP_COST + numbers
    if any(part.tag in _EMPHASIS for part in around[:2]):
        return 3.5 + numbers
    if node.tag == "td" and is_first_of_two(node):
        return 2 + numbers
    return (8 if node.tag in ("a", "h1", "title") else 5) + numbers
