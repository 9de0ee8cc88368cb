"""What becomes of the memories that have expired or faded."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime

from librarian.domain.change import ChangeAction, Reason
from librarian.domain.memory import ARCHIVE_BELOW, Memory
from librarian.domain.pairs import Evidence
from librarian.domain.plan import Automatic, Filing, Snapshot
from librarian.domain.proposal import Action, Operation, archiving, archiving_together, refusal
from librarian.domain.times import iso
from librarian.dream.order import said_order
from librarian.dream.priority import ranked
from librarian.text.strings import counted, exact_digest


def plan_expiry(
    snapshot: Snapshot, now: datetime, *, ask: bool
) -> tuple[Snapshot, list[Automatic], list[Filing]]:
    """A pin, a line of a file and one whose archiving was rolled back are asked about, and not taken.

    The snapshot comes back without the expired: what is served no more must not merge, or outdate anything.
    """
    expired = [memory for memory in snapshot.memories if memory.has_expired(now)]
    asked = {id for waiting in snapshot.pending if waiting.action is Action.ARCHIVE for id in waiting.members}
    decays, questions = [], []
    for memory in sorted(expired, key=said_order):
        why = Evidence("expired", f"it expired at {iso(memory.expires_at or now)}", 3.0)
        question = archiving_together([memory], "expired", [why])
        if not (ask or memory.pinned or memory.tracking or memory.id in snapshot.held_from_decay):
            decays.append(Automatic(ChangeAction.DECAY, Reason.EXPIRED, (memory,), question.operations))
        elif memory.id not in asked and not was_kept(memory, snapshot):
            questions.append(Filing(ranked(question)))
    living = [memory for memory in snapshot.memories if not memory.has_expired(now)]
    return replace(snapshot, memories=living), decays, questions


def plan_fading(
    idle: Iterable[Memory], snapshot: Snapshot, *, ask: bool
) -> tuple[list[Automatic], list[Filing]]:
    """`idle` are the faded memories that no proposal waits on."""
    decays, questions = [], []
    for memory in sorted((memory for memory in idle if not was_kept(memory, snapshot)), key=said_order):
        if ask or memory.id in snapshot.held_from_decay:
            questions.append(Filing(ranked(archiving(memory, faded(memory)))))
        else:
            archive = (Operation(Action.ARCHIVE, memory.id),)
            decays.append(Automatic(ChangeAction.DECAY, Reason.FADED, (memory,), archive))
    return decays, questions


def faded(memory: Memory) -> Evidence:
    detail = f"its strength is below {ARCHIVE_BELOW} after {counted(memory.idle_days, 'active day')} unused"
    return Evidence("faded", detail, 1.0)


def was_kept(memory: Memory, snapshot: Snapshot) -> bool:
    """Whether the operator has refused to archive this text."""
    return refusal(memory.scope, exact_digest(memory.text)) in snapshot.refusals
