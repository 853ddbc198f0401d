"""Which rows of a table hold data, and what its headers call each column."""

from itertools import count, takewhile

from selectolax.lexbor import LexborNode

from spidergui.core.propose.paths import children, sibling, text_of
from spidergui.core.propose.selectors import ancestors
from spidergui.core.read.document import Document

_HEADER_ROWS = 4


def cells_of(row: LexborNode, document: Document) -> list[LexborNode | None]:
    """Return a row's cells as `cell` rules count them."""
    cells = (document.source.tables.cell(row, number) for number in count(1))
    return list(takewhile(lambda cell: cell is not None, cells))


def is_data_row(row: LexborNode) -> bool:
    cells = children(row)
    if row.parent is None or row.parent.tag in ("thead", "tfoot") or all(cell.tag != "td" for cell in cells):
        return False
    if len(cells) == 1 and cells[0].attrs.get("colspan") not in (None, "1"):
        return False
    return not _heads_in_plain_cells(row)


def _heads_in_plain_cells(row: LexborNode) -> bool:
    """Many tables write their headers in <td>: a first row that is bold, or has only words above links or figures."""
    second, caption = sibling(row), sibling(row, before=True)
    if caption is not None and (len(children(caption)) > 1 or sibling(caption, before=True) is not None):
        return False
    if second is None or row.parent is None:
        return False
    if (earlier := sibling(row.parent, before=True)) is not None and earlier.tag in ("thead", "tbody"):
        return False
    if len(cells := children(row)) < 2 or any(map(str.isdecimal, row.text())):
        return len(cells) > 1 and _is_bold(row) and not _is_bold(second)
    has_no_links = row.css_first("a[href]") is None and second.css_first("a[href]") is not None
    return has_no_links or any(map(str.isdecimal, second.text())) or (_is_bold(row) and not _is_bold(second))


def _is_bold(row: LexborNode) -> bool:
    return all(cell.css_first("th, b, strong") is not None for cell in children(row) if cell.text().strip())


def headers_above(first_row: LexborNode, document: Document) -> dict[int, str]:
    """Return the header of each column, by its number. Headers in several rows are joined."""
    table = next((above for above in ancestors(first_row) if above.tag == "table"), first_row)
    rows = (row for group in children(table) for row in children(group) if row.tag == "tr")
    above = list(takewhile(lambda row: not is_data_row(row), rows))[:_HEADER_ROWS]
    parts: dict[int, list[str]] = {}
    for row in above:
        if len(children(row)) > 1 or len(cells_of(row, document)) == 1:  # One cell across the table is a caption.
            for number, cell in enumerate(cells_of(row, document), 1):
                if cell is not None and (text := text_of(cell, document)):
                    parts.setdefault(number, []).append(text)
    return {number: " ".join(dict.fromkeys(texts)) for number, texts in parts.items()}
