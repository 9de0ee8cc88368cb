"""`library.tuning`: fit the judge to the operator's decisions, and take that back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from tempfile import TemporaryDirectory

from librarian.domain.errors import BadInput, Refused
from librarian.domain.ports import Progress, no_progress
from librarian.dream.tuning.trials import Trial
from librarian.services.context import Context
from librarian.services.tuning.in_use import tuning_in_use
from librarian.store.home.tunings import Filed, TuningFolder, write_tuning

Replay = Callable[[Path], Sequence[str]]
"""Replays the corpus with the tuning in this file, and gives what failed."""

# With fewer, a third of them held aside would show nothing.
LEAST_DECISIONS, LEAST_OF_EACH, LEAST_NEW = 20, 4, 10
_STRENGTHS = (1.0, 0.5)  # what fails replay is tried once more, at half strength


class TuneOutcome(StrEnum):
    ADOPTED = "adopted"
    WOULD_ADOPT = "would_adopt"  # a dry run
    TOO_FEW = "too_few"
    NO_BETTER = "no_better"
    FAILS_REPLAY = "fails_replay"


@dataclass(frozen=True, kw_only=True)
class TuneReport:
    outcome: TuneOutcome
    decisions: int
    rejections: int  # the decisions that said no to a pair
    new_decisions: int  # those that the tuning in force was not fitted on
    id: str | None = None
    against_untuned: Trial | None = None
    against_current: Trial | None = None  # the tuning in force, on the new decisions
    failures: tuple[str, ...] = ()  # of replay
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class PastTuning:
    id: str
    state: str  # in_force, replaced or rolled_back
    at: datetime | None  # these two are None if its file is damaged
    decisions: int | None


class Tunings:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._folder = TuningFolder(context.home)

    def tune(self, replay: Replay, *, dry_run: bool = False, progress: Progress = no_progress) -> TuneReport:
        """Refit, and adopt the result if it does better on decisions held aside and passes `replay`."""
        from librarian.dream.tuning.votes import compare_judges
        from librarian.services.tuning.decisions import gather_votes
        from librarian.services.tuning.refit import Refit

        current = tuning_in_use(self._context.home)
        votes = gather_votes(self._context)
        seen = current.tuning.last_change if current.tuning else 0
        known = {vote.decision for vote in votes if vote.change <= seen}
        new = [vote for vote in votes if vote.decision not in known]
        report = TuneReport(
            outcome=TuneOutcome.TOO_FEW,
            decisions=len({vote.decision for vote in votes}),
            rejections=len({vote.decision for vote in votes if not vote.yes}),
            new_decisions=len({vote.decision for vote in new}),
            warnings=current.warnings,
        )
        rarer = min(report.rejections, len({vote.decision for vote in votes if vote.yes}))
        if report.decisions < LEAST_DECISIONS or rarer < LEAST_OF_EACH or report.new_decisions < LEAST_NEW:
            return report

        with TemporaryDirectory(prefix="librarian-") as scratch:
            candidate = Path(scratch) / "tuning.json"
            refit = Refit(self._context, votes, candidate, progress)
            rival = refit.answers_with(current.path) if current.path else None
            for strength in _STRENGTHS:
                held_aside = refit.held_aside(strength)
                tried = replace(
                    report,
                    outcome=TuneOutcome.NO_BETTER,
                    against_untuned=compare_judges(votes, refit.untuned, held_aside),
                    against_current=compare_judges(new, rival, held_aside) if rival else None,
                    failures=(),
                )
                if not all(trial.better for trial in (tried.against_untuned, tried.against_current) if trial):
                    return report if report.failures else tried
                tuning = refit.fitted(votes, strength)
                write_tuning(tuning, candidate)
                if failures := tuple(replay(candidate)):
                    report = replace(tried, outcome=TuneOutcome.FAILS_REPLAY, failures=failures)
                elif dry_run:
                    return replace(tried, outcome=TuneOutcome.WOULD_ADOPT)
                else:
                    return replace(tried, outcome=TuneOutcome.ADOPTED, id=self._folder.adopt(tuning).id)
        return report

    def history(self) -> list[PastTuning]:
        """The latest first."""
        in_force = self._folder.in_force()
        return [_past(filed, in_force) for filed in self._folder.filed()]

    def rollback(self) -> PastTuning:
        """Withdraw the tuning in force. The one before it, if there is one, takes its place."""
        if (filed := self._folder.in_force()) is None:
            raise Refused("the judge is not tuned, so there is nothing to roll back")
        past = _past(filed, None)
        self._folder.roll_back(filed)
        return replace(past, state="rolled_back")


def _past(filed: Filed, in_force: Filed | None) -> PastTuning:
    state = "rolled_back" if filed.rolled_back else "in_force" if filed == in_force else "replaced"
    try:
        tuning = filed.read()
    except BadInput:
        return PastTuning(id=filed.id, state=state, at=None, decisions=None)
    return PastTuning(id=filed.id, state=state, at=tuning.at, decisions=tuning.decisions)
