"""How likely an unfetched page is to be relevant, going by the links to it."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from spidergui.core.store.ranking import RELEVANT_FROM, LinkScores
from spidergui.core.topic.classifier import TopicClass, probability
from spidergui.core.topic.observation import NO_BLOCK, Observation, SeenLink

# The weights of the evidence, in log odds.
_BIAS, _PAGES, _BLOCK, _TEXT, _ADDRESS, _EXPERIENCE = -3, 4, 1.4, 0.75, 0.4, 9
_MOST_FROM_WORDS = 6
_MOST_FROM_EXPERIENCE = 4
_DOUBT = 0.3  # Counts as this many links from pages of the usual relevance.
_USUAL_RELEVANCE = 0.2
_START_CREDIT = 0.5
_CREDIT_PASSED_ON = 0.7


class LinkModel(NamedTuple):
    classes: list[TopicClass]
    experience: dict[str, float]  # For each term of a link: how much better than others its pages have turned out.


def experience_from(outcomes: Sequence[tuple[Iterable[str], float]]) -> dict[str, float]:
    """Learn from the terms of the links that were followed, and the relevance of the pages that they led to."""
    usual = sum(relevance for _, relevance in outcomes) / max(len(outcomes), 1)
    surprises = defaultdict(list)
    for terms, relevance in outcomes:
        for term in dict.fromkeys(terms):
            surprises[term].append(relevance - usual)
    return {term: round(sum(values) / (len(values) + 1.5), 3) for term, values in surprises.items()}


def credit_of(relevance: float, promise: float, threshold: float, *, is_start: bool, is_hub: bool) -> float:
    """A start page, and a hub that looked promising, are given the benefit of the doubt, though off the topic."""
    # Whatever the threshold, it lasts through an off-topic start page and one hub behind that.
    most = max(_START_CREDIT, 1.01 * threshold / _CREDIT_PASSED_ON**2 if relevance < RELEVANT_FROM else 0)
    return most if is_start else min(promise, most) if is_hub and relevance < promise else 0


class Vote(NamedTuple):
    """What one link says of its target."""

    relevance: float
    block: float
    words: float
    crossing: float

    def count_for(self, target: LinkScores) -> None:
        target.votes += 1
        target.page_sum += self.relevance
        target.block_sum += self.block
        target.words_sum += self.words
        target.crossing = max(target.crossing, self.crossing)


def votes(model: LinkModel, page: Observation, relevance: float, credit: float) -> Iterator[tuple[SeenLink, Vote]]:
    classes, learnt = model.classes, model.experience.get
    blocks = [
        math.tanh(max(one.scale * one.total(terms) for one in classes) / (len(terms) + 10) / 4) for terms in page.blocks
    ]
    for link in page.links:
        words = max(
            _TEXT * _per_term(one.total(link.text), link.text)
            + _ADDRESS * _per_term(one.total(link.address), link.address)
            for one in classes
        )
        experience = _per_term(sum(learnt(term, 0) for term in link.text), link.text)
        experience += _per_term(sum(learnt(term, 0) for term in link.address), link.address)
        total = _within(words, _MOST_FROM_WORDS) + _within(_EXPERIENCE * experience, _MOST_FROM_EXPERIENCE)
        # Credit helps the links that say nothing, and not those whose own words speak against them.
        crossing = min(credit * _CREDIT_PASSED_ON, 1) * min(2 * probability(total), 1)
        yield link, Vote(relevance, 0 if link.block == NO_BLOCK else blocks[link.block], total, crossing)


def promise_of(target: LinkScores) -> float:
    if not target.votes:
        return 1.0  # Only the job or a rule has asked for it.
    pages = (target.page_sum + _DOUBT * _USUAL_RELEVANCE) / (target.votes + _DOUBT)
    block = target.block_sum / (target.votes + _DOUBT)
    return max(probability(_BIAS + _PAGES * pages + _BLOCK * block + target.words_sum / target.votes), target.crossing)


def _per_term(total: float, terms: Sequence[str]) -> float:
    """The terms of one phrase are not independent, so twice as many are not twice the evidence."""
    return total / math.sqrt(len(terms) + 0.3)


def _within(value: float, bound: float) -> float:
    return max(min(value, bound), -bound)
