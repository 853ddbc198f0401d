"""Multinomial Naive Bayes, each class against the irrelevant pages, and its training.

Plain Naive Bayes gives nearly 0 or 1 for any page. Here a page's evidence is its mean for each term, set on a scale
between the means of the examples, each judged without itself. So scores spread, and a threshold means something.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice, repeat, takewhile
from operator import mul
from statistics import fmean
from typing import NamedTuple

from spidergui.core.base.errors import JobError
from spidergui.core.base.translation import tr
from spidergui.core.topic.examples import Example
from spidergui.core.topic.terms import Vector, phrase_of, terms_of

_SMOOTHING = 2e-4
_SPREAD = 5  # In log odds, between a typical irrelevant page and a typical relevant one.
_EVEN_ODDS_AT = 0.6  # Of the way between the two.
_UNRELATED_OVERLAP = 0.55  # With no irrelevant page to go by: how much of a relevant page's evidence any page has.
_EXAMPLES_FOR_SCALE = 60
_WORD_WEIGHT = 5.5
_WEIGHT_OF_A_PART = 0.2  # Of a phrase: "York" says little of New York.
_WORD_SHARE = 0.012  # Of a page that is about the topic words.
_WEIGHT_AGAINST_WORDS = 0.05
_WORDS_SHOWN = 8

_ENOUGH_IRRELEVANT = 20
_USUAL_PAGES = 200
_FEWEST_USUAL_PAGES = 3


class TopicClass(NamedTuple):
    name: str
    weights: dict[str, float]  # Each term's log likelihood ratio.
    even_odds: float
    scale: float

    def pulls(self, vector: Vector) -> Iterator[float]:
        return map(mul, vector.values(), map(self.weights.get, vector, repeat(0)))

    def log_odds(self, vector: Vector) -> float:
        return self.scale * (sum(self.pulls(vector)) - self.even_odds)

    def total(self, terms: Sequence[str]) -> float:
        return sum(map(self.weights.get, terms, repeat(0)))


class Verdict(NamedTuple):
    relevance: float
    topic: str
    words: str


def probability(log_odds: float) -> float:
    return 1 / (1 + math.exp(-max(min(log_odds, 30), -30)))


def train(
    words: Sequence[str],
    relevant: Mapping[str, Sequence[Vector]],
    irrelevant: Sequence[Vector],
    usual: Sequence[Vector],
) -> list[TopicClass]:
    """`usual` are crawled pages that seemed irrelevant. They stand in where the job has few examples of that."""
    classes = [_from_examples(name, pages, [*irrelevant, *usual]) for name, pages in relevant.items() if pages]
    return [*classes, _from_words(words, irrelevant)] if words else classes


def judge(classes: Sequence[TopicClass], vector: Vector, *, explain: bool = True) -> Verdict:
    odds = [(one.log_odds(vector), one) for one in classes]
    best_odds, best = max(odds, key=lambda pair: pair[0])
    named = max((pair for pair in odds if pair[1].name), key=lambda pair: pair[0], default=(0, best))[1]
    return Verdict(
        probability(best_odds) if vector else 0.0, named.name, _deciding_words(best, vector) if explain else ""
    )


def _deciding_words(topic: TopicClass, vector: Vector) -> str:
    pulls = dict(zip(vector, topic.pulls(vector), strict=True))
    ranked = sorted(pulls, key=pulls.__getitem__)
    pairs = "".join([term for term in vector if len(term) == 2 and term in topic.weights])

    def strongest(terms: Iterable[str], sign: int) -> list[str]:
        pulling = takewhile(lambda term: sign * pulls[term] > 0, terms)
        # A single character beside a pair that holds it would only say the same again.
        return list(islice((term for term in pulling if len(term) > 1 or term not in pairs), _WORDS_SHOWN))

    sides = {tr("for##a topic"): strongest(reversed(ranked), 1), tr("against##a topic"): strongest(ranked, -1)}
    return "; ".join(f"{side}: {', '.join(terms)}" for side, terms in sides.items() if terms) or tr(
        "none of the topic's words"
    )


def _sum_of(vectors: Sequence[Vector]) -> Counter[str]:
    total: Counter[str] = Counter()
    for vector in vectors:
        total.update(vector)
    return total


def _ratio(relevant_sum: float, relevant_pages: int, irrelevant_sum: float, irrelevant_pages: int) -> float:
    likelihood = max(relevant_sum, 0) / max(relevant_pages, 1) + _SMOOTHING
    return math.log(likelihood / (max(irrelevant_sum, 0) / max(irrelevant_pages, 1) + _SMOOTHING))


def _from_examples(name: str, relevant: Sequence[Vector], irrelevant: Sequence[Vector]) -> TopicClass:
    yes, no, yeses, noes = _sum_of(relevant), _sum_of(irrelevant), len(relevant), len(irrelevant)
    weights = {term: round(_ratio(yes[term], yeses, no[term], noes), 3) for term in [*yes, *no]}

    def mean_evidence(pages: Sequence[Vector], less_yes: int, less_no: int) -> float:
        return fmean(
            sum(
                share
                * _ratio(yes[term] - less_yes * share, yeses - less_yes, no[term] - less_no * share, noes - less_no)
                for term, share in page.items()
            )
            for page in pages[:_EXAMPLES_FOR_SCALE]
        )

    # A few examples may share no word at all. A part of what they score on themselves then sets the scale.
    held_out = mean_evidence(relevant, 1, 0)
    high = max(held_out, mean_evidence(relevant, 0, 0) / 4, 0.02)
    low = min(mean_evidence(irrelevant, 0, 1), high / 2) if irrelevant else _UNRELATED_OVERLAP * held_out
    return TopicClass(name, weights, max(low + (high - low) * _EVEN_ODDS_AT, 0.3 * high), _SPREAD / (high - low))


def _from_words(words: Sequence[str], irrelevant: Sequence[Vector]) -> TopicClass:
    weights = {
        term: round(_WEIGHT_AGAINST_WORDS * _ratio(0, 1, total, len(irrelevant)), 3)
        for term, total in _sum_of(irrelevant).items()
    }
    weights |= {term: _WEIGHT_OF_A_PART for word in words if phrase_of(word) for term in terms_of(word)}
    for word in words:
        weights |= dict.fromkeys(
            [phrase] if (phrase := phrase_of(word)) else terms_of(word, pairs_only=True), _WORD_WEIGHT
        )
    high = _WORD_SHARE * _WORD_WEIGHT
    return TopicClass("", weights, high * _EVEN_ODDS_AT, _SPREAD / high)


def lacks_irrelevant(examples: Sequence[Example], marked: Sequence[tuple[Vector, bool]]) -> bool:
    """Only then do crawled pages have a say in the classes."""
    verdicts = [*(example.is_relevant for example in examples), *(is_relevant for _, is_relevant in marked)]
    return verdicts.count(False) < _ENOUGH_IRRELEVANT


def classes_for(
    words: Sequence[str],
    examples: Sequence[Example],
    marked: Sequence[tuple[Vector, bool]] = (),
    crawled: Iterable[Vector] = (),
) -> list[TopicClass]:
    for word in words:
        if not terms_of(word):
            raise JobError(
                ("topic", "words"), tr('"{word}" is too short or too common to tell pages apart.', word=word)
            )
    relevant: defaultdict[str, list[Vector]] = defaultdict(list)
    irrelevant = [vector for vector, is_relevant in marked if not is_relevant]
    for example in examples:
        (relevant[example.topic] if example.is_relevant else irrelevant).append(example.vector)
    classes = train(words, relevant, irrelevant, ())
    marked_relevant = [vector for vector, is_relevant in marked if is_relevant]
    for vector in marked_relevant:
        relevant[judge(classes, vector).topic].append(vector)
    if marked_relevant:
        classes = train(words, relevant, irrelevant, ())
    if relevant and lacks_irrelevant(examples, marked):
        usual = [vector for vector in crawled if vector and max(one.log_odds(vector) for one in classes) < 0]
        if len(usual) >= _FEWEST_USUAL_PAGES:
            return train(words, relevant, irrelevant, usual[:_USUAL_PAGES])
    return classes
