"""Sets what the rules have found against the `edit` proposals in the queue."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from collections.abc import Set as AbstractSet
from dataclasses import dataclass, replace
from typing import NamedTuple

from librarian.domain.edits import FiledFlaw, claim_key, score_of, tier_of
from librarian.domain.flaws import Flaw
from librarian.domain.memory import Memory
from librarian.domain.proposal import Action, Proposal, ProposalState
from librarian.dream.priority import ranked

# Of several proposals for one flaw, the first of these is the one that goes on.
_PRECEDENCE = (ProposalState.PENDING, ProposalState.REJECTED, ProposalState.OUTDATED)


class Found(NamedTuple):
    flaw: Flaw
    scope: str
    memory: Memory | None  # the one that the line belongs to, if any
    stamp: str  # of the repository that shows it

    @property
    def proposal(self) -> Proposal:
        return ranked(
            Proposal(
                action=Action.EDIT,
                label=None,
                score=score_of(self.flaw),
                memories=(self.memory,) if self.memory else (),
                keep=None,
                evidence=(),
                operations=(),
                tier=tier_of(self.flaw),
                group=self.flaw.group,
                flaw=self.flaw,
                file_scope=self.scope,
            )
        )


@dataclass(frozen=True)
class EditPlan:
    new: Sequence[Found] = ()  # to file, the most useful first
    changed: Sequence[FiledFlaw] = ()  # withdrawn, found again, or found with another proof or rank
    waiting: Sequence[tuple[Flaw, str | None]] = ()  # all that will be pending, each with its memory


def plan_edits(found: Iterable[Found], filed: Sequence[FiledFlaw], unchecked: AbstractSet[str]) -> EditPlan:
    """`filed` has no accepted ones. Those of the `unchecked` files and memories stay as they are."""
    found, rejected = list(found), [each for each in filed if each.state is ProposalState.REJECTED]
    refused = {
        (at, claim_key(each.flaw)) for each in rejected for at in (each.flaw.source, each.memory) if at
    }
    matches = matched([each.flaw for each in found], filed)
    unmatched = [each for each in rejected if each.proposal not in matches.values()]

    new, after, known = [], {}, {each.proposal: each for each in filed}
    for at, each in enumerate(found):
        memory = each.memory.id if each.memory else None
        is_refused = any((place, claim_key(each.flaw)) in refused for place in (each.flaw.source, memory))
        old = known.get(matches.get(at, ""))
        if is_refused and (old is None or (old.state is ProposalState.OUTDATED and not old.covered_by)):
            # A rejected proposal follows its claim to a reworded line, so that undoing the "no" finds it.
            old = next((no for no in unmatched if _claim(no.flaw) == _claim(each.flaw)), None)
            unmatched = [no for no in unmatched if no is not old]
        if old:
            again = replace(old, flaw=each.flaw, scope=each.scope, memory=memory, stamp=each.stamp)
            after[old.proposal] = replace(again, has_line=True, priority=each.proposal.priority)
        elif not is_refused:
            new.append(each)
    for old in filed:
        after.setdefault(old.proposal, old if old.flaw.source in unchecked else replace(old, stamp=None))

    new.sort(key=lambda each: (-each.proposal.priority, _place(each), each.flaw.kind, each.flaw.claim))
    standing = [f for f in after.values() if f.stands and f.state is not ProposalState.REJECTED]
    return EditPlan(
        new=new,
        changed=[after[old.proposal] for old in filed if after[old.proposal] != old],
        waiting=[
            *((each.flaw, each.memory) for each in standing),
            *((each.flaw, each.memory.id if each.memory else None) for each in new),
        ],
    )


def matched(flaws: Sequence[Flaw], filed: Iterable[FiledFlaw]) -> dict[int, str]:
    """By a flaw's position, the proposal that says just the same. Another line or fix is another proposal."""
    candidates = defaultdict(list)
    for each in sorted(filed, key=lambda each: _PRECEDENCE.index(each.state)):
        candidates[_saying(each.flaw)].append(each)
    matches: dict[int, str] = {}
    for same_line in (True, False):  # a file may hold one line twice
        for at, flaw in enumerate(flaws):
            alike = candidates[_saying(flaw)] if at not in matches else []
            if match := next((f for f in alike if f.flaw.line == flaw.line or not same_line), None):
                alike.remove(match)
                matches[at] = match.proposal
    return matches


def _claim(flaw: Flaw) -> tuple[str, str]:
    return flaw.source, claim_key(flaw)


def _saying(flaw: Flaw) -> tuple[object, ...]:
    return *_claim(flaw), flaw.text, flaw.fix, flaw.addition, flaw.move


def _place(found: Found) -> tuple[str, str, int]:
    """A memory in no file goes by its text, since its id depends on the order of import."""
    in_no_file = found.memory and found.memory.id == found.flaw.source
    name = found.memory.text if found.memory and in_no_file else found.flaw.source
    return found.scope, name, found.flaw.line
