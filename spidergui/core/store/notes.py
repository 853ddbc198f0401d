"""Notes: small named JSON values that a store keeps from one process to the next.

A note belongs to one run, and is deleted with it, or to the whole store. Examples are a topic's classifier, the
warnings about an input, and the database tables that the job was exported to.
"""

import json
from typing import Any

from spidergui.core.base.page import compress, decompress
from spidergui.core.store.database import Store

ALL_RUNS = 0  # In place of a run's id, for a note that outlasts runs and rebuilds.


def load_note(store: Store, run_id: int, name: str) -> Any:
    """Return a note's value, or None if there is no such note."""
    data = store.value("SELECT value FROM run_note WHERE run = ? AND name = ?", run_id, name)
    return None if data is None else unpack_json(data)


def save_note(store: Store, run_id: int, name: str, value: object) -> None:
    store.sql("REPLACE INTO run_note (run, name, value) VALUES (?, ?, ?)", run_id, name, pack_json(value))


def pack_json(value: object) -> bytes:
    return compress(json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode())


def unpack_json(data: bytes) -> Any:
    return json.loads(decompress(data))
