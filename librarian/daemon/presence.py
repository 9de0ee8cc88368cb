"""One daemon a home. The lock is the kernel's, so a killed daemon leaves none."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from librarian.domain.errors import Refused

_LOCK = "daemon.lock"
_WAIT_SECONDS = 1  # outlasts the instant for which `daemon_running` holds the lock


@contextmanager
def only_daemon(home: Path) -> Iterator[None]:
    from filelock import FileLock, Timeout

    lock = FileLock(home / _LOCK, mode=0o600)
    try:
        lock.acquire(timeout=_WAIT_SECONDS)
    except Timeout:
        raise Refused(f"a daemon is already running for {home}", hint="librarian status") from None
    try:
        yield
    finally:
        lock.release()


def daemon_running(home: Path) -> bool:
    from filelock import FileLock, Timeout

    try:
        if (home / _LOCK).exists():
            with FileLock(home / _LOCK, mode=0o600, timeout=0):
                return False
    except OSError as error:
        return isinstance(error, Timeout)
    return False
