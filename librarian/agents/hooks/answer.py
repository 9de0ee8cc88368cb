"""The two hooks that speak: at a session's start, and at each prompt."""

import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from librarian.agent_files.projects import Project, project_of
from librarian.agents.hooks import skills, stores
from librarian.agents.hooks.briefs import Brief, inert
from librarian.agents.hooks.call import Answer, Call, Trouble
from librarian.agents.hooks.conversation import Conversation
from librarian.agents.hooks.daily_line import morning_line
from librarian.agents.hooks.own_files import own_files
from librarian.discovery import spool
from librarian.discovery.injections import Line
from librarian.domain.errors import LibrarianError, ModelUnavailable
from librarian.domain.ids import number
from librarian.plain_settings import DEFAULTS
from librarian.recall import relevance, session
from librarian.store.migrations import FORMATS
from librarian.store.search import hook_queries
from librarian.store.search.reader import FILE_NAME, PlainReader
from librarian.text.strings import counted, digest

if TYPE_CHECKING:
    from librarian.agents.hooks.offline import OfflineMeanings


_PROMPT_CHARS = 3_000
_MOST_DISPROVED_LINES = 8  # of those that are no memory, at a start


def answers(call: Call) -> Iterator[Answer]:
    home, project = Path(call.home), project_of(Path(call.cwd))
    conversation = Conversation(home, call.field("session_id"))
    if starting := call.event == "SessionStart":
        if call.field("source") != "resume":
            conversation.restart()
        # A worktree may be gone by the night, and then nothing would say whose it was.
        call.spool(spool.SEEN, {"root": str(project.root), "identity": str(project.identity)})
        if failure := morning_line(call, None):  # in case the store cannot be read
            yield Answer(news=failure)
    try:
        with stores.opened(call) as plain:
            format = hook_queries.format_of(plain.connection)
            if format not in FORMATS:  # a hook cannot migrate a store, so it reads the earlier formats too
                raise Trouble(f"{stores.name(call)} is in another release's format")
            plain.has_edits = format != FORMATS[0]
            current = _Session(call, plain, project, conversation)
            if starting:
                yield (answer := current.at_the_start())
                yield Answer(answer.context, answer.record, morning_line(call, plain.connection))
            else:
                yield from current.at_a_prompt()
    except sqlite3.Error as error:
        raise Trouble(f"{home / FILE_NAME} cannot be read: {error}") from None
    except LibrarianError as error:
        raise Trouble(error.message) from None


class _Session:
    def __init__(self, call: Call, plain: PlainReader, project: Project, conversation: Conversation) -> None:
        self._call = call
        self._plain = plain
        self._project = project
        self._conversation = conversation
        self._scope = plain.scope_of(project.identity)
        own = own_files(plain.connection, self._scope, call.agent, project, Path(call.cwd).resolve())
        self._files, self._loaded = own.files, own.digests
        plain.withhold(own.withheld)

    def at_the_start(self) -> Answer:
        plain, room = self._plain, self._call.settings("hooks")["start_chars"]
        brief = Brief(
            f"Notes from earlier work, for {inert(self._scope, 100)}:", room, self._conversation.told
        )
        if count := hook_queries.waiting(plain.connection, self._call.now):
            waiting = (
                f"The librarian has {counted(count, 'proposal')} waiting for the user's `librarian review`."
            )
            brief.add(f"waiting {count}", waiting)
        candidates = hook_queries.for_a_start(plain.connection, self._scope, self._loaded, plain.expired)
        foremost, others = session.memories_at_start(plain, candidates, self._scope, self._loaded)
        brief.add_memories(foremost, self._loaded)
        if plain.has_edits:
            lines = hook_queries.disproved_lines(plain.connection, self._scope, self._files)
            for flaw in lines[:_MOST_DISPROVED_LINES]:
                brief.add_line(flaw, self._call.now)
        brief.add_memories(others, self._loaded)
        return self._recorded(brief, [])

    def at_a_prompt(self) -> Iterator[Answer]:
        """Keywords come first, so that there is an answer if the model is slow or missing."""
        query = relevance.query_of(self._call.field("prompt"))
        if not relevance.topics(query) or not self._call.settings("hooks")["prompt_memories"]:
            return
        installed = skills.installed(self._call.agent, self._project.root)
        yield self._answer(query, installed, None)
        if relevance.is_embeddable(query) and (meanings := self._meanings(query)):
            yield self._answer(query, installed, meanings)

    def _meanings(self, query: str) -> "OfflineMeanings | None":
        from librarian.agents.hooks.offline import OfflineMeanings

        name = self._call.settings("models")["embedder"]
        try:
            return OfflineMeanings(name, query)
        except ModelUnavailable:
            if name == DEFAULTS["models"]["embedder"]:
                self._call.fail(Trouble("the embedder is not downloaded, so only keywords were searched"))
            return None

    def _answer(
        self, query: str, installed: Sequence[session.Skill], meanings: "OfflineMeanings | None"
    ) -> Answer:
        told, most = self._conversation.told, self._call.settings("hooks")["prompt_memories"]
        brief = Brief("Notes from earlier work that may bear on this request:", _PROMPT_CHARS, told)
        hits = session.memories_for_prompt(self._plain, meanings, query, self._scope, self._loaded)
        had = brief.add_memories(hits[:most], self._loaded)
        for skill in session.skills_for_prompt(installed, query, meanings.cosine if meanings else None):
            line = f"- The {skill.kind} {inert(skill.name, 80)} is installed: {inert(skill.description, 200)}"
            brief.add(f"skill {digest(skill.name)}", line)
        # One that the session's start gave counts too, or a small store would never be used at all.
        used = [number(h.memory.id, "m") for h in had if not h.disputed and h.memory.id not in told]
        return self._recorded(brief, used)

    def _recorded(self, brief: Brief, used: Sequence[int]) -> Answer:
        uids = hook_queries.uids(self._plain.connection, used)
        given = {line: number(id, "m") for line, id in brief.memories.items()}
        of_given = hook_queries.uids(self._plain.connection, list(given.values()))
        lines = [Line(line, of_given.get(given.get(line, 0), "")) for line in brief.lines]

        def record() -> None:
            if lines or uids:  # with no lines, it still tells playback that these uses were a hook's
                self._call.spool(spool.GIVEN, {"lines": lines})
            if uids:
                self._call.spool(spool.USED, {"memories": list(uids.values())})
            self._conversation.note([*brief.marks, *(f"m{n}" for n in uids)])
            if uids:
                stores.tell_any_server(self._call, list(uids.values()))

        return Answer(brief.text, record)
