"""The locks beside a SQLite file. The system releases them when their holder dies."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from librarian.domain.errors import DreamRunning

PATIENCE_SECONDS = 0.5  # long enough to outlast `is_dreaming` in another process
_DREAM_LOCK = "dream.lock"


@contextmanager
def next_in_line(home: Path, patience: float) -> Iterator[None]:
    """Held while waiting to write. SQLite has no queue: a busy server would never leave others a turn."""
    with FileLock(home / "write.lock", mode=0o600).acquire(timeout=patience, poll_interval=0.005):
        yield


@contextmanager
def dream_lock(home: Path, patience: float = PATIENCE_SECONDS) -> Iterator[None]:
    try:
        held = FileLock(home / _DREAM_LOCK, mode=0o600).acquire(timeout=patience)
    except Timeout:
        raise DreamRunning() from None
    with held:
        yield


def is_dreaming(home: Path) -> bool:
    """It takes the lock as shared, or two who looked at once would each take the other for a dream."""
    try:
        with (home / _DREAM_LOCK).open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except FileNotFoundError:
        return False
    except BlockingIOError:
        return True
    return False
