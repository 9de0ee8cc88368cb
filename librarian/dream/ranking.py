"""How much a proposal deserves the operator's morning."""

import math
from dataclasses import replace

from librarian.domain.proposal import Action, Proposal

# A conflict misleads an agent; a duplicate only costs it tokens; a faded memory costs least.
_STAKES = {
    Action.SUPERSEDE: 1.0,
    Action.RESOLVE: 0.9,
    Action.MERGE: 0.6,
    Action.NOTICE: 0.4,
    Action.ADD: 0.3,
    Action.ARCHIVE: 0.2,
}
# A pin puts a memory in front of the agent at every start, which is about this much use.
_USES_OF_A_PIN = 10


def ranked(proposal: Proposal) -> Proposal:
    """Rank by confidence, by what is at stake, and by how much the memories to be retired are used."""
    uses = sum([m.use_count + _USES_OF_A_PIN * m.pinned for m in proposal.memories if m.id != proposal.keep])
    harmful = "harmful" in [reason.signal for reason in proposal.evidence]
    priority = proposal.score * (1.0 if harmful else _STAKES[proposal.action]) * (1 + math.log1p(uses) / 2)
    return replace(proposal, priority=round(priority, 6))
