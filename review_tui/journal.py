"""What the operator has done this morning, so that each step can be undone and the whole summed up."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from librarian.library import Outcome


@dataclass(frozen=True, kw_only=True)
class Step:
    """One key's worth. A skip has neither changes nor a snooze."""

    verb: str  # in the past tense, as the summary counts it
    what: str
    changes: tuple[str, ...] = ()
    proposal: str | None = None  # where the cursor goes back to
    snooze_was: datetime | None = None  # set by snoozing and waking: when the proposal was due before


def change_ids(outcome: Outcome) -> tuple[str, ...]:
    return tuple(str(change.id) for change in outcome.changes)


class Journal:
    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.standing: list[Step] = []  # their undoing was refused

    def skipped(self) -> set[str]:
        return {step.what for step in self.steps if step.verb == "skipped"}

    def tally(self) -> str:
        """Such as "12 accepted, 3 rejected". A skip decides nothing, so it is not counted."""
        counts: Counter[str] = Counter()
        for step in (*self.steps, *self.standing):
            if step.verb != "skipped":
                counts[step.verb] += len(step.changes) or 1
        return ", ".join(f"{count:,} {verb}" for verb, count in counts.most_common())
