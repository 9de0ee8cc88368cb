"""Finds and judges the pairs that involve a new or edited memory."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from librarian.domain.errors import ModelUnavailable
from librarian.domain.memory import Memory
from librarian.domain.pairs import Label, Link, Verdict
from librarian.domain.ports import ModelCache, Progress, no_progress
from librarian.domain.text import digest, exact_form
from librarian.judge.wording import judge
from librarian.nlp.vectors import CachedEmbedder
from librarian.settings import Settings


@dataclass(frozen=True, kw_only=True)
class Examination:
    links: tuple[Link, ...] = ()
    skipped: tuple[str, ...] = ()  # work that a missing model prevented: the pass is partial, and is retried
    warnings: tuple[str, ...] = ()  # trouble that leaves the deterministic plan whole
    candidates: int = 0
    embedded: int = 0
    nli_pairs: int = 0
    llm_calls: int = 0


class Examiner:
    """Loads a model only when the cache lacks an answer that it needs."""

    def __init__(
        self,
        settings: Settings,
        cache: ModelCache,
        *,
        tuned: Path | None = None,
        progress: Progress = no_progress,
    ) -> None:
        self._embedder = CachedEmbedder(settings.models.embedder, cache, progress)

    @property
    def fingerprint(self) -> str:
        """Changes when every pair needs another look: another embedder, NLI model or judge."""
        return digest(self._embedder.name, "1")

    def examine(self, memories: Sequence[Memory], fresh: Collection[str]) -> Examination:
        """Judge the pairs of one scope, among the active `memories`, that hold a `fresh` id."""
        before = self._embedder.embedded
        links: list[Link] = []
        count = 0
        for scope in sorted({memory.scope for memory in memories if memory.id in fresh}):
            group = sorted((m for m in memories if m.scope == scope), key=lambda m: m.text)
            if len(group) < 2:
                continue
            try:
                vectors = self._embedder.vectors([memory.text for memory in group])
            except ModelUnavailable as error:
                return Examination(skipped=(f"near duplicates and conflicts: {error.message}",))
            pairs = set()
            for i, memory in enumerate(group):
                if memory.id in fresh:
                    nearest = np.argsort(-(vectors @ vectors[i]), kind="stable")[:8].tolist()
                    pairs |= {(min(i, j), max(i, j)) for j in nearest if i != j}
            count += len(pairs)
            for i, j in sorted(pairs):
                if link := _link(group[i], group[j], float(vectors[i] @ vectors[j])):
                    links.append(link)
        return Examination(links=tuple(links), candidates=count, embedded=self._embedder.embedded - before)

    def classify(self, pairs: Sequence[tuple[str, str]]) -> list[Verdict]:
        """Label pairs of texts, of which the second is the later."""
        vectors = self._embedder.vectors([text for pair in pairs for text in pair])
        return [judge(a, b, float(vectors[2 * i] @ vectors[2 * i + 1])) for i, (a, b) in enumerate(pairs)]


def _link(old: Memory, new: Memory, cosine: float) -> Link | None:
    if exact_form(old.text) == exact_form(new.text):
        return None
    if old.created_at and new.created_at and old.created_at > new.created_at:
        old, new = new, old
    verdict = judge(old.text, new.text, cosine)
    if verdict.label is Label.UNRELATED:
        return None
    if verdict.label is Label.DUPLICATE and len(old.text) > len(new.text):
        old, new = new, old
    dated = old.created_at and new.created_at and old.created_at != new.created_at
    if verdict.label is Label.UPDATE and not dated:
        verdict = replace(verdict, label=Label.CONTESTED, substitution=None)
    return Link(old.id, new.id, verdict)
