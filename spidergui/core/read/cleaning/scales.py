"""Currencies, and the words and letters that multiply a number, such as million, 万 and k."""

import re
from collections import defaultdict
from functools import cache, lru_cache

import regex
from babel import Locale, UnknownLocaleError

_CODES = (
    "USD EUR GBP CNY RMB JPY INR HKD AUD CAD CHF NZD SGD TWD KRW SEK NOK DKK PLN CZK HUF RON RUB UAH TRY BRL MXN ARS "
    "CLP COP ZAR NGN KES AED SAR ILS THB IDR MYR PHP VND PKR BDT Rs Rp RM TL kr zł Kč Ft lei руб грн"
)
CURRENCY = rf"(?:[A-Z]{{0,2}}\$|[€£¥₠-₿฿]|(?:{'|'.join(_CODES.split())})(?![^\W\d])\.?)"
_MONEY = re.compile(rf"(?<![^\W\d]){CURRENCY}|[$€£¥₠-₿元円圆원]|ドル|달러|(?i:\b(?:euros?|dollars?|reais|rupees?)\b)")

# Their words are known on any page, since many pages declare no language or the wrong one.
_LATIN_LANGUAGES = "ca cs da de es et fi fr hr hu id it lt lv nb nl pl pt pt-pt ro sl sq sv tr vi"
_OTHER_LANGUAGES = "am ar be bg bn el fa gu he hi hy ka km kn lo ml mr pa ru sr ta te th uk ur"
# What people write beyond Babel's words. These hold unless the page's language has the word in another sense.
_USUAL_WORDS = {
    2: "hundred hundert 百 佰 백",
    3: "thousand thousands tsd tys ribu ngàn eft мың الف हजार 千 仟 천",
    4: "万 萬 만",
    5: "lakh lakhs lpa 十万 十萬 십만",
    6: "million millions mn mio mln juta mft εκατ",
    7: "crore crores",
    8: "亿 億 억",
    9: "billion bn mrd mld mlrd tỷ tỉ 十亿 十億 십억",
    12: "trillion tn trn trln",
}
_POWERS = {word: power for power, words in _USUAL_WORDS.items() for word in words.split()}
# Lakes or lakhs, metres or millions, watts or 万: only money makes these words and letters a scale.
_MONEY_WORDS = {"rb": 3, "χιλ": 3, "lac": 5, "lacs": 5, "jt": 6, "mill": 6, "εκ": 6, "mds": 9}
_LETTERS = {"w": 4, "m": 6, "mm": 6, "b": 9, "t": 12}
# A scale in some language, or in some use. Without the page's language to say so, they are in doubt.
_DOUBTFUL = set("cr crs bil bln tril thou ths mios mdd mdp kk кк лям тыщ dozen grand hundreds".split())
# Forms of "thousand", "million" and so on that no list has, as languages with cases make them.
_SCALE_STEM = re.compile(
    r"(?:mil+|bil+|tril+|quadril+)[ijyh]+[oóõöaáã]+(?:[nr]|es\b|o\b)|mill[oó]n|tysi[ąę]c|tis[íi][cć]|tuha[nt]"
    r"|tūkst|hiljad|(?:мил+|міль|бил+|трил+)[иіьйј]?(?:он|ард)|т[ыи]сяч|مليار|مليون"
    r"|(?:т\.? ?р|мл[нр]д?|mi[ol]|mrd|mln|tsd)\b",
    re.IGNORECASE,
)
_LEAD = re.compile(rf"\+? ?(?:(?![KMBGT]\$){CURRENCY} ?)?(?:[(-]|de |[多余餘])?")
# Chinese, Korean and Thai put no space after a word.
_WORD = regex.compile(
    r"十[万萬亿億]|십[만억]|百(?![分帕度货])|千(?![克米瓦卡焦伏帕赫牛升兆葉])|[佰仟万萬亿億兆만억]"
    r"|[백천조](?=$|[^\p{Hangul}]|[만억원명개건회]|달러)(?<!조(?=[개회]))"
    r"|พัน(?!ธ)|หมื่น|แสน|ล้าน|(?:(?![\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}])[\p{L}\p{M}])++॰?"
)
_WITH_CURRENCY = re.compile(r"(k|t|m|md|mn|b|bn|mio|mrd)(?:eur|usd|gbp|chf|sek|nok|dkk|pln|czk|kr)", re.IGNORECASE)
_RUPEES = re.compile(r"₹|\bRs\b|INR")
_COUNTED = re.compile(
    r"\+| ?(?:(?:view|follower|subscriber|user|like|download|share|visitor|viewer|member|play|unit|tonne|barrel"
    r"|customer|job|vote|resident|passenger|home|household)s|people|copies)\b| ?[人粉播阅赞次浏]",
    re.IGNORECASE,
)
_PART_IN_WORDS = re.compile(r"[一二两三四五六七八九](?![^百千万])|\w?半(?![导径岛价])| and a half| y medio| et demi")


def is_money(text: str) -> bool:
    """Tell whether a text names a currency."""
    return bool(_MONEY.search(text))


def read_scale(before: str, digits: str, after: str, language: str) -> int | None:
    """Return the power of ten that the words after a number give it, or None if that is in doubt."""
    if _has_scale_in_front(before, language):
        return None
    phrase = after.replace(".", "").strip().casefold()
    if " " in phrase and phrase in _powers_in(language):
        return _powers_in(language)[phrase]
    text = f"{before}{digits}{after}"
    total = 0
    # Words multiply: 千万, mil millones, lakh crore.
    while (lead := _LEAD.match(after)) and (word := _WORD.match(after, lead.end())):
        rest = after[word.end() :]
        if _is_part_of_name(lead[0], word[0], rest, text):
            break
        if word[0].casefold() in ("k", "к"):
            power = _power_of_k(word[0], digits, rest, text)
        elif word[0].isascii() and (len(word[0]) == 1 or word[0].casefold() == "mm"):
            power = _power_of_letter(lead[0] + word[0], digits, rest, text, language)
        else:
            power = _power_of_word(word[0], rest, text, language)
        if power is None or 0 < power < total:
            return None
        if power == 0:
            break
        total += power
        after = rest
    return None if _PART_IN_WORDS.match(after) else total


@lru_cache(maxsize=64)
def locale_of(language: str) -> Locale | None:
    """Return the nearest locale that Babel has for a language tag."""
    try:
        return Locale.parse(language, sep="-") if language else None
    except (ValueError, UnknownLocaleError):
        return locale_of(language.rpartition("-")[0])


def _has_scale_in_front(before: str, language: str) -> bool:
    """Tell whether the scale comes first, as in "Mio. € 5", "TEUR 500" and Swahili's "elfu 5"."""
    prefix = before.strip().casefold()
    if prefix in _powers_in(language) and (len(prefix) > 3 or not prefix.isascii()):
        return True
    word = re.search(rf"([^\W\d]+)(?:\.? ?{CURRENCY})?\.? ?-?$", before)
    if word is None:
        return False
    is_with_currency = _WITH_CURRENCY.fullmatch(word[1]) or re.match("[kKMT]€", word[0])
    return bool(is_with_currency or _SCALE_STEM.match(word[1]))


def _is_part_of_name(lead: str, word: str, rest: str, text: str) -> bool:
    """Tell "5 T-shirts", "£5 B&B", "10-K", "80 m²" and "$15w/tax" from "$5M-plus" and "50k/year"."""
    if len(word) > 3 or not word.isascii():
        return False
    if len(word) == 1 and lead.endswith(("-", "(")):
        return True
    is_joined = re.match(r"[&'’-][^\W\d]", rest) and not re.search(rf"\d{word}-", text if is_money(text) else "")
    return bool(is_joined or re.match("m[²³]|w/[a-z ]", word + rest))


def _power_of_k(letter: str, digits: str, rest: str, text: str) -> int | None:
    """Return 3 for a k that means thousand, or None if it may be kelvins or carats."""
    may_be_kelvin = letter.isupper() and len(digits) >= 4 and digits.isdecimal() and not is_money(text)
    is_carat = re.match(r" ?(?:(?:white |yellow |rose )?gold|[黄白]?金|玫瑰金)", rest, re.IGNORECASE)
    # In Russian a lone к is also "to", a room or a kopeck.
    return None if may_be_kelvin or is_carat or not letter.isascii() else 3


def _power_of_letter(written: str, digits: str, rest: str, text: str, language: str) -> int | None:
    """Return the power of ten of a letter such as M: 0 for a unit, and None if in doubt.

    `written` is the letter with all that stands between it and the number.
    """
    letter = "mm" if written.casefold().endswith("mm") else written[-1].casefold()
    usual = _LETTERS.get(letter)
    local_power = _powers_in(language).get(letter)
    if letter == "l" and _RUPEES.search(text):
        return 5 if written[-1] == "L" and not rest.strip() else None
    if local_power and (
        written.endswith("mM") or (rest.startswith(".") and local_power != _powers_in("en").get(letter))
    ):
        return None  # Such as the Finnish "5 t." for thousands.
    if usual is None:
        is_scale = written[-1].isupper() and (local_power or (letter == "g" and rest.startswith(("$", "€"))))
        return None if is_scale else 0
    is_attached = " " not in written
    # Indonesians write M for a thousand million, and Germans T€ for a thousand euros.
    is_disputed = local_power not in (None, usual) or re.search(r"\bRp", text) or (letter == "t" and is_money(rest[:1]))
    if is_money(text):
        if is_attached or re.match(f" ?{CURRENCY}", rest):
            return None if is_disputed else usual
        return None if written[-1].isupper() or not rest.strip(" .)") else 0
    if letter != "mm" and _COUNTED.match(rest):
        return usual if is_attached and not is_disputed and rest[0] != "+" else None
    # "5 m", "60W" and "512 B" are measures, but "5M" and "1.2w" are as often counts.
    has_fraction = not digits.isdecimal()
    may_be_count = written in ("M", " M", "B", "b", "T", " T", "w") or (
        written == " B" and (has_fraction or local_power == 3)
    )
    return None if may_be_count or (written == "W" and has_fraction and language.startswith("zh")) else 0


def _power_of_word(written: str, rest: str, text: str, language: str) -> int | None:
    """Return the power of ten of a word: 0 if it is no scale, and None if in doubt."""
    word = written.casefold()
    base_language = language.partition("-")[0]
    if word == "兆" and re.match("[瓦帕赫字比宽光]", rest):
        return 0  # As "mega" in a unit.
    if word in ("兆", "조"):  # Also megabits, and a team or a clause.
        return 12 if is_money(text) or base_language == "ja" else None
    if word == "km":  # Catalan's kM is a scale.
        return None if written == "kM" else 0
    if not is_money(text) and _is_unit(written, base_language, text):
        return 0
    if word == "cr" and written != "CR" and (_RUPEES.search(text) or language.endswith("-in")):
        return 7
    if joined := _WITH_CURRENCY.fullmatch(word):
        return {"k": 3, "t": 3, "m": 6, "md": 9, "b": 9}.get(joined[1]) or _POWERS[joined[1]]
    local_power = _powers_in(language).get(word)
    if word in _MONEY_WORDS and not (local_power and word.isascii()):
        return _MONEY_WORDS[word] if is_money(text) else None
    is_short_in_other_script = len(word) <= 2 and not word.isascii() and word not in _POWERS  # As often a unit.
    if local_power:
        # "5 Bio Eier" are eggs, and "bn" is more often borrowed from English than meant in the page's own sense.
        lacks_dot = (
            word in ("bio", "mil", "bil") and local_power > 3 and not rest.startswith(".") and not is_money(text)
        )
        is_borrowed = _POWERS.get(word, local_power) != local_power and (
            word != "billion" or (base_language == "de" and written.islower())
        )
        return None if lacks_dot or is_borrowed or is_short_in_other_script else local_power
    if word in _POWERS:
        return _POWERS[word]
    if powers := _common_powers(bool(regex.match(r"\p{Latin}", word))).get(word):
        # A short word in Latin letters may be anything in another language, and "billions" is also English.
        is_doubtful = len(powers) > 1 or (word.isascii() and len(word) < 5) or word == "billions"
        return None if is_doubtful or is_short_in_other_script else min(powers)
    return None if word in _DOUBTFUL or _SCALE_STEM.match(written + rest) else 0


def _is_unit(written: str, base_language: str, text: str) -> bool:
    """Tell miles, minutes and tonnes from the scale words that are written alike."""
    match written.casefold():
        case "mi":
            return base_language != "pt" and not re.search(r"\d,\d\d?(?!\d)", text)
        case "mil":
            return base_language in ("sv", "nb", "nn", "no")
        case "mn":
            return base_language == "fr" or written == "mN"
        case "tn":
            return base_language in ("es", "fi", "el")
    return False


@lru_cache(maxsize=64)
def _powers_in(language: str) -> dict[str, int]:
    """Return the scale words of a language, from Babel's patterns such as "00 Mio." for 10000000."""
    if (locale := locale_of(language)) is None:
        return {}
    powers: dict[str, int] = {}
    for width in ("long", "short"):
        for patterns in locale.compact_decimal_formats[width].values():
            for magnitude, pattern in patterns.items():
                positive = pattern.pattern.partition(";")[0]
                word = " ".join(regex.sub(r"[0'.\p{Cf}]", "", positive).casefold().split())
                if word and "0" in positive:
                    powers.setdefault(word, len(magnitude) - positive.count("0"))
    return powers


@cache
def _common_powers(is_latin: bool) -> dict[str, set[int]]:
    """Return the powers that each word has in any of the languages of one group of scripts."""
    powers = defaultdict(set)
    for language in (_LATIN_LANGUAGES if is_latin else _OTHER_LANGUAGES).split():
        for word, power in _powers_in(language).items():
            powers[word].add(power)
    return dict(powers)
