"""When each line of a file was committed."""

import os
import re
import subprocess
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path

from librarian.sources.agent_files.projects import repository_of

_TIMEOUT_SECONDS = 60
_SHORTEST_MOVE = 8  # bytes; git follows no shorter line by itself
_HEADER = re.compile(rb"([0-9a-f]{40,64}) \d+ (\d+)")


def git(folder: Path, *arguments: str, input: bytes = b"") -> bytes | None:
    """What git prints, or None if it is missing, fails or hangs."""
    # Inside a git hook these variables name the hook's repository, which may not be this one.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    try:
        return subprocess.run(
            ["git", "--no-optional-locks", "--literal-pathspecs", "-c", "core.fsmonitor=false", *arguments],
            cwd=folder,
            env=environment | {"GIT_NO_LAZY_FETCH": "1", "GIT_TERMINAL_PROMPT": "0"},
            input=input,
            capture_output=True,
            check=True,
            timeout=_TIMEOUT_SECONDS,
        ).stdout
    except (OSError, subprocess.SubprocessError):
        return None


def committed_times(path: Path, data: bytes) -> dict[int, datetime]:
    """By line number. A line that is not committed is left out. Moving or indenting one does not renew it."""
    if repository_of(path.parent) is None:
        return {}
    times = _blame(path, data, "-M")
    lines = [line.strip() for line in data.split(b"\n")]
    counts = Counter(lines)
    # Git takes a line that is said again for the first one, moved.
    if repeated := {n for n, line in enumerate(lines, 1) if counts[line] > 1 and len(line) > _SHORTEST_MOVE}:
        times = {n: time for n, time in times.items() if n not in repeated}
        times |= {n: time for n, time in _blame(path, data).items() if n in repeated}
    return times


def _blame(path: Path, data: bytes, *more: str) -> dict[int, datetime]:
    options = ("--porcelain", "-w", *more, "--no-textconv", "--contents", "-")
    commits: dict[int, bytes] = {}
    times: dict[bytes, datetime] = {}
    commit = b""
    for line in (git(path.parent, "blame", *options, "--", path.name, input=data) or b"").split(b"\n"):
        if header := _HEADER.match(line):
            commit = commits[int(header[2])] = header[1]
        elif (seconds := re.fullmatch(rb"author-time (\d{1,11})", line)) and commit.strip(b"0"):
            times[commit] = datetime.fromtimestamp(int(seconds[1]), UTC)
    return {number: times[commit] for number, commit in commits.items() if commit in times}


def committed_at(times: dict[int, datetime], line: int, end_line: int) -> datetime | None:
    """A statement is as new as its newest line."""
    numbers = range(line, end_line + 1)
    return max(times[number] for number in numbers) if all(number in times for number in numbers) else None
