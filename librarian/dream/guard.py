"""Holds back the automatic changes that might cost something. They go to the queue instead."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

from librarian.domain.change import Reason
from librarian.domain.pairs import Evidence
from librarian.domain.plan import Filing, Plan, Snapshot
from librarian.domain.proposal import Operation, archiving
from librarian.domain.recalled import Probe
from librarian.dream.priority import ranked
from librarian.dream.proposals.decay import faded
from librarian.phrases import describe_loss

Losses = Callable[[Sequence[Operation]], Sequence[Probe]]
"""The probes that would lose their answers to these operations."""

MOST_OF_A_SCOPE = 0.2
_TOGETHER = "fading together"


def guarded(plan: Plan, snapshot: Snapshot, losses: Losses, *, confirmed: bool = False) -> Plan:
    """Only fading can cost a probe its answer: a merged text stays, and an expired one is served no more."""
    decays = [change for change in plan.automatic if change.reason is Reason.FADED]
    if not decays:
        return plan
    reasons: dict[str, list[Evidence]] = {change.memories[0].id: [] for change in decays}
    for probe in losses([operation for change in plan.automatic for operation in change.operations]):
        if probe.memory in reasons:
            reasons[probe.memory].append(Evidence("probe", describe_loss(probe), -2.0))

    merged = {op.memory for change in plan.automatic for op in change.operations if op.into}
    held = Counter(memory.scope for memory in snapshot.memories if memory.id not in merged)
    going = Counter(change.memories[0].scope for change in decays if not reasons[change.memories[0].id])
    filings = []
    for memory in (change.memories[0] for change in decays):
        if reasons[memory.id]:
            filings.append(Filing(ranked(archiving(memory, *reasons[memory.id], faded(memory)))))
        elif not confirmed and going[memory.scope] > MOST_OF_A_SCOPE * held[memory.scope]:
            share = f"{going[memory.scope]:,} of the {held[memory.scope]:,} in {memory.scope}"
            many = Evidence(
                "much_of_a_scope", f"over a fifth of a scope would go in one night: {share}", -1.0
            )
            filings.append(Filing(ranked(replace(archiving(memory, faded(memory), many), group=_TOGETHER))))
    asked = {filing.proposal.memories[0].id for filing in filings}
    return replace(
        plan,
        automatic=[
            c for c in plan.automatic if c.reason is not Reason.FADED or c.memories[0].id not in asked
        ],
        filings=[*plan.filings, *filings],
    )
