"""Vectors for many texts, from the cache where it has them."""

from collections.abc import Sequence

import numpy as np

from librarian.domain.ports import ModelCache, Progress, no_progress
from librarian.domain.text import digest
from librarian.nlp.embedder import Embedder, Vectors, load_embedder

_SAVE_EVERY = 256  # about a second's work, which is all that a killed pass loses
_READ_AT_ONCE = 4_096


class CachedEmbedder:
    """Loads its model at the first text that the cache lacks."""

    def __init__(self, name: str, cache: ModelCache, progress: Progress = no_progress) -> None:
        self.name = name
        self.embedded = 0
        self._cache = cache
        self._progress = progress
        self._model: Embedder | None = None

    def vectors(self, texts: Sequence[str]) -> Vectors:
        """One row a text. Raises `ModelUnavailable`."""
        keys = [digest(text) for text in texts]
        found: dict[str, bytes] = {}
        for start in range(0, len(keys), _READ_AT_ONCE):
            found |= self._cache.vectors(self.name, keys[start : start + _READ_AT_ONCE])
        missing = list({key: text for key, text in zip(keys, texts, strict=True) if key not in found}.items())
        for start in range(0, len(missing), _SAVE_EVERY):
            self._progress("embedding", start, len(missing))
            self._model = self._model or load_embedder(self.name)
            batch = missing[start : start + _SAVE_EVERY]
            made = {key: self._model.embed(text).tobytes() for key, text in batch}
            self._cache.save_vectors(self.name, made)
            self.embedded += len(made)
            found |= made
        if missing:
            self._progress("embedding", len(missing), len(missing))
        flat = np.frombuffer(b"".join(found[key] for key in keys), dtype=np.float32)
        return flat.reshape(len(keys), -1) if keys else flat.reshape(0, 0)
