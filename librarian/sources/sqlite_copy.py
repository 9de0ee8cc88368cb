"""Another program's SQLite database, opened without touching it.

Even a read-only connection makes `-wal` and `-shm` files beside a database, and an immutable one
misses the rows still in the `-wal`. So the files are copied, and the copy is opened.
"""

import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from librarian.domain.errors import BadInput

_PARTS = ("", "-wal", "-journal")
_ATTEMPTS = 5


@contextmanager
def open_copy(path: Path) -> Iterator[sqlite3.Connection]:
    if not path.is_file():
        raise BadInput("a SQLite database cannot be read from a pipe; give its path")
    with tempfile.TemporaryDirectory(prefix="librarian-") as folder:
        copy = Path(folder, "store.db")
        if not any(_copied_at_rest(path.resolve(), copy) for _ in range(_ATTEMPTS)):
            raise BadInput("the database kept changing while it was read; stop the tool that uses it")
        with closing(sqlite3.connect(copy)) as connection:
            connection.row_factory = sqlite3.Row
            connection.text_factory = lambda raw: raw.decode("utf-8", "surrogateescape")
            connection.execute("PRAGMA trusted_schema = OFF")
            yield connection


def _copied_at_rest(path: Path, copy: Path) -> bool:
    try:
        before = _versions(path)
        for part in _PARTS:
            Path(f"{copy}{part}").unlink(missing_ok=True)
            if part in before:
                shutil.copyfile(f"{path}{part}", f"{copy}{part}")
        return _versions(path) == before
    except FileNotFoundError:  # a checkpoint took the log away
        return False


def _versions(path: Path) -> dict[str, tuple[int, int]]:
    files = {part: Path(f"{path}{part}") for part in _PARTS}
    return {
        part: (file.stat().st_size, file.stat().st_mtime_ns) for part, file in files.items() if file.exists()
    }
