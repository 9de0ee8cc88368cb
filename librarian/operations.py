"""What accepting a proposal does, as pure functions shared by the preview, the plan and the writer."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from graphlib import TopologicalSorter

from librarian.domain.errors import BadInput, Refused
from librarian.domain.memory import Memory, MemoryType, State
from librarian.domain.proposal import DRAFT, KEEP_BOTH, Action, Operation, Proposal
from librarian.domain.times import later_expiry, latest
from librarian.phrases import day, describe_state
from librarian.text.strings import counted

_DURABILITY = list(MemoryType)


def choose_operations(
    proposal: Proposal, keep: str | None = None, drop: Collection[str] = ()
) -> tuple[Operation, ...]:
    """The proposal's operations, after the operator has picked a survivor or left members out."""
    ids = [memory.id for memory in proposal.memories]
    if strangers := {*drop, keep} - {None, KEEP_BOTH, *ids}:
        named = strangers.pop()
        raise BadInput(f"{named} is not in {proposal.id}, which holds {', '.join(ids)}. Nothing was changed.")
    if proposal.action is Action.NOTICE and keep not in (None, KEEP_BOTH):
        raise Refused(
            f"{proposal.id} is a notice: neither memory can take the other's place. Nothing was changed.",
            hint="edit or archive the one that is wrong",
        )
    if keep == KEEP_BOTH or proposal.action is Action.NOTICE:
        return ()
    if proposal.action in (Action.ARCHIVE, Action.ADD):
        return tuple(op for op in proposal.operations if op.memory != keep and op.memory not in drop)

    keep = keep or proposal.keep
    staying = [id for id in ids if id not in drop]
    if len(staying) < 2:
        raise Refused(
            f"that would leave {proposal.id} with nothing to do. Nothing was changed.",
            hint=f"librarian reject {proposal.id}",
        )
    if keep is None or keep in drop:
        why = "nothing shows which memory is the later" if keep is None else f"{keep} is left out"
        raise Refused(
            f"{proposal.id} needs you to pick the memory to keep: {why}. Nothing was changed.",
            hint=f"librarian accept {proposal.id} --keep {'|'.join([*staying, KEEP_BOTH])}",
        )
    if keep != proposal.keep:
        action = Action.MERGE if proposal.action is Action.MERGE else Action.SUPERSEDE
        return tuple(Operation(action, id, keep) for id in staying if id != keep)
    steps = {op.memory: op for op in proposal.operations}
    return tuple(_around(op, drop, steps) for op in proposal.operations if op.memory not in drop)


def _around(op: Operation, drop: Collection[str], steps: dict[str, Operation]) -> Operation:
    """Close the gap that a dropped member leaves in a chain."""
    while op.into is not None and op.into in drop:
        after = steps[op.into]
        op = Operation(op.action if after.action is Action.MERGE else after.action, op.memory, after.into)
    return op


def apply_operations(
    memories: Iterable[Memory], operations: Sequence[Operation], now: datetime
) -> dict[str, Memory]:
    """Every memory that the operations name, as they leave it."""
    known = {memory.id: memory for memory in memories}
    changed: dict[str, Memory] = {}
    for op in _leaves_first(operations):
        loser = changed.get(op.memory) or known[op.memory]
        if op.action is Action.ADD:
            continue
        if op.into is None:
            changed[loser.id] = replace(loser, state=State.ARCHIVED)
            continue
        winner = changed.get(op.into) or known[op.into]
        if merged := op.action is Action.MERGE:
            since = now
            changed[winner.id] = _inherit(winner, loser)
        else:
            said = winner.created_at
            since = said if said and not (loser.created_at and loser.created_at > said) else now
            changed[winner.id] = replace(winner, valid_from=since, pinned=winner.pinned or loser.pinned)
        changed[loser.id] = replace(
            loser, state=State.SUPERSEDED, superseded_by=winner.id, merged=merged, deprecated_at=since
        )
    return changed


def _leaves_first(operations: Sequence[Operation]) -> list[Operation]:
    """A memory inherits before it is retired in its turn."""
    steps = {op.memory: op for op in operations}
    order: TopologicalSorter[str | None] = TopologicalSorter()
    for op in operations:
        order.add(op.into, op.memory)
    return [steps[id] for id in order.static_order() if id in steps]


def _inherit(survivor: Memory, copy: Memory) -> Memory:
    return replace(
        survivor,
        pinned=survivor.pinned or copy.pinned,
        tags=tuple(dict.fromkeys(survivor.tags + copy.tags)),
        type=max(survivor.type, copy.type, key=_DURABILITY.index),
        key=survivor.key or copy.key,
        confidence=max(survivor.confidence, copy.confidence),
        created_at=latest(survivor.created_at, copy.created_at),
        expires_at=later_expiry(survivor.expires_at, copy.expires_at),
        use_count=survivor.use_count + copy.use_count,
        last_used_at=latest(survivor.last_used_at, copy.last_used_at),
        idle_days=min(survivor.idle_days, copy.idle_days),
    )


def describe_operations(
    memories: Sequence[Memory], operations: Sequence[Operation], now: datetime
) -> list[str]:
    """Exactly what the operations will do, one plain sentence for each memory."""
    after = apply_operations(memories, operations, now)
    retired, kept = [], []
    for old in memories:
        new = after.get(old.id, old)
        if old.id == DRAFT:
            kept.append(f"A new {old.type} is added to {old.scope}." if operations else "Nothing is added.")
        elif new.state is not State.ACTIVE:
            retired.append(f"{old.id} is {describe_state(new)}.")
        else:
            gains = ", ".join(_gains(old, new))
            kept.append(f"{old.id} stays{' and gains ' + gains if gains else ' as it is'}.")
    return retired + kept


def _gains(old: Memory, new: Memory) -> Iterable[str]:
    if new.pinned and not old.pinned:
        yield "the pin"
    if new.use_count > old.use_count:
        yield counted(new.use_count - old.use_count, "use")
    if tags := [tag for tag in new.tags if tag not in old.tags]:
        yield " ".join(f"#{tag}" for tag in tags)
    if new.type is not old.type:
        yield f"the type {new.type}"
    if new.created_at and new.created_at != old.created_at:
        yield f"the date {day(new.created_at)}"
    if new.expires_at != old.expires_at:
        yield f"the expiry {day(new.expires_at)}" if new.expires_at else "a life without expiry"
