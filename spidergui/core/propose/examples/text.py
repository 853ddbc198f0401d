"""A page's visible text, searchable as people type it, with the place in the source of every character."""

import html
import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from spidergui.core.base.text import Span
from spidergui.core.propose.selectors import ancestors
from spidergui.core.read.document import Document
from spidergui.core.read.fragments import Element, TextSpan
from spidergui.core.read.markup import visible_text

_UNSEEN = re.compile(
    r"""<(script|style|template)[\s>].*?(?:</\1\s*>|\Z) | <!--.*?(?:-->|\Z)
      | <[a-z/!?](?:[^>=]++|=\s*+(?:"[^"]*+"|'[^']*+')?)*+>?""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
_CHARACTER = re.compile(r"&#?\w{1,30};|&nbsp|.[\u0300-\u036f\u3099\u309a\uff9e\uff9f]*", re.DOTALL)
_LOOKALIKES = str.maketrans("‘’“”–—−", "''\"\"---", "\u00ad\u200b\u200e\u200f\ufeff")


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
        """An element that the parser supplied stands where its nearest written ancestor does."""
        place = Element(self.source, node).place()
        if place is None:
            place = next(filter(None, (Element(self.source, above).place() for above in ancestors(node))), None)
        return place or (0, len(self.source.text))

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
        if (kept := written.strip()) and (text := visible_text(kept)):
            start += len(written) - len(written.lstrip())
            yield TextPart(start, start + len(kept), text)
