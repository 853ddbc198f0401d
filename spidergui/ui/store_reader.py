"""One listing of the store, with a connection and a thread of its own, so that it never waits for another."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from spidergui.core.store import runs
from spidergui.core.store.database import Store, explaining, open_to_read
from spidergui.core.store.listing import QueryOptions, StoreQuery
from spidergui.core.store.schema import Run
from spidergui.ui.background import SerialExecutor

Result = TypeVar("Result")
_STEPS_BETWEEN_CHECKS = 100_000  # Of SQLite's, which take a few milliseconds.


class StoreReader:
    def __init__(self) -> None:
        self._lane, self._is_abandoned = SerialExecutor(), threading.Event()
        self._store: Store | None = None
        self.listing: StoreQuery | None = None

    async def open(
        self, path: Path | None, choose_run: Callable[[Store], Run | None], view: QueryOptions, most: int | None
    ) -> None:
        def make_listing() -> None:
            store = self._store = open_to_read(path) if path else None
            if store:
                with explaining(store.path), store.snapshot():
                    store.database.connection().set_progress_handler(self._is_abandoned.is_set, _STEPS_BETWEEN_CHECKS)
                    run = choose_run(store)
                    self.listing = StoreQuery(store, run, runs.job_of(run), view, most) if run else None

        await self._lane.call(make_listing)

    async def ask(self, question: Callable[[StoreQuery], list[Result]]) -> list[Result]:
        store, listing = self._store, self.listing
        if store is None or listing is None:
            return []

        def answer() -> list[Result]:
            with explaining(store.path), store.snapshot():
                return question(listing)

        return await self._lane.call(answer)

    def close(self) -> None:
        """What has been asked is still answered."""
        self._lane.close(lambda: self._store.close() if self._store else None)

    def abandon(self) -> None:
        """Break off the query that is under way, and close."""
        self._is_abandoned.set()
        self.close()
