"""Vectors for many texts, from the cache where it has them."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from librarian.domain.ports import ModelCache, Progress, no_progress
from librarian.nlp.embedder import Vectors, load_embedder
from librarian.nlp.workers import ALONE, Crew
from librarian.text.strings import digest

_SAVE_EVERY = 256  # about a second's work, which is all that a killed pass loses


class CachedEmbedder:
    """Loads its model at the first text that the cache lacks."""

    def __init__(self, name: str, cache: ModelCache, progress: Progress = no_progress) -> None:
        self.name = name
        self.embedded = 0
        self._cache = cache
        self._progress = progress

    def vectors(self, texts: Sequence[str], crew: Crew = ALONE) -> Vectors:
        """One row a text. Raises `ModelUnavailable`."""
        keys = [digest(text) for text in texts]
        rows = dict(zip(keys, range(len(keys)), strict=True))
        table = np.empty((0, 0), dtype=np.float32)
        for some in filter(None, self._gather(dict(zip(keys, texts, strict=True)), crew)):
            part = np.frombuffer(b"".join(some.values()), dtype=np.float32).reshape(len(some), -1)
            if not len(table):
                table = np.empty((len(keys), part.shape[1]), dtype=np.float32)
            table[[rows[key] for key in some]] = part
        return table if len(rows) == len(keys) else table[[rows[key] for key in keys]]

    def _gather(self, texts: Mapping[str, str], crew: Crew) -> Iterator[dict[str, bytes]]:
        lacking = set(texts)
        for kept in self._cache.vectors_in_parts(self.name, texts.keys()):
            lacking.difference_update(kept)
            yield kept
        missing = sorted(lacking)
        if not missing:
            return
        batches = [missing[start : start + _SAVE_EVERY] for start in range(0, len(missing), _SAVE_EVERY)]
        self._progress("embedding", done := 0, len(missing))
        for made in crew.map(_embed, ({key: texts[key] for key in batch} for batch in batches), self.name):
            self._cache.save_vectors(self.name, made)
            self.embedded += len(made)
            self._progress("embedding", done := done + len(made), len(missing))
            yield made


def _embed(name: str, texts: Mapping[str, str]) -> dict[str, bytes]:
    model = load_embedder(name)
    return {key: model.embed(text).tobytes() for key, text in texts.items()}
