"""Topic focus within a run: judging each page, weighing its links, and learning as the crawl goes."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from spidergui.core.base.translation import tr
from spidergui.core.job.model import Job
from spidergui.core.store.ranking import RELEVANT_FROM, LinkScores, ScoreTable, TopicPages, load_note, save_note
from spidergui.core.store.schema import Role
from spidergui.core.store.visits import Visit, Visits
from spidergui.core.topic import prediction
from spidergui.core.topic.classifier import TopicClass, classes_for, judge, lacks_irrelevant
from spidergui.core.topic.examples import Example, load_examples
from spidergui.core.topic.observation import Observation, SeenLink

_FIRST_LESSON = 10
_EARLY_PAGES = 500  # Until then much is learnt from few pages, and learning is cheap.
_PAGES_FOR_USUAL_WORDS = 1000


class TopicFocus:
    def __init__(self, job: Job, visits: Visits, run_id: int, job_folder: Path) -> None:
        self._words, self._threshold = job.topic.words, job.topic.threshold
        self._store, self._run = visits.store, run_id
        self._pages = TopicPages(visits.store, run_id)
        self._marks = self._pages.marks()
        self.relevant = self._pages.count_relevant()
        sources = [list(job.topic.words), list(job.topic.relevant), list(job.topic.irrelevant)]
        saved = load_note(self._store, run_id, "examples")
        self.is_stale = saved is None or saved["sources"] != sources
        if self.is_stale:
            saved = {"sources": sources, "examples": load_examples(job, job_folder)}
            save_note(self._store, run_id, "examples", saved)
        self._examples = [Example(*example) for example in saved["examples"]]
        self.has_classes = any(example.topic for example in self._examples)
        model = load_note(self._store, run_id, "model") or [[], {}, 0]
        self._model = prediction.LinkModel([TopicClass(*one) for one in model[0]], model[1])
        self._next_lesson: int = model[2]

    def is_lesson_due(self, pages_done: int) -> bool:
        return pages_done >= self._next_lesson

    def keep(self, visit: Visit, seen: Observation, ids: dict[str, int]) -> Observation:
        """Store what was seen on a page, with visits in place of URLs."""
        known = [SeenLink(str(ids[link.url]), *link[1:]) for link in seen.links if link.url in ids]
        seen = seen._replace(links=known)
        self._pages.add(visit.id, seen)
        return seen

    def mark(self, visits: Sequence[Visit], is_relevant: bool | None) -> None:
        for visit in visits:
            if seen := self._pages.observation(visit.id):
                self._pages.mark(visit.url, seen[0], is_relevant)
        self._marks, self.is_stale = self._pages.marks(), True

    def learn(self, pages_done: int, urls: dict[int, str], redirects: dict[int, int]) -> None:
        """Train anew. Afterwards every page must be spread again, onto fresh standings."""
        classes, marked = self._model.classes, list(self._marks.values())
        if self.is_stale or not classes or lacks_irrelevant(self._examples, marked):
            crawled = (seen[0] for _, seen in islice(self._pages.observations(), _PAGES_FOR_USUAL_WORDS))
            classes = classes_for(self._words, self._examples, marked, crawled)
        relevance: dict[int, float] = {}
        led_by: dict[int, list[str]] = {}
        for visit_id, (vector, _, links, _) in self._pages.observations():
            mark = self._marks.get(urls[visit_id])
            relevance[visit_id] = float(mark[1]) if mark else judge(classes, vector, explain=False).relevance
            for target, text, address, _ in links:
                if (landing := redirects.get(int(target), int(target))) in urls and landing not in led_by:
                    led_by[landing] = text + address
        outcomes = [(terms, relevance[target]) for target, terms in led_by.items() if target in relevance]
        self._model = prediction.LinkModel(classes, prediction.experience_from(outcomes))
        self._next_lesson = max(_FIRST_LESSON, int(pages_done * (1.25 if pages_done < _EARLY_PAGES else 3)))
        self.is_stale, self.relevant = False, 0
        save_note(self._store, self._run, "model", [*self._model, self._next_lesson])

    def recall(self, visit: Visit) -> Observation | None:
        seen: Any = self._pages.observation(visit.id)
        return Observation(seen[0], seen[1], [SeenLink(*link) for link in seen[2]], seen[3]) if seen else None

    def spread(self, visit: Visit, own: LinkScores, seen: Observation, score_table: ScoreTable) -> None:
        relevance, topic, words = judge(self._model.classes, seen.vector)
        if mark := self._marks.get(visit.url):
            relevance = float(mark[1])
            words = (
                tr("marked as relevant; {words}", words=words)
                if mark[1]
                else tr("marked as not relevant; {words}", words=words)
            )
        self._pages.judge(visit.id, relevance, topic, words)
        self.relevant += round(relevance, 3) >= RELEVANT_FROM
        is_start = bool(visit.roles & Role.START) and not mark
        credit = prediction.credit_of(
            relevance, prediction.promise_of(own), self._threshold, is_start=is_start, is_hub=seen.is_hub and not mark
        )
        for link, vote in prediction.votes(self._model, seen, relevance, credit):
            vote.count_for(score_table[int(link.url)])
