"""One SQLite connection that outlives its use, with its parsed schema, its statements and its pages."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Connection


class _Stamp(NamedTuple):
    identity: tuple[int, ...] = ()  # of the process, which may have forked, and of the file
    edition: tuple[int, ...] = ()


class KeptConnection:
    """Safe to share between threads: whoever finds it in use gets a new one. When idle it holds no lock."""

    def __init__(self, path: Path, connect: Callable[[], Connection], *, keep: bool) -> None:
        self._path = path
        self._keep = keep
        self._connect = connect
        self._idle: tuple[Connection, _Stamp] | None = None
        self._lock = threading.Lock()

    @contextmanager
    def lent(self) -> Iterator[Connection]:
        """What is not committed is rolled back."""
        before = self._stamp()
        connection = self._take(before) or self._connect()
        try:
            yield connection
            connection.rollback()
        except BaseException:
            connection.close()
            raise
        after = self._stamp()
        # An open connection would keep a WAL alive, and the file alone would not hold the store.
        if not self._keep or after.identity != before.identity or Path(f"{self._path}-wal").exists():
            connection.close()
        elif other := self._swap((connection, after)):
            other[0].close()

    def close(self) -> None:
        if idle := self._swap(None):
            idle[0].close()

    def _take(self, stamp: _Stamp) -> Connection | None:
        """SQLite notices its own writers, but not a file that was moved, or overwritten by other means."""
        if idle := self._swap(None):
            if idle[1] == stamp:
                return idle[0]
            idle[0].close()
        return None

    def _swap(self, idle: tuple[Connection, _Stamp] | None) -> tuple[Connection, _Stamp] | None:
        with self._lock:
            self._idle, idle = idle, self._idle
        return idle

    def _stamp(self) -> _Stamp:
        try:
            file = self._path.stat()
        except FileNotFoundError:
            return _Stamp()
        return _Stamp((os.getpid(), file.st_dev, file.st_ino), (file.st_ctime_ns, file.st_size))
