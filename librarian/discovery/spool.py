"""What hooks leave for the next dream: a file of JSON lines for each kind and day. It needs no database.

A hook imports this after every tool call, so it does without pathlib and contextlib, which are slow to load.
"""

import json
import os
from collections.abc import Callable, Iterator, Mapping
from datetime import datetime, timedelta

FOLDER = "spool"
SEEN = "seen"  # observations and quotes, which every dream reads until they expire
USED = "used"  # uses and activity, which go once a dream has stored them
GIVEN = "given"  # what the hooks printed, for playback
KEPT_DAYS = {SEEN: 30, USED: 365, GIVEN: 30}
DAY_BYTES = 4 * 1024**2  # some 15,000 tool calls; the rest of such a day is not recorded


def append_line(path: str, line: str, most_bytes: int) -> int:
    """One write to a private file, so that hooks running together do not mix. Returns the size before."""
    folder = os.path.dirname(path)
    if not os.path.isdir(folder):
        os.makedirs(os.path.dirname(folder) or ".", 0o700, exist_ok=True)
        os.makedirs(folder, 0o700, exist_ok=True)
    handle = os.open(path, os.O_RDWR | os.O_APPEND | os.O_CREAT, 0o600)
    try:
        size = os.fstat(handle).st_size
        torn = size > 0 and os.pread(handle, 1, size - 1) != b"\n"
        if size < most_bytes:
            os.write(handle, (f"\n{line}\n" if torn else f"{line}\n").encode(errors="replace"))
    finally:
        os.close(handle)
    return size


def place(conversation: str, cwd: str) -> dict[str, str]:
    """What every entry starts with. The id only has to tell conversations apart."""
    from zlib import crc32

    return {"conversation": f"{crc32(conversation.encode(errors='replace')):08x}", "cwd": cwd}


def append(home: str, kind: str, now: datetime, entry: Mapping[str, object]) -> bool:
    """Whether there was room for it today."""
    line = json.dumps({"at": now.isoformat(), **entry}, ensure_ascii=False)
    if not (size := append_line(os.path.join(home, FOLDER, _name(kind, now)), line, DAY_BYTES)):
        expire(home, kind, now)  # once a day, so that the spool is bounded even if nothing dreams
    return size < DAY_BYTES


def expire(home: str, kind: str, now: datetime, days: int | None = None) -> None:
    oldest = _name(kind, now - timedelta(days=KEPT_DAYS[kind] if days is None else days))
    for path in _files(home, kind):
        if os.path.basename(path) < oldest:
            try:
                os.unlink(path)
            except FileNotFoundError:
                continue


def entries(home: str, kind: str, now: datetime) -> Iterator[tuple[datetime, dict[str, object]]]:
    """In the order written. A line that is torn, expired or from the future is passed over."""
    oldest = now - timedelta(days=KEPT_DAYS[kind])
    for path in _files(home, kind):
        try:
            with open(path, "rb") as stream:
                lines = stream.readlines(2 * DAY_BYTES)
        except FileNotFoundError:
            continue
        for at, entry in filter(None, map(parse, lines)):
            if at.tzinfo and oldest <= at <= now:
                yield at, entry


def rewrite(home: str, kind: str, change: Callable[[bytes], bytes]) -> None:
    """Each line, in place, so that a hook that has the file open goes on writing to it."""
    for path in _files(home, kind):
        try:
            with open(path, "r+b") as stream:
                lines = stream.readlines()
                if (changed := [*map(change, lines)]) != lines:
                    stream.seek(0)
                    stream.writelines(changed)
                    stream.truncate()
        except FileNotFoundError:
            continue


def parse(line: bytes) -> tuple[datetime, dict[str, object]] | None:
    """A line's time and entry, if it can be read."""
    try:
        entry = json.loads(line)
        return datetime.fromisoformat(entry["at"]), entry
    except (ValueError, TypeError, KeyError, RecursionError):
        return None


def end(home: str, kind: str) -> tuple[str, int]:
    """The latest day, and the size of its file."""
    paths = _files(home, kind)
    try:
        return (_day(paths[-1]), os.path.getsize(paths[-1])) if paths else ("", 0)
    except FileNotFoundError:
        return "", 0


def lines_after(home: str, kind: str, day: str, offset: int) -> Iterator[tuple[bytes, tuple[str, int]]]:
    """Each whole line past a place that `end` or this gave, with the place after it."""
    for path in _files(home, kind):
        if _day(path) < day:
            continue
        try:
            with open(path, "rb") as stream:
                stream.seek(offset if _day(path) == day else 0)
                while (line := stream.readline()).endswith(b"\n"):
                    yield line, (_day(path), stream.tell())
        except FileNotFoundError:
            continue


def _day(path: str) -> str:
    return os.path.basename(path).partition("-")[2].removesuffix(".jsonl")


def _name(kind: str, day: datetime) -> str:
    return f"{kind}-{day.date()}.jsonl"


def _files(home: str, kind: str) -> list[str]:
    folder = os.path.join(home, FOLDER)
    names = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
    return [os.path.join(folder, n) for n in names if n.startswith(f"{kind}-") and n.endswith(".jsonl")]
