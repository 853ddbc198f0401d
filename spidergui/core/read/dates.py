"""Dates as people write them, into ISO 8601. What could be read in two ways is not read."""

import re
from datetime import UTC, date, datetime, tzinfo
from functools import lru_cache, partial
from typing import Any

from spidergui.core.job.steps import DATE_ORDERS
from spidergui.core.read.date_ranges import is_date_range
from spidergui.core.read.zones import named_zone, split_zone

_NUMERIC = re.compile(
    r"(?<![\d./-])(\d{1,4})(?:\s*[年년]\s*(\d{1,2})\s*[月월]\s*(\d{1,2})(?:\s*[日号일])?"
    r"|([-/.]) ?(\d{1,2})\4 ?(\d{1,4}))(?!\d|\.\d)"
)
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)")
_MORNING = "上午|早上|早晨|凌晨|午前|오전"
_AFTERNOON = "下午|中午|傍晚|晚上|晚间|午後|오후"
_TIME = re.compile(
    rf"[\s,T]*(?:at\s+|(?:星期|周)\w\s*)?(?P<half>{_MORNING}|{_AFTERNOON})?\s*"
    r"(?P<hour>\d{1,2})[:时時](?P<minute>\d\d)(?:[:分](?P<second>\d\d)?(?:[.,]\d+)?)?"
    rf"\s*(?:(?P<am>a\.? ?m\b|π\.?μ|(?-i:SA)\b|ص\b|(?:{_MORNING})$)"
    rf"|(?P<pm>p\.? ?m\b|μ\.?μ|(?-i:CH)\b|م\b|(?:{_AFTERNOON})$))?",
    re.IGNORECASE,
)
_WORDED = re.compile(
    r"\b(?:\d{1,2}(?:st|nd|rd|th|\.)? (?:of )?[^\W\d]{3,}\.?|[^\W\d]{3,}\.? \d{1,2}(?:st|nd|rd|th)?),? \d{4}\b"
    r"|\b(?:\d+|an?) \w+ ago\b|\d+ ?(?:秒|分钟|小时|天|周|个月|年)前"
)
# Years of an era or of the lunar calendar, and years that are far likelier Islamic, Persian or Buddhist than ours.
_OTHER_CALENDAR = re.compile(
    r"(?:民[国國]|令和|平成|昭和|大正|[农農阴陰][历曆]|음력):? ?\d"
    r"|(?<![\d:])1[34]\d\d[-/]\d\d?[-/]\d|\d/1[34]\d\d(?!\d)"
)
_BUDDHIST_YEARS = range(2400, 2700)
_MOST_YEARS_AHEAD = 20  # Beyond that, a year of two digits may as well be of the last century.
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
        text, zone = split_zone(" ".join(text.split()), language)
        if _OTHER_CALENDAR.search(text) or is_date_range(text, partial(_is_month, language=language)):
            return None
        now = datetime.fromtimestamp(fetched_at, zone).replace(tzinfo=None)
        found = _one_date(text, layout, language, now)
        return _in_zone(found, zone) if found and _is_sure_of_year(found[:4], text, now) else None
    except (ValueError, OverflowError):
        return None


def from_unix_time(number: float) -> str | None:
    """Read a number of 10 digits as seconds since 1970, and one of 13 as milliseconds, in the user's own zone."""
    seconds = number / 1000 if 1e12 <= number < 1e13 else number
    return _iso(datetime.fromtimestamp(seconds, UTC).astimezone(), with_time=True) if 1e9 <= seconds < 1e10 else None


def _one_date(text: str, order: str, language: str, now: datetime) -> str | None:
    if numeric := list(_NUMERIC.finditer(text)):
        return _from_numbers(numeric[0], order) if len(numeric) == 1 else None
    worded = _WORDED.findall(text)
    if len(worded) > 1:
        return None
    return next(filter(None, (_from_words(part, order, language, now) for part in (text, *worded))), None)


def _is_sure_of_year(year: str, text: str, now: datetime) -> bool:
    return int(year) not in _BUDDHIST_YEARS and (year in text or int(year) <= now.year + _MOST_YEARS_AHEAD)


def _in_zone(found: str, zone: tzinfo | None) -> str | None:
    if zone is None or "T" not in found:
        return found
    moment = datetime.fromisoformat(found).replace(tzinfo=zone)
    # When the clocks change, an hour comes twice or not at all.
    return _iso(moment, with_time=True) if moment.utcoffset() == moment.replace(fold=1).utcoffset() else None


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
    hour = _hour(time)
    if hour is None:
        return None
    return _iso(datetime.fromisoformat(f"{day}T{hour:02}:{time['minute']}:{time['second'] or '00'}"), with_time=True)


def _hour(time: re.Match[str]) -> int | None:
    hour, half = int(time["hour"]), time["half"] or ""
    if half.startswith("晚") and (hour == 12 or hour < 5):  # The night belongs to either day.
        return None
    if time["am"] or re.fullmatch(_MORNING, half):
        return hour % 12 if hour <= 12 else None
    is_before_noon = half == "中午" and hour in (10, 11)
    return hour + 12 if (time["pm"] or half) and hour < 12 and not is_before_noon else hour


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
    if past.period == "time" and not (name := past.date_obj.tzname() or "UTC").startswith(("UTC", "GMT")):
        # The parser takes each abbreviation for one fixed offset, even CST and ET.
        return _in_zone(_iso(past.date_obj, with_time=True), named_zone(name, language))
    if "day" not in past.parts and str(past.date_obj.year) in text:
        return f"{past.date_obj:%Y-%m}" if "month" in past.parts else None
    return _iso(past.date_obj, with_time=past.period == "time")


@lru_cache(maxsize=1024)
def _is_month(word: str, language: str) -> bool:
    found = _parser(language, datetime(2000, 1, 1), "", "past").get_date_data(f"15 {word} 2001")
    return found.date_obj is not None and f"{found.date_obj:%d %Y}" == "15 2001" and "month" in found.parts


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
