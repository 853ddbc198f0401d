"""What the user is told about the reading of an input: what was guessed, and what was left out."""

import re
from collections.abc import Iterator

from spidergui.core.input.cells import CellGrid, text_of
from spidergui.core.input.encodings import encoding_in_words
from spidergui.core.input.sheets import Sheet
from spidergui.core.job import entries
from spidergui.core.language import tr, tr_count
from spidergui.core.wording import listed, shortened

_SHOWN = 40


def notes_on(file: str, sheet: Sheet) -> Iterator[str]:
    if note := guessed_encoding(file, sheet.grid):
        yield note
    lines = sheet.grid.lines
    if titles := len(lines) - len(sheet.rows) - bool(sheet.header and sheet.header.number):
        first = entries.quoted(shortened(listed(filter(None, map(text_of, lines[0].cells))), _SHOWN))
        yield tr_count(
            titles,
            "Left out {count:,} row above the headings in {file}: {first}.",
            "Left out {count:,} rows above the headings in {file}, starting with {first}.",
            file=file,
            first=first,
        )
    if empty := lines[-1].number - len(lines):
        yield tr_count(
            empty, "Left out {count:,} empty row in {file}.", "Left out {count:,} empty rows in {file}.", file=file
        )
    if garbled := [line.number for line in lines if any("\ufffd" in text_of(cell) for cell in line.cells)]:
        yield tr_count(
            len(garbled),
            "{count:,} row of {file} has characters that could not be read: row {first:,}.",
            "{count:,} rows of {file} have characters that could not be read, starting with row {first:,}.",
            file=file,
            first=garbled[0],
        )


def notes_on_addresses(stale_links: int, dropped_routes: int) -> Iterator[str]:
    if stale_links:
        yield tr_count(
            stale_links,
            "{count:,} cell shows one address and links to another. The one that it shows is fetched.",
            "{count:,} cells show one address and link to another. The ones that they show are fetched.",
        )
    if dropped_routes:
        yield tr_count(
            dropped_routes,
            "{count:,} address has a #/route, which only counts with “Run the pages’ scripts” (browser = true).",
            "{count:,} addresses have a #/route, which only counts with “Run the pages’ scripts” (browser = true).",
        )


def guessed_encoding(file: str, grid: CellGrid) -> str:
    """Name the encoding if it is a guess, with a piece of text by which a reader can judge it."""
    if not grid.is_encoding_guessed:
        return ""
    texts = (text_of(cell) for line in grid.lines for cell in line.cells)
    sample = next((found[0] for text in texts if (found := re.search(r".{0,15}[^\x00-\x7f].*", text))), "")
    return tr(
        "The encoding of {file} was guessed to be {encoding}, which gives {sample}. If that is wrong, "
        "choose its encoding, or set encoding under [input].",
        file=file,
        encoding=encoding_in_words(grid.encoding),
        sample=entries.quoted(shortened(sample, _SHOWN)),
    )
