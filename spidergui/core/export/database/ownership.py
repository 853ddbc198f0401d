"""Which rows of a database table are a job's own, also after the job was moved, renamed, copied or edited.

A row is marked with where its job's store was and what the job started from. The store remembers those homes.
"""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from spidergui.core.errors import StoreError
from spidergui.core.store import runs
from spidergui.core.store.database import Store, reading, writing
from spidergui.core.store.standings import load_note, save_note
from spidergui.core.table import digest

_NOTE = 0, "homes"  # Of no run in particular.


class _Home(NamedTuple):
    path: str
    start: str  # A digest. Tables from the first release were marked by the path alone, and so with none.

    @property
    def mark(self) -> str:
        return digest(self if self.start else self.path).hex()[:12]


def claim_marks(path: Path) -> list[str]:
    """Return the marks of a job's rows, today's first, and have its store remember them."""
    with reading(path) as store:
        noted, present = (_noted(store), _present(store)) if store else ([], [])
    if not present:
        return []
    # Another place and another start at once: a copy that was made into a new job, whose original may be out of sight.
    is_new_job = bool(noted) and noted[0].path != present[0].path and noted[0].start != present[0].start
    former = [] if is_new_job else [home for home in noted if home not in present and not _is_taken(home, path)]
    homes = [*present, *former]
    if homes != noted:
        with suppress(StoreError), writing(path, patience=0.05) as store:  # During a crawl, the next export does it.
            save_note(store, *_NOTE, homes)
    return [home.mark for home in homes]


def _is_taken(home: _Home, own_store: Path) -> bool:
    """Tell whether another store lives there and has a claim to it, as the original of a copy does."""
    path = Path(home.path)
    try:
        if not path.exists() or path.samefile(own_store):
            return False
        with reading(path) as other:
            return other is not None and home in (*_noted(other), *_present(other))
    except (StoreError, OSError):
        return True


def _noted(store: Store) -> list[_Home]:
    return [_Home(*home) for home in load_note(store, *_NOTE) or ()]


def _present(store: Store) -> list[_Home]:
    if (run := runs.run_with_table(store)) is None:
        return []
    job, path = runs.job_of(run), os.path.realpath(store.path)
    return [_Home(path, digest([job.start, job.input.url, job.request.body]).hex()), _Home(path, "")]
