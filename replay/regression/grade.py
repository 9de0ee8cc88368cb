"""Compares what a run of nights did with what the corpus says it should have done."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from replay.regression.corpus import Case, statements
from replay.regression.days import Decisions, Proposed


@dataclass(frozen=True)
class Grade:
    precision: float
    recall: float
    support: int
    wrong: tuple[str, ...] = ()
    missed: tuple[str, ...] = ()

    @classmethod
    def of(cls, made: int, wrong: Sequence[str], support: int, missed: Sequence[str]) -> "Grade":
        """With nothing made, or nothing to find, the share is 1."""
        precision = (made - len(wrong)) / made if made else 1.0
        recall = (support - len(missed)) / support if support else 1.0
        return cls(precision, recall, support, tuple(wrong), tuple(missed))


def grade(cases: Sequence[Case], decided: Decisions) -> dict[str, Grade]:
    grader = _Grader(cases, decided)
    return {
        "exact": grader.exact(),
        "decay": grader.decay(),
        **{label: grader.queued(label) for label in ("duplicate", "update", "contested")},
        "substitution": grader.substitutions(),
        "lookalike": grader.lookalikes(),
        "rejection": grader.rejections(),
    }


class _Grader:
    def __init__(self, cases: Sequence[Case], decided: Decisions) -> None:
        self._cases, self._decided = cases, decided
        self._statements = statements(cases)
        self._copies = [ids for case in cases for ids in case.copies]
        # Whichever copy survives stands for the last one said, so that A, B, A again reads B → A.
        self._last_copy = {id: ids[-1] for ids in self._copies for id in ids}
        self._queue = [
            replace(p, memories=self._distinct(p.memories), keep=self._last_copy.get(p.keep, p.keep))
            for p in sorted(decided.queue)
        ]

    def exact(self) -> Grade:
        """Each set of copies must end as one active memory, and nothing else may merge unasked."""
        merges = [ids for _, ids in sorted(self._decided.merged)]
        wrong = [ids for ids in merges if not any(set(ids) <= set(copies) for copies in self._copies)]
        missed = [ids for ids in self._copies if len(self._decided.active.intersection(ids)) != 1]
        return self._tally(len(merges), wrong, len(self._copies), missed)

    def decay(self) -> Grade:
        """A memory archived a night early or late is both wrong and missed.

        A proposal, even a mistaken one, rightly keeps a memory from fading: then its day is not graded.
        """
        fades = {id: memory.fades for id, memory in self._statements.items() if memory.fades}
        pairs = [(day, proposal) for day, proposal in self._decided.filed if proposal.label != "archive"]
        held = {id for day, p in pairs for id in p.memories if id in fades and day <= fades[id]}
        due = {(day, id) for id, day in fades.items() if id not in held}
        faded = {(day, id) for day, id in self._decided.faded if id not in held or day <= fades[id]}
        wrong, missed = ([[id] for _, id in sorted(some)] for some in (faded - due, due - faded))
        return self._tally(len(faded), wrong, len(due), missed)

    def queued(self, label: str) -> Grade:
        """Precision counts proposals; recall counts steps, so a chain of three has two to find."""
        gold = self._labelled(label)
        made = [proposal for proposal in self._queue if proposal.label == label]
        right = [proposal for proposal in made if any(self._answers(proposal, case) for case in gold)]
        steps = [step for case in gold for step in pairwise(self._in_order(case))]
        missed = [step for step in steps if not any(set(step) <= set(p.memories) for p in right)]
        return self._tally(len(made), [p.memories for p in made if p not in right], len(steps), missed)

    def substitutions(self) -> Grade:
        """The updates of one event must share a group, and that group must hold nothing else."""
        gold = [case for case in self._cases if case.event]
        events = {id: case.event for case in gold for id in case.ids}
        scopes = {id: case.scope for case in self._cases for id in case.ids}
        groups = defaultdict(list)
        for proposal in self._queue:
            if proposal.group:
                groups[scopes[proposal.memories[0]], proposal.group].append(proposal.memories)
        shared = [group for group in groups.values() if len(group) > 1]
        right = []
        for group in shared:
            causes = {events.get(id) for ids in group for id in ids}
            if len(causes) == 1 and None not in causes:
                right += group
        made = [ids for group in shared for ids in group]
        missed = [case.ids for case in gold if case.ids not in right]
        return self._tally(len(made), [ids for ids in made if ids not in right], len(gold), missed)

    def lookalikes(self) -> Grade:
        """Of the cases with several memories, the conditional and unrelated ones alone must be left alone."""
        joined = [ids for _, ids in self._decided.merged] + [p.memories for p in self._queue]
        alone = [
            case.ids
            for case in self._labelled("conditional", "unrelated", "duplicate", "update", "contested")
            if not any(_holds_a_pair(ids, self._in_order(case)) for ids in joined)
        ]
        gold = [case.ids for case in self._labelled("conditional", "unrelated")]
        wrong, missed = [ids for ids in alone if ids not in gold], [ids for ids in gold if ids not in alone]
        return self._tally(len(alone), wrong, len(gold), missed)

    def rejections(self) -> Grade:
        """A rejected pair must stay away, even when one of its texts is said again."""
        gold = self._labelled("rejection")
        rejected = [
            c for c in gold if any(_holds_a_pair(p.memories, c.ids) for _, p in self._decided.rejected)
        ]
        returned = [
            case
            for case in rejected
            if any(
                case.rejected and day >= case.rejected and _holds_a_pair(proposal.memories, case.ids)
                for day, proposal in self._decided.filed
            )
        ]
        missed = [case.ids for case in gold if case in returned or case not in rejected]
        return self._tally(len(rejected), [case.ids for case in returned], len(gold), missed)

    def _answers(self, proposal: Proposed, case: Case) -> bool:
        """It stays inside the case, and keeps the later or the fuller memory where there is one."""
        held = [id for id in case.ids if id in proposal.memories]
        directed = case.label == "update" or case.kind == "contains"
        return len(held) == len(proposal.memories) and (not directed or proposal.keep == held[-1])

    def _labelled(self, *labels: str) -> list[Case]:
        return [case for case in self._cases if case.label in labels]

    def _distinct(self, ids: Iterable[str]) -> tuple[str, ...]:
        return tuple(sorted({self._last_copy.get(id, id) for id in ids}))

    def _in_order(self, case: Case) -> list[str]:
        return [id for id in case.ids if self._last_copy.get(id, id) == id]

    def _tally(
        self, made: int, wrong: Sequence[Sequence[str]], support: int, missed: Sequence[Sequence[str]]
    ) -> Grade:
        return Grade.of(made, list(map(self._quoted, wrong)), support, list(map(self._quoted, missed)))

    def _quoted(self, ids: Sequence[str]) -> str:
        return " | ".join(self._statements[id].text for id in ids)


def _holds_a_pair(ids: Iterable[str], among: Iterable[str]) -> bool:
    return len(set(ids).intersection(among)) > 1
