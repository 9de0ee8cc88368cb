"""Fits a tuning three times over, so that each decision is tried on a judge that was fitted without it."""

from collections.abc import Sequence
from pathlib import Path

from librarian.domain.ports import Progress
from librarian.dream.pairs.examiner import Examiner
from librarian.dream.tuning.fit_weights import adjust, take_sample
from librarian.dream.tuning.votes import Answer, Vote, answers, dealt
from librarian.services.context import Context
from librarian.store.db.model_cache import StoredCache
from librarian.store.home.tunings import Tuning, write_tuning

_PARTS = 3


class Refit:
    """`scratch` is a file that it may write."""

    def __init__(self, context: Context, votes: Sequence[Vote], scratch: Path, progress: Progress) -> None:
        self._context, self._progress = context, progress
        self._cache = StoredCache(context.database)
        self._parts = dealt(votes, _PARTS)
        self._sample = take_sample(votes, context.settings.models, self._cache, progress)
        self.untuned = self.answers_with(None)
        self._scratch = scratch

    def fitted(self, votes: Sequence[Vote], strength: float) -> Tuning:
        bias, weights = adjust(self._sample, votes, self.untuned)
        return Tuning(
            at=self._context.now(),
            decisions=len({vote.decision for vote in votes}),
            last_change=max(vote.change for vote in votes),
            bias=strength * bias,
            weights={name: strength * weight for name, weight in weights.items()},
        )

    def held_aside(self, strength: float) -> dict[Vote, Answer]:
        found: dict[Vote, Answer] = {}
        for done, part in enumerate(self._parts):
            self._progress("trying it on decisions held aside", done, _PARTS)
            rest = [vote for other in self._parts if other is not part for vote in other]
            write_tuning(self.fitted(rest, strength), self._scratch)
            found |= answers(self._examiner(self._scratch), part)
        return found

    def answers_with(self, tuned: Path | None) -> dict[Vote, Answer]:
        """Part by part, so that every judge has the same allowance of second looks."""
        examiner = self._examiner(tuned)
        return {vote: answer for part in self._parts for vote, answer in answers(examiner, part).items()}

    def _examiner(self, tuned: Path | None) -> Examiner:
        return Examiner(self._context.settings, self._cache, tuned=tuned, progress=self._progress)
