"""Searches for a server. They take turns, so one that embedded a whole import would hold up all the rest."""

import threading
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from librarian.domain.change import DreamState
from librarian.domain.recalled import Catalogue, Recall
from librarian.recall.search import Question, search
from librarian.services.context import Context
from librarian.store.db.model_cache import StoredCache
from librarian.store.history import dreams

if TYPE_CHECKING:
    from librarian.recall.meanings import Meanings

# Of the memories without a vector, in each scope. One takes about 10 ms.
ALONE, IN_A_CROWD = 256, 8
BEHIND = "some new memories may have been searched by keyword alone, until a dream or more recalls embed them"


class ServerRecall:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._lock = threading.Lock()
        self._searching = 0
        self._meanings: Meanings | None = None
        self._after_dream: str | None = None
        self._unsaved: dict[str, bytes] = {}

    def search(self, catalogue: Catalogue, question: Question) -> Recall:
        with self._lock:
            meanings = self._meanings or self._renew(self._last_dream())
            most = IN_A_CROWD if self._searching else ALONE
            self._searching += 1
        waiting: list[int] = []
        try:
            if question.most_to_embed is None:
                question = replace(question, most_to_embed=most)
            found = search(catalogue, meanings, question, lambda _stage, _done, total: waiting.append(total))
        finally:
            with self._lock:
                self._searching -= 1
        if waiting:
            self._save()
        if most not in waiting:
            return found
        dream = self._last_dream()
        with self._lock:
            if dream != self._after_dream:  # it has stored the vectors that are missing here
                self._renew(dream)
        return replace(found, warnings=(*found.warnings, BEHIND))

    def _renew(self, dream: str | None) -> "Meanings":
        from librarian.recall.meanings import Meanings

        self._meanings = Meanings(self._context.settings.models.embedder, self._set_aside, lasting=True)
        self._after_dream = dream
        return self._meanings

    def _set_aside(self, _model: str, vectors: Mapping[str, bytes]) -> None:
        """They are saved after the search: while it waited to write, it would hold up other searches."""
        with self._lock:
            self._unsaved |= vectors

    def _save(self) -> None:
        with self._lock:
            vectors, self._unsaved = self._unsaved, {}
        if vectors:
            StoredCache(self._context.database).save_vectors(self._context.settings.models.embedder, vectors)

    def _last_dream(self) -> str | None:
        with self._context.database.read() as connection:
            return next((dream.id for dream in dreams.latest(connection, 1, DreamState.DONE)), None)
