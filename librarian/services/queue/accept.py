"""Accepting a proposal, and trying that out without a write."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime

from librarian.domain.change import Change
from librarian.domain.errors import BadInput, LibrarianError, Refused
from librarian.domain.files import FileDiff
from librarian.domain.ids import number
from librarian.domain.proposal import KEEP_BOTH, Action, Operation, Proposal
from librarian.dream.file_rules import hidden_by
from librarian.operations import apply_operations, choose_operations, describe_operations
from librarian.services.context import Context
from librarian.services.queue.remedy import remedy_for
from librarian.services.review.edit_sheet import describe_edit
from librarian.services.review.preview import Choice
from librarian.services.tracking.catch_up import catch_up
from librarian.services.write_back.plan_edits import Redraft
from librarian.services.write_back.transaction import diffs
from librarian.store.changes import decisions
from librarian.store.files import patches
from librarian.store.memories.reader import MemoryReader
from librarian.store.queue import flaws
from librarian.store.queue.reader import QueueReader
from librarian.store.writer import Writer


def look_again(context: Context, ids: Iterable[str]) -> Mapping[str, str]:
    """At the files, and at the repositories behind any edits. Gives why some could not be checked."""
    catch_up(context)
    numbers = []
    for id in ids:
        with suppress(BadInput):  # its own accept says so
            numbers.append(number(id, "p"))
    with context.read() as reader:
        if not flaws.of_proposals(reader.connection, numbers):
            return {}
    from librarian.services.queue.recheck import recheck  # late, since it imports the checker

    return recheck(context, numbers)


def accept(
    reader: MemoryReader,
    writer: Writer,
    id: str,
    choice: Choice,
    doubts: Mapping[str, str],
    text: str | None = None,
) -> Change:
    """`doubts` are what `look_again` gave."""
    proposal = QueueReader(reader).get(id)
    decisions.require_pending(proposal, "accept", writer.connection)
    if (remedy := remedy_for(proposal, writer.now, choice, text)) is None:
        _require_nothing_hidden(proposal, choice)
        return decisions.accept(writer, proposal, *_keep_and_drop(choice), text)
    if text is None and not choice.remove and (doubt := doubts.get(str(proposal.id))):
        raise Refused(
            f"cannot tell whether the fix of {proposal.id} still holds: {doubt}. Nothing was changed.",
            hint=f"try again later, or `librarian accept {proposal.id} --text 'NEW LINE'`",
        )
    return decisions.accept_edit(writer, proposal, remedy.after, remedy.edit)


def describe(proposal: Proposal, choice: Choice, now: datetime) -> tuple[Sequence[Operation], list[str]]:
    """The operations that accepting would carry out, and all that it would do in sentences."""
    if remedy_for(proposal, now, choice):
        retiring = [Operation(Action.ARCHIVE, memory.id) for memory in proposal.memories if choice.remove]
        return retiring, [describe_edit(proposal, remove=choice.remove)]
    operations = choose_operations(proposal, *_keep_and_drop(choice))
    return operations, describe_operations(proposal.memories, operations, now)


def file_changes(context: Context, proposal: Proposal, choice: Choice) -> list[FileDiff]:
    if not _may_edit_files(proposal):
        return []
    catch_up(context)
    with context.read() as reader:
        proposal = QueueReader(reader).get(str(proposal.id))
        decisions.require_pending(proposal, "accept")
        redraft = Redraft(reader, {})
        if (remedy := remedy_for(proposal, reader.now, choice)) is None:
            _require_nothing_hidden(proposal, choice)
            operations = choose_operations(proposal, *_keep_and_drop(choice))
            after = list(apply_operations(proposal.memories, operations, reader.now).values())
            if proposal.clears_a_section:
                redraft.clear_away(after)
            else:
                redraft.make(after)
        elif remedy.edit:
            redraft.edit_line(remedy.edit)
        else:
            redraft.make(remedy.after)
    return list(diffs(redraft.patches))


def rehearse(
    context: Context, proposals: Sequence[Proposal], choices: Mapping[str, Choice]
) -> tuple[list[FileDiff], dict[str, LibrarianError]]:
    """Accepts them in a transaction that is never committed."""
    if not (ids := [str(proposal.id) for proposal in proposals if _may_edit_files(proposal)]):
        return [], {}
    doubts = look_again(context, ids)
    made: list[int] = []
    refused: dict[str, LibrarianError] = {}
    with context.write(commit=False) as (reader, writer):
        for id in ids:
            savepoint = writer.connection.begin_nested()
            try:
                change = accept(reader, writer, id, choices.get(id, Choice()), doubts)
                made.append(number(str(change.id), "c"))
                savepoint.commit()
            except (BadInput, Refused) as error:
                savepoint.rollback()
                refused[id] = error
        return list(diffs(patches.of_changes(writer.connection, made))), refused


def _may_edit_files(proposal: Proposal) -> bool:
    return bool(proposal.flaw) or any(memory.tracking for memory in proposal.memories)


def _require_nothing_hidden(proposal: Proposal, choice: Choice) -> None:
    """A survivor may have come to load later since the night. Picking another is the operator's own call."""
    keep, drop = _keep_and_drop(choice)
    if keep not in (None, proposal.keep) or not _may_edit_files(proposal):
        return
    members = {memory.id: memory for memory in proposal.memories}
    if hidden := hidden_by(choose_operations(proposal, keep, drop), members):
        raise Refused(
            f"accepting {proposal.id} would hide {hidden[0].id}: the line to be kept does not load as early, "
            "or for all its readers. Nothing was changed.",
            hint="`librarian dream` looks at the files as they now are",
        )


def _keep_and_drop(choice: Choice) -> tuple[str | None, list[str]]:
    """With the ids spelt the one way."""
    if (keep := choice.keep) is not None:
        keep = KEEP_BOTH if keep.strip().lower() in (KEEP_BOTH, "all") else f"m{number(keep, 'm')}"
    return keep, [f"m{number(id, 'm')}" for id in choice.drop]
