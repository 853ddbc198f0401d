"""The right to write to a store. The system frees it when its holder ends, however that happens."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from spidergui.core.errors import StoreError
from spidergui.core.language import tr


class StoreBusyError(StoreError):
    pass


def _lock_path(store: Path) -> Path:
    store = store.resolve()
    return store.with_name(f"{store.name}-lock")


@contextmanager
def locked(store: Path, patience: float = 1.0) -> Iterator[None]:
    """Hold the lock. The patience outlasts another process's `is_locked`."""
    lock = FileLock(_lock_path(store))
    try:
        lock.acquire(timeout=patience, poll_interval=0.01)
    except Timeout:
        raise StoreBusyError(
            tr("{store}: this job is already running, in another window or terminal.", store=store)
        ) from None
    except OSError as error:
        raise StoreError(
            tr("{store}: the job's folder cannot be written to: {cause}.", store=store, cause=error.strerror)
        ) from None
    try:
        yield
    finally:
        lock.release()


def is_locked(store: Path) -> bool:
    if not _lock_path(store).exists():
        return False
    try:
        with locked(store, patience=0.03):
            return False
    except StoreError as error:
        return isinstance(error, StoreBusyError)
