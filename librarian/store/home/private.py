"""Makes files and folders that only their owner can read."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path


def private_folder(path: Path) -> None:
    """Create the folder. One that already holds other things may be shared on purpose, and keeps its mode."""
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    status = path.stat()
    ours = status.st_uid == os.geteuid()
    if status.st_mode & 0o077 and ours and all(entry.name == "config.toml" for entry in path.iterdir()):
        path.chmod(0o700)


def private_file(path: Path) -> None:
    """Create the file empty if it is missing. SQLite gives its journal the same mode."""
    # Closing any descriptor of a database drops this process's locks on it, so never open one that exists.
    with suppress(FileExistsError):
        os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))


def write_whole(path: Path, text: str) -> None:
    """Whatever stops this, the file is as it was or holds the whole text."""
    path.parent.mkdir(mode=0o700, exist_ok=True)
    handle, draft = tempfile.mkstemp(dir=path.parent, prefix=".draft-")
    try:
        with os.fdopen(handle, "w") as stream:
            stream.write(text)
            stream.flush()
            os.fsync(handle)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)
