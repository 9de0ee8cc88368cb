"""Asks git, in a way that starts none of the programs that a repository's configuration may name."""

import os
import subprocess
from pathlib import Path

_TIMEOUT_SECONDS = 120
_GIT = (
    *("git", "--no-optional-locks", "--literal-pathspecs"),
    *("-c", "core.fsmonitor=false", "-c", "log.showSignature=false", "-c", "core.quotePath=false"),
)
# For any command that compares two versions of a file.
PLAIN_DIFF = ("--no-ext-diff", "--no-textconv", "--no-color")


def start(folder: Path, *arguments: str) -> subprocess.Popen[bytes]:
    """A git to talk to through its pipes. Raises `OSError` if there is none."""
    pipe = subprocess.PIPE
    return subprocess.Popen(
        [*_GIT, *arguments],
        cwd=folder,
        env=_environment(),
        stdin=pipe,
        stdout=pipe,
        stderr=subprocess.DEVNULL,
    )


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
