"""Decides which cells other programs can hold as dates and numbers with nothing lost."""

import re
from datetime import date, datetime

from spidergui.core.base.cells import Value

# fromisoformat takes more than this, such as 20240105 and 2024-W01, which are as likely to be codes.
_ISO = re.compile(r"\d{4}-\d\d-\d\d(T\d\d:\d\d(?::\d\d)?(?:Z|[+-]\d\d:\d\d)?)?", re.ASCII)
_FIRST_SPREADSHEET_DAY = "1900-03-01"  # Before it, Excel has no dates or counts a leap day that never was.


def parse_iso_date(text: str) -> date | datetime | None:
    """Return the date or time in an ISO 8601 text, or None.

    A month or a year alone gives None, since a day would have to be made up.
    """
    if not (match := _ISO.fullmatch(text)):
        return None
    try:
        return (datetime if match[1] else date).fromisoformat(text)
    except ValueError:
        return None


def spreadsheet_date(text: str) -> date | datetime | None:
    """Return the date or time in a text, if a spreadsheet can hold it."""
    return parse_iso_date(text) if text >= _FIRST_SPREADSHEET_DAY else None


def is_spreadsheet_number(value: Value) -> bool:
    """Tell whether a value is a number of at most 15 digits. A spreadsheet turns further ones into zeros."""
    return not isinstance(value, str) and abs(value) < 10**15
