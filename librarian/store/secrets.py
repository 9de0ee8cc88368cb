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


def ensure_secret(home: Path, name: str) -> bytes:
    """The caller holds the dream's lock, so no other process is making the same one."""
    if secret := read_secret(home, name):
        return secret
    (home / FOLDER).mkdir(mode=0o700, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=home / FOLDER, delete=False) as draft:
        draft.write(secret := os.urandom(_BYTES))
        draft.flush()
        os.fsync(draft.fileno())
    Path(draft.name).replace(home / FOLDER / name)
    return secret
