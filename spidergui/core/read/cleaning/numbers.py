"""Reading numbers as people write them. What could be read in two ways is not read."""

import re
from decimal import Decimal

from babel.numbers import get_decimal_symbol

from spidergui.core.read.cleaning.scales import CURRENCY, is_money, locale_of, read_scale

_DASH = "[-−–‐‑‒﹣➖]"
_MINUS = re.compile(
    rf"(?:(?<![^\W\u3040-\u9fff\uac00-\ud7af]){_DASH}(?:{CURRENCY} ?)?|{CURRENCY} ?{_DASH}|− (?:{CURRENCY} ?)?"
    r"|(?i:(?<!or )(?<!plus )\b(?:minus|negative|минус)) |(?<![胜勝正])[负負]|零下|マイナス|氷点下|영하 ?|마이너스 ?)$"
)
# A bullet or a minus, a tolerance, and the far side of zero in a calendar or on a map.
_DOUBT_BEFORE = re.compile(
    rf"(?:(?:^|[:(])\s*(?:{CURRENCY} ?)?(?:{_DASH} |[—―ー] ?)|\+/?{_DASH} ?|[南西][纬緯经經] ?|[公紀]元前 ?"
    rf"|(?i:\b(?:minus|moins|menos|meno)) )(?:{CURRENCY} ?)?$"
)
_DOUBT_AFTER = re.compile(rf"%?{_DASH}\s*(?:%|{CURRENCY})?$| ?(?:° ?[SW]|DR|Dr\.?$|BCE?|below(?: zero|$))(?!\w)")
_TRIANGLES = "▼▽▾▿⏷🔻🔽"
_DOWN_MARKS = f"[{_TRIANGLES}↓⬇⇩⇓↘⬊⤵🡇🡣🠗📉]"
_FELL = (
    r"\b(?:down|fell|falls|dropped|drops|declined|declines|decreased|decreases|slipped|slid|plunged|shrank|lost|shed|falling"
    r"|sank|sinkt|fällt|fiel|gesunken|gefallen|baisse|recul|cae|cayó|bajó|caiu|queda|calo|turun|giảm|spadek"
    r"|снижение|падение|упал[аио]?|снизил(?:ся|[аио]сь))"
    r"|下降|下跌|下滑|下调|下挫|[减減]少|降低|回落|[缩縮][减減水]|[负負]增[长長]|下落|低下|하락|감소|(?<![涨漲])跌|(?<=[同环]比)[降减]"
)
# These name the size of a fall as often as a negative value.
_FALL = (
    r"\b(?:loss|deficit|decline|decrease|(?:drop|fall)(?= of)|(?:lower|reduced)(?= by)|minus"
    r"|verlust|rückgang|perte|pérdida|caída|baja|düşüş|убыток)"
    r"|(?<![涨漲升增])[跌降减減]幅|[亏虧][损損]?|赤字|적자|(?<![增増升直立满滿])[降减減]"
)
_FILLER = rf"(?:\s|了|约|約|近|超过?|逾|达|\b(?:by|of|about|nearly|almost|over|um|von|de|del|un|di|o|на)\b|{CURRENCY})*"
_FELL_BEFORE = re.compile(rf"(?:{_FELL}|{_DOWN_MARKS}\ufe0f?){_FILLER}$", re.IGNORECASE)
_FALL_BEFORE = re.compile(rf"(?:{_FELL}|{_FALL}):?{_FILLER}$", re.IGNORECASE)
_FALL_AFTER = re.compile(
    rf"(?: ?(?:%|per ?cent|[万萬亿億]?[円元원人件]|포인트) ?(?:im )?"
    rf"(?:{_FELL}|{_FALL}|drop|fall|lower|less|fewer|weniger|安)| (?:loss|deficit|decrease|decline))(?![a-z])",
    re.IGNORECASE,
)
_PERCENT = re.compile(r" ?(?:[%‰]|per ?cent|pct|prozent|个百分点|pp\b|bps?\b)", re.IGNORECASE)
_OPENING = re.compile(rf"(?:{CURRENCY} ?)?\(\s*(?:{CURRENCY} ?)?")
_END_OF_AMOUNT = re.compile(
    rf"%|(?:[kmbt][mn]?|\w+illion|thousand|mio\.?|[百千万亿]*[元円]?) ?{CURRENCY}?", re.IGNORECASE
)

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
    scale = read_scale(before, digits, after, language)
    sign = _read_sign(before, digits, after, language)
    if plain is None or scale is None or sign is None:
        return None
    exponent = int(found["exponent"][1:]) if found["exponent"] else 0
    value = Decimal(f"{plain}E{scale + exponent}").copy_sign(sign)
    if value == value.to_integral_value():
        return int(value)
    # More digits than a float holds would be lost silently.
    return float(value) if Decimal(repr(float(value))) == value else None


def _read_sign(before: str, digits: str, after: str, language: str) -> int | None:
    """Return 1 or -1 for the number between two texts, or None if its sign is in doubt."""
    if _MINUS.search(before) and not re.search(rf"\+/?{_DASH} ?$", before):
        return -1
    if _DOUBT_BEFORE.search(before) or _DOUBT_AFTER.match(after) or _may_be_accounting(before, digits, after, language):
        return None
    if _FELL_BEFORE.search(before):
        # A rate has fallen by so much. "↓ 1,200" may be downloads, and "下跌1200家" is a count.
        is_change = _PERCENT.match(after) or (before.strip() in _TRIANGLES and not after)
        return -1 if is_change else None
    has_direction = re.search(_DOWN_MARKS, before + after) or _FALL_BEFORE.search(before) or _FALL_AFTER.match(after)
    return None if has_direction else 1


def _may_be_accounting(before: str, digits: str, after: str, language: str) -> bool:
    """Tell whether a number may be a loss as accountants write it: (1,200), or in Japan ▲1,200.

    Others use the same for an aside, or for a rise.
    """
    is_japanese = language.startswith("ja") or re.search("[\u3040-\u30ff円]", before + after)
    if re.search(rf"△\s*(?:{CURRENCY})?$", before) or (is_japanese and "▲" in before):
        return True
    if not (_OPENING.fullmatch(before) and ")" in after):
        return False
    inside = after.partition(")")[0].strip()
    is_amount = is_money(f"{before} {after}") or after.strip(" )") == "%"
    return bool(is_amount and _END_OF_AMOUNT.fullmatch(inside)) or (not inside and not digits.isdecimal())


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
    candidates = [vote for vote in votes if vote]
    if not candidates and re.match(r"\D*€", text):
        return other  # A leading € is written with both marks, but never with three decimals.
    return candidates[0] if len(candidates) == 1 else None


def _plain_digits(digits: str, mark: str | None) -> str | None:
    """Return digits with a decimal point and no separators, or None if their groups are irregular."""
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
