"""Has a cross-encoder read a query and each text together."""

import math
import threading
from collections.abc import Sequence
from typing import Any

from librarian.nlp.hub import loading, sentence_transformers_model

_MAX_CHARS = 2_000


class Reranker:
    """Loads its model at the first call. Raises `ModelUnavailable`."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._model: Any = None
        self._lock = threading.Lock()

    def __call__(self, query: str, texts: Sequence[str]) -> list[float]:
        """How well each text answers the query, from 0 to 1."""
        pairs = [(query[:_MAX_CHARS], text[:_MAX_CHARS]) for text in texts]
        with self._lock, loading(self._name, "models.reranker"):
            if self._model is None:
                self._model = sentence_transformers_model("CrossEncoder", self._name)
            odds = self._model.predict(pairs, activation_fn=lambda logits: logits, show_progress_bar=False)
            return [1 / (1 + math.exp(-max(float(each), -30))) for each in odds]
