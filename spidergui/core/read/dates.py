"""Dates as people write them, into ISO 8601. What could be read in two ways is not read."""

import re
from datetime import UTC, date, datetime
from typing import Any

from spidergui.core.job.steps import DATE_ORDERS

_NUMERIC = re.compile(
    r"(?<![\d./-])(\d{1,4})(?:\s*[年년]\s*(\d{1,2})\s*[月월]\s*(\d{1,2})(?:\s*[日号일])?"
    r"|([-/.]) ?(\d{1,2})\4 ?(\d{1,4}))(?!\d|\.\d)"
)
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)")
_TIME = re.compile(
    r"[\s,T]*(?:at\s+|(?:星期|周)\w\s*)?(?P<half>[上下]午|晚上)?\s*"
    r"(?P<hour>\d{1,2})[:时時](?P<minute>\d\d)(?:[:分](?P<second>\d\d)?(?:[.,]\d+)?)?"
    r"\s*(?P<meridiem>[ap](?=\.?m\b))?(?:\.?m\b\.?)?\s*(?P<zone>(?:UTC|GMT)?[+-]\d\d:?\d\d\b|Z\b|UTC\b|GMT\b)?",
    re.IGNORECASE,
)
_WORDED = re.compile(
    r"\b(?:\d{1,2}(?:st|nd|rd|th|\.)? (?:of )?[^\W\d]{3,}\.?|[^\W\d]{3,}\.? \d{1,2}(?:st|nd|rd|th)?),? \d{4}\b"
    r"|\b(?:\d+|an?) \w+ ago\b|\d+ ?(?:秒|分钟|小时|天|周|个月|年)前"
)
_LANGUAGES = ("en", "zh", "de", "fr", "es", "it", "pt", "ru", "ja")


def read_date(text: str, layout: str, language: str, fetched_at: float) -> str | None:
    """Return the one date in a half-width text. `layout` is an order like "DMY", a strptime format or nothing."""
    if len(text) > 300:
        return None
    try:
        if layout and layout not in DATE_ORDERS:
            return _iso(datetime.strptime(text, layout), with_time=bool(re.search("%[HIXc]", layout)))
        if compact := _COMPACT.fullmatch(text):
            return date(*map(int, compact.groups())).isoformat()
        if numeric := list(_NUMERIC.finditer(text)):
            return _from_numbers(numeric[0], layout) if len(numeric) == 1 else None
        worded = _WORDED.findall(text)
        if len(worded) > 1:
            return None
        now = datetime.fromtimestamp(fetched_at)
        return next(filter(None, (_from_words(part, layout, language, now) for part in (text, *worded))), None)
    except (ValueError, OverflowError):
        return None


def from_unix_time(number: float) -> str | None:
    """Read a number of 10 digits as seconds since 1970, and one of 13 as milliseconds, as APIs give them."""
    seconds = number / 1000 if 1e12 <= number < 1e13 else number
    return _iso(datetime.fromtimestamp(seconds, UTC), with_time=True) if 1e9 <= seconds < 1e10 else None


def _iso(moment: datetime, *, with_time: bool) -> str:
    return moment.isoformat(timespec="seconds") if with_time else moment.date().isoformat()


def _from_numbers(found: re.Match[str], order: str) -> str | None:
    numbers = [found[1], found[2] or found[5], found[3] or found[6]]
    if found[2] or (len(numbers[0]) == 4 and order != "YDM"):
        orders = ["YMD"]
    elif order:
        orders = [order]
    else:
        orders = ["DMY", "MDY"] if len(numbers[2]) == 4 else ["DMY", "MDY", "YMD"]
    days = {valid for order in orders if (valid := _day(dict(zip(order, numbers, strict=True))))}
    if len(days) != 1:
        return None
    day = days.pop().isoformat()
    time = _TIME.match(found.string, found.end())
    if time is None:
        return day
    hour = int(time["hour"])
    is_range = re.fullmatch(r"-\d\d:\d\d", time["zone"] or "") and not time[0].startswith("T")  # As in 10:00-12:00.
    if is_range or (time["half"] == "晚上" and hour == 12):
        return None
    if half := (time["meridiem"] or time["half"] or "").lower():
        hour = hour % 12 + (0 if half in ("a", "上午") else 12)
    zone = time["zone"] and (re.sub("UTC|GMT", "", time["zone"].upper()) or "Z")
    moment = datetime.fromisoformat(f"{day}T{hour:02}:{time['minute']}:{time['second'] or '00'}{zone or ''}")
    return _iso(moment, with_time=True)


def _day(parts: dict[str, str]) -> date | None:
    if len(parts["Y"]) not in (2, 4):
        return None
    try:
        year = int(parts["Y"]) if len(parts["Y"]) == 4 else datetime.strptime(parts["Y"], "%y").year
        return date(year, int(parts["M"]), int(parts["D"]))
    except ValueError:
        return None


def _from_words(text: str, order: str, language: str, now: datetime) -> str | None:
    if not re.search(r"[^\W\d]", text):
        return None
    # "Monday", "4 March" and "2 days" mean one thing looking back and another looking ahead.
    past, future = (_parser(language, now, order, direction).get_date_data(text) for direction in ("past", "future"))
    if past.date_obj is None or past.date_obj != future.date_obj:
        return None
    if "day" not in past.parts and str(past.date_obj.year) in text:
        return f"{past.date_obj:%Y-%m}" if "month" in past.parts else None
    return _iso(past.date_obj, with_time=past.period == "time")


def _parser(language: str, now: datetime, order: str, direction: str) -> Any:
    from dateparser.data.languages_info import language_order
    from dateparser.date import DateDataParser

    own = language.partition("-")[0]
    languages = list(dict.fromkeys([own, *_LANGUAGES] if own in language_order else _LANGUAGES))
    settings: Any = {"RELATIVE_BASE": now, "RETURN_TIME_AS_PERIOD": True, "PREFER_DATES_FROM": direction}
    if order:
        settings["DATE_ORDER"] = order
    return DateDataParser(languages=languages, use_given_order=True, settings=settings)


def load_languages() -> None:
    _from_words("no date", "", "", datetime.now())  # no-tr
