"""From a job's words and examples, the user's marks and the crawl so far, to classes."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from spidergui.core.errors import JobError
from spidergui.core.language import tr
from spidergui.core.topic.classifier import TopicClass, judge, train
from spidergui.core.topic.examples import Example
from spidergui.core.topic.terms import Vector, terms_of

_ENOUGH_IRRELEVANT = 20
_USUAL_PAGES = 200
_FEWEST_USUAL_PAGES = 3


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
