"""Which elements enclose a place in the source, each with a selector for it."""

import re
import warnings
from bisect import bisect_right
from itertools import accumulate

from bs4 import BeautifulSoup, Tag

from spidergui.core.preview.results import Ancestor
from spidergui.core.read.fragments import Source

_PLAIN_NAME = re.compile(r"[^\W\d][\w-]*")


class Outline:
    def __init__(self, source: Source) -> None:
        line_starts = [0, *accumulate(len(line) + 1 for line in source.text.split("\n"))]
        with warnings.catch_warnings(action="ignore"):  # bs4 warns of XML, and of text that looks like a URL.
            self._tags: list[Tag] = list(BeautifulSoup(source.text, "html.parser").find_all(True))
        self._start_of = {id(tag): line_starts[(tag.sourceline or 1) - 1] + (tag.sourcepos or 0) for tag in self._tags}
        self._starts = list(self._start_of.values())
        self._ends = source.ends

    def ancestors(self, offset: int) -> list[Ancestor]:
        """Return the elements around an offset, outermost first."""
        index = bisect_right(self._starts, offset) - 1
        around = []
        for tag in [self._tags[index], *self._tags[index].parents] if index >= 0 else []:
            start = self._start_of.get(id(tag), -1)
            if offset < self._ends.get(start, -1) and tag.name not in ("html", "body"):
                around.append(Ancestor(_selector(tag), _exact_selector(tag), (start, self._ends[start])))
        return around[::-1]


def _exact_selector(tag: Tag) -> str:
    selector, earlier = _selector(tag), tag.find_previous_siblings(tag.name)
    is_first = not earlier or (selector != tag.name and selector not in map(_selector, earlier))
    return selector if is_first else f"{selector}:nth-of-type({len(earlier) + 1})"


def _selector(tag: Tag) -> str:
    name = tag.name.replace(":", "\\:")
    # Names with a long number in them tend to belong to one item, and not to all of its kind.
    classes, ids = (
        [
            word
            for word in tag.get_attribute_list(attribute)
            if _PLAIN_NAME.fullmatch(word) and not re.search(r"\d\d", word)
        ]
        for attribute in ("class", "id")
    )
    return f"{name}.{classes[0]}" if classes else f"{name}#{ids[0]}" if ids else name
