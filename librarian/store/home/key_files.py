"""The home's own keys. They are files beside the database, so that no backup or export carries them."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path

FOLDER = "keys"
_BYTES = 32


def read_secret(home: Path, name: str) -> bytes | None:
    with suppress(FileNotFoundError):
        return (home / FOLDER / name).read_bytes()
    return None


def ensure_secret(home: Path, name: str, value: bytes | None = None) -> bytes:
    """If the home lacks it, it gets the value given, or a random one."""
    if not (path := home / FOLDER / name).exists():
        path.parent.mkdir(mode=0o700, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent) as draft, suppress(FileExistsError):
            draft.write(value or os.urandom(_BYTES))
            draft.flush()
            os.fsync(draft.fileno())
            os.link(draft.name, path)  # whole or not at all, and the first of two processes wins
    return path.read_bytes()
