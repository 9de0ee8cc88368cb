"""The two hooks that speak: at a session's start, and at each prompt."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, cast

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
from librarian.domain.memory import GLOBAL, Memory, MemoryType
from librarian.domain.recalled import Hit, Mode
from librarian.plain_settings import DEFAULTS
from librarian.recall import ranking, relevance
from librarian.recall.search import Question, search
from librarian.store.search import hook_queries
from librarian.store.search.reader import FILE_NAME, PlainReader
from librarian.text.strings import counted, digest

if TYPE_CHECKING:
    from librarian.agents.hooks.offline import OfflineMeanings
    from librarian.recall.meanings import Meanings

_PROMPT_CHARS = 3_000
_CONSIDERED = 20  # of a recall's hits
_MOST_TO_EMBED = 12  # of a scope's memories that no dream has seen yet
_SKILLS_CONSIDERED, _MOST_SKILLS = 4, 2
_DOUBTED = 2  # the standing of a disputed line that the agent has loaded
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
            if format not in (hook_queries.FORMAT, hook_queries.FIRST_FORMAT):
                raise Trouble(f"{stores.name(call)} is in another release's format")
            plain.is_current = format == hook_queries.FORMAT
            desk = _Desk(call, plain, project, conversation)
            if starting:
                yield (answer := desk.at_the_start())
                yield Answer(answer.context, answer.record, morning_line(call, plain.connection))
            else:
                yield from desk.at_a_prompt()
    except sqlite3.Error as error:
        raise Trouble(f"{home / FILE_NAME} cannot be read: {error}") from None
    except LibrarianError as error:
        raise Trouble(error.message) from None


class _Desk:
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
        memories = plain.memories(
            hook_queries.for_a_start(plain.connection, self._scope, self._loaded, plain.expired)
        )
        disputes = plain.disputes(memories.keys())
        scores = {n: self._standing(memory, n in disputes) for n, memory in memories.items()}
        memories |= plain.memories({n for dispute in disputes.values() for n in dispute.by} - memories.keys())
        disputes = plain.disputes(memories.keys())
        known = {n: Hit(memory=memory, score=scores.get(n, 0)) for n, memory in memories.items()}
        newest_first = sorted(
            ranking.distinct(known.values(), len(known)), key=lambda h: -number(h.memory.id, "m")
        )
        ranked = sorted((hit for hit in newest_first if hit.score), key=lambda hit: -hit.score)
        hits = ranking.with_disputes(ranked, disputes, known)
        brief.add_memories([hit for hit in hits if hit.score >= _DOUBTED], self._loaded)
        if plain.is_current:
            lines = hook_queries.disproved_lines(plain.connection, self._scope, self._files)
            for flaw in lines[:_MOST_DISPROVED_LINES]:
                brief.add_line(flaw, self._call.now)
        brief.add_memories([hit for hit in hits if hit.score < _DOUBTED], self._loaded)
        return self._recorded(brief, [])

    def _standing(self, memory: Memory, disputed: bool) -> float:
        """Pins, lessons, doubts about what the agent has loaded, and the rest; each by strength. 0 is out."""
        if digest(memory.text) in self._loaded:
            return _DOUBTED * disputed
        if memory.tracking and memory.tracking.applies_to and not memory.pinned:
            return 0
        if memory.pinned or memory.type is MemoryType.LESSON:
            return (6 if memory.pinned else 4) + memory.strength
        return memory.strength / (1 if memory.scope == self._scope else 10)  # global ones fill the room left

    def at_a_prompt(self) -> Iterator[Answer]:
        """Keywords come first, so that there is an answer if the model is slow or missing."""
        query = relevance.query_of(self._call.field("prompt"))
        asked, most = relevance.topics(query), self._call.settings("hooks")["prompt_memories"]
        if not asked or not most:
            return
        shared = {
            s: len(asked & relevance.topics(s.text))
            for s in skills.installed(self._call.agent, self._project.root)
        }
        offers = [
            s for s in sorted(shared, key=lambda s: -shared[s]) if shared[s] and s.name not in query.split()
        ]

        def answer(meanings: "Meanings | None", cosine: Callable[[str], float | None]) -> Answer:
            question = Question(
                query=query,
                scopes=(self._scope, GLOBAL),
                limit=_CONSIDERED,
                mode=Mode.HYBRID if meanings else Mode.KEYWORD,
                most_to_embed=_MOST_TO_EMBED,
            )
            hits = relevance.relevant(query, search(self._plain, cast("Meanings", meanings), question).hits)
            fitting = [
                s for s in offers[:_SKILLS_CONSIDERED] if relevance.bears_on(asked, s.text, cosine(s.text))
            ]
            return self._answer(hits, most, fitting[:_MOST_SKILLS])

        yield answer(None, lambda text: None)
        if relevance.is_embeddable(query) and (meanings := self._meanings(query)):
            yield answer(meanings, meanings.cosine)

    def _meanings(self, query: str) -> "OfflineMeanings | None":
        from librarian.agents.hooks.offline import OfflineMeanings

        name = self._call.settings("models")["embedder"]
        try:
            return OfflineMeanings(name, query)
        except ModelUnavailable:
            if name == DEFAULTS["models"]["embedder"]:
                self._call.fail(Trouble("the embedder is not downloaded, so only keywords were searched"))
            return None

    def _answer(self, hits: Sequence[Hit], most: int, fitting: Sequence[skills.Skill]) -> Answer:
        told = self._conversation.told
        brief = Brief("Notes from earlier work that may bear on this request:", _PROMPT_CHARS, told)
        news = [hit for hit in hits if hit.disputed or digest(hit.memory.text) not in self._loaded]
        had = brief.add_memories(news[:most], self._loaded)
        for skill in fitting:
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
