"""Vectors for many texts, from the cache where it has them."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from librarian.domain.ports import ModelCache, Progress, no_progress
from librarian.domain.spreading import ALONE, Crew
from librarian.domain.text import digest
from librarian.nlp.embedder import Vectors, load_embedder

_SAVE_EVERY = 256  # about a second's work, which is all that a killed pass loses
_READ_AT_ONCE = 8_192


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
        found: dict[str, bytes] = {}
        for some in self._gather(dict(zip(keys, texts, strict=True)), crew):
            found |= some
        flat = np.frombuffer(b"".join([found[key] for key in keys]), dtype=np.float32)
        return flat.reshape(len(keys), -1) if keys else flat.reshape(0, 0)

    def prepare(self, texts: Sequence[str], crew: Crew) -> None:
        """Put their vectors in the cache. Raises `ModelUnavailable`."""
        for _ in self._gather({digest(text): text for text in texts}, crew):
            pass

    def _gather(self, texts: Mapping[str, str], crew: Crew) -> Iterator[dict[str, bytes]]:
        keys, missing = sorted(texts), []  # the order of the cache's index, so few of its pages are touched
        for start in range(0, len(keys), _READ_AT_ONCE):
            wanted = keys[start : start + _READ_AT_ONCE]
            yield (kept := self._cache.vectors(self.name, wanted))
            missing += [key for key in wanted if key not in kept]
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
