"""The embedder as a hook may have it: from the disk, on ONNX, or not at all. For a hook's process only."""

import os
import sys
from typing import TYPE_CHECKING

# There is no time to download a model or to load torch, so both are made to fail at once.
os.environ["HF_HUB_OFFLINE"] = "1"
sys.modules.update(dict.fromkeys(("sentence_transformers", "torch")))  # type: ignore[arg-type]
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # starting its threads takes longer than the one product

from librarian.recall.meanings import Meanings  # noqa: E402

if TYPE_CHECKING:
    from librarian.nlp.embedder import Vectors


class OfflineMeanings(Meanings):
    def __init__(self, model: str, query: str) -> None:
        """Raises `ModelUnavailable`."""
        super().__init__(model)
        self._query, self._vector = query, super()._embed(query)

    def _embed(self, text: str) -> "Vectors":
        return self._vector if text == self._query else super()._embed(text)

    def cosine(self, text: str) -> float:
        return float(self._vector @ self._embed(text))
