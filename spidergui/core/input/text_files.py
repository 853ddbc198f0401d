"""Reads CSV, TSV and plain lists, and works out their encoding and delimiter."""

import csv
import io
import locale
import re
from collections.abc import Iterable, Iterator
from itertools import islice

from w3lib.encoding import html_to_unicode, read_bom, resolve_encoding

from spidergui.core.base import limits
from spidergui.core.base.translation import tr
from spidergui.core.input.cells import CellGrid, SheetRow, SizeCounter, check_width, file_error

LANGUAGES = {
    "UTF-8": tr("Unicode"),
    "GBK": tr("Simplified Chinese"),
    "Big5": tr("Traditional Chinese"),
    "Shift_JIS": tr("Japanese"),
    "EUC-JP": tr("Japanese"),
    "EUC-KR": tr("Korean"),
    "windows-1252": tr("Western European"),
    "macintosh": tr("Western European"),
    "windows-1250": tr("Central European"),
    "ISO-8859-2": tr("Central European"),
    "windows-1251": tr("Cyrillic"),
    "windows-1253": tr("Greek"),
    "windows-1254": tr("Turkish"),
    "windows-1255": tr("Hebrew"),
    "windows-1256": tr("Arabic"),
    "windows-1257": tr("Baltic"),
    "windows-1258": tr("Vietnamese"),
    "windows-874": tr("Thai"),
    "UTF-16LE": tr("Unicode"),
    "UTF-16BE": tr("Unicode"),
}

_DELIMITERS = ",;\t|"
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
_QUOTED = re.compile(r'"[^"]*"')
_LINES_SAMPLED, _CHARACTERS_SAMPLED = 200, 20_000
# w3lib weighs its guess by a page's country. A file's is that of the computer, whose code page Excel saves in.
_REGIONS = {"cp936": "http://a.cn/", "cp950": "http://a.tw/", "cp932": "http://a.jp/", "cp949": "http://a.kr/"}
_RESAVE_ADVICE = tr("Save it from Excel as “CSV UTF-8” or as .xlsx.")


def encoding_label(codec: str) -> str:
    """Return the web's name for one of Python's codecs."""
    return next((label for label in LANGUAGES if resolve_encoding(label) == codec), codec)


def encoding_in_words(label: str) -> str:
    """Return an encoding's name with its language, such as "GBK (Simplified Chinese)"."""
    return tr("{label} ({language})", label=label, language=LANGUAGES[label]) if label in LANGUAGES else label


def read_text_file(data: bytes, ending: str, encoding: str = "") -> CellGrid:
    """Decode and parse a text file. Without an `encoding`, it is guessed."""
    label = f"text/plain; charset={encoding}" if encoding else None
    codec, text = html_to_unicode(label, data, url=_REGIONS.get(locale.getencoding()))
    if "\0" in text:
        raise file_error(
            tr(
                "is not a text file, or is damaged. If it is UTF-16, choose that encoding. {resave}",
                resave=_RESAVE_ADVICE,
            )
        )
    grid = _parse(re.sub(r"\r\r?\n?", "\n", text).lstrip("\ufeff").removesuffix("\x1a"), ending)
    is_known = encoding or codec == "utf-8" or read_bom(data)[0]
    return grid._replace(encoding=encoding_label(codec), is_encoding_guessed=not is_known)


def _parse(text: str, ending: str) -> CellGrid:
    if re.match(r"\s*<(?:!doctype|html|table|\?xml)", text, re.IGNORECASE):
        raise file_error(tr("is a web page or XML, whatever its name says. {resave}", resave=_RESAVE_ADVICE))
    if declared := _DECLARED.match(text):
        return _grid(_records(text[declared.end() :], declared[1]))
    sample = "".join(islice((line for line in io.StringIO(text) if line.strip()), _LINES_SAMPLED))
    if ending == ".txt" and not _is_tabbed(sample):
        return _grid([line.strip()] for line in io.StringIO(text))._replace(is_list=True)
    delimiter = "\t" if ending != ".csv" and _is_tabbed(sample) else _delimiter_in(sample)
    return _grid(_records(text, delimiter))._replace(delimiter=delimiter)


def _is_tabbed(sample: str) -> bool:
    """Tell Excel's text from a list in which some line has a stray tab."""
    lines = sample.splitlines()
    return 3 * sum("\t" in line.strip(" ") for line in lines) > len(lines)


def _delimiter_in(sample: str) -> str:
    """Return the delimiter, or "" for a single column."""
    from clevercsv.detect_pattern import pattern_score
    from clevercsv.dialect import SimpleDialect

    # The library's own choice would weigh other quotes and escapes too, and the types of cells, which URLs mislead.
    sample = sample[:_CHARACTERS_SAMPLED]
    unquoted = _QUOTED.sub("x", sample).splitlines()
    candidates = [delimiter for delimiter in _DELIMITERS if _separates_columns(delimiter, unquoted)]
    return max(candidates, key=lambda delimiter: pattern_score(sample, SimpleDialect(delimiter, '"', "")), default="")


def _separates_columns(delimiter: str, lines: list[str]) -> bool:
    """Tell whether a character may be the delimiter.

    It must be in the line of the first address or above it, and not only in a few values.
    """
    if lines and delimiter not in lines[0] and 3 * sum(delimiter in line for line in lines) <= len(lines):
        return False
    for line in lines:
        before, scheme, after = line.partition("://")
        if delimiter in before:
            return True
        if scheme:
            return (
                line is lines[0] and delimiter in after and 2 * sum(delimiter in other for other in lines) > len(lines)
            )
    return False


def _records(text: str, delimiter: str) -> Iterator[list[str]]:
    """Yield each record's cells, or raise JobError at a quote that is not closed."""
    csv.field_size_limit(limits.INPUT_BYTES)
    unquoted = _QUOTED.sub("x", text[:_CHARACTERS_SAMPLED])
    is_spaced = bool(delimiter) and not re.search(rf"{re.escape(delimiter)}[^ \n]", unquoted)
    # Tab-separated text is often written without any quoting, and then a quote is a character like any other.
    is_unquoted = delimiter == "\t" and re.search(r'(?:^|(?<=\t))"(?:[^"\t]|"")*+(?:"[^\t\n]|\Z)', text, re.MULTILINE)
    reader = csv.reader(
        io.StringIO(text),
        delimiter=delimiter or "\0",
        quoting=csv.QUOTE_NONE if is_unquoted else csv.QUOTE_MINIMAL,
        skipinitialspace=is_spaced,
        strict=True,  # Or one stray quote would swallow the rows after it.
    )
    begun = 1
    try:
        for record in reader:
            yield record
            begun = reader.line_num + 1
    except csv.Error:
        raise file_error(
            tr(
                'has a quote (") in line {begun:,} that is not closed where its cell ends. {resave}',
                begun=begun,
                resave=_RESAVE_ADVICE,
            )
        ) from None


def _grid(records: Iterable[list[str]]) -> CellGrid:
    lines = []
    counter = SizeCounter()
    for number, record in enumerate(records, 1):
        while record and not record[-1].strip():
            record.pop()
        if record:
            check_width(len(record), number)
            counter.count(len(record))
            lines.append(SheetRow(number, [*record]))
    return CellGrid(lines)
