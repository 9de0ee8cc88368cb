"""What one conversation has been told already. The files hold ids, and no text."""

import json
import os
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from librarian.discovery.spool import append_line
from librarian.text.strings import digest

_FOLDER = "conversations"
_KEPT_SECONDS = 30 * 86_400  # as long as Claude Code keeps a conversation to resume
_MOST_BYTES = 1024**2


class Conversation:
    def __init__(self, home: Path, session_id: str) -> None:
        # The id is the agent's to choose, so it never becomes part of a path.
        self._path = home / _FOLDER / f"{digest(session_id)}.jsonl" if session_id else None
        self.told: set[str] = set()
        if self._path:
            with suppress(OSError):
                for line in self._path.read_bytes().splitlines():
                    with suppress(ValueError, TypeError):
                        self.told.update(json.loads(line))

    def note(self, marks: Iterable[str]) -> None:
        if self._path and (new := sorted(set(marks) - self.told)):
            append_line(os.fspath(self._path), json.dumps(new), _MOST_BYTES)

    def restart(self) -> None:
        """The agent's context is empty again. Conversations that were left long ago go too."""
        self.told.clear()
        if self._path:
            for path in self._path.parent.glob("*.jsonl"):
                with suppress(OSError):
                    if path == self._path or path.stat().st_mtime < time.time() - _KEPT_SECONDS:
                        path.unlink()
