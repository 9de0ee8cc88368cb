"""Finds and judges the pairs that involve a new or edited memory."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from librarian.domain.errors import ModelUnavailable
from librarian.domain.memory import Memory
from librarian.domain.pairs import Evidence, Label, Link, Verdict
from librarian.domain.ports import ModelCache, Progress, no_progress
from librarian.dream.file_rules import for_each_copy
from librarian.dream.pairs.candidates import Shelf, distinct
from librarian.dream.pairs.lines import Lines
from librarian.dream.pairs.measure import Batch, alone, batches_of, measure
from librarian.dream.pairs.nearest import Space
from librarian.dream.pairs.notes import among_notes, note_candidates
from librarian.dream.pairs.roles import by_roles
from librarian.dream.pairs.term_index import Rows
from librarian.judge.compare.focus import focus
from librarian.judge.forest import probability
from librarian.judge.lines import line_links
from librarian.judge.model import Judge, load_judge
from librarian.judge.odds import HOPELESS, Weighed, doubtful, in_doubt, weigh
from librarian.judge.pairs import Pairs
from librarian.judge.rules import ruled_odds
from librarian.judge.text.statement import reader
from librarian.judge.text.stems import STEMMER
from librarian.judge.verdicts import MAYBE, decide
from librarian.nlp.centred import CentredEmbedder
from librarian.nlp.embedder import DEFAULT_EMBEDDER
from librarian.nlp.nli import CachedNli
from librarian.nlp.workers import ALONE, Crew
from librarian.text.strings import digest, exact_form

if TYPE_CHECKING:
    from librarian.settings import Settings

Scope = tuple[list[Memory], list[int]]
"""A scope's distinct memories, and the places of the fresh ones."""

_NLI_SHARE = 6  # at most one candidate in this many is read by the NLI model
_NLI_ANYWAY = 12  # unless the night is so small that the share would leave doubts unread
_DECIDED_AT_ONCE = 2_048
_OR_OFF = 'to do without it, set models.nli = "off"'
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

    def __add__(self, other: "Examination") -> "Examination":
        return Examination(**{f.name: getattr(self, f.name) + getattr(other, f.name) for f in fields(self)})


class Examiner:
    """Loads a model only when the cache lacks an answer that it needs."""

    def __init__(
        self,
        settings: "Settings | None",
        cache: ModelCache,
        *,
        tuned: Path | None = None,
        progress: Progress = no_progress,
        embeds_all: bool = True,
    ) -> None:
        """With no `settings`, it has the shipped embedder and judge, and no NLI model.

        Lines of files are judged without vectors. `embeds_all` makes theirs all the same, for recall.
        """
        self._embeds_all = embeds_all
        models = settings.models if settings else None
        self._judge, self._edition = load_judge(models.judge if models else None, tuned)
        self._progress = progress
        self._embedder = CentredEmbedder(models.embedder if models else DEFAULT_EMBEDDER, cache, progress)
        self._nli = CachedNli(models.nli, cache, progress) if models and models.uses_nli else None
        self._nli_budget = models.nli_budget if models else 0

    @property
    def fingerprint(self) -> str:
        """Changes when every pair needs another look: another embedder, NLI model, judge or stemmer."""
        return digest(self._embedder.name, self._nli.name if self._nli else "", self._edition, STEMMER)

    def examine(
        self,
        memories: Sequence[Memory],
        fresh: Collection[str],
        executor: Executor | None = None,
        spent: int = 0,
    ) -> Examination:
        """Judge the pairs of one scope, among the active `memories`, that hold a `fresh` id.

        An `executor` changes where the work is done, and nothing about the result. `spent` is how much of
        the night's NLI budget has gone.
        """
        fresh, scopes = frozenset(fresh), defaultdict(list)
        for memory in memories:
            if not (memory.tracking and memory.tracking.is_detail):
                scopes[memory.scope].append(memory)
        touched = [scopes[scope] for scope in sorted({m.scope for m in memories if m.id in fresh})]
        notes = self._examine_notes(touched, fresh, Crew(executor), spent)
        by_id = {memory.id: memory for members in touched for memory in members}
        links, candidates = list(for_each_copy(notes.links, by_id)), notes.candidates
        for lines in map(Lines, touched):
            for pairs in lines.measured(fresh, self._progress):
                links += line_links(self._judge, pairs)
            candidates += lines.candidates
        standing = (by_roles(link, by_id[link.loser], by_id[link.winner]) for link in links)
        return replace(notes, links=tuple(filter(None, standing)), candidates=candidates)

    def _examine_notes(
        self, scopes: Sequence[Sequence[Memory]], fresh: Collection[str], crew: Crew, spent: int
    ) -> Examination:
        before, judge = self._embedder.embedded, crew.share(self._judge)
        try:
            weighed, candidates = self._first_look(scopes, fresh, crew, judge)
            lines = [m.text for members in scopes for m in members if m.tracking and m.id in fresh]
            if self._embeds_all and lines:
                self._embedder.vectors(lines, crew)
        except ModelUnavailable as error:
            return Examination(skipped=(f"near duplicates and conflicts: {error.message}",))
        left = self._nli_budget - spent if self._nli else 0
        asked = doubtful(weighed)[: min(left, max(candidates // _NLI_SHARE, _NLI_ANYWAY))]
        skipped: tuple[str, ...] = ()
        try:
            weighed = self._second_look(weighed, asked, crew)
        except ModelUnavailable as error:
            skipped = (f"a second look at doubtful pairs: {error.message}; {_OR_OFF}",)
        worthy = np.flatnonzero(probability(weighed.related) >= MAYBE)
        starts = range(0, len(worthy), _DECIDED_AT_ONCE)
        batches = (weighed.take(worthy[start : start + _DECIDED_AT_ONCE]) for start in starts)
        return Examination(
            links=tuple(link for links in crew.map(_links, batches, judge) for link in links),
            skipped=skipped,
            candidates=candidates,
            embedded=self._embedder.embedded - before,
            nli_pairs=0 if skipped else len(asked),
        )

    def classify(self, pairs: Sequence[tuple[str, str]]) -> list[Verdict]:
        """Label pairs of texts, of which the second is the later. Raises `ModelUnavailable`."""
        differing = list(dict.fromkeys((a, b) for a, b in pairs if exact_form(a) != exact_form(b)))
        weighed = weigh(self._judge, self.measure(differing))
        weighed = self._second_look(weighed, np.flatnonzero(in_doubt(weighed)))
        verdicts = {pair: k.verdict for pair, k in zip(differing, decide(self._judge, weighed), strict=True)}
        return [verdicts.get((a, b), _EXACT) for a, b in pairs]

    def measure(self, pairs: Sequence[tuple[str, str]]) -> Pairs:
        """The signals of pairs of texts, each pair by itself, the second text being the later."""
        return alone(pairs, self._embedder.vectors([text for pair in pairs for text in pair]))

    def _first_look(
        self, scopes: Sequence[Sequence[Memory]], fresh: Collection[str], crew: Crew, judge: object
    ) -> tuple[Weighed, int]:
        """The pairs that the cheap signals do not rule out, and the number of candidates."""
        shelves = [distinct(among_notes(members), fresh) for members in scopes]
        shelves = [(members, changed) for members, changed in shelves if len(members) > 1 and changed]
        if not shelves:
            return Weighed.joined([]), 0
        batches: list[Weighed] = []
        candidates = 0
        for shelf, a, b in self._candidates(shelves, crew):
            candidates += len(a)
            batches += hopeful(judge, shelf, a, b, self._progress)
        return Weighed.joined(batches), candidates

    def _candidates(self, scopes: Sequence[Scope], crew: Crew) -> Iterator[tuple[Shelf, Rows, Rows]]:
        # Every scope's at once, since one small scope would leave most of a cluster's workers idle.
        vectors = self._embedder.vectors([memory.text for members, _ in scopes for memory in members], crew)
        for members, changed in scopes:
            shelf, vectors = Shelf(members, vectors[: len(members)], crew), vectors[len(members) :]
            yield shelf, *note_candidates(shelf, changed, self._progress)

    def _second_look(self, weighed: Weighed, asked: NDArray[np.intp], crew: Crew = ALONE) -> Weighed:
        if not self._nli or not len(asked):
            return weighed
        pairs = weighed.pairs.take(asked)
        readings = self._nli.read([focus(*texts) for texts in pairs.texts()], crew)
        ruled = ruled_odds(pairs)  # what a rule has settled, the NLI model cannot change
        related, conflict = weighed.related.copy(), weighed.conflict.copy()
        related[asked], conflict[asked] = self._judge.second_look.revise(
            self._nli.name, pairs, (related[asked] - ruled, conflict[asked]), readings
        )
        related[asked] += ruled
        return Weighed(weighed.pairs, related, conflict, related - weighed.related)


def _links(judge: Judge, weighed: Weighed) -> list[Link]:
    return list(decide(judge, weighed))


def hopeful(judge: object, shelf: Shelf, a: Rows, b: Rows, progress: Progress) -> Iterator[Weighed]:
    """Those of the pairs that the cheap signals do not rule out. The shelf's crew has shared `judge`."""
    if not (batches := batches_of(shelf, a, b)):
        return
    weigher, done = shelf.crew.share(_Weigher(shelf)), 0
    results = shelf.crew.map(_Weigher.weigh, batches, weigher, shelf.shared_space, judge)
    for (rows, _), weighed in zip(batches, results, strict=True):
        done += len(rows)
        if len(batches) > 1:
            progress("judging", done, len(a))
        if weighed.pairs:
            yield weighed


class _Weigher:
    """Weighs a shelf's pairs, and parses each text only once. Each worker has its own."""

    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf
        self._read = reader()

    def weigh(self, space: Space, judge: Judge, batch: Batch) -> Weighed:
        weighed = weigh(judge, measure(self._shelf.join(space), batch, judge.worthy, self._read))
        return weighed.take(np.flatnonzero(weighed.related >= HOPELESS))
