"""Finds and judges the pairs that involve a new or edited memory."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from librarian.domain.errors import ModelUnavailable
from librarian.domain.memory import Memory
from librarian.domain.pairs import Evidence, Label, Link, Verdict
from librarian.domain.ports import ModelCache, Progress, no_progress
from librarian.domain.text import digest, exact_form
from librarian.dream.candidates import Shelf, distinct
from librarian.dream.pairing import alone, measured
from librarian.judge.focus import focus
from librarian.judge.forest import Odds, probability
from librarian.judge.model import load_judge
from librarian.judge.pairs import Pairs
from librarian.judge.second_look import CERTAIN, HOPELESS, doubtful
from librarian.judge.verdicts import MAYBE, Weighed, decide, heading_odds
from librarian.nlp.nli import CachedNli
from librarian.nlp.vectors import CachedEmbedder
from librarian.settings import Settings

_NLI_SHARE = 6  # at most one candidate in this many is read by the NLI model
_NLI_ANYWAY = 12  # unless the night is so small that the share would leave doubts unread
_EXACT = Verdict(
    label=Label.DUPLICATE, score=1.0, evidence=(Evidence("exact_duplicate", "the same text", 1.0),)
)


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
        self._models = models = settings.models
        self._judge, self._edition = load_judge(models.judge, tuned)
        self._progress = progress
        self._embedder = CachedEmbedder(models.embedder, cache, progress)
        self._nli = CachedNli(models.nli, cache, progress) if models.uses_nli else None

    @property
    def fingerprint(self) -> str:
        """Changes when every pair needs another look: another embedder, NLI model or judge."""
        return digest(self._embedder.name, self._nli.name if self._nli else "", self._edition)

    def examine(self, memories: Sequence[Memory], fresh: Collection[str]) -> Examination:
        """Judge the pairs of one scope, among the active `memories`, that hold a `fresh` id."""
        before = self._embedder.embedded
        try:
            pairs, related, candidates = self._first_look(memories, frozenset(fresh))
        except ModelUnavailable as error:
            return Examination(skipped=(f"near duplicates and conflicts: {error.message}",))
        links: tuple[Link, ...] = ()
        skipped: tuple[str, ...] = ()
        budget = min(self._models.nli_budget, max(candidates // _NLI_SHARE, _NLI_ANYWAY)) if self._nli else 0
        asked = doubtful(pairs, related)[:budget]
        if pairs:
            try:
                weighed = self._second_look(pairs, related, asked)
            except ModelUnavailable as error:
                skipped, asked = (f"a second look at doubtful pairs: {error.message}",), asked[:0]
                weighed = self._second_look(pairs, related, asked)
            worthy = np.flatnonzero(probability(weighed.related) >= MAYBE)
            links = tuple(decide(self._judge, weighed.take(worthy)))
        return Examination(
            links=links,
            skipped=skipped,
            candidates=candidates,
            embedded=self._embedder.embedded - before,
            nli_pairs=len(asked),
        )

    def classify(self, pairs: Sequence[tuple[str, str]]) -> list[Verdict]:
        """Label pairs of texts, of which the second is the later. Raises `ModelUnavailable`."""
        differing = list(dict.fromkeys((a, b) for a, b in pairs if exact_form(a) != exact_form(b)))
        verdicts = {}
        if differing:
            found = self.measure(differing)
            related = self._judge.related(found.signals)
            asked = np.flatnonzero((related >= HOPELESS) & (related < CERTAIN) & (self._nli is not None))
            links = decide(self._judge, self._second_look(found, related, asked))
            verdicts = {pair: link.verdict for pair, link in zip(differing, links, strict=True)}
        return [verdicts.get((a, b), _EXACT) for a, b in pairs]

    def measure(self, pairs: Sequence[tuple[str, str]]) -> Pairs:
        """The signals of pairs of texts, each pair by itself, the second text being the later."""
        return alone(pairs, self._embedder.vectors([text for pair in pairs for text in pair]))

    def _first_look(self, memories: Sequence[Memory], fresh: Collection[str]) -> tuple[Pairs, Odds, int]:
        """The pairs that the cheap signals do not rule out, their log-odds, and the number of candidates."""
        scopes = defaultdict(list)
        for memory in memories:
            scopes[memory.scope].append(memory)
        batches, odds, candidates = [], [np.zeros(0)], 0
        for scope in sorted({memory.scope for memory in memories if memory.id in fresh}):
            members, changed = distinct(scopes[scope], fresh)
            if len(members) < 2:
                continue
            shelf = Shelf(members, self._embedder.vectors([memory.text for memory in members]))
            a, b = shelf.candidates(changed, self._progress)
            candidates += len(a)
            for pairs in measured(shelf, a, b, self._judge.worthy, self._progress):
                related = self._judge.related(pairs.signals) + heading_odds(pairs)
                kept = np.flatnonzero(related >= HOPELESS)
                batches.append(pairs.take(kept))
                odds.append(related[kept])
        return Pairs.joined(batches), np.concatenate(odds), candidates

    def _second_look(self, pairs: Pairs, cheap: Odds, asked: np.typing.NDArray[np.intp]) -> Weighed:
        related, conflict = cheap.copy(), self._judge.conflict.log_odds(pairs.signals)
        if self._nli and len(asked):
            readings = self._nli.read([focus(*texts) for texts in pairs.take(asked).texts()])
            related[asked], conflict[asked] = self._judge.second_look.revise(
                self._nli.name, related[asked], conflict[asked], readings
            )
        return Weighed(pairs, related, conflict, related - cheap)
