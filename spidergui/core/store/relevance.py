"""Pages under a topic: what was seen on them, how they were judged, and how the user has marked them."""

from collections.abc import Iterator
from typing import Any

from spidergui.core.store.database import Store
from spidergui.core.store.standings import packed, unpacked

RELEVANT_FROM = 0.5


class TopicPages:
    def __init__(self, store: Store, run_id: int) -> None:
        self._store = store
        self._run = run_id

    def add(self, visit_id: int, observation: object) -> None:
        self._store.sql("REPLACE INTO topic_page (visit, observation) VALUES (?, ?)", visit_id, packed(observation))

    def observation(self, visit_id: int) -> Any:
        data = self._store.value("SELECT observation FROM topic_page WHERE visit = ?", visit_id)
        return None if data is None else unpacked(data)

    def observations(self) -> Iterator[tuple[int, Any]]:
        found = self._store.sql(
            "SELECT id FROM visit WHERE run = ? AND state = 'done' ORDER BY id", self._run
        ).fetchall()
        return ((visit_id, seen) for (visit_id,) in found if (seen := self.observation(visit_id)))

    def judge(self, visit_id: int, relevance: float, topic: str, words: str) -> None:
        statement = "UPDATE visit SET relevance = ?, topic = ?, words = ? WHERE id = ?"
        self._store.sql(statement, round(relevance, 3), topic, words, visit_id)

    def count_relevant(self) -> int:
        statement = "SELECT count(*) FROM visit WHERE run = ? AND state = 'done' AND relevance >= ?"
        count: int = self._store.value(statement, self._run, RELEVANT_FROM)
        return count

    def marks(self) -> dict[str, tuple[dict[str, float], bool]]:
        """Return each marked URL's terms and verdict. Marks outlast their run."""
        found = self._store.sql("SELECT url, vector, is_relevant FROM mark ORDER BY url")
        return {url: (unpacked(vector), bool(is_relevant)) for url, vector, is_relevant in found}

    def mark(self, url: str, vector: dict[str, float], is_relevant: bool | None) -> None:
        self._store.sql("DELETE FROM mark WHERE url = ?", url)
        if is_relevant is not None:
            self._store.sql(
                "INSERT INTO mark (url, vector, is_relevant) VALUES (?, ?, ?)", url, packed(vector), is_relevant
            )
