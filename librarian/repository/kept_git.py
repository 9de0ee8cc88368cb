"""The questions that git is asked thousands of times, each kind through one process that stays open."""

import os
import subprocess
import weakref
from contextlib import suppress
from pathlib import Path
from typing import IO

from librarian.repository.git import start

MAX_FILE_BYTES = 2 * 1024**2  # a larger file is data or a bundle, and is not read


class KeptGit:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._running: dict[tuple[str, ...], subprocess.Popen[bytes]] = {}
        weakref.finalize(self, _end, self._running)

    def read(self, name: str) -> bytes | None:
        """A file by its id, or by `commit:path`. None if it is too large or, in a partial clone, missing."""
        if "\n" in name:
            return None
        answer = self._ask(("cat-file", "--batch"), f"{name}\n")
        header = answer.readline()
        if header.endswith((b" missing\n", b" ambiguous\n", b" submodule\n")):
            return None
        if not header or (size := int(header.split()[2])) > MAX_FILE_BYTES:
            _end(self._running)  # sooner than read it to its end
            return None
        data = answer.read(size + 1)[:size]
        return data if header.split()[1] == b"blob" else None

    def ignore_rule(self, path: str) -> str:
        """The pattern by which git would ignore the path. Empty if none, or if git refuses the path."""
        options = ("-z", "--verbose", "--non-matching", "--no-index", "--stdin")
        answer, fields = self._ask(("--no-literal-pathspecs", "check-ignore", *options), f"./{path}\0"), b""
        while fields.count(b"\0") < 4:  # the pattern's file and line, the pattern, and the path
            if not (more := os.read(answer.fileno(), 4096)):
                _end(self._running)
                return ""
            fields += more
        rule = os.fsdecode(fields.split(b"\0")[2])
        return rule if rule.strip() and not rule.startswith("!") else ""

    def _ask(self, command: tuple[str, ...], question: str) -> IO[bytes]:
        if command not in self._running or self._running[command].poll() is not None:
            self._running[command] = start(self._root, *command)
        git = self._running[command]
        assert git.stdin and git.stdout
        with suppress(BrokenPipeError):
            git.stdin.write(os.fsencode(question))
            git.stdin.flush()
        return git.stdout


def _end(running: dict[tuple[str, ...], subprocess.Popen[bytes]]) -> None:
    while running:
        _, git = running.popitem()
        git.kill()
        with suppress(BrokenPipeError), git:  # closes its pipes, and waits for it
            pass
