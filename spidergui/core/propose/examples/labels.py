"""The label that stands before a value, and how sure it is to be one."""

import html
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from spidergui.core.propose.examples.text import PageText, folded
from spidergui.core.propose.selectors import ancestors
from spidergui.core.read.markup import visible_text

LONGEST_LABEL = 40
COLONS = (":", "：")
_RUNS_BACK = 6
_PLAIN = 1.3  # The doubt about a label that is marked up as one.
_LABEL_CLASS = re.compile(r"label|key|term|caption", re.IGNORECASE)
_EMPHASIS = frozenset(("b", "strong", "h2", "h3", "h4", "h5", "h6", "legend", "caption"))
_TAIL = 200
_ENTITY = re.compile(r"&#?\w+;")
_HAN = re.compile(r"[\u3400-\u9fff]")
_DIVIDER = re.compile(r"(?:[|｜·•]|\s[-–—/]\s)\s*")
_BEFORE_LABEL = re.compile(rf"{_DIVIDER.pattern}|[:：;；,，。]\s*|\d\s+")
_LAST_WORD = re.compile(r"(?:(?<!\S)[\u3400-\u9fff]\s+)+[\u3400-\u9fff]$|\S+$")  # "作 者" is one word.


class Label(NamedTuple):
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
            doubt = _doubt(text, node, has_colon=has_colon or text.endswith(COLONS))
            wordiness = 0.8 * max(len(text.split()) - 2, 0)
            yield Label(text, run.start + cut, node, doubt + wordiness + 2.5 * passed - 2 * echoes(text, column))
            if doubt <= _PLAIN:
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


def _doubt(text: str, node: LexborNode, *, has_colon: bool) -> float:
    around = [node, *islice(ancestors(node), 2)]
    if has_colon:
        return 1
    numbers = 3 * any(map(str.isdigit, text))
    if any(one.tag in ("dt", "th", "label") or _LABEL_CLASS.search(one.attrs.get("class") or "") for one in around):
        return _PLAIN + numbers
    if any(one.tag in _EMPHASIS for one in around[:2]):
        return 3.5 + numbers
    row = node.parent
    if node.tag == "td" and row is not None and _is_first_of_two(node, row):
        return 2 + numbers
    return (8 if node.tag in ("a", "h1", "title") else 5) + numbers


def _is_first_of_two(cell: LexborNode, row: LexborNode) -> bool:
    cells = list(islice(row.iter(), 3))
    return len(cells) == 2 and cells[0].mem_id == cell.mem_id
