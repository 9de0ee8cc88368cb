"""The lock that keeps two dreams apart. The system releases it when its holder dies."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from librarian.domain.errors import DreamRunning

PATIENCE_SECONDS = 0.5  # long enough to outlast `is_dreaming` in another process


@contextmanager
def dream_lock(home: Path, patience: float = PATIENCE_SECONDS) -> Iterator[None]:
    lock = FileLock(home / "dream.lock", mode=0o600)
    try:
        lock.acquire(timeout=patience)
    except Timeout:
        raise DreamRunning(
            "a dream is already running. Nothing was changed.", hint="wait for it to end"
        ) from None
    try:
        yield
    finally:
        lock.release()


def is_dreaming(home: Path) -> bool:
    try:
        with dream_lock(home, patience=0):
            return False
    except DreamRunning:
        return True
