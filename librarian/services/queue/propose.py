"""`library.propose`: what an agent has found, on its way into the queue."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import combinations, islice
from pathlib import Path

from sqlalchemy import select

from librarian.agent_files.edit.memory_edits import markers
from librarian.domain.errors import BadInput, NotFound, Refused
from librarian.domain.fields import check_name, check_text
from librarian.domain.ids import number
from librarian.domain.memory import Memory, Skipped, State
from librarian.domain.pairs import Tier
from librarian.domain.plan import Filing
from librarian.domain.proposal import Action, Proposal, ProposalState, refusal
from librarian.domain.suggestion import DUPLICATE, LABELS, STALE, Suggestion
from librarian.dream.proposals.suggestions import proposal_for
from librarian.formats.suggestions import read_suggestions
from librarian.limits import (
    MAX_REASON_CHARS,
    MAX_SUGGESTED,
    MAX_SUGGESTED_IN_A_SCOPE,
    MAX_SUGGESTION_MEMBERS,
    MAX_SUGGESTIONS_AT_ONCE,
)
from librarian.phrases import describe_state
from librarian.services.context import Context
from librarian.services.purged_texts import IsPurged, recogniser
from librarian.services.tracking.catch_up import catch_up
from librarian.services.write_back.plan_edits import Redraft
from librarian.store.memories import relations
from librarian.store.memories.reader import MemoryReader
from librarian.store.queue import enqueue, flaws
from librarian.store.queue.reader import QueueReader
from librarian.store.tables import proposals
from librarian.text.secrets import redact
from librarian.text.strings import exact_digest, one_line

Suggestions = Path | str | Iterable[Mapping[str, object]]
"""A file of them, or objects of `label`, `memories`, `why` and perhaps `fix`."""

_NAME = re.compile(r"\w[\w .:@+-]{0,63}")
_FIELDS = ("label", "memories", "why", "fix")
_STAMP = "suggested"  # an edit stands while it has a stamp, and this one names no repository


@dataclass(kw_only=True)
class ProposeReport:
    filed: list[Proposal] = field(default_factory=list)
    known: list[Skipped] = field(default_factory=list)  # waiting already, or rejected before
    refused: list[Skipped] = field(default_factory=list)


def propose(context: Context, given: Suggestions, by: str | None) -> ProposeReport:
    if by is not None and not _NAME.fullmatch(by := by.strip()):
        raise BadInput(f"'{one_line(by, 40)}' is no name: use up to 64 letters, digits, spaces and . : @ + -")
    entries, report = _entries(given), ProposeReport()
    catch_up(context)
    is_purged = recogniser(context)
    with context.write() as (reader, _):
        inbox = _Inbox(reader)
        for place, entry in entries:
            try:
                proposal = _proposal(reader, _cleaned(entry, is_purged), by or context.actor)
                if why := inbox.why_known(proposal):
                    report.known.append(Skipped(place, why))
                else:
                    report.filed.append(inbox.file(proposal))
            except (BadInput, NotFound, Refused) as error:
                report.refused.append(Skipped(place, error.message.removesuffix(" Nothing was changed.")))
    return report


def _entries(given: Suggestions) -> list[tuple[str, object]]:
    placed: Iterable[tuple[str, object]]
    if isinstance(given, Path | str):
        placed = read_suggestions(Path(given))
    else:
        placed = ((f"item {position}", entry) for position, entry in enumerate(given, 1))
    if len(entries := list(islice(placed, MAX_SUGGESTIONS_AT_ONCE + 1))) > MAX_SUGGESTIONS_AT_ONCE:
        raise BadInput(f"there are over {MAX_SUGGESTIONS_AT_ONCE:,} proposals, the limit. None was filed.")
    return entries


def _cleaned(entry: object, is_purged: IsPurged) -> Suggestion:
    if isinstance(entry, BadInput):
        raise entry
    given = _checked(entry)
    clean = replace(given, why=redact(given.why), fix=given.fix and redact(given.fix))
    if any(map(is_purged, filter(None, (given.why, given.fix, clean.why, clean.fix)))):
        raise Refused("it holds a text that was purged")
    return clean


def _checked(given: object) -> Suggestion:
    """From a JSON object. Raises `BadInput`."""
    if not isinstance(given, Mapping):
        raise BadInput("it is not an object with `label`, `memories` and `why`")
    if unknown := [name for name in given if name not in _FIELDS]:
        raise BadInput(f"'{one_line(str(unknown[0]), 40)}' is no field; they are {', '.join(_FIELDS)}")
    label, why, fix = (_string(given, name) for name in ("label", "why", "fix"))
    if (label := label.lower()) not in LABELS:
        raise BadInput(f"the label '{one_line(label, 40)}' is not one of {', '.join(LABELS)}")
    ids = _ids(given.get("memories"))
    if label != STALE and len(ids) < 2:
        raise BadInput(f"the label {label} takes two different memories or more")
    if not (why := check_name(" ".join(why.split()), "`why`", MAX_REASON_CHARS)):
        raise BadInput("`why` is missing: say what shows this")
    if fix and (label == DUPLICATE or len(ids) > (1 if label == STALE else 2)):
        raise BadInput("a fix rewrites one memory, so it goes with one stale memory, or an update of two")
    return Suggestion(label=label, memories=ids, why=why, fix=check_text(fix) if fix else None)


def _string(given: Mapping[object, object], name: str) -> str:
    if not isinstance(value := given.get(name), str | None):
        raise BadInput(f"`{name}` is not a string")
    return (value or "").strip()


def _ids(given: object) -> tuple[str, ...]:
    listed = [given] if isinstance(given, str) else given
    if not (listed and isinstance(listed, list | tuple) and all(isinstance(id, str) for id in listed)):
        raise BadInput('`memories` is not a list of ids, such as ["m17", "m42"]')
    if len(listed) > MAX_SUGGESTION_MEMBERS:
        raise BadInput(f"it names {len(listed):,} memories; the limit is {MAX_SUGGESTION_MEMBERS}")
    return tuple(dict.fromkeys(f"m{number(id, 'm')}" for id in listed))


def _proposal(reader: MemoryReader, suggestion: Suggestion, by: str) -> Proposal:
    memories = [_living(reader, id) for id in suggestion.memories]
    if (fix := suggestion.fix) and all(memory.tracking for memory in memories):
        # An agent may give the line as the file has it. A memory's text has no bullet.
        suggestion = replace(suggestion, fix=fix.removeprefix(markers(fix)) or fix)
    proposal = proposal_for(suggestion, memories, by)
    if proposal.flaw and proposal.memories[0].tracking:  # raises if the file could not take the fix
        Redraft(reader, {}).make([replace(proposal.memories[0], text=str(proposal.flaw.fix))])
    return proposal


def _living(reader: MemoryReader, id: str) -> Memory:
    if (memory := reader.get(id)).state is not State.ACTIVE:
        raise Refused(f"{memory.id} is {describe_state(memory)}")
    if memory.has_expired(reader.now):
        raise Refused(f"{memory.id} has expired")
    return memory


class _Inbox:
    """Files suggestions in one transaction, unless the queue holds them, has refused them, or is full."""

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
