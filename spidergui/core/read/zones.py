"""The time zone that a text gives for its time of day."""

import re
from datetime import timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

_NAMES_BY_HOURS = {  # no-tr
    -10: "HST",
    -9: "AKST",
    -8: "PST AKDT",
    -7: "MST PDT",
    -6: "MDT",
    -5: "EST CDT COT PET",
    -4: "EDT",
    -3: "ADT BRT ART UYT",
    0: "Z UT UTC GMT WET",
    1: "CET MEZ BST WEST WAT SEČ",
    2: "CEST MESZ EET SAST CAT SELČ",
    3: "EEST MSK МСК EAT TRT IDT",
    5: "PKT",
    5.75: "NPT",
    7: "ICT WIB",
    8: "HKT SGT MYT PHT AWST WITA",
    9: "JST KST WIT",
    9.5: "ACST",
    10: "AEST",
    10.5: "ACDT",
    11: "AEDT",
    12: "NZST",
    13: "NZDT",
}
_HOURS = {name: hours for hours, names in _NAMES_BY_HOURS.items() for name in names.split()}
# What an abbreviation means by the page's country, or else its language. None is either of two zones.
_LOCAL_HOURS: dict[str, dict[str, float | None]] = {
    "CST": {"zh": 8, "cn": 8, "tw": 8, "us": -6, "ca": -6, "mx": -6},
    "IST": {"in": 5.5, "hi": 5.5, "ie": 1, "il": 2, "he": 2},
    "AST": {"ca": -4, "pr": -4, "sa": 3},
    "GST": {"ae": 4},
    "BST": {"bd": None, "bn": None},
    "PST": {"ph": None, "pk": None},
    "EST": {"au": None},
    "EDT": {"au": None},
    "CDT": {"cu": None},
}
_NAMES_BY_PLACE = {  # no-tr
    "America/New_York": "ET|Eastern Time|美东时间|美国东部时间",
    "America/Chicago": "CT|Central Time",
    "America/Denver": "MT|Mountain Time",
    "America/Los_Angeles": "PT|Pacific Time|美西时间|太平洋时间",
    "Asia/Shanghai": "北京时间|北京時間|香港時間|台北時間|台灣時間|中国标准时间|Beijing Time|China Time",
    "Asia/Tokyo": "日本時間|日本时间",
}
_PLACES = {name.upper(): place for place, names in _NAMES_BY_PLACE.items() for name in names.split("|")}
_PLACE_IN_CHINESE = re.compile("|".join(name for name in _PLACES if not name.isascii()))
_OFFSET = r"(?P<sign>[-+−–])(?(base) ?)(?P<hours>\d\d?)(?::?(?P<minutes>\d\d))?(?![\d:]|\.\d)"
_LONE_OFFSET = re.compile(rf"\(?(?P<base>UTC|GMT){_OFFSET}\)?")
_ZONE = re.compile(
    r"(?P<time>(?P<iso>\dT)?\d{1,2}(?:[:时時]\d\d分?(?P<seconds>:\d\d(?:[.,]\d+)?)?|(?= ?[AaPp]\.?[Mm]))"
    r"(?i: ?[ap]\.? ?m\b\.?| Uhr| ?hrs\b| h\b)?+(?: \d{4}\b)?)(?>,? ?[(\[]?)"
    rf"(?:(?P<base>(?i:UTC|GMT) ?)?{_OFFSET}"
    r"(?: ?\([^()]*\)|\[[^\]]*\]| [A-Z]{3,4}\b(?<![AP]M))?"
    r"|(?P<name>[A-Z][a-z]+/[A-Z][\w/-]+|(?:[A-Z][a-z]+ ){1,3}[Tt]ime\b|[^\W\d]+\b))[)\]]?"
)


def split_zone(text: str, language: str) -> tuple[str, tzinfo | None]:
    """Return the text without its zone, and the zone. Raise ValueError for a zone that cannot be told for sure."""
    zones: list[tzinfo] = []

    def take(found: re.Match[str]) -> str:
        zone = _offset_zone(found) if found["sign"] else _zone_of_word(found["name"], text[found.end() :], language)
        if zone is None:
            return found[0]
        zones.append(zone)
        return f"{found['time']} "

    rest = _ZONE.sub(take, text)
    if zones:
        return rest.strip(), zones[0]
    if offset := _LONE_OFFSET.search(text):
        return text.replace(offset[0], " ").strip(), _offset_zone(offset)
    if place := _PLACE_IN_CHINESE.search(text):
        return text.replace(place[0], " ").replace("( )", "").strip(), ZoneInfo(_PLACES[place[0]])
    return text, None


def named_zone(name: str, language: str) -> tzinfo:
    """Return the zone of a name in capitals. Raise ValueError if it is unknown, or may be either of two."""
    if place := _PLACES.get(re.sub(" STANDARD| DAYLIGHT", "", name)):
        return ZoneInfo(place)
    local = _LOCAL_HOURS.get(name, {})
    hours = next((local[part] for part in reversed(language.split("-")) if part in local), _HOURS.get(name))
    if hours is None:
        raise ValueError(name)
    return timezone(timedelta(hours=hours))


def _offset_zone(found: re.Match[str]) -> tzinfo | None:
    is_west = found["sign"] != "+"
    if not found["base"]:
        has_four_digits = re.search(r"[-−–]\d{4}", found[0])
        if is_west and not (found["iso"] or found["seconds"] or has_four_digits):
            return None  # The end of a range, as in 10:00-12:00.
        if len(found["hours"]) == 1:
            raise ValueError(found[0])  # In a timetable, +1 is the next day.
    offset = timedelta(hours=int(found["hours"]), minutes=int(found["minutes"] or 0))
    if offset > timedelta(hours=12 if is_west else 14) or int(found["minutes"] or 0) not in (0, 30, 45):
        raise ValueError(found[0])
    return timezone(-offset if is_west else offset)


def _zone_of_word(word: str, after: str, language: str) -> tzinfo | None:
    """Return the zone that the word after a time names, or None for any other word."""
    from dateparser.timezone_parser import is_timezone_token  # Slow to import, and most dates need none of it.

    name = word.upper()
    if "/" in word:
        try:
            return ZoneInfo(word)
        except (ZoneInfoNotFoundError, OSError):
            return None
    if name in ("UTC", "GMT") and re.match(r" ?[-+−–] ?\d[\d.:]*\)?$", after):
        raise ValueError(word)
    if name.endswith(" TIME"):
        is_zone = not name.startswith(("LOCAL", "READ"))
    else:
        # In small letters, "et", "ist" and "cat" are words.
        is_spelled_as_zone = word.isupper() or re.fullmatch("UTC|GMT|Z|[ECMP][SD]T|CES?T|МСК", name)
        is_zone = bool(is_spelled_as_zone) and (name in _HOURS or name in _PLACES or is_timezone_token(name))
    return named_zone(name, language) if is_zone else None
