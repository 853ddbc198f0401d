"""Which line names the columns, and what they are called."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from itertools import count, takewhile

from spidergui.core.input.addresses import is_address
from spidergui.core.input.cells import Grid, Line, text_of
from spidergui.core.job.model import TOPIC_COLUMNS
from spidergui.core.job.rules import OWN_COLUMNS

LINES_SEARCHED = 100
_LINES_ABOVE_A_LIST = 6
_RESERVED = (*OWN_COLUMNS, *TOPIC_COLUMNS, "_change")
_OF_ADDRESSES = re.compile(r"_?(?:urls?|links?|web ?sites?|home ?page|domains?|网址|链接|网站|官网)")
_OF_KEYWORDS = re.compile(r"(?:name|keyword|search term|title|isbn|sku|id)s?|query|company|关键[词字]|名称|书名")
_PLACEHOLDER = re.compile(r"[\d\W]+|#?n/?a|none|无", re.IGNORECASE)
_NOT_A_HEADING = re.compile(r"[\d\W]+|\d{4}-\d\d-\d\d.*|.*[:：]")


def folded(name: str) -> str:
    """Return what two spellings of a heading share. A field cannot hold braces, so they do not count."""
    seen = (one for one in unicodedata.normalize("NFKC", name) if unicodedata.category(one) != "Cf")  # no-tr
    return " ".join(re.sub(r"[{}]", "", "".join(seen)).casefold().split())


def unnamed(position: int) -> str:
    return f"column_{position + 1}"


def names_in(line: Line | None, width: int) -> list[str]:
    """Return a name for each column, unlike the others and unlike those that an export adds."""
    written = [" ".join(text_of(cell).split()) for cell in line.cells] if line else []
    written += [""] * (width - len(written))
    spoken_for, names = set(map(folded, written)), []
    taken: set[str] = set()
    for position, heading in enumerate(written):
        name = f"input{heading}" if folded(heading) in _RESERVED else heading if folded(heading) else unnamed(position)
        if folded(name) in (taken if name == heading else taken | spoken_for):
            name = next(new for n in count(2) if folded(new := f"{name}_{n}") not in taken | spoken_for)
        taken.add(folded(name))
        names.append(name)
    return names


def position_of(field: str, names: Sequence[str]) -> int | None:
    """Return the column that a field means. It may go by the name that it has in the file."""
    spellings = [folded(name) for name in names]
    wanted = [folded(field), *([f"input{folded(field)}"] if folded(field) in _RESERVED else [])]
    return next((spellings.index(one) for one in wanted if one in spellings), None)


def header_with(grid: Grid, fields: Collection[str], width: int) -> Line | None:
    """Return the line that has these headings, if one does."""
    lines = grid.lines[:LINES_SEARCHED]
    if width == 1:  # Further down a list, the word is one of its entries.
        lines = lines[:1] + list(takewhile(lambda line: not is_address(line.cells[0]), lines[:_LINES_ABOVE_A_LIST]))
    # Any line has a column_3, if its third cell is blank.
    if all(re.fullmatch(r"column_\d+", folded(field)) for field in fields):
        lines = lines[:1] if _has_no_blanks(lines[0], width) else []
    for line in filter(None, [likely_header(grid, width), *lines]):
        names = names_in(line, width)
        if all(position_of(field, names) is not None for field in fields):
            return line
    return None


def likely_header(grid: Grid, width: int) -> Line | None:
    """Return the line that looks like headings. Where in doubt it is an early one, so that no row is lost."""
    lines = grid.lines[:LINES_SEARCHED]
    usual = sorted(map(_filled, lines))[len(lines) * 3 // 4]

    def is_wide(line: Line) -> bool:
        return 3 * _filled(line) >= 2 * usual

    data = (at for at, line in enumerate(lines) if is_wide(line) and any(map(is_address, line.cells)))
    first, second = next(data, len(lines)), next(data, len(lines))
    # A title may cite its source, and so look like a row.
    is_cited = width > 1 and second < len(lines) and any(map(_names_addresses, lines[first + 1 : second]))
    above, has_addresses = lines[: second if is_cited else first], first < len(lines)
    if width == 1 and not has_addresses:  # A keyword looks just like a heading.
        return lines[0] if _OF_KEYWORDS.fullmatch(folded(text_of(lines[0].cells[0]))) else None
    numbers = {line.number for line in lines}

    def merit(line: Line) -> tuple[bool, ...]:
        texts = [text for text in map(text_of, line.cells) if text]
        stands_apart = line.number + 1 not in numbers and (_filled(line) < usual or width == 1)
        return (
            has_addresses and _names_addresses(line),
            is_wide(line),
            not stands_apart,
            len(texts) >= usual or not any(map(_NOT_A_HEADING.fullmatch, texts)),
        )

    best = max((line for line in above if not any(map(is_address, line.cells))), key=merit, default=None)
    return None if best and width == 1 and _PLACEHOLDER.fullmatch(text_of(best.cells[0])) else best


def _names_addresses(line: Line) -> bool:
    return any(_OF_ADDRESSES.fullmatch(folded(text_of(cell))) for cell in line.cells)


def _filled(line: Line) -> int:
    return sum(bool(text_of(cell)) for cell in line.cells)


def _has_no_blanks(line: Line, width: int) -> bool:
    return _filled(line) == width
