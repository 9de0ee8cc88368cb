"""Scores a queue, or a list of labels, against gold. Pure: ids and labels in, counts out.

Gold pairs that repeat or contradict each other join memories into groups. A proposal is right if all its
memories are in one group, unscored if they would be with the unsure pairs counted in, and otherwise wrong.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, fields
from typing import NamedTuple

LABELS = ("exact", "duplicate", "update", "contested", "conditional", "unrelated", "unsure")
SAME = frozenset({"exact", "duplicate"})
RELATED = SAME | {"update", "contested"}
_CONFLICTS = frozenset({"update", "contested"})


class GoldPair(NamedTuple):
    old: str
    new: str
    label: str
    kind: str | None = None


class Queued(NamedTuple):
    """A proposal, in the ids of the gold. `keep` is None for a contested one."""

    label: str
    memories: tuple[str, ...]
    keep: str | None


class Groups:
    """Which memories the gold pairs with these labels join, directly or through others."""

    def __init__(self, gold: Iterable[GoldPair], labels: Collection[str]) -> None:
        self._groups: dict[str, set[str]] = {}
        for pair in gold:
            if pair.label in labels:
                joined = {pair.old, pair.new} | self.of(pair.old) | self.of(pair.new)
                self._groups.update(dict.fromkeys(joined, joined))

    def of(self, memory: str) -> set[str]:
        """The members of its group, or none if no pair names it."""
        return self._groups.get(memory, set())

    def join(self, first: str, *others: str) -> bool:
        return all(other == first or other in self.of(first) for other in others)


class Gold:
    """The groups that say the same, those that are related, and those that perhaps are."""

    def __init__(self, pairs: Sequence[GoldPair]) -> None:
        self.same = Groups(pairs, SAME)
        self.related = Groups(pairs, RELATED)
        self.perhaps = Groups(pairs, RELATED | {"unsure"})


@dataclass(frozen=True, kw_only=True)
class QueueScore:
    """Scores of several stores add up with `+`."""

    right: int = 0
    unscored: int = 0
    stale: int = 0
    called_conflicts: int = 0
    wrong: tuple[Queued, ...] = ()
    backwards: tuple[Queued, ...] = ()
    missed: tuple[GoldPair, ...] = ()  # one update for each stale memory that was not found

    def __add__(self, other: "QueueScore") -> "QueueScore":
        return QueueScore(**{f.name: getattr(self, f.name) + getattr(other, f.name) for f in fields(self)})

    @property
    def found(self) -> int:
        return self.stale - len(self.missed)

    def figures(self) -> dict[str, float | None]:
        """The counts and the shares. A share of nothing is None."""
        return {
            "stale": self.stale,
            "found": self.found,
            "right": self.right,
            "wrong": len(self.wrong),
            "unscored": self.unscored,
            "backwards": len(self.backwards),
            "recall": share(self.found, self.stale),
            "precision": share(self.right, self.right + len(self.wrong)),
            "called_conflicts": share(self.called_conflicts, self.found),
        }


def score_queue(queue: Sequence[Queued], gold: Sequence[GoldPair]) -> QueueScore:
    groups = Gold(gold)
    updates = [pair for pair in gold if pair.label == "update"]
    stale = {pair.old: pair for pair in reversed(updates)}
    found, conflicts = set(), set()
    for proposal in queue:
        winners = proposal.memories if proposal.keep is None else (proposal.keep,)
        for memory in stale.keys() & proposal.memories:
            if any(winner != memory and groups.related.join(winner, memory) for winner in winners):
                found.add(memory)
                if proposal.label in _CONFLICTS:
                    conflicts.add(memory)
    replaced = {(pair.old, pair.new) for pair in updates}
    right = sum(groups.related.join(*proposal.memories) for proposal in queue)
    wrong = tuple(proposal for proposal in queue if not groups.perhaps.join(*proposal.memories))
    return QueueScore(
        right=right,
        unscored=len(queue) - right - len(wrong),
        stale=len(stale),
        called_conflicts=len(conflicts),
        wrong=wrong,
        backwards=tuple(p for p in queue if any((p.keep, other) in replaced for other in p.memories)),
        missed=tuple(pair for old, pair in sorted(stale.items()) if old not in found),
    )


def score_labels(gold: Sequence[str], given: Sequence[str]) -> dict[str, dict[str, float | None]]:
    """Precision, recall and support for each label that either list holds."""
    agreed = [label for label, answer in zip(gold, given, strict=True) if label == answer]
    return {
        label: {
            "precision": share(agreed.count(label), given.count(label)),
            "recall": share(agreed.count(label), gold.count(label)),
            "support": gold.count(label),
        }
        for label in sorted({*gold, *given})
    }


def share(part: int, whole: int) -> float | None:
    return round(part / whole, 4) if whole else None
