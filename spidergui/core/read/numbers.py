"""Numbers as people write them. What could be read in two ways is not read."""

import re
from decimal import Decimal
from functools import lru_cache

_MARKS = " '’\u00a0\u202f\u2009"
_NUMBER = re.compile(
    rf"(?P<digits>\d+(?:[.,]\d+|[{_MARKS}]\d{{3}}(?!\d))*|(?<![\w.])\.\d+)(?P<exponent>[eE][+-]?\d{{1,2}}(?!\d))?"
)
_POWER_OF_TEN = re.compile(r"(?:(?<=\d)(?P<times> ?[×xX*·⋅] ?)|(?<![\d.,]))10(?P<power>[⁺⁻]?[⁰¹²³⁴-⁹]+)")
_FOOTNOTE = re.compile(r"(?<=\S) ?\[\d{1,3}\]")
_CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽₺₴฿₫]|USD|EUR|GBP|CNY|RMB|JPY|INR|HKD|AUD|CAD|CHF)"
_MINUS = re.compile(rf"(?:(?<![^\W\u4e00-\u9fff])[-−–](?:{_CURRENCY} ?)?|{_CURRENCY} ?[-−–])$")
_TRAILING_MINUS = re.compile(r"[-−]\s*$")
_SCALE_WORDS = {  # no-tr
    2: "百",
    3: "千 k thousand",
    4: "万 萬 만",
    5: "十万 lakh lakhs",
    6: "百万 百萬 million millions millionen mn mio mln",
    7: "千万 千萬 crore crores",
    8: "亿 億 억",
    9: "十亿 billion bn mrd",
    10: "百亿",
    11: "千亿",
    12: "万亿 萬億 trillion tn",
}
_SCALES = {word: power for power, words in _SCALE_WORDS.items() for word in words.split()}
# Metres or millions, bytes or billions, watts or 万: only money makes these letters a scale.
_MONEY_SCALES = {"m": 6, "b": 9, "w": 4}
_SCALE = re.compile(
    rf" ?[多余]?({'|'.join(sorted([*_SCALES, *_MONEY_SCALES], key=len, reverse=True))})"
    r"(?!(?<=[a-z])(?:[^\W\u3040-\u9fff]|[/&'’-])|(?<=千)[克米瓦卡焦伏帕赫])",
    re.IGNORECASE,
)
_POINT_CURRENCY = re.compile(r"(?<!R)\$|[£¥₹₩฿元円圆万亿]|\b(?:USD|GBP|CNY|RMB|JPY|INR|HKD|AUD|CHF)\b")
_COMMA_CURRENCY = re.compile(r"R\$|[₽₺₴₫]|\d\s*(?:€|EUR\b|kr\b|zł|Kč)|\bRp\b")


def read_number(text: str, mark: str = "", language: str = "") -> int | float | None:
    """Return the one number in a half-width text. `mark` is the decimal mark, if the job names it."""
    if len(text) > 1000:
        return None
    text = _FOOTNOTE.sub("", _POWER_OF_TEN.sub(_as_exponent, text))
    found = _NUMBER.search(text)
    if found is None or _NUMBER.search(text, found.end()) or re.search("[¼-¾⅐-⅞]", text):
        return None
    before, after = text[: found.start()], text[found.end() :]
    digits = found["digits"]
    plain = _plain_digits(digits, mark or _decimal_mark(digits, text, language))
    scale = _scale(text, after)
    if plain is None or scale is None or _may_be_negative(before, digits, after):
        return None
    value = Decimal(f"{'-' if _MINUS.search(before) else ''}{plain}E{scale + int((found['exponent'] or 'e0')[1:])}")
    if value == value.to_integral_value():
        return int(value)
    # More digits than a float holds would be cut without a word.
    return float(value) if Decimal(repr(float(value))) == value else None


def _as_exponent(found: re.Match[str]) -> str:
    power = found["power"].translate(str.maketrans("⁺⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "+-0123456789"))
    return f"e{power}" if found["times"] else f"1e{power}"


def _may_be_negative(before: str, digits: str, after: str) -> bool:
    """Accountants write a loss as (1,200) or 1,200-. Others use the same for an aside, or for "and up"."""
    in_brackets = re.fullmatch(rf"\(\s*{_CURRENCY}?\s*", before) and after.strip() == ")"
    like_money = not digits.isdecimal() or before.strip() != "("
    return bool((in_brackets and like_money) or _TRAILING_MINUS.fullmatch(after))


def _scale(text: str, after: str) -> int | None:
    word = _SCALE.match(after)
    if word is None:
        return 0
    name = word[1].casefold()
    if name in _SCALES:
        return _SCALES[name]
    if word[0][0] != " " and re.search(r"[$€£¥₹]", text):
        return _MONEY_SCALES[name]
    # "5 m" and "60W" are measures, but "5M" and "1.2w" are as often counts, and "$5 m" may be either.
    return None if word[0] in ("M", "B", "w", " M") or (after.strip() == word[1] and re.search("[$€£¥₹]", text)) else 0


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
    votes = {_mark_of_language(language), _POINT_CURRENCY.search(text) and ".", _COMMA_CURRENCY.search(text) and ","}
    told = [vote for vote in votes if vote]
    if not told and re.match(r"\D*€", text):
        return other  # A leading € is written with both marks, but never with three decimals.
    return told[0] if len(told) == 1 else None


@lru_cache(maxsize=64)
def _mark_of_language(language: str) -> str | None:
    from babel import Locale, UnknownLocaleError
    from babel.numbers import get_decimal_symbol

    try:
        return get_decimal_symbol(Locale.parse(language, sep="-")) if language else None
    except (ValueError, UnknownLocaleError):
        return _mark_of_language(language.rpartition("-")[0])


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
