"""What makes a number negative: a minus, an arrow, a word of direction or an accountant's brackets."""

import re

from spidergui.core.read.currencies import CURRENCY, is_money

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
_FELL = (  # no-tr
    r"\b(?:down|fell|falls|dropped|drops|declined|declines|decreased|decreases|slipped|slid|plunged|shrank|lost|shed|falling"
    r"|sank|sinkt|fällt|fiel|gesunken|gefallen|baisse|recul|cae|cayó|bajó|caiu|queda|calo|turun|giảm|spadek"
    r"|снижение|падение|упал[аио]?|снизил(?:ся|[аио]сь))"
    r"|下降|下跌|下滑|下调|下挫|[减減]少|降低|回落|[缩縮][减減水]|[负負]增[长長]|下落|低下|하락|감소|(?<![涨漲])跌|(?<=[同环]比)[降减]"
)
# These name the size of a fall as often as a negative value.
_FALL = (  # no-tr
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


def read_sign(before: str, digits: str, after: str, language: str) -> int | None:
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
    """Accountants write a loss as (1,200), or in Japan as ▲1,200. Others use the same for an aside, or a rise."""
    is_japanese = language.startswith("ja") or re.search("[\u3040-\u30ff円]", before + after)
    if re.search(rf"△\s*(?:{CURRENCY})?$", before) or (is_japanese and "▲" in before):
        return True
    if not (_OPENING.fullmatch(before) and ")" in after):
        return False
    inside = after.partition(")")[0].strip()
    is_amount = is_money(f"{before} {after}") or after.strip(" )") == "%"
    return bool(is_amount and _END_OF_AMOUNT.fullmatch(inside)) or (not inside and not digits.isdecimal())
