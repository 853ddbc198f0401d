"""A sample under a topic, judged as the first page of a run would be."""

from pathlib import Path

from spidergui.core.job.model import Job
from spidergui.core.job.settings import TopicSettings
from spidergui.core.store.standings import LinkScores
from spidergui.core.topic import promise
from spidergui.core.topic.classifier import Verdict, judge
from spidergui.core.topic.examples import Example, load_examples
from spidergui.core.topic.observation import Observation
from spidergui.core.topic.training import classes_for


class PreviewFocus:
    def __init__(self) -> None:
        self._sources: object = None
        self._examples: list[Example] = []
        self._topic: TopicSettings | None = None
        self._model = promise.LinkModel([], {})

    def prepare(self, job: Job, job_folder: Path) -> None:
        """Train, unless the topic is the same as last time."""
        sources = job_folder, job.topic.relevant, job.topic.irrelevant
        if job.topic.is_set and (job.topic, sources) != (self._topic, self._sources):
            if sources != self._sources:
                self._examples, self._sources = load_examples(job, job_folder), sources
            self._model, self._topic = promise.LinkModel(classes_for(job.topic.words, self._examples), {}), job.topic

    def judge(self, seen: Observation, *, is_start: bool) -> tuple[Verdict, dict[str, float]]:
        """Return the verdict on the page, and the score of each link."""
        verdict, scores = judge(self._model.classes, seen.vector), {}
        credit = promise.credit_of(
            verdict.relevance, 0, self._topic.threshold if self._topic else 0, is_start=is_start, is_hub=seen.is_hub
        )
        for link, vote in promise.votes(self._model, seen, verdict.relevance, credit):
            vote.count_for(standing := LinkScores(0))
            scores[link.url] = round(promise.promise_of(standing), 4)
        return verdict, scores
