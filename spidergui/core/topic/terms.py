"""Text as terms: words where a language has spaces, and characters and their pairs where it has none."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from urllib.parse import unquote_to_bytes

Vector = dict[str, float]  # Each term's share of a text.

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_RUN = re.compile(rf"([{_UNSPACED}]+)|[^\W\d_{_UNSPACED}][^\W_{_UNSPACED}]+|\d+[a-z][a-z\d]*")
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


def terms_of(text: str, *, pairs_only: bool = False) -> list[str]:
    """`pairs_only` is for topic words: 经济 must not match every 经."""
    terms = []
    for run in _RUN.finditer(unicodedata.normalize("NFKC", text[: _TERMS_READ * 8]).casefold()):
        if not (characters := run[1]):
            terms.append(_singular(run[0]))
            continue
        terms += map("".join, pairwise(characters))
        if not pairs_only or len(characters) == 1:
            terms += characters
    return [term for term in terms[:_TERMS_READ] if term not in _IGNORED]


def terms_of_url(url: str) -> list[str]:
    path = unquote_to_bytes(url.split("/", 3)[-1])
    text = path.decode(errors="replace")
    # Chinese sites escape their addresses in GBK as often as in UTF-8.
    return terms_of(path.decode("gb18030", "replace") if "\ufffd" in text else text)


def vector_of(terms: Sequence[str]) -> Vector:
    weights: Counter[str] = Counter()
    for position, term in enumerate(terms):
        weights[term] += _HALF_WEIGHT_AT / (_HALF_WEIGHT_AT + position)  # type: ignore[assignment]
    # A word that has come up once is likely to again, so repeats say a little less.
    damped = {term: weight**0.8 for term, weight in weights.most_common(_TERMS_KEPT)}
    total = sum(damped.values())
    return {term: round(weight / total, 6) for term, weight in damped.items()}
