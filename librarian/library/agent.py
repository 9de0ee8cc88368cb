"""`library.agent`: what an agent may write, whichever server it comes through."""

import os
from collections.abc import Iterable, Mapping, Sequence

from librarian.discovery import spool
from librarian.discovery.tool_calls import observations
from librarian.domain.change import Change
from librarian.domain.errors import BadInput, Refused
from librarian.domain.fields import check_name, check_text
from librarian.domain.memory import Memory, Record
from librarian.library.memories import Memories, only
from librarian.services.context import Context
from librarian.services.memories.additions import PURGED_AGAIN, checked
from librarian.services.purged_texts import recogniser
from librarian.text.secrets import redact, secret_in

_LONGEST_PATH = 1024


class Agent:
    def __init__(self, context: Context, memories: Memories) -> None:
        self._context = context
        self._memories = memories

    def remember(self, records: Iterable[Record]) -> list[Memory]:
        """All or none, without their secrets. A text that is already held is reinforced.

        The text, scope, type, tags, key, source and expiry are taken: an agent cannot pin, date or weigh.
        """
        given = list(records)
        # `add_records` looks for them as redacted. One may have been purged with its secret in it.
        self._refuse_purged([record.text for record in checked(given) if secret_in(record.text)])
        return self._memories.add_records(map(_harmless, given), reinforce=True)

    def reword(self, id: str, text: str) -> Change | None:
        self._refuse_purged([check_text(text), redacted := redact(text)])
        return self._memories.edit(self._open_to_agents(id), redacted)

    def archive(self, id: str) -> Change | None:
        return only(self._memories.archive(self._open_to_agents(id)))

    def observe(self, calls: Sequence[Mapping[str, object]], *, cwd: str, conversation: str) -> int:
        """Leave tool calls for the dream, cut down and redacted as a hook's are, and count what was kept.

        Each has a hook's `tool_name`, `tool_input` and `tool_response`, or an `error` if it failed.
        """
        if not (cwd := check_name(cwd, "the folder", _LONGEST_PATH)).startswith("/"):
            raise BadInput("the folder is not an absolute path")
        place = spool.place(conversation, os.path.normpath(cwd))
        home, now = str(self._context.home), self._context.now()
        seen = [
            {name: words.replace("\0", " ") for name, words in observation.items()}  # no memory can hold one
            for call in (calls if self._context.settings.discovery.enabled else ())
            for observation in observations(call, failed=call.get("error") is not None)
        ]
        with self._context.database.explaining():
            if not seen:  # the day is an active one all the same
                spool.append(home, spool.USED, now, place)
            return sum(spool.append(home, spool.SEEN, now, place | each) for each in seen)

    def _refuse_purged(self, texts: Sequence[str]) -> None:
        if texts and any(map(recogniser(self._context), texts)):
            raise Refused(PURGED_AGAIN)

    def _open_to_agents(self, id: str) -> str:
        memory = self._memories.get(id)
        if memory.tracking:  # or a person's file would be edited unattended, round the agent's permissions
            raise Refused(
                f"{memory.id} is line {memory.line} of {memory.source}", hint="edit that file instead"
            )
        if memory.pinned:  # or an agent, which cannot pin, could put its own words under a pin
            raise Refused(
                f"{memory.id} is pinned, so only an operator can change it. Nothing was changed.",
                hint="remember what holds now, and a dream will raise the conflict",
            )
        return memory.id


def _harmless(record: Record) -> Record:
    return Record(
        text=redact(record.text),
        scope=record.scope,
        type=record.type,
        tags=tuple(map(redact, record.tags)),
        key=record.key and redact(record.key),
        source=record.source and redact(record.source),
        expires_at=record.expires_at,
    )
