"""Fits a tuning three times over, so that each decision is tried on a judge that was fitted without it."""

from collections.abc import Sequence
from pathlib import Path

from librarian.domain.ports import Progress
from librarian.dream.adjusting import adjust, take_sample
from librarian.dream.examiner import Examiner
from librarian.dream.trials import Trial, compare_judges
from librarian.dream.votes import Answer, Vote, answers, dealt
from librarian.library.context import Context
from librarian.store.cache import StoredCache
from librarian.store.tunings import Tuning, write_tuning

_PARTS = 3


class Refit:
    """`scratch` is a file that it may write."""

    def __init__(self, context: Context, votes: Sequence[Vote], scratch: Path, progress: Progress) -> None:
        self._context, self._votes, self._progress = context, votes, progress
        self._cache = StoredCache(context.database)
        self._parts = dealt(votes, _PARTS)
        self._sample = take_sample(votes, context.settings.models, self._cache, progress)
        self._untuned = self._answers(None, self._parts)
        self._held_aside: dict[Vote, Answer] = {}
        for done, part in enumerate(self._parts):
            progress("trying it on decisions held aside", done, _PARTS)
            rest = [vote for other in self._parts if other is not part for vote in other]
            write_tuning(self.fitted(rest), scratch)
            self._held_aside |= self._answers(scratch, [part])

    def fitted(self, votes: Sequence[Vote]) -> Tuning:
        bias, weights = adjust(self._sample, votes, self._untuned)
        return Tuning(
            at=self._context.now(),
            decisions=len({vote.decision for vote in votes}),
            last_change=max(vote.change for vote in votes),
            bias=bias,
            weights=weights,
        )

    def against_untuned(self) -> Trial:
        return compare_judges(self._votes, self._untuned, self._held_aside)

    def against(self, tuned: Path, votes: Sequence[Vote]) -> Trial:
        return compare_judges(votes, self._answers(tuned, self._parts), self._held_aside)

    def _answers(self, tuned: Path | None, parts: Sequence[Sequence[Vote]]) -> dict[Vote, Answer]:
        """Part by part, so that every judge has the same allowance of second looks."""
        examiner = Examiner(self._context.settings, self._cache, tuned=tuned, progress=self._progress)
        return {vote: answer for part in parts for vote, answer in answers(examiner, part).items()}
