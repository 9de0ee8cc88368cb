"""How much of a store would mislead an agent or waste its context, as one number and its parts."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from librarian.domain.change import ChangeAction
from librarian.domain.pairs import Tier
from librarian.domain.plan import Plan, Snapshot, Waiting
from librarian.domain.proposal import Action
from librarian.dream.proposals.edits import EditPlan

STALE_BELOW = 0.35  # strength: well on the way to being archived

# For each part: the most points that it can cost, and the share of active memories at which it does.
_SCALES = {
    "disproved": (40, 0.1),
    "conflicts": (40, 0.25),
    "harmful": (25, 0.1),
    "duplicates": (20, 0.25),
    "stale": (15, 0.5),
}


@dataclass(frozen=True, kw_only=True)
class Part:
    name: str
    memories: int  # of "disproved", also the lines that are no memory
    cost: float  # points off the score
    most: int


def assess(
    snapshot: Snapshot, plan: Plan, edits: EditPlan, harmful: Collection[str], *, carried_out: bool
) -> tuple[int, list[Part]]:
    """The plan shows what the queue does not yet. Once it is `carried_out`, what it retired is gone."""
    unasked = {op.memory: change.action for change in plan.automatic for op in change.operations}
    active = {m.id: m for m in snapshot.memories if not (carried_out and m.id in unasked)}
    replaced = {id for filing in plan.filings for id in filing.replaces}.union(plan.withdrawn)
    rescored = {proposal.id: Waiting.of(proposal) for proposal in plan.rescored}
    waiting = [rescored.get(p.id, p) for p in snapshot.pending if p.id not in replaced]
    waiting += [Waiting.of(filing.proposal) for filing in plan.filings]
    waiting = [proposal for proposal in waiting if proposal.tier is Tier.LIKELY]
    flawed = [(flaw, memory) for flaw, memory in edits.waiting if flaw.sure and not flaw.only_advice]
    other_lines = {f"{flaw.source}:{flaw.line}" for flaw, memory in flawed if memory is None}
    counting = active.keys() | other_lines
    found = {
        "disproved": other_lines | {memory for _, memory in flawed if memory},
        "conflicts": _retired(waiting, Action.SUPERSEDE, Action.RESOLVE),
        "harmful": set(harmful),
        "duplicates": _retired(waiting, Action.MERGE)
        | {id for id in unasked if unasked[id] is ChangeAction.MERGE},
        "stale": _retired(waiting, Action.ARCHIVE)
        | {m.id for m in active.values() if m.strength < STALE_BELOW},
    }
    parts, counted = [], set[str]()
    for name, (most, at_share) in _SCALES.items():
        own = (found[name] & counting) - counted  # a memory counts once, for its worst fault
        counted |= own
        cost = most * min(1, len(own) / max(1, len(counting)) / at_share)
        parts.append(Part(name=name, memories=len(own), cost=round(cost, 1), most=most))
    score = max(0, round(100 - sum(part.cost for part in parts)))
    return (min(score, 99) if counted else score), parts


def _retired(proposals: Iterable[Waiting], *actions: Action) -> set[str]:
    """Of a contested set, all but one will go."""
    retired = set()
    for proposal in (proposal for proposal in proposals if proposal.action in actions):
        staying = proposal.members[0] if proposal.action is Action.RESOLVE else proposal.keep
        retired |= set(proposal.members) - {staying}
    return retired
