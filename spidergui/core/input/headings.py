"""Finds the row of headings among an input's titles and data, and names the columns after it."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from itertools import count, pairwise

from spidergui.core.input.cells import Cell, CellGrid, SheetRow, is_address, text_of
from spidergui.core.job.model import TOPIC_COLUMNS
from spidergui.core.job.rules import OWN_COLUMNS

_LINES_SEARCHED = 100
_RESERVED = (*OWN_COLUMNS, *TOPIC_COLUMNS, "_change")
_ADDRESS_HEADING = re.compile(r"_?(?:urls?|links?|(?:web ?)?sites?|home ?page|domains?|网址|链接|网站|官网)")
_KEYWORD_HEADING = re.compile(r"(?:name|keyword|search term|title|isbn|sku|id)s?|query|company|关键[词字]|名称|书名")
_PLACEHOLDER = re.compile(r"[\d\W]*|#?n/?a|none|null|tb[acd]|unknown|暂?无|\S+@\S+", re.IGNORECASE)
# What people write in a row whose address they have yet to find.
_STATUS = re.compile(
    r"pending|missing|closed|offline|to ?do|coming soon|not (?:found|available|known|yet)"
    r"|no (?:web ?)?(?:site|url|link)|待(?:定|查|补充?|确认)|未(?:知|找到)|没有|不详"
)
_EMAIL = re.compile(r"\S+@\S+\.[a-z]{2,}")
_LABEL = re.compile(r".*[:：]")
_SOURCE = re.compile(r"source|(?:数据)?来源", re.IGNORECASE)
_DATE = re.compile(r"\d{4}[-/.年]\d\d?[-/.月]\d.*|\d\d?[-/.]\d\d?[-/.]\d{4}.*")


def normalized(name: str) -> str:
    """Return a heading for comparing: without case, extra spaces, invisible marks, or braces, which no field holds."""
    visible = "".join(char for char in unicodedata.normalize("NFKC", name) if unicodedata.category(char) != "Cf")
    return " ".join(re.sub(r"[{}]", "", visible).casefold().split())


def unnamed(position: int) -> str:
    """Return the name of a column that has no heading."""
    return f"column_{position + 1}"


def column_names(header: SheetRow | None, width: int) -> list[str]:
    """Return a name for each column that differs from the others, and from those that an export adds."""
    headings = [" ".join(text_of(cell).split()) for cell in header.cells] if header else []
    headings += [""] * (width - len(headings))
    in_file = set(map(normalized, headings))
    taken: set[str] = set()
    names = []
    for position, heading in enumerate(headings):
        name = heading
        if normalized(heading) in _RESERVED:
            name = f"input{heading}"
        elif not normalized(heading):
            name = unnamed(position)
        # A made-up name must not take that of a heading further right.
        if normalized(name) in taken or (name != heading and normalized(name) in in_file):
            name = _numbered(name, taken | in_file)
        taken.add(normalized(name))
        names.append(name)
    return names


def _numbered(name: str, taken: set[str]) -> str:
    candidates = (f"{name}_{number}" for number in count(2))
    return next(candidate for candidate in candidates if normalized(candidate) not in taken)


def position_of(field: str, names: Sequence[str]) -> int | None:
    """Return the index of the column that a field means, or None. `{_url}` also finds the renamed `input_url`."""
    columns = [normalized(name) for name in names]
    wanted = normalized(field)
    if wanted in _RESERVED and wanted not in columns:
        wanted = f"input{wanted}"
    return columns.index(wanted) if wanted in columns else None


def has_columns(header: SheetRow | None, fields: Collection[str], width: int) -> bool:
    """Tell whether these headings give a column for every field."""
    names = column_names(header, width)
    return all(position_of(field, names) is not None for field in fields)


class _TopRows:
    """The first lines of a grid, and the tests that tell titles and headings from data."""

    def __init__(self, grid: CellGrid) -> None:
        self.lines = grid.lines[:_LINES_SEARCHED]
        self.typical_width = sorted(map(_filled_count, self.lines))[
            len(self.lines) * 3 // 4
        ]  # How many cells a row fills.
        self._steps = [after.number - line.number for line, after in pairwise(self.lines)]
        self._spacing = min(self._steps, default=1)

    def is_wide(self, line: SheetRow) -> bool:
        """Tell whether a line fills nearly as many cells as a typical row."""
        return 3 * _filled_count(line) >= 2 * self.typical_width

    def has_gap_after(self, index: int) -> bool:
        """Tell whether an empty row follows a line. In a file that is double spaced, it takes two."""
        return index < len(self._steps) and self._steps[index] > self._spacing

    def is_title(self, index: int, column: int) -> bool:
        """Tell whether a line is a title or a note. Headings may have blanks, but they reach the given column."""
        line = self.lines[index]
        reaches_column = _filled_count(line) > 1 and len(line.cells) > column > 0
        if _is_label(line):
            return True
        if self.has_gap_after(index) and (_filled_count(line) < self.typical_width or self.typical_width == 1):
            return not (self.is_wide(line) and reaches_column)
        return not (self.is_wide(line) or reaches_column)

    def is_citation(self, index: int) -> bool:
        """Tell whether a line's address is a title's source, because headings and other addresses follow."""
        line = self.lines[index]
        rest = self.lines[index + 1 :]
        following = next((offset for offset, other in enumerate(rest) if _has_address(other)), 0)
        if _is_label(line):
            return any(map(self.is_wide, rest[:following]))
        is_set_apart = self.typical_width > 1 and any(map(self.has_gap_after, range(index, index + following)))
        return (is_set_apart or not self.is_wide(line)) and any(map(has_usual_heading, rest[:following]))


def header_with(grid: CellGrid, fields: Collection[str], width: int) -> SheetRow | None:
    """Return the line that has these headings, if one does. It may yet be a row of data: see `data_rows_above`."""
    lines = grid.lines[:_LINES_SEARCHED]
    likely = likely_header(grid, width)
    # Any line has a column_3, if its third cell is blank.
    if all(re.fullmatch(r"column_\d+", normalized(field)) for field in fields):
        if likely and not (has_usual_heading(likely) or any(map(_has_address, lines))):
            likely = None
        lines = lines[:1] if _filled_count(lines[0]) == width else []
    return next((line for line in [likely, *lines] if line and has_columns(line, fields, width)), None)


def data_rows_above(grid: CellGrid, header: SheetRow, fields: Collection[str], width: int) -> list[SheetRow]:
    """Return the lines that would be lost with these headings, and that look like data rather than a title."""
    top = _TopRows(grid)
    index = top.lines.index(header)
    if width == 1 and any(map(_has_address, top.lines[:index])):
        return top.lines[:index]
    start = max((above + 1 for above in range(index) if top.has_gap_after(above)), default=0)
    rows = [line for line in top.lines[start:index] if top.is_wide(line) and not _is_label(line)]
    if any(map(_has_address, rows)):
        return rows
    # The line right above the first address, in the column that the job names, is not a row of data.
    below = top.lines[index + 1 : index + 2]
    names = column_names(header, width)
    columns = [position_of(field, names) or 0 for field in fields]
    if any(is_address(_cell_at(line, column)) for line in below for column in columns):
        return []
    # A table has its headings and a row, so one line alone is a title. A list needs no headings.
    return rows if len(rows) > 1 or grid.is_list else []


def likely_header(grid: CellGrid, width: int) -> SheetRow | None:
    """Guess the row of headings: the first that is not a title, unless it looks like data."""
    top = _TopRows(grid)
    lines = top.lines
    for index, line in enumerate(lines):
        if _has_address(line) and not top.is_citation(index):
            return _header_above_addresses(top, index)
    if width == 1:  # A keyword looks just like a heading.
        return lines[0] if _names_keywords(lines[0].cells[0]) else None
    return next((line for index, line in enumerate(lines) if not top.is_title(index, top.typical_width - 1)), lines[0])


def _header_above_addresses(top: _TopRows, first: int) -> SheetRow | None:
    """Guess the headings among the lines above `first`, the first line of data with an address."""
    lines = top.lines
    column = next(index for index, cell in enumerate(lines[first].cells) if is_address(cell))
    above = [index for index in range(first) if not _has_address(lines[index])]
    if not above:
        return None
    # Headings can look like a title, for example with an empty row under them.
    likely = next((index for index in above if not top.is_title(index, column)), above[-1])
    is_heading = _is_heading(lines[likely], column, lines[first:])
    for index in above:
        if not _names_addresses(_cell_at(lines[index], column)):
            continue
        # Under headings, a row may well say "website" where it has no address.
        is_under_headings = is_heading and index > likely and not any(map(top.has_gap_after, range(likely, index)))
        if not is_under_headings or top.typical_width == 1 or any(map(_names_keywords, lines[index].cells)):
            return lines[index]
    return lines[likely] if is_heading else None


def _is_heading(line: SheetRow, column: int, rows: list[SheetRow]) -> bool:
    """Tell whether a line names the column of addresses, rather than lacking an address itself."""
    text = text_of(_cell_at(line, column))
    recurs = any(text_of(_cell_at(row, column)) == text and row.cells != line.cells for row in rows)
    return _names_keywords(line.cells[0]) or not (_PLACEHOLDER.fullmatch(text) or recurs or _has_data(line, column))


def _has_data(line: SheetRow, column: int) -> bool:
    """Tell whether a line has an e-mail address, or a status in place of its web address, and no usual heading."""
    if _filled_count(line) < 2 or has_usual_heading(line):
        return False
    has_status = _STATUS.fullmatch(normalized(text_of(_cell_at(line, column))))
    return bool(has_status) or any(_EMAIL.fullmatch(normalized(text_of(cell))) for cell in line.cells)


def _is_label(line: SheetRow) -> bool:
    """Tell whether a line is a note such as "Exported, 2024-03-01". Headings may end in colons too, but all do."""
    texts = [text for text in map(text_of, line.cells) if text]
    if len(texts) != 2 or _LABEL.fullmatch(texts[1]) or _names_addresses(texts[1]):
        return False
    cites_source = _SOURCE.fullmatch(texts[0]) and is_address(texts[1])
    return bool(_LABEL.fullmatch(texts[0]) or _DATE.fullmatch(texts[1]) or cites_source)


def has_usual_heading(line: SheetRow) -> bool:
    """Tell whether a line has a common heading, such as "Name" or "Website"."""
    return any(_names_addresses(cell) or _names_keywords(cell) for cell in line.cells)


def _names_addresses(cell: Cell) -> bool:
    return bool(_ADDRESS_HEADING.fullmatch(normalized(text_of(cell))))


def _names_keywords(cell: Cell) -> bool:
    return bool(_KEYWORD_HEADING.fullmatch(normalized(text_of(cell))))


def _has_address(line: SheetRow) -> bool:
    return any(map(is_address, line.cells))


def _cell_at(line: SheetRow, column: int) -> Cell:
    return line.cells[column] if column < len(line.cells) else ""


def _filled_count(line: SheetRow) -> int:
    return sum(bool(text_of(cell)) for cell in line.cells)
