"""Naming the elements around a place in the source, for the Source view."""

import warnings
from itertools import accumulate

from bs4 import BeautifulSoup, Tag

from spidergui.core.preview.results import Ancestor
from spidergui.core.propose.selectors import is_stable
from spidergui.core.read.fragments import Element, Source
from spidergui.core.read.styles import lineage


class Outline:
    """The start tags of a page as they are written, each by its offset.

    Beautiful Soup reads the tags. It nests unclosed ones otherwise than a browser, so which of them are around a place
    is asked of the tree that the rules run on.
    """

    def __init__(self, source: Source) -> None:
        self._source = source
        self._names = {} if source.is_xml else self._names_in_html(source)

    @staticmethod
    def _names_in_html(source: Source) -> dict[int, str]:
        line_starts = [0, *accumulate(len(line) + 1 for line in source.text.split("\n"))]
        # To a browser "<![" begins a comment. Python's parser gives up on the page, unless it knows the next word.
        text = source.text.replace("<![", "<! ")
        with warnings.catch_warnings(action="ignore"):  # bs4 warns of XML, and of text that looks like a URL.
            tags = BeautifulSoup(text, "html.parser").find_all(True)
        return {line_starts[(tag.sourceline or 1) - 1] + (tag.sourcepos or 0): _name_of(tag) for tag in tags}

    def ancestors(self, offset: int) -> list[Ancestor]:
        """Return the elements around an offset, outermost first."""
        source = self._source
        around = []
        for node in lineage(source.element_at(offset) or source.element_around(offset)):
            place = Element(source, node).place()
            if place and source.is_xml:
                around.append(Ancestor(source.xml.name_of(node), place))
            elif place and place[0] in self._names and node.tag not in ("html", "body"):
                around.append(Ancestor(self._names[place[0]], place))
        return around[::-1]


def _name_of(tag: Tag) -> str:
    """Return a tag with its first class or else its id, such as li.book."""
    for attribute, mark in (("class", "."), ("id", "#")):
        if name := next(filter(is_stable, tag.get_attribute_list(attribute)), None):
            return f"{tag.name}{mark}{name}"
    return tag.name
