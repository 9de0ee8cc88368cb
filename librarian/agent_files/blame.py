"""When each line of a file was committed."""

import re
from collections import Counter
from collections.abc import Collection
from datetime import UTC, datetime
from pathlib import Path

from librarian.agent_files.projects import repository_of
from librarian.repository.git import fields, git

_SHORTEST_MOVE = 8  # bytes; git follows no shorter line by itself
_HEADER = re.compile(rb"([0-9a-f]{40,64}) \d+ (\d+)")


def committed_times(path: Path, data: bytes, wanted: Collection[int]) -> dict[int, datetime]:
    """Of the `wanted` line numbers, those that are committed. Moving or indenting one does not renew it."""
    if not wanted or repository_of(path.parent) is None:
        return {}
    if (settings := _without_filters(path.parent)) is None:
        return {}
    times = {n: time for n, time in _blame(path, data, settings, "-M").items() if n in wanted}
    lines = [line.strip() for line in data.split(b"\n")]
    counts = Counter(lines)
    # Git takes a line that is said again for the first one, moved.
    twice = {n for n, line in enumerate(lines, 1) if counts[line] > 1 and len(line) > _SHORTEST_MOVE}
    if repeated := twice.intersection(wanted):
        times = {n: time for n, time in times.items() if n not in repeated}
        times |= {n: time for n, time in _blame(path, data, settings).items() if n in repeated}
    return times


def _without_filters(folder: Path) -> list[str] | None:
    """Options that turn off each configured filter: `blame --contents` would run it on the file.

    None if a filter's name has an `=`, since no option can name that one.
    """
    keys = fields(folder, "config", "-z", "--name-only", "--get-regexp", r"^filter\.")
    filters = sorted({key.rpartition(".")[0] for key in keys})
    if any("=" in name for name in filters):
        return None
    off = [f"{name}.{setting}" for name in filters for setting in ("clean=", "process=", "required=false")]
    return [part for setting in off for part in ("-c", setting)]


def _blame(path: Path, data: bytes, settings: list[str], *more: str) -> dict[int, datetime]:
    command = (*settings, "blame", "--porcelain", "-w", *more, "--no-textconv", "--contents", "-")
    commits: dict[int, bytes] = {}
    times: dict[bytes, datetime] = {}
    commit = b""
    for line in (git(path.parent, *command, "--", path.name, input=data) or b"").split(b"\n"):
        if header := _HEADER.match(line):
            commit = commits[int(header[2])] = header[1]
        elif (seconds := re.fullmatch(rb"author-time (\d{1,11})", line)) and commit.strip(b"0"):
            times[commit] = datetime.fromtimestamp(int(seconds[1]), UTC)
    return {number: times[commit] for number, commit in commits.items() if commit in times}


def committed_at(times: dict[int, datetime], line: int, end_line: int) -> datetime | None:
    """A statement is as new as its newest line."""
    numbers = range(line, end_line + 1)
    return max(times[number] for number in numbers) if all(number in times for number in numbers) else None
