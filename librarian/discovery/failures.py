"""The log of hooks that failed. A hook cannot say so itself, so `doctor` reads this."""

import os
from datetime import datetime

from librarian.discovery.spool import append_line
from librarian.text.secrets import redact

FILE_NAME = "hooks.log"
_MOST_BYTES = 64 * 1024


def note_failure(home: str, now: datetime, event: str, why: str) -> None:
    path = os.path.join(home, FILE_NAME)
    if os.path.isfile(path) and os.path.getsize(path) >= _MOST_BYTES:
        os.replace(path, f"{path}.1")
    said = " ".join(redact(f"{event}: {why}"[:2000]).split())[:300]
    append_line(path, f"{now.isoformat(timespec='seconds')} {said}", 2 * _MOST_BYTES)


def failures_since(home: str, since: datetime) -> list[tuple[datetime, str]]:
    """The earliest first."""
    found = []
    for path in filter(os.path.isfile, (os.path.join(home, FILE_NAME + end) for end in (".1", ""))):
        with open(path, encoding="utf-8", errors="replace") as stream:
            for line in stream:
                when, _, what = line.rstrip().partition(" ")
                try:
                    if (at := datetime.fromisoformat(when)) >= since:
                        found.append((at, what))
                except (ValueError, TypeError):
                    continue
    return found
