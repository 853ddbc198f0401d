"""Numbers as people write them. What could be read in two ways is not read."""

import re
from decimal import Decimal

from babel.numbers import get_decimal_symbol

from spidergui.core.read.scales import locale_of, read_scale
from spidergui.core.read.signs import read_sign

_MARKS = " '’\u00a0\u202f\u2009"
_NUMBER = re.compile(
    rf"(?P<digits>\d+(?:[.,]\d+|[{_MARKS}]\d{{3}}(?!\d))*|(?<![\w./])\.\d+)(?P<exponent>[eE][+-]?\d{{1,2}}(?!\d))?"
)
_POWER_OF_TEN = re.compile(r"(?:(?<=\d)(?P<times> ?[×xX*·⋅] ?)|(?<![\d.,]))10(?P<power>[⁺⁻]?[⁰¹²³⁴-⁹]+)")
_FOOTNOTE = re.compile(r"(?<=\S) ?\[(?:[^\W\d]+ ?)?\d{1,3}\]")
# The invisible marks of right-to-left text, and Arabic's own separators.
_PLAIN = str.maketrans("٫٬٪", ".'%", "\u061c\u200b\u200e\u200f\u202a\u202b\u202c\u2060\u2066\u2067\u2069\ufeff")
# A fraction, or the start of a number in words or after a bare comma.
_UNREAD_PART = re.compile(r"[¼-¾⅐-⅞]|[一二两三四五六七八九十][十百千万亿]+\d|(?<![\w)]),\d")
_POINT_CURRENCY = re.compile(r"(?<!R)\$|[£¥₹₩฿元円圆万亿]|\b(?:USD|GBP|CNY|RMB|JPY|INR|HKD|AUD|CHF)\b")
_COMMA_CURRENCY = re.compile(r"R\$|[₽₺₴₫]|\d\s*(?:€|EUR\b|kr\b|zł|Kč)|\bRp\b|\d,[-–]")


def read_number(text: str, mark: str = "", language: str = "") -> int | float | None:
    """Return the one number in a half-width text. `mark` is the decimal mark, if the job names it."""
    if len(text) > 1000:
        return None
    text = _FOOTNOTE.sub("", _POWER_OF_TEN.sub(_as_exponent, text.translate(_PLAIN).strip()))
    found = _NUMBER.search(text)
    if found is None or _NUMBER.search(text, found.end()) or _UNREAD_PART.search(text):
        return None
    before, after = (re.sub(r"\s+", " ", part) for part in (text[: found.start()], text[found.end() :]))
    digits = found["digits"]
    plain = _plain_digits(digits, mark or _decimal_mark(digits, text, language))
    scale, sign = read_scale(before, digits, after, language), read_sign(before, digits, after, language)
    if plain is None or scale is None or sign is None:
        return None
    value = Decimal(f"{'-' if sign < 0 else ''}{plain}E{scale + int((found['exponent'] or 'e0')[1:])}")
    if value == value.to_integral_value():
        return int(value)
    # More digits than a float holds would be cut without a word.
    return float(value) if Decimal(repr(float(value))) == value else None


def _as_exponent(found: re.Match[str]) -> str:
    power = found["power"].translate(str.maketrans("⁺⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "+-0123456789"))
    return f"e{power}" if found["times"] else f"1e{power}"


def _decimal_mark(digits: str, text: str, language: str) -> str | None:
    """Return "." or ",", or None where nothing tells which of them it is."""
    marks = re.findall("[.,]", digits)
    if not marks:
        return "."
    last: str = marks[-1]
    other = "," if last == "." else "."
    if marks.count(last) > 1:
        return other
    if not re.fullmatch(r"(?!0)\d{1,3}[.,]\d{3}", digits):
        return last
    locale = locale_of(language)
    of_language = locale and get_decimal_symbol(locale)
    votes = {of_language, _POINT_CURRENCY.search(text) and ".", _COMMA_CURRENCY.search(text) and ","}
    told = [vote for vote in votes if vote]
    if not told and re.match(r"\D*€", text):
        return other  # A leading € is written with both marks, but never with three decimals.
    return told[0] if len(told) == 1 else None


def _plain_digits(digits: str, mark: str | None) -> str | None:
    if mark is None:
        return None
    whole, _, fraction = digits.partition(mark)
    groups = re.split(rf"[.,{_MARKS}]", whole)
    if fraction and not fraction.isdecimal():
        return None
    if len(groups) > 1:
        # Threes, or the twos that India writes before the last three.
        sizes = {len(group) for group in groups[1:-1]}
        if not 1 <= len(groups[0]) <= 3 or len(groups[-1]) != 3 or not (sizes <= {3} or sizes == {2}):
            return None
    return f"{''.join(groups) or 0}.{fraction or 0}"
