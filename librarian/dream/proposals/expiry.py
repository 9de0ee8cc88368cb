"""What becomes of the memories whose `expires_at` has passed."""

from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from librarian.domain.change import ChangeAction, Reason
from librarian.domain.pairs import Evidence
from librarian.domain.plan import Automatic, Filing, Snapshot
from librarian.domain.proposal import Action, archiving_together, refusal
from librarian.domain.times import iso
from librarian.dream.order import said_order
from librarian.dream.priority import ranked
from librarian.text.strings import exact_digest


class Expiry(NamedTuple):
    rest: Snapshot  # without them: what is served no more must not merge with another memory, or outdate one
    decays: list[Automatic]
    questions: list[Filing]


def plan_expiry(snapshot: Snapshot, now: datetime, *, ask: bool) -> Expiry:
    """A pin, a line of a file and one whose archiving was rolled back are asked about, and not taken."""
    expired = [memory for memory in snapshot.memories if memory.expires_at and memory.has_expired(now)]
    if not expired:
        return Expiry(snapshot, [], [])
    living = [memory for memory in snapshot.memories if not memory.has_expired(now)]
    plan = Expiry(replace(snapshot, memories=living), [], [])
    asked = {id for waiting in snapshot.pending if waiting.action is Action.ARCHIVE for id in waiting.members}
    for memory in sorted(expired, key=said_order):
        why = Evidence("expired", f"it expired at {iso(memory.expires_at or now)}", 3.0)
        question = archiving_together([memory], "expired", [why])
        if not (ask or memory.pinned or memory.tracking or memory.id in snapshot.held_from_decay):
            plan.decays.append(Automatic(ChangeAction.DECAY, Reason.EXPIRED, (memory,), question.operations))
        elif (
            memory.id not in asked
            and refusal(memory.scope, exact_digest(memory.text)) not in snapshot.refusals
        ):
            plan.questions.append(Filing(ranked(question)))
    return plan
