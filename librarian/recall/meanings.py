"""Semantic search: each scope's vectors as one matrix, kept up to date as memories change."""

import re
import threading
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

import numpy as np

from librarian.domain.ports import Progress, no_progress
from librarian.domain.recalled import Catalogue, Listed, VectorSearch
from librarian.nlp.embedder import Embedder, Vectors, load_embedder
from librarian.recall.ranking import nearness
from librarian.text.strings import digest
from librarian.text.terms import query_terms

SaveVectors = Callable[[str, Mapping[str, bytes]], None]

_SAVE_EVERY = 256
_COPIED_AT_ONCE = 64  # rows that stay in the processor's cache while they are turned into columns
_NOISE = 0.15  # below this cosine, the default embedder's neighbours have nothing to do with the query
_POOL = 8  # times as many as are wanted are taken by cosine, and then ordered by nearness
_COMMON_ONE_IN, _COMMON_AT_LEAST = 5, 20
# Fetching every vector from a server pays only in a process that goes on asking, as a hook does not.
_SEARCHES_ON_THE_SERVER = 3
_WORD = re.compile(r"(\w+)(?:['’]s)?")


class _Shelf:
    """A row that is replaced is only blanked, so that one change costs one row and not the matrix."""

    def __init__(self) -> None:
        self.edition: tuple[int, str] | None = None
        self.unembedded: dict[int, str] = {}
        self.numbers: list[int] = []
        self.lengths: dict[int, int] = {}
        self._rows: dict[int, int] = {}
        self._matrix: Vectors = np.zeros((0, 0), np.float32)

    def update(self, listed: Iterable[Listed]) -> None:
        numbers, data = [], bytearray()
        for number, active, vector, text, length in listed:
            self.lengths[number] = length
            if (row := self._rows.pop(number, None)) is not None:
                self._matrix[row] = 0
            self.unembedded.pop(number, None)
            if active and vector:
                numbers.append(number)
                data += vector
            elif active and text:
                self.unembedded[number] = text
        if not numbers:
            return
        new, used = np.frombuffer(data, np.float32).reshape(len(numbers), -1), len(self.numbers)
        if used + len(new) > len(self._matrix):
            # By columns, the product reads memory in long runs, and takes half the time.
            larger = np.zeros((used + len(new) + used // 8, new.shape[1]), np.float32, order="F")
            if used:
                larger[:used] = self._matrix[:used]
            self._matrix = larger
        free = self._matrix[used : used + len(new)]
        for at in range(0, len(new), _COPIED_AT_ONCE):
            free[at : at + _COPIED_AT_ONCE] = new[at : at + _COPIED_AT_ONCE]
        self._rows.update(zip(numbers, range(used, used + len(numbers)), strict=True))
        self.numbers += numbers

    def nearest(self, query: Vectors, limit: int) -> dict[int, float]:
        if not self.numbers:
            return {}
        cosines = self._matrix[: len(self.numbers)] @ query
        rows = np.argpartition(cosines, -limit)[-limit:] if len(cosines) > limit else np.arange(len(cosines))
        found = zip(rows.tolist(), cosines[rows].tolist(), strict=True)
        return {self.numbers[row]: cosine for row, cosine in found if cosine > 0}

    def cosines(self, numbers: Collection[int], query: Vectors) -> dict[int, float]:
        return {n: float(self._matrix[self._rows[n]] @ query) for n in numbers if n in self._rows}

    def size(self) -> int:
        return len(self._rows) + len(self.unembedded)


class _ServersShelf(_Shelf):
    """For one search. It holds only the memories that the server has no vector for."""

    def __init__(self, server: VectorSearch, scope: str, model: str) -> None:
        super().__init__()
        self._server, self._place = server, (scope, model)
        self._size = server.size(scope)
        self.update(server.unembedded(scope, model))

    def nearest(self, query: Vectors, limit: int) -> dict[int, float]:
        found = super().nearest(query, limit)
        for number, cosine, length in self._server.nearest(*self._place, query.tobytes(), limit):
            if cosine > 0:
                found[number], self.lengths[number] = cosine, length
        return dict(sorted(found.items(), key=lambda each: -each[1])[:limit])

    def cosines(self, numbers: Collection[int], query: Vectors) -> dict[int, float]:
        theirs = self._server.cosines(*self._place, query.tobytes(), numbers)
        return {near.number: near.cosine for near in theirs} | super().cosines(numbers, query)

    def size(self) -> int:
        return self._size


class Meanings:
    """Holds the model and the matrices between recalls. Safe to share between threads."""

    def __init__(self, model: str, save: SaveVectors | None = None, *, lasting: bool = False) -> None:
        """`lasting` says that many searches will follow."""
        self._name = model
        self._save = save
        self._model: Embedder | None = None
        self._shelves: dict[str, _Shelf] = {}
        self._searches = _SEARCHES_ON_THE_SERVER if lasting else 0
        self._lock = threading.Lock()

    def search(
        self,
        catalogue: Catalogue,
        query: str,
        scopes: Collection[str],
        limit: int,
        also: Sequence[int] = (),
        *,
        most_to_embed: int | None = None,
        progress: Progress = no_progress,
    ) -> tuple[list[int], dict[int, float]]:
        """The nearest memories, the best first; and the cosines of those, and of the ones in `also`.

        Memories that have no vector yet get one: those in `also` first, or they would lose to any that is
        in both rankings, and then the newest. Raises `ModelUnavailable`.
        """
        with self._lock:
            shelves = self._shelves_for(catalogue, scopes)
            if not (size := sum(shelf.size() for shelf in shelves)):
                return [], {}
            vector = self._query_vector(catalogue, query, scopes, size)
            found: dict[int, float] = {}
            near: dict[int, float] = {}
            for shelf in shelves:
                self._complete(shelf, also, most_to_embed, progress)
                found |= (closest := shelf.nearest(vector, _POOL * limit))
                near |= {n: nearness(c, shelf.lengths[n]) for n, c in closest.items() if c >= _NOISE}
                found |= shelf.cosines(also, vector)
            return sorted(near, key=lambda n: (-near[n], n))[:limit], found

    def _query_vector(self, catalogue: Catalogue, query: str, scopes: Collection[str], size: int) -> Vectors:
        """A word that much of the store holds, such as a name, would outweigh what is being asked."""
        vector = self._embed(query)
        terms = query_terms(query)
        common = catalogue.common(terms, scopes, max(_COMMON_AT_LEAST, size // _COMMON_ONE_IN))
        if 0 < len(common) < len(terms):
            rest = _WORD.sub(lambda word: "" if word[1].lower() in common else word[0], query)
            vector = vector + self._embed(rest)
            vector /= np.linalg.norm(vector)
        return vector

    def _shelves_for(self, catalogue: Catalogue, scopes: Collection[str]) -> list[_Shelf]:
        self._searches += 1
        if self._searches <= _SEARCHES_ON_THE_SERVER and isinstance(catalogue, VectorSearch):
            return [_ServersShelf(catalogue, scope, self._name) for scope in scopes]
        edition = catalogue.edition()
        return [self._shelf(catalogue, scope, edition) for scope in scopes]

    def _shelf(self, catalogue: Catalogue, scope: str, edition: tuple[int, str]) -> _Shelf:
        shelf = self._shelves.pop(scope, None) or _Shelf()  # one whose update fails is not kept
        if shelf.edition != edition:
            whole, listed = catalogue.listed(scope, self._name, shelf.edition)
            shelf = _Shelf() if whole else shelf
            shelf.update(listed)
            shelf.edition = edition
        self._shelves[scope] = shelf
        return shelf

    def _embed(self, text: str) -> Vectors:
        self._model = self._model or load_embedder(self._name)
        return self._model.embed(text)

    def _complete(self, shelf: _Shelf, first: Sequence[int], most: int | None, progress: Progress) -> None:
        order = dict.fromkeys([*first, *sorted(shelf.unembedded, reverse=True)])
        waiting = [(n, shelf.unembedded[n]) for n in order if n in shelf.unembedded][:most]
        for start in range(0, len(waiting), _SAVE_EVERY):
            progress("embedding", start, len(waiting))
            batch = waiting[start : start + _SAVE_EVERY]
            vectors = {text: self._embed(text).tobytes() for _, text in batch}
            if self._save:
                self._save(self._name, {digest(text): vector for text, vector in vectors.items()})
            shelf.update(Listed(number, True, vectors[text], None, len(text)) for number, text in batch)
