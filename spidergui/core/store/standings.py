"""What the crawl orders and the topic have gathered about each URL."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, fields
from operator import attrgetter
from typing import Any

from spidergui.core.page import compress, decompress
from spidergui.core.store.database import Store

BASE_RANK = 0.15
_MOST_IN_MEMORY = 100_000


@dataclass(slots=True)
class Standing:
    visit: int
    recency: float = 0
    backlinks: int = 0
    cash: float = 1
    rank: float = BASE_RANK
    votes: int = 0
    page_sum: float = 0
    block_sum: float = 0
    words_sum: float = 0
    crossing: float = 0


_NAMES = [field.name for field in fields(Standing)]
_values = attrgetter(*_NAMES)
_SELECT = f"SELECT {', '.join(_NAMES)} FROM standing"


class Standings(dict[int, Standing]):
    """Standings in memory. One that is not there is that of a URL about which nothing is known."""

    def __missing__(self, visit_id: int) -> Standing:
        standing = self[visit_id] = Standing(visit_id)
        return standing


class FreshStandings(Standings):
    """Standings that begin at nothing, whatever is stored. They overflow into the store: there may be millions."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.saved: set[int] = set()

    def __missing__(self, visit_id: int) -> Standing:
        if visit_id not in self.saved:
            return super().__missing__(visit_id)
        standing = self[visit_id] = Standing(*self._store.sql(f"{_SELECT} WHERE visit = ?", visit_id).fetchone())
        return standing

    def knows(self, visit_id: int) -> bool:
        return visit_id in self or visit_id in self.saved

    def make_room(self) -> None:
        """Call this only while no standing is in use."""
        if len(self) > _MOST_IN_MEMORY:
            self.save()

    def save(self) -> None:
        save_standings(self._store, map(self.__getitem__, sorted(self)))
        self.saved.update(self)
        self.clear()


def load_standings(store: Store, visit_ids: Iterable[int]) -> Standings:
    statement = f"{_SELECT} WHERE visit IN (SELECT value FROM json_each(?))"
    return Standings({found[0]: Standing(*found) for found in store.sql(statement, json.dumps(list(visit_ids)))})


def save_standings(store: Store, standings: Iterable[Standing]) -> None:
    statement = f"REPLACE INTO standing ({', '.join(_NAMES)}) VALUES ({', '.join('?' * len(_NAMES))})"
    store.many(statement, map(_values, standings))


def forget_standings(store: Store, run_id: int) -> None:
    store.sql("DELETE FROM standing WHERE visit IN (SELECT id FROM visit WHERE run = ?)", run_id)


def packed(value: object) -> bytes:
    return compress(json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode())


def unpacked(data: bytes) -> Any:
    return json.loads(decompress(data))


def load_note(store: Store, run_id: int, name: str) -> Any:
    """Return what a run's ranking keeps under a name from one process to the next, or None."""
    data = store.value("SELECT value FROM ranking_note WHERE run = ? AND name = ?", run_id, name)
    return None if data is None else unpacked(data)


def save_note(store: Store, run_id: int, name: str, value: object) -> None:
    store.sql("REPLACE INTO ranking_note (run, name, value) VALUES (?, ?, ?)", run_id, name, packed(value))
