"""One call of a hook: what the agent sent, and where to leave things for the dream."""

import os
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime

from librarian.discovery import spool
from librarian.plain_settings import DEFAULTS, home_folder, read_section

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

CLAUDE, CODEX = "claude", "codex"  # as a tracked file names its readers
_LONGEST_PATH = 1024


class Trouble(Exception):
    """A failure whose message is ours, and so quotes nobody."""


class Answer:
    """What to tell the agent, how to record that it was told, and any news for the person."""

    def __init__(self, context: str = "", record: Callable[[], None] = lambda: None, news: str = "") -> None:
        self.context = context
        self.record = record
        self.news = news


class Call:
    def __init__(self, arguments: Sequence[str]) -> None:
        self.home = home_folder()
        self.event = "".join(arguments[:1])[:40]
        self.payload: Mapping[str, object] = {}
        self.now = datetime.now(UTC)
        self._options = " ".join(arguments[1:]).replace("=", " ")
        self._failures: set[str] = set()

    def receive(self, payload: Mapping[str, object]) -> None:
        self.payload = payload
        self.event = self.event or self.field("hook_event_name")[:40]
        if pinned := os.environ.get("LIBRARIAN_NOW", "").strip():
            try:
                now = datetime.fromisoformat(pinned)
            except ValueError:
                raise Trouble("LIBRARIAN_NOW is not an ISO 8601 time") from None
            self.now = now.astimezone(UTC) if now.tzinfo else now.replace(tzinfo=UTC)

    def field(self, name: str) -> str:
        value = self.payload.get(name)
        return value.replace("\0", " ").encode(errors="replace").decode() if isinstance(value, str) else ""

    @property
    def cwd(self) -> str:
        return os.path.abspath(self.field("cwd")[:_LONGEST_PATH])

    @property
    def agent(self) -> str:
        if "--agent " in self._options:
            return CODEX if "--agent codex" in self._options else CLAUDE
        return CODEX if "turn_id" in self.payload or "/rollout-" in self.field("transcript_path") else CLAUDE

    def settings(self, section: str) -> "dict[str, Any]":
        """Bad settings are logged, and the defaults stand in."""
        try:
            return read_section(self.home, section)
        except (OSError, ValueError, RecursionError) as error:
            self.fail(Trouble(f"the settings cannot be read: {error}"))
            return DEFAULTS[section]

    def is_learning(self) -> bool:
        """Not if the setting cannot be read: it may be the operator's attempt to say no."""
        values = self.settings("discovery")
        return bool(values["enabled"]) and values is not DEFAULTS["discovery"]

    def spool(self, kind: str, entry: Mapping[str, object]) -> None:
        place = spool.place(self.field("session_id"), self.cwd)
        try:
            spool.append(self.home, kind, self.now, place | dict(entry))
        except OSError as error:
            self.fail(error)

    def fail(self, error: Exception) -> None:
        from librarian.discovery.failures import note_failure

        known = isinstance(error, Trouble | OSError)
        why = str(error) if known else f"an unexpected {type(error).__name__}"
        if why not in self._failures:
            self._failures.add(why)
            try:
                note_failure(self.home, self.now, self.event, why)
            except OSError:  # `doctor` finds an unwritable home for itself
                return
