"""An empty file which says that a store has been written to. It tells a lost store from a new one."""

from contextlib import suppress
from pathlib import Path

from librarian.store.private import private_file

FOLDER = "stores"


class UseMarker:
    """It lives in the home, outside the database, so that it is not lost with it."""

    def __init__(self, home: Path, store: str) -> None:
        self._path = home / FOLDER / f"{store}.used"

    def is_set(self) -> bool:
        return self._path.exists()

    def set(self) -> None:
        # A full disk must not fail a write that has committed. The next use tries again.
        with suppress(OSError):
            self._path.parent.mkdir(mode=0o700, exist_ok=True)
            private_file(self._path)

    def clear(self) -> None:
        self._path.unlink(missing_ok=True)
