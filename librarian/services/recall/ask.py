"""Recall, for every front end but the hooks, which cannot wait for this package to load."""

from collections.abc import Collection
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from librarian.domain.errors import BadInput, StoreError
from librarian.domain.fields import check_scope, check_storable
from librarian.domain.ids import number
from librarian.domain.memory import GLOBAL, State
from librarian.domain.ports import Progress, no_progress
from librarian.domain.recalled import Mode, Recall
from librarian.limits import MAX_MEMORY_BYTES, MAX_RECALL
from librarian.recall.search import Question, search
from librarian.services.context import Context
from librarian.services.recall.server_recall import ServerRecall
from librarian.services.timeline import When, reading
from librarian.store.db.model_cache import StoredCache
from librarian.store.files import tracked
from librarian.store.memories import recalls
from librarian.store.memories.reader import MemoryReader
from librarian.store.search.reader import PlainReader
from librarian.text.secrets import secret_in

if TYPE_CHECKING:
    from librarian.nlp.reranker import Reranker
    from librarian.recall.meanings import Meanings

EVERY_SCOPE = "*"
_ANSWERS = 0.5  # from this cosine, a first hit answered its query, and is worth guarding
_LONGEST_PROBE = 500


class Recaller:
    """Keeps the models and the vectors from one recall to the next."""

    def __init__(self, context: Context, *, hurried: bool = False) -> None:
        self._context = context
        self._server = ServerRecall(context) if hurried else None

    @cached_property
    def _meanings(self) -> "Meanings":
        return self._new_meanings()

    def _new_meanings(self) -> "Meanings":
        from librarian.recall.meanings import Meanings

        cache = StoredCache(self._context.database)
        return Meanings(self._context.settings.models.embedder, cache.save_vectors)

    @cached_property
    def _reranker(self) -> "Reranker":
        from librarian.nlp.reranker import Reranker

        return Reranker(self._context.settings.models.reranker)

    def _plain(self) -> AbstractContextManager[PlainReader]:
        return self._context.database.plain(self._context.policy, self._context.now())

    def scope_of(self, folder: Path) -> str:
        from librarian.agent_files.projects import project_of

        with self._plain() as plain:
            return plain.scope_of(project_of(folder).identity)

    def note_checkout(self, folder: Path, scope: str) -> None:
        """So that a night can hold the scope's memories against the repository, though no file is tracked."""
        from librarian.agent_files.projects import project_of

        project = project_of(folder)
        with suppress(StoreError, BadInput):  # the scope is of use to a reader who may not write, too
            with self._context.database.read() as connection:
                seen = tracked.checkouts_seen(connection).get(scope, ())
            if project.in_git and str(project.identity) not in seen:
                with self._context.database.write() as connection:
                    tracked.note_checkouts(connection, [(scope, str(project.identity))])

    def scopes(self, scope: str) -> list[str]:
        if scope != EVERY_SCOPE:
            return list(dict.fromkeys([check_scope(scope), GLOBAL]))
        with self._context.read() as reader:
            return reader.scopes()

    def question(
        self, query: str, scopes: Collection[str], limit: int, budget: int | None, mode: str, rerank: bool
    ) -> Question:
        if not (query := check_storable(query.strip(), "the query")):
            raise BadInput("the query is empty")
        if len(query.encode()) > MAX_MEMORY_BYTES:
            raise BadInput(f"the query is longer than {MAX_MEMORY_BYTES // 1024} KB, which is the limit")
        if not 0 <= limit <= MAX_RECALL:
            raise BadInput(f"a recall gives at most {MAX_RECALL:,} memories, not {limit:,}")
        if budget is not None and budget < 0:
            raise BadInput(f"a budget is a number of tokens, not {budget}")
        if mode not in list(Mode):
            raise BadInput(f"the mode is not one of {', '.join(Mode)}")
        reranker = self._reranker if rerank else None
        return Question(
            query=query, scopes=scopes, limit=limit, budget=budget, mode=Mode(mode), rerank=reranker
        )

    def search(self, question: Question, progress: Progress = no_progress) -> Recall:
        """Leaves no trace, and gives memories without their bookkeeping."""
        with self._plain() as plain:
            if self._server:
                return self._server.search(plain, question)
            return search(plain, self._meanings, question, progress)

    def ask_of_the_past(self, question: Question, when: When, progress: Progress) -> Recall:
        with reading(self._context, when, searchable=True) as reader:
            plain = self._context.database.plain_within(reader.connection, reader.policy, reader.now)
            found = search(plain, self._new_meanings(), question, progress)
            return _whole(found, reader)

    def ask(self, question: Question, *, use: bool, progress: Progress = no_progress) -> Recall:
        found = self.search(question, progress)
        if not use:
            with self._context.read() as reader:
                return _whole(found, reader)
        with self._context.write() as (reader, writer):
            asked_in = next(iter(question.scopes), GLOBAL) if len(question.scopes) <= 2 else None
            writer.note_use([hit.memory for hit in found.hits])
            writer.note_activity([asked_in or GLOBAL])
            recalls.note_saving(writer.connection, found.tokens_cut, writer.now)
            if found.hits:
                first = found.hits[0]
                answers = first.by_keyword or (first.similarity or 0) >= _ANSWERS
                if answers and not first.disputed and _is_fit_to_keep(question.query):
                    scope = asked_in or first.memory.scope
                    recalls.note_answer(writer.connection, question.query, scope, first.memory.id, writer.now)
            return _whole(found, reader)


def _whole(found: Recall, reader: MemoryReader) -> Recall:
    """With every field of each memory, and without any that was retired during the search."""
    whole = reader.by_number(number(hit.memory.id, "m") for hit in found.hits)
    hits = (replace(hit, memory=whole[number(hit.memory.id, "m")]) for hit in found.hits)
    return replace(found, hits=tuple(hit for hit in hits if hit.memory.state is State.ACTIVE))


def _is_fit_to_keep(query: str) -> bool:
    return len(query) <= _LONGEST_PROBE and not secret_in(query)
