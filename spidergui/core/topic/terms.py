"""Text as terms: words where a language has spaces, and characters and their pairs where it has none."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from operator import itemgetter
from urllib.parse import unquote_to_bytes

Vector = dict[str, float]  # Each term's share of a text.

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_MARKS = "\u0300-\u036f\u05b0-\u05c7\u064b-\u065f\u0900-\u0963\u0970-\u0dff"  # To Python, no part of a word.
_RUN = re.compile(rf"([{_UNSPACED}]+)|[^\W\d_{_UNSPACED}](?:[^\W_{_UNSPACED}]+|[{_MARKS}])++|\d+[a-z][a-z\d]*")
_ASCII_RUN = re.compile(r"[a-z][a-z0-9]+|[0-9]+[a-z][a-z0-9]*")  # The same, for a text that needs no more.
_FUNCTION_WORDS = """about after all also an and are as at be been between but by can first for from had has have he her
his in into is it its many may more most new not of on one only or other over she some such than that the their there
these they this to two was we were when which who will with would you 的 了 和 是 在 与 及 也 这 有 为 对 等"""
_TERMS_READ = 20_000
_TERMS_KEPT = 400
_HALF_WEIGHT_AT = 200  # A text says what it is about in its first lines.


def _singular(word: str) -> str:
    if len(word) > 4 and word.endswith("ies"):
        return word[:-3] + "y"
    return word[:-1] if len(word) > 3 and word[-1] == "s" and word[-2] not in "su" else word


_IGNORED = frozenset(map(_singular, _FUNCTION_WORDS.split()))


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def phrase_of(topic_word: str) -> str:
    """Return the one term that stands for an entry of several words, such as "black hole", or nothing."""
    words = _folded(topic_word).replace("-", " ").split()
    return " ".join(map(_singular, words)) if len(words) > 1 and not re.search(f"[{_UNSPACED}]", topic_word) else ""


@lru_cache(maxsize=8)
def _phrase_pattern(topic_words: tuple[str, ...]) -> re.Pattern[str] | None:
    def either_number(word: str) -> str:
        return re.escape(word[:-1]) + "(?:y|ies)" if word.endswith("y") else re.escape(word) + "s?"

    phrases = sorted(filter(None, map(phrase_of, topic_words)), key=len, reverse=True)
    spellings = (r"[\s-]+".join(map(either_number, phrase.split())) for phrase in phrases)
    return re.compile(rf"\b(?:{'|'.join(spellings)})(?!\w)") if phrases else None


def terms_of(text: str, topic_words: tuple[str, ...] = (), *, pairs_only: bool = False) -> list[str]:
    """Each phrase among the topic words is a term too. `pairs_only` is for those words: 经济 is not every 经."""
    text, pattern = _folded(text[: _TERMS_READ * 8]), _phrase_pattern(topic_words)
    phrases = {found.start(): phrase_of(found[0]) for found in pattern.finditer(text)} if pattern else {}
    if text.isascii() and not phrases:
        terms = [_singular(word) if word[-1] == "s" else word for word in _ASCII_RUN.findall(text)]
    else:
        terms = _terms_in_any_script(text, phrases, pairs_only)
    return [term for term in terms[:_TERMS_READ] if term not in _IGNORED]


def _terms_in_any_script(text: str, phrases: dict[int, str], pairs_only: bool) -> list[str]:
    terms = []
    for run in _RUN.finditer(text):
        while phrases and (start := next(iter(phrases))) < run.end():
            terms.append(phrases.pop(start))
        if not (characters := run[1]):
            terms.append(_singular(run[0]))
            continue
        terms += map("".join, pairwise(characters))
        if not pairs_only or len(characters) == 1:
            terms += characters
    return terms


def terms_of_url(url: str, topic_words: tuple[str, ...]) -> list[str]:
    path = unquote_to_bytes(url.split("/", 3)[-1])
    text = path.decode(errors="replace")
    # Chinese sites escape their addresses in GBK as often as in UTF-8.
    return terms_of(path.decode("gb18030", "replace") if "\ufffd" in text else text, topic_words)


def vector_of(terms: Sequence[str]) -> Vector:
    weights = dict.fromkeys(terms, 0.0)
    for position, term in enumerate(terms, _HALF_WEIGHT_AT):
        weights[term] += _HALF_WEIGHT_AT / position
    heaviest = sorted(weights.items(), key=itemgetter(1), reverse=True)[:_TERMS_KEPT]
    # A word that has come up once is likely to again, so repeats say a little less.
    damped = {term: weight**0.8 for term, weight in heaviest}
    total = sum(damped.values())
    return {term: round(weight / total, 6) for term, weight in damped.items()}
