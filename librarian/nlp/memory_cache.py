"""A model cache that lasts as long as the process, for work that has no store."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import Any


class MemoryCache:
    def __init__(self) -> None:
        self._vectors: defaultdict[str, dict[str, bytes]] = defaultdict(dict)
        self._answers: defaultdict[str, dict[tuple[str, str], Any]] = defaultdict(dict)

    def vectors_in_parts(self, model: str, digests: Collection[str]) -> Iterator[dict[str, bytes]]:
        kept = self._vectors[model]
        yield {key: kept[key] for key in digests if key in kept}

    def save_vectors(self, model: str, vectors: Mapping[str, bytes]) -> None:
        self._vectors[model].update(vectors)

    def answers(self, model: str, pairs: Collection[tuple[str, str]]) -> dict[tuple[str, str], Any]:
        kept = self._answers[model]
        return {pair: kept[pair] for pair in pairs if pair in kept}

    def save_answers(self, model: str, answers: Mapping[tuple[str, str], Any]) -> None:
        self._answers[model].update(answers)
