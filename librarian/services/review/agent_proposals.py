"""`library.propose`: what an agent has found, on its way into the queue."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from librarian.domain.errors import BadInput, NotFound, Refused
from librarian.domain.memory import Memory, Skipped, State
from librarian.domain.proposal import Proposal
from librarian.domain.suggestion import Suggestion, check_suggestion
from librarian.limits import MAX_SUGGESTIONS_AT_ONCE
from librarian.phrases import describe_state
from librarian.services.context import Context
from librarian.services.purged_texts import IsPurged, recogniser
from librarian.services.tracking.catch_up import catch_up
from librarian.store.memories.reader import MemoryReader
from librarian.text.secrets import redact
from librarian.text.strings import one_line

Suggestions = Path | str | Iterable[Mapping[str, object]]
"""A file of them, or objects of `label`, `memories`, `why` and perhaps `fix`."""

_NAME = re.compile(r"\w[\w .:@+-]{0,63}")


@dataclass(kw_only=True)
class ProposeReport:
    filed: list[Proposal] = field(default_factory=list)
    known: list[Skipped] = field(default_factory=list)  # waiting already, or rejected before
    refused: list[Skipped] = field(default_factory=list)


def propose(context: Context, given: Suggestions, by: str | None) -> ProposeReport:
    from librarian.services.review.suggestions import Inbox

    if by is not None and not _NAME.fullmatch(by := by.strip()):
        raise BadInput(f"'{one_line(by, 40)}' is no name: use up to 64 letters, digits, spaces and . : @ + -")
    entries, report = _entries(given), ProposeReport()
    catch_up(context)
    is_purged = recogniser(context)
    with context.write() as (reader, _):
        inbox = Inbox(reader)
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
    from librarian.formats.suggestions import read_suggestions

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
    given = check_suggestion(entry)
    clean = replace(given, why=redact(given.why), fix=given.fix and redact(given.fix))
    if any(map(is_purged, filter(None, (given.why, given.fix, clean.why, clean.fix)))):
        raise Refused("it holds a text that was purged")
    return clean


def _proposal(reader: MemoryReader, suggestion: Suggestion, by: str) -> Proposal:
    from librarian.agent_files.edit.memory_edits import markers
    from librarian.dream.proposals.suggestions import proposal_for
    from librarian.services.write_back.plan_edits import Redraft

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
