"""Files as commits have them, read through one git that stays open."""

import os
import subprocess
import weakref
from contextlib import suppress
from pathlib import Path

from librarian.repository.git import start

MAX_FILE_BYTES = 2 * 1024**2  # a larger file is data or a bundle, and is not read


class Blobs:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._git: subprocess.Popen[bytes] | None = None

    def read(self, name: str) -> bytes | None:
        """By its id, or by `commit:path`. None if it is too large or, as in a partial clone, missing."""
        if "\n" in name:
            return None
        if self._git is None or self._git.poll() is not None:
            self._git = start(self._root, "cat-file", "--batch")
            weakref.finalize(self, _end, self._git)
        assert self._git.stdin and self._git.stdout
        with suppress(BrokenPipeError):
            self._git.stdin.write(os.fsencode(name) + b"\n")
            self._git.stdin.flush()
        header = self._git.stdout.readline()
        if header.endswith((b" missing\n", b" ambiguous\n", b" submodule\n")):
            return None
        if not header or (size := int(header.split()[2])) > MAX_FILE_BYTES:
            _end(self._git)  # sooner than read it to its end
            return None
        data = self._git.stdout.read(size + 1)[:size]
        return data if header.split()[1] == b"blob" else None


def _end(git: subprocess.Popen[bytes]) -> None:
    git.kill()
    with suppress(BrokenPipeError), git:  # closes its pipes, and waits for it
        pass
