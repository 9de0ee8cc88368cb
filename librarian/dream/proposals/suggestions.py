"""Turns what an agent suggests into a proposal, and keeps the night from disturbing those that wait."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from librarian.domain.edits import LINE_BREAK
from librarian.domain.errors import Refused
from librarian.domain.files import shared_ends
from librarian.domain.flaws import Flaw, Span
from librarian.domain.memory import Memory
from librarian.domain.pairs import Evidence, Label
from librarian.domain.plan import Plan, Snapshot, Waiting
from librarian.domain.proposal import Action, Operation, Proposal, archiving_together, where_of
from librarian.domain.suggestion import DUPLICATE, SCORE, STALE, Suggestion
from librarian.dream.direction import fullest_of, latest_of, takes_place_of
from librarian.dream.order import said_order
from librarian.dream.priority import ranked


def proposal_for(suggestion: Suggestion, memories: Sequence[Memory], filed_by: str) -> Proposal:
    """The agent gives the label and the reason. Which memory stays is decided here. Raises `Refused`."""
    if len({memory.scope for memory in memories}) > 1:
        scopes = ", ".join(f"{memory.id} is in {memory.scope}" for memory in memories)
        raise Refused(f"{scopes}, and no proposal spans scopes; file the wrong one as stale")
    why = Evidence(suggestion.label, suggestion.why, 1.0)
    members = tuple(sorted(memories, key=said_order))
    if suggestion.fix:
        proposal = _edit(_outdated(members), suggestion.fix, suggestion.why)
    elif suggestion.label == STALE:
        proposal = archiving_together(members, STALE, [why])
    else:
        proposal = _pair(members, suggestion.label == DUPLICATE, why)
    return ranked(replace(proposal, score=SCORE, filed_by=filed_by))


def _pair(members: tuple[Memory, ...], duplicate: bool, why: Evidence) -> Proposal:
    keep = fullest_of(members) if duplicate else latest_of(members)
    if duplicate and keep is None:
        raise Refused(
            f"none of {', '.join(m.id for m in members)} both says it all and is loaded by all who load the "
            "others, so a merge would hide a rule"
        )
    others = [memory for memory in members if keep and memory is not keep]
    if keep and (hidden := next((m for m in others if not takes_place_of(keep, m)), None)):
        raise Refused(
            f"{keep.id} is the later, but is not loaded by all who load {hidden.id} ({where_of(hidden)}), "
            f"so it cannot take its place; give a fix for {hidden.id}"
        )
    action = Action.MERGE if duplicate else Action.SUPERSEDE if keep else Action.RESOLVE
    return Proposal(
        action=action,
        label=Label.DUPLICATE if duplicate else Label.UPDATE if keep else Label.CONTESTED,
        score=SCORE,
        memories=members,
        keep=keep.id if keep else None,
        evidence=(why,),
        operations=tuple(Operation(action, memory.id, keep.id) for memory in others if keep),
    )


def _outdated(members: Sequence[Memory]) -> Memory:
    """The one that a fix is for: the only one, or the earlier of two."""
    if len(members) > 1 and latest_of(members) is None:
        raise Refused("nothing shows which is the earlier; file the wrong one as stale, with the fix")
    return members[0]


def _edit(memory: Memory, fix: str, why: str) -> Proposal:
    """The flaw is in the memory's text, not in its file's line, so a wrapped paragraph is fixed whole."""
    old, new = LINE_BREAK.split(memory.text), LINE_BREAK.split(fix)
    changed = [at for at, (was, now) in enumerate(zip(old, new, strict=False)) if was != now]
    if old == new:
        raise Refused(f"{memory.id} reads that way already")
    if len(old) != len(new) or len(changed) > 1:
        raise Refused(f"a fix is the whole text of {memory.id} with one line changed, and no line added")
    (at,) = changed
    span = _changed_words(old[at], new[at])
    claim = old[at][span.start : span.end]
    flaw = Flaw(kind=STALE, source=memory.id, line=at + 1, text=old[at], claim=claim, why=why, spans=(span,))
    return Proposal(
        action=Action.EDIT,
        label=None,
        score=SCORE,
        memories=(memory,),
        keep=None,
        evidence=(),
        operations=(),
        flaw=flaw,
    )


def _changed_words(old: str, new: str) -> Span:
    """Whole words, and one at least on each side, so that there is something to mark."""
    was, now = old.split(" "), new.split(" ")
    lead, tail = shared_ends(was, now)
    lead = min(lead, len(was) - 1, len(now) - 1)
    tail = min(tail, len(was) - lead - 1, len(now) - lead - 1)
    if lead and len(was) - lead - tail == 1 and not was[lead]:  # that word is the gap between two spaces
        lead -= 1
    start = len(" ".join([*was[:lead], ""]))
    return Span(start, len(" ".join(was[: len(was) - tail])), " ".join(now[lead : len(now) - tail]))


def beside_suggestions(plan: Plan, snapshot: Snapshot) -> Plan:
    """The night asks nothing that an agent has asked, and withdraws only what now points the wrong way."""
    if not snapshot.suggested:
        return plan
    memories = {memory.id: memory for memory in snapshot.memories}
    turned = {waiting.id for waiting in snapshot.suggested if _has_turned(waiting, memories)}
    asked = {frozenset(waiting.members) for waiting in snapshot.suggested if waiting.id not in turned}
    filings = [filing for filing in plan.filings if filing.proposal.members not in asked]
    return replace(plan, filings=filings, withdrawn=plan.withdrawn | turned)


def _has_turned(waiting: Waiting, memories: Mapping[str, Memory]) -> bool:
    """As when the earlier one has been said again, or a file has got another reader."""
    if waiting.keep is None:
        return False
    keep, members = memories[waiting.keep], [memories[id] for id in waiting.members]
    if waiting.action is Action.SUPERSEDE and latest_of(members) is not keep:
        return True
    return not all(takes_place_of(keep, memory) for memory in members if memory is not keep)
