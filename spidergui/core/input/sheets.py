"""A file's cells as a table: which row names the columns, and what they are called."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, pairwise

from spidergui.core.base.errors import JobError
from spidergui.core.base.translation import tr
from spidergui.core.input.cells import Cell, CellGrid, SheetRow, check_cells, is_address, text_of
from spidergui.core.input.files import InputFile
from spidergui.core.job import validation
from spidergui.core.job.model import TOPIC_COLUMNS
from spidergui.core.job.rules import OWN_COLUMNS

LINES_SEARCHED = 100
_RESERVED = (*OWN_COLUMNS, *TOPIC_COLUMNS, "_change")
_OF_ADDRESSES = re.compile(r"_?(?:urls?|links?|(?:web ?)?sites?|home ?page|domains?|网址|链接|网站|官网)")
_OF_KEYWORDS = re.compile(r"(?:name|keyword|search term|title|isbn|sku|id)s?|query|company|关键[词字]|名称|书名")
_PLACEHOLDER = re.compile(r"[\d\W]*|#?n/?a|none|null|tb[acd]|unknown|暂?无|\S+@\S+", re.IGNORECASE)
_LABEL = re.compile(r".*[:：]")
_SOURCE = re.compile(r"source|(?:数据)?来源", re.IGNORECASE)
_DATE = re.compile(r"\d{4}[-/.年]\d\d?[-/.月]\d.*|\d\d?[-/.]\d\d?[-/.]\d{4}.*")

_VALUES_SAMPLED = 200
_GUARD = re.compile(r"^'(?=\s*[=+\-@＝＋－＠])")


def folded(name: str) -> str:
    """Return what two spellings of a heading share. A field cannot hold braces, so they do not count."""
    seen = (one for one in unicodedata.normalize("NFKC", name) if unicodedata.category(one) != "Cf")
    return " ".join(re.sub(r"[{}]", "", "".join(seen)).casefold().split())


def unnamed(position: int) -> str:
    return f"column_{position + 1}"


def names_in(line: SheetRow | None, width: int) -> list[str]:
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


def line_with(grid: CellGrid, fields: Collection[str], width: int) -> SheetRow | None:
    """Return the line that has these headings, if one does. It may yet be a row of data: see `rows_above`."""
    lines, likely = grid.lines[:LINES_SEARCHED], likely_header(grid, width)
    # Any line has a column_3, if its third cell is blank.
    if all(re.fullmatch(r"column_\d+", folded(field)) for field in fields):
        lines = lines[:1] if _filled(lines[0]) == width else []
        if likely and not (_has_usual_heading(likely) or any(map(_has_address, grid.lines[:LINES_SEARCHED]))):
            likely = None
    for line in filter(None, [likely, *lines]):
        names = names_in(line, width)
        if all(position_of(field, names) is not None for field in fields):
            return line
    return None


def rows_above(grid: CellGrid, header: SheetRow, fields: Collection[str], width: int) -> list[SheetRow]:
    """Return the lines that would be lost with these headings, and that look like data rather than a title."""
    top = _Top(grid)
    at = top.lines.index(header)
    if width == 1 and any(map(_has_address, top.lines[:at])):
        return top.lines[:at]
    start = max((above + 1 for above in range(at) if top.stands_apart(above)), default=0)
    rows = [line for line in top.lines[start:at] if top.is_wide(line) and not _is_label(line)]
    if any(map(_has_address, rows)):
        return rows
    # The line right above the first address, in the column that the job names, is no row of data.
    below, names = top.lines[at + 1 : at + 2], names_in(header, width)
    columns = [position_of(field, names) or 0 for field in fields]
    if any(is_address(_cell_at(line, column)) for line in below for column in columns):
        return []
    # A table has its headings and a row, so one line alone is a title. A list needs no headings.
    return rows if len(rows) > 1 or grid.is_list else []


def likely_header(grid: CellGrid, width: int) -> SheetRow | None:
    """Return the first line that is no title, unless it looks like data. A later one needs better evidence."""
    top = _Top(grid)
    lines = top.lines
    first = next((at for at, line in enumerate(lines) if _has_address(line) and not top.is_citation(at)), None)
    if first is None:
        if width == 1:  # A keyword looks just like a heading.
            return lines[0] if _names_keywords(lines[0].cells[0]) else None
        return next((line for at, line in enumerate(lines) if not top.is_title(at, top.usual - 1)), lines[0])
    column = next(at for at, cell in enumerate(lines[first].cells) if is_address(cell))
    above = [at for at in range(first) if not _has_address(lines[at])]
    # Headings can look like a title, for example with an empty row under them.
    likely = [at for at in above if not top.is_title(at, column)] or above[-1:]
    if not likely:
        return None
    header = lines[likely[0]]
    is_heading = _is_heading(header, column, lines[first:])
    for at in (at for at in above if _names_addresses(_cell_at(lines[at], column))):
        # Under headings, a row may well say "website" where it has no address.
        is_under_headings = is_heading and at > likely[0] and not any(map(top.stands_apart, range(likely[0], at)))
        if not is_under_headings or top.usual == 1 or any(map(_names_keywords, lines[at].cells)):
            return lines[at]
    return header if is_heading else None


class _Top:
    """The first lines of a grid, among which titles and headings are told from data."""

    def __init__(self, grid: CellGrid) -> None:
        self.lines = grid.lines[:LINES_SEARCHED]
        self.usual = sorted(map(_filled, self.lines))[len(self.lines) * 3 // 4]  # How many cells a row fills.
        self._steps = [after.number - line.number for line, after in pairwise(self.lines)]
        self._spacing = min(self._steps, default=1)

    def is_wide(self, line: SheetRow) -> bool:
        return 3 * _filled(line) >= 2 * self.usual

    def stands_apart(self, at: int) -> bool:
        """Tell whether an empty row follows a line. In a file that is double spaced, it takes two."""
        return at < len(self._steps) and self._steps[at] > self._spacing

    def is_title(self, at: int, column: int) -> bool:
        """Tell whether a line is a title or a note. Headings may have blanks, but they reach the given column."""
        line = self.lines[at]
        reaches_column = _filled(line) > 1 and len(line.cells) > column > 0
        if _is_label(line):
            return True
        if self.stands_apart(at) and (_filled(line) < self.usual or self.usual == 1):
            return not (self.is_wide(line) and reaches_column)
        return not (self.is_wide(line) or reaches_column)

    def is_citation(self, at: int) -> bool:
        """Tell whether a line's address is a title's source, because headings and other addresses follow."""
        line, rest = self.lines[at], self.lines[at + 1 :]
        following = next((offset for offset, other in enumerate(rest) if _has_address(other)), 0)
        if _is_label(line):
            return any(map(self.is_wide, rest[:following]))
        is_set_apart = self.usual > 1 and any(map(self.stands_apart, range(at, at + following)))
        return (is_set_apart or not self.is_wide(line)) and any(map(_has_usual_heading, rest[:following]))


def _is_heading(line: SheetRow, column: int, rows: list[SheetRow]) -> bool:
    """Tell whether a line names the column of addresses, rather than lacking an address itself."""
    text = text_of(_cell_at(line, column))
    recurs = any(text_of(_cell_at(row, column)) == text and row.cells != line.cells for row in rows)
    return _names_keywords(line.cells[0]) or not (_PLACEHOLDER.fullmatch(text) or recurs)


def _is_label(line: SheetRow) -> bool:
    """Tell whether a line is a note such as "Exported, 2024-03-01". Headings may end in colons too, but all do."""
    texts = [text for text in map(text_of, line.cells) if text]
    if len(texts) != 2 or _LABEL.fullmatch(texts[1]) or _names_addresses(texts[1]):
        return False
    cites_source = _SOURCE.fullmatch(texts[0]) and is_address(texts[1])
    return bool(_LABEL.fullmatch(texts[0]) or _DATE.fullmatch(texts[1]) or cites_source)


def _has_usual_heading(line: SheetRow) -> bool:
    return any(_names_addresses(cell) or _names_keywords(cell) for cell in line.cells)


def _names_addresses(cell: Cell) -> bool:
    return bool(_OF_ADDRESSES.fullmatch(folded(text_of(cell))))


def _names_keywords(cell: Cell) -> bool:
    return bool(_OF_KEYWORDS.fullmatch(folded(text_of(cell))))


def _has_address(line: SheetRow) -> bool:
    return any(map(is_address, line.cells))


def _cell_at(line: SheetRow, column: int) -> Cell:
    return line.cells[column] if column < len(line.cells) else ""


def _filled(line: SheetRow) -> int:
    return sum(bool(text_of(cell)) for cell in line.cells)


@dataclass(frozen=True)
class Sheet:
    grid: CellGrid
    header: SheetRow | None
    columns: tuple[str, ...]
    rows: list[list[Cell]]

    @cached_property
    def address_columns(self) -> list[str]:
        """Those of which a good part is addresses. A few company names look like one, too."""
        found = []
        for position, name in enumerate(self.columns):
            values = [row[position] for row in self.rows[: 10 * _VALUES_SAMPLED] if text_of(row[position])]
            addresses = [cell for cell in values[:_VALUES_SAMPLED] if is_address(cell)]
            if addresses and 3 * len(addresses) >= len(values[:_VALUES_SAMPLED]):
                found.append(name)
        return found


def width_of(grid: CellGrid) -> int:
    return max(len(line.cells) for line in grid.lines)


def sheet_under(grid: CellGrid, header: SheetRow | None) -> Sheet:
    lines = [line for line in grid.lines if header is None or line.number > header.number]
    used = [*filter(None, [header]), *lines]
    width = max(len(line.cells) for line in used)
    names = names_in(header, width)
    kept = sorted({at for line in used for at, cell in enumerate(line.cells) if cell != ""})
    check_cells(len(kept) * len(lines))
    rows = [[line.cells[at] if at < len(line.cells) else "" for at in kept] for line in lines]
    if not grid.sheet and {"input_url", "input_error"} <= set(names):
        # Our own CSV, where an apostrophe kept a text from running as a formula.
        rows = [[_GUARD.sub("", cell) if isinstance(cell, str) else cell for cell in row] for row in rows]
    return Sheet(grid, header, tuple(names[at] for at in kept), rows)


def likely_sheet(grid: CellGrid) -> Sheet:
    return sheet_under(grid, likely_header(grid, width_of(grid)))


def sheet_for(source: InputFile, fields: Sequence[str]) -> Sheet:
    """Return the one sheet that has these columns or, if none is named, a column of addresses."""
    if fields:
        fitting = [sheet for grid in source.grids if (sheet := _sheet_with(grid, fields))]
    else:
        sheets = list(map(likely_sheet, source.grids))
        fitting = [sheet for sheet in sheets if sheet.address_columns] or sheets[:1]
    fitting = [sheet for sheet in fitting if sheet.rows] or fitting
    fitting = [sheet for sheet in fitting if sheet.header] or fitting
    if len(fitting) > 1:
        names = ", ".join(validation.quoted(sheet.grid.sheet) for sheet in fitting)
        raise JobError(
            ("input", "sheet"),
            tr("{name} has such rows on several sheets. Choose from: {names}.", name=source.name, names=names),
        )
    if not fitting:
        raise _no_such_columns(source, fields)
    _check_cut_values(source.name, fitting[0])
    return fitting[0]


def _check_cut_values(file: str, sheet: Sheet) -> None:
    """Under a single heading, "Smith, John" may be one value or two."""
    mark, header = sheet.grid.delimiter.strip(), sheet.header
    if mark and header and len(header.cells) == 1 and len(sheet.columns) > 1:
        advice = tr("If that is part of the values, let the file's name end in .txt; if not, add the missing headings.")
        raise JobError(
            ("input", "file"),
            tr(
                '{file} has one heading, but rows with a "{mark}" in them. {advice}',
                file=file,
                mark=mark,
                advice=advice,
            ),
        )


def no_such_column(file: str, field: str, columns: Sequence[str], advice: str = "") -> JobError:
    problem = tr(
        "{file} has no column {field}. {hint}{advice}",
        file=file,
        field=validation.quoted(field),
        hint=validation.nearest(field, columns),
        advice=advice,
    )
    return JobError(("input", "url"), problem)


def _sheet_with(grid: CellGrid, fields: Sequence[str]) -> Sheet | None:
    width = width_of(grid)
    header = line_with(grid, fields, width)
    if header and not rows_above(grid, header, fields, width):
        return sheet_under(grid, header)
    if all(position_of(field, names_in(None, width)) is not None for field in fields):
        return sheet_under(grid, None)
    first = grid.lines[0].cells[0]
    is_headless_list = width == 1 and (grid.is_list or is_address(first)) and not _is_joined(text_of(first), fields)
    if is_headless_list and len(set(map(folded, fields))) == 1:
        return sheet_under(grid, SheetRow(0, [fields[0]]))
    return None


def _is_joined(line: str, fields: Sequence[str]) -> bool:
    """Tell whether a list's first line is really several headings."""
    return position_of(fields[0], [part.strip('" ') for part in re.split(r"[,;|，；]", line)]) is not None


def _headings_among_rows(file: str, field: str, header: SheetRow, row: SheetRow) -> JobError:
    problem = tr(
        "{file} has {field} in row {number}, but the rows above it look like data, starting with {first}. "
        "If they are a title, put an empty row under them. If not, name a heading of the first row, "
        "or write {{column_1}} for a first column without one.",
        file=file,
        field=validation.quoted(field),
        number=header.number,
        first=validation.quoted(next(filter(None, map(text_of, row.cells)))),
    )
    return JobError(("input", "url"), problem)


def _no_such_columns(source: InputFile, fields: Sequence[str]) -> JobError:
    grid = source.grids[0]
    if width_of(grid) == 1 and _is_joined(text_of(grid.lines[0].cells[0]), fields):
        cause = (
            tr("A .txt file has one value on each line") if grid.is_list else tr("Each of its rows is a single cell")
        )
        problem = tr(
            "{name} has all its headings in one column. {cause}; save it as .csv, with plain commas.",
            name=source.name,
            cause=cause,
        )
        return JobError(("input", "file"), problem)
    for one in source.grids:
        header = line_with(one, fields, width_of(one))
        if header and (rows := rows_above(one, header, fields, width_of(one))):
            return _headings_among_rows(source.name, fields[0], header, rows[0])
    columns = [name for one in source.grids for name in likely_sheet(one).columns]
    if columns == [unnamed(0)]:
        columns = names_in(grid.lines[0], 1)
    missing = next((field for field in fields if position_of(field, columns) is None), fields[0])
    advice = tr(" If its first line is no heading, write {{column_1}}.") if len(columns) == 1 else ""
    return no_such_column(source.name, missing, columns, advice)
