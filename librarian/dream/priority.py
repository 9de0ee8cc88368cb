"""How much a proposal deserves the operator's morning."""

import math
from dataclasses import replace

from librarian.domain.edits import has_fix, wrong_spans
from librarian.domain.proposal import FINISHED, Action, Proposal

# A conflict misleads an agent; a duplicate only costs it tokens; a faded memory costs least.
_STAKES = {
    Action.SUPERSEDE: 1.0,
    Action.RESOLVE: 0.9,
    Action.MERGE: 0.6,
    Action.NOTICE: 0.4,
    Action.ADD: 0.3,
    Action.ARCHIVE: 0.2,
}
# A line that the code disproves is the surest thing in a morning, and with a fix it takes one key. A fault of
# the whole file, such as its length, makes no line untrue.
_WITH_A_FIX, _DISPROVED, _OF_THE_FILE = 3.0, 1.5, 0.7
_FINISHED = 0.9  # an agent may set about it again
# A pin puts a memory in front of the agent at every start, which is about this much use.
_USES_OF_A_PIN = 10


def ranked(proposal: Proposal) -> Proposal:
    """Rank by confidence, by what is at stake, and by how much the memories to be retired are used."""
    uses = sum([m.use_count + _USES_OF_A_PIN * m.pinned for m in proposal.memories if m.id != proposal.keep])
    priority = proposal.score * _stake(proposal) * (1 + math.log1p(uses) / 2)
    return replace(proposal, priority=round(priority, 6))


def _stake(proposal: Proposal) -> float:
    if proposal.action in (Action.EDIT, Action.ARCHIVE) and proposal.filed_by:
        return _STAKES[Action.SUPERSEDE]  # a stale line misleads as much, but an agent's word is no proof
    if proposal.kind == FINISHED:
        return _FINISHED
    if flaw := proposal.flaw:
        if not wrong_spans(flaw):
            return _STAKES[Action.ADD] if flaw.only_advice else _OF_THE_FILE
        return _WITH_A_FIX if has_fix(flaw) else _DISPROVED
    harmful = "harmful" in [reason.signal for reason in proposal.evidence]
    return 1.0 if harmful else _STAKES[proposal.action]
