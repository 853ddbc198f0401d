"""Predicts the relevance of an unfetched page from the links to it."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from spidergui.core.store.ranking import RELEVANT_FROM, LinkScores
from spidergui.core.topic.classifier import TopicClass, probability
from spidergui.core.topic.observation import NO_BLOCK, LinkFeatures, PageFeatures

# The weights of the evidence, in log odds.
_BIAS = -3
_PAGES = 4
_BLOCK = 1.4
_TEXT = 0.75
_ADDRESS = 0.4
_EXPERIENCE = 9

_MAX_FROM_WORDS = 6
_MAX_FROM_EXPERIENCE = 4
_PRIOR_VOTES = 0.3  # Each target starts with this many links from pages of the prior relevance.
_PRIOR_RELEVANCE = 0.2
_START_CREDIT = 0.5
_CREDIT_PASSED_ON = 0.7


class LinkModel(NamedTuple):
    """The classes, and what the crawl has learned from the links that it followed."""

    classes: list[TopicClass]
    experience: dict[str, float]  # For each term of a link: how much better than others its pages have turned out.


def experience_from(outcomes: Sequence[tuple[Iterable[str], float]]) -> dict[str, float]:
    """Learn from the terms of the links that were followed, and the relevance of the pages that they led to."""
    mean = sum(relevance for _, relevance in outcomes) / max(len(outcomes), 1)
    residuals = defaultdict(list)
    for terms, relevance in outcomes:
        for term in dict.fromkeys(terms):
            residuals[term].append(relevance - mean)
    return {term: round(sum(values) / (len(values) + 1.5), 3) for term, values in residuals.items()}


def credit_of(relevance: float, predicted: float, threshold: float, *, is_start: bool, is_hub: bool) -> float:
    """Return the credit that lets a crawl tunnel through an off-topic page to its links.

    Only a start page gets any, and a hub that was predicted to be more relevant than it is.
    """
    # Whatever the threshold, it lasts through an off-topic start page and one hub behind that.
    most = max(_START_CREDIT, 1.01 * threshold / _CREDIT_PASSED_ON**2 if relevance < RELEVANT_FROM else 0)
    if is_start:
        return most
    return min(predicted, most) if is_hub and relevance < predicted else 0


class Vote(NamedTuple):
    """What one link says of its target."""

    relevance: float
    block: float
    words: float
    crossing: float  # The lowest prediction for the target, by the credit of the page that links to it.

    def add_to(self, target: LinkScores) -> None:
        """Add this vote to the target's scores."""
        target.votes += 1
        target.page_sum += self.relevance
        target.block_sum += self.block
        target.words_sum += self.words
        target.crossing = max(target.crossing, self.crossing)


def votes(model: LinkModel, page: PageFeatures, relevance: float, credit: float) -> Iterator[tuple[LinkFeatures, Vote]]:
    """Yield each link of a page with its vote."""
    classes = model.classes
    learned = model.experience.get
    blocks = [_block_score(classes, terms) for terms in page.blocks]
    for link in page.links:
        words = max(
            _TEXT * _per_term(topic.total(link.text), link.text)
            + _ADDRESS * _per_term(topic.total(link.address), link.address)
            for topic in classes
        )
        experience = _per_term(sum(learned(term, 0) for term in link.text), link.text)
        experience += _per_term(sum(learned(term, 0) for term in link.address), link.address)
        total = _clamped(words, _MAX_FROM_WORDS) + _clamped(_EXPERIENCE * experience, _MAX_FROM_EXPERIENCE)
        # Credit helps the links that say nothing, and not those whose own words speak against them.
        crossing = min(credit * _CREDIT_PASSED_ON, 1) * min(2 * probability(total), 1)
        yield link, Vote(relevance, 0 if link.block == NO_BLOCK else blocks[link.block], total, crossing)


def predicted_relevance(target: LinkScores) -> float:
    """Return a target's predicted relevance, from 0 to 1."""
    if not target.votes:
        return 1.0  # Only the job or a rule requested it.
    pages = (target.page_sum + _PRIOR_VOTES * _PRIOR_RELEVANCE) / (target.votes + _PRIOR_VOTES)
    block = target.block_sum / (target.votes + _PRIOR_VOTES)
    return max(probability(_BIAS + _PAGES * pages + _BLOCK * block + target.words_sum / target.votes), target.crossing)


def _block_score(classes: Sequence[TopicClass], terms: Sequence[str]) -> float:
    """Score the text around a link, from -1 to 1."""
    best = max(topic.scale * topic.total(terms) for topic in classes)
    return math.tanh(best / (len(terms) + 10) / 4)


def _per_term(total: float, terms: Sequence[str]) -> float:
    """Scale a sum of weights by the number of terms.

    The terms of one phrase are not independent, so twice as many are not twice the evidence.
    """
    return total / math.sqrt(len(terms) + 0.3)


def _clamped(value: float, bound: float) -> float:
    return max(min(value, bound), -bound)
