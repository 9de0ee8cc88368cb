"""Files what agents suggest, unless the queue holds it already, has refused it, or is full."""

from collections import Counter
from itertools import combinations

from sqlalchemy import select

from librarian.domain.errors import Refused
from librarian.domain.ids import number
from librarian.domain.pairs import Tier
from librarian.domain.plan import Filing
from librarian.domain.proposal import Action, Proposal, ProposalState, refusal
from librarian.limits import MAX_SUGGESTED, MAX_SUGGESTED_IN_A_SCOPE
from librarian.store.memories import relations
from librarian.store.memories.reader import MemoryReader
from librarian.store.queue import enqueue, flaws
from librarian.store.queue.reader import QueueReader
from librarian.store.tables import proposals
from librarian.text.strings import exact_digest

_STAMP = "suggested"  # an edit stands while it has a stamp, and this one names no repository


class Inbox:
    """For one write transaction."""

    def __init__(self, reader: MemoryReader) -> None:
        self._queue, self._connection, self._now = QueueReader(reader), reader.connection, reader.now
        self._refusals = self._queue.refusals() | self._queue.refused_fixes()
        waiting = select(proposals.c.scope).filter_by(state=ProposalState.PENDING)
        self._counts = Counter(self._connection.scalars(waiting.where(proposals.c.filed_by.is_not(None))))

    def why_known(self, proposal: Proposal) -> str | None:
        """Why the operator need not be asked."""
        names = [exact_digest(memory.text) for memory in proposal.memories]
        subjects = combinations(names, 2 if proposal.label else 1)
        if any(refusal(proposal.scope, *subject) in self._refusals for subject in subjects):
            return "the operator has said no to this, and the text has not changed since"
        for other in self._covering(proposal):
            # A rule's edit may be about another fault of the same line, so it stands beside an agent's.
            if other.tier is Tier.LIKELY and (other.filed_by or not other.flaw):
                return f"it waits already, as {other.id}"
        return None

    def _covering(self, proposal: Proposal) -> list[Proposal]:
        """The pending proposals that ask about all its memories, as pairs or as lines like itself."""
        numbers = [number(proposal.memories[0].id, "m")]
        others = self._queue.by_number(relations.proposals_over(self._connection, numbers, MAX_SUGGESTED))
        alike = (other for other in others if bool(other.label) == bool(proposal.label))
        return [other for other in alike if other.members >= proposal.members]

    def file(self, proposal: Proposal) -> Proposal:
        """It takes the place of a doubtful pair of the same memories. Raises `Refused` at the cap."""
        if self._counts[proposal.scope] >= MAX_SUGGESTED_IN_A_SCOPE:
            raise Refused(_full(MAX_SUGGESTED_IN_A_SCOPE, f"in {proposal.scope}"))
        if self._counts.total() >= MAX_SUGGESTED:
            raise Refused(_full(MAX_SUGGESTED, "in all"))
        self._counts[proposal.scope] += 1
        same = (p for p in self._covering(proposal) if p.members == proposal.members)
        doubtful = tuple(str(p.id) for p in same if p.action is not Action.EDIT)
        (filed,) = enqueue.file_proposals(self._connection, [Filing(proposal, doubtful)], None, self._now)
        if proposal.flaw:
            flaws.add(self._connection, {number(str(filed.id), "p"): (proposal.flaw, _STAMP)})
        return self._queue.get(str(filed.id))


def _full(count: int, where: str) -> str:
    return f"{count} proposals from agents wait {where}, which is the limit; the operator has to decide some"
