"""Ranges of days or of hours, such as "4-6 March 2021", which are no one date."""

import re
from collections.abc import Callable

_TO = (  # no-tr
    r"(?:\s*(?:[-–—−‒~〜～→&、至到]+|から|부터)\s*"
    r"|\s(?:to|until|till|through|thru|and|or|bis(?: zum)?|und|au|à|et|al?|y|e|até|hasta|tot|t/m|do|по|до|и)\s)"
)
_HALF_DAY = r"(?: ?[ap]\.? ?m\b\.?)"
_CLOCK = rf"(?:[上下]午|晚上)? ?(?<![\d:])\d\d?(?:[:时時h]\d\d分?(?::\d\d)?{_HALF_DAY}?|{_HALF_DAY}|[点时時]| Uhr)"
_HOURS = re.compile(
    rf"{_CLOCK}{_TO}(?:次日|翌日?)?(?:{_CLOCK}|\d\d?$)|(?<![\d:/.-])\d\d?(?:[-–~]| to )\d\d?(?::\d\d)?{_HALF_DAY}",
    re.IGNORECASE,
)
# It stands for a whole date, whose own hyphens join no range.
_WHOLE = "\0"
_WHOLE_DATE = re.compile(r"(?<!\d)(?:\d{1,4}-(?:\d\d?|[^\W\d]{3,})|[^\W\d]{3,}-\d\d?)-\d{1,4}(?!\d|\.\d)")
_WEEKDAY = re.compile(r"\((?:\w|\w{3}|星期\w|周\w)\)|(?:星期|周)[一二三四五六日天]")
_DAY = r"\d\d?(?:st|nd|rd|th|er|º|\.)?"
_MONTH = r"(?P<month>[^\W\d]{3,})\.?"
_IN_FIGURES = rf"{_WHOLE}|\d ?[月日号월일]|[月월] ?\d\d?|\d[./]\d\d?(?:[./]\d{{2,4}})?\.?"
_FIRST_END = re.compile(rf"(?:{_IN_FIGURES}|{_MONTH}(?: {_DAY})?(?:,? (?:de )?\d{{4}}(?: г\.)?)?)$")
_FIRST_DAY = re.compile(rf"(?<![\w:./])({_DAY})$")
_LAST_END = re.compile(
    rf"{_WHOLE}|\d{{1,4}} ?[年月日号년월일]|\d{{1,4}}[-./]\d\d?(?![\d ]*[A-Za-z])|{_DAY}(?:$|,? \d{{4}})|\d{{4}}$"
    r"|(?i:present|now|today|current|ongoing|heute)$|至?今$|现在$|現在$|长期$"
)
_LAST_MONTH = re.compile(rf"(?:{_DAY} (?:of |de )?)?{_MONTH}")
_LAST_DAY = re.compile(rf"(\d\d?)(?:[./]\d|(?:st|nd|rd|th|\.)? (?:of |de )?{_MONTH}|(?:st|nd|rd|th)?, \d{{4}})")
_LEADING_WORD = re.compile(r"([^\W\d]{2,10})\.?,? (?:the )?")
_VAGUE_AGO = re.compile(  # no-tr
    rf"\d(?:{_TO}\d+|\+) ?(?:\w+ (?:ago|назад|fa\b|atrás)|(?:分钟|小时|天|日|周|个月|年)前)"
    rf"|\b(?:vor|hace|il y a|há|in) \d+{_TO}\d+ [^\W\d]"
)


def is_date_range(text: str, is_month: Callable[[str], bool]) -> bool:
    """Tell whether a dash or a word like "to" joins two dates, or two parts of dates."""
    text = _WHOLE_DATE.sub(_WHOLE, _WEEKDAY.sub("", text))
    if _HOURS.search(text) or _VAGUE_AGO.search(text):
        return True
    days = " ".join(re.sub(rf"(?:T|,? at|,)? ?{_CLOCK}", " ", text, flags=re.IGNORECASE).split())
    for link in re.finditer(rf"{_TO}|(?<={_WHOLE}) ?/|(?<=\d)(?:, |/)(?=\d\d? [^\W\d])", days, re.IGNORECASE):
        before, after = days[: link.start()], days[link.end() :]
        weekday = _LEADING_WORD.match(after)
        if weekday and after[weekday.end() :][:1].isdecimal() and is_month(weekday[1]):
            weekday = None
        for last in (after, after[weekday.end() :]) if weekday else (after,):
            if _joins_days(before, link[0], last, is_month) or _joins_dates(before, last, is_month):
                return True
    return False


def _joins_days(before: str, link: str, after: str, is_month: Callable[[str], bool]) -> bool:
    first, last = _FIRST_DAY.search(before), _LAST_DAY.match(after)
    if not (first and last):
        return False
    # "Issue 12 - 4 March 2021" counts down, so it is no range.
    may_be_range = link == link.strip() or int(re.sub(r"\D", "", first[1])) < int(last[1])
    return may_be_range and (not last["month"] or is_month(last["month"]))


def _joins_dates(before: str, after: str, is_month: Callable[[str], bool]) -> bool:
    if not (first := _FIRST_END.search(before)):
        return False
    last = _LAST_MONTH.match(after)
    if after.isdecimal() and len(after) == 4 and not before[-4:].isdecimal():
        return False  # March-2021.
    ends_in_date = _LAST_END.match(after) or (last and re.search(r"\d", after) and is_month(last["month"]))
    return bool(ends_in_date) and (not first["month"] or is_month(first["month"]))
