"""A downloaded file. The store keeps this note on it where it would keep a page's bytes."""

import json
from pathlib import Path
from typing import NamedTuple, Self

from spidergui.core.faults import Cause, Fault
from spidergui.core.language import tr

PART = ".part"


class Attachment(NamedTuple):
    name: str  # As the server gave it.
    size: int
    digest: str

    def as_bytes(self) -> bytes:
        return json.dumps(self).encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        return cls(*json.loads(data))


def arrivals_of(store: Path) -> Path:
    """Return where files wait for their names. It is beside the job, so that naming one only moves it."""
    return store.with_name(f".{store.stem}-arrivals")


def disk_fault(error: OSError) -> Fault:
    return Fault(Cause.DISK, tr("The file could not be saved: {cause}.", cause=error.strerror))
