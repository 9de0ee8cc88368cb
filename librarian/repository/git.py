"""Asks git, in a way that starts none of the programs that a repository's configuration may name."""

import os
import subprocess
import weakref
from contextlib import suppress
from multiprocessing.connection import wait
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import IO

MAX_FILE_BYTES = 2 * 1024**2  # a larger file is data or a bundle, and is not read
_TIMEOUT_SECONDS = 120
_GIT = (
    *("git", "--no-optional-locks", "--literal-pathspecs"),
    *("-c", "core.fsmonitor=false", "-c", "log.showSignature=false", "-c", "core.quotePath=false"),
)
# For any command that compares two versions of a file.
PLAIN_DIFF = ("--no-ext-diff", "--no-textconv", "--no-color")


def git(folder: Path, *arguments: str, input: bytes = b"") -> bytes | None:
    """What git prints, or None if it is missing, fails or hangs."""
    try:
        return subprocess.run(
            [*_GIT, *arguments],
            cwd=folder,
            env=_environment(),
            input=input,
            capture_output=True,
            check=True,
            timeout=_TIMEOUT_SECONDS,
        ).stdout
    except (OSError, ValueError, subprocess.SubprocessError):
        return None


def _environment() -> dict[str, str]:
    """Inside a git hook the `GIT_` variables name the hook's repository, which may not be this one."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    # An older git fetches what a partial clone lacks all the same, unless no protocol is allowed.
    return inherited | {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "GIT_TERMINAL_PROMPT": "0"}


def printed(folder: Path, *arguments: str, input: bytes = b"") -> str:
    """What git prints, decoded as a file's name is. Empty if it fails."""
    return os.fsdecode(git(folder, *arguments, input=input) or b"")


def fields(folder: Path, *arguments: str) -> list[str]:
    """What git prints under `-z`, split at each NUL."""
    return [field.lstrip("\n") for field in printed(folder, *arguments).split("\0") if field.strip()]


def commit_named(folder: Path, name: str) -> str | None:
    """The whole id of the commit that a branch, tag or abbreviation means."""
    id = printed(folder, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")
    return id.strip() or None


class KeptGit:
    """The questions that git is asked thousands of times, each kind through one process that stays open."""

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
            _end(self._running)  # quicker than reading a large file to its end
            return None
        data = answer.read(size + 1)[:size]
        return data if header.split()[1] == b"blob" else None

    def ignore_rule(self, path: str) -> str:
        """The pattern by which git would ignore the path. Empty if none, or if git refuses or hangs."""
        options = ("-z", "--verbose", "--non-matching", "--no-index", "--stdin")
        answer, given = self._ask(("--no-literal-pathspecs", "check-ignore", *options), f"./{path}\0"), b""
        while given.count(b"\0") < 4:  # the pattern's file and line, the pattern, and the path
            is_ready = wait([answer.fileno()], _TIMEOUT_SECONDS)
            if not (is_ready and (more := os.read(answer.fileno(), 4096))):
                _end(self._running)
                return ""
            given += more
        rule = os.fsdecode(given.split(b"\0")[2])
        return rule if rule.strip() and not rule.startswith("!") else ""

    def _ask(self, command: tuple[str, ...], question: str) -> IO[bytes]:
        if command not in self._running or self._running[command].poll() is not None:
            self._running[command] = subprocess.Popen(
                [*_GIT, *command], cwd=self._root, env=_environment(), stdin=PIPE, stdout=PIPE, stderr=DEVNULL
            )
        process = self._running[command]
        assert process.stdin and process.stdout
        with suppress(BrokenPipeError):
            process.stdin.write(os.fsencode(question))
            process.stdin.flush()
        return process.stdout


def _end(running: dict[tuple[str, ...], subprocess.Popen[bytes]]) -> None:
    while running:
        _, process = running.popitem()
        process.kill()
        with suppress(BrokenPipeError), process:  # closes its pipes, and waits for it
            pass
