"""Accepts and rejects proposals."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from sqlalchemy import Connection, select

from librarian.domain.change import Change, ChangeAction, Reason
from librarian.domain.edits import LineEdit
from librarian.domain.errors import BadInput, Refused
from librarian.domain.fields import check_text
from librarian.domain.ids import number
from librarian.domain.memory import PURGED, Memory, Record, State
from librarian.domain.proposal import Action, Proposal, ProposalState
from librarian.operations import apply_operations, choose_operations
from librarian.store.changes import intake
from librarian.store.queue import enqueue
from librarian.store.tables import changes
from librarian.store.writer import Decision, Writer


def accept(
    writer: Writer, proposal: Proposal, keep: str | None, drop: Collection[str], text: str | None = None
) -> Change:
    id = require_pending(proposal, "accept", writer.connection)
    decision = Decision(id, ProposalState.PENDING, ProposalState.ACCEPTED)
    if proposal.action is Action.ADD:
        (draft,) = proposal.memories
        text = draft.text if text is None else check_text(text)
        record = Record(text=text, scope=draft.scope, type=draft.type, tags=draft.tags, created_at=writer.now)
        return intake.add(writer, record, decision)
    if text is not None:
        raise BadInput(f"{proposal.id} adds no memory, so it takes no text. Nothing was changed.")
    operations = choose_operations(proposal, keep, drop)
    after = apply_operations(proposal.memories, operations, writer.now)
    enqueue.spare(writer.connection, id, [number(memory, "m") for memory in proposal.members - after.keys()])
    return writer.change(
        ChangeAction(proposal.action),
        after.values(),
        reason=Reason.ACCEPTED if operations else Reason.KEPT_ALL,
        decision=decision,
        tidy=proposal.clears_a_section,
    )


def accept_edit(writer: Writer, proposal: Proposal, after: Sequence[Memory], edit: LineEdit | None) -> Change:
    """`edit` is for a line of a file, and `after` for a memory that is in none."""
    id = require_pending(proposal, "accept", writer.connection)
    decision = Decision(id, ProposalState.PENDING, ProposalState.ACCEPTED)
    return writer.change(ChangeAction.EDIT, after, reason=Reason.ACCEPTED, decision=decision, edit=edit)


def reject(writer: Writer, proposal: Proposal) -> Change:
    """An edit that another's "no" already covers may be rejected too, as the rest of a group is."""
    if proposal.flaw and proposal.replaced_by:
        proposal = replace(proposal, state=ProposalState.PENDING)
    id = require_pending(proposal, "reject", writer.connection)
    decision = Decision(id, ProposalState.PENDING, ProposalState.REJECTED)
    return writer.change(ChangeAction.REJECT, (), decision=decision)


def require_pending(proposal: Proposal, verb: str, connection: Connection | None = None) -> int:
    """Its number. Given a connection, the second of two reviewers is told who was first."""
    id = number(str(proposal.id), "p")
    if proposal.state is ProposalState.PENDING:
        return id
    refusal = f"cannot {verb} {proposal.id}: it is"
    if proposal.state is not ProposalState.OUTDATED:
        last = select(changes).filter_by(proposal_id=id).order_by(changes.c.id.desc()).limit(1)
        change = connection and connection.execute(last).first()
        by = f", by {change.actor} in c{change.id}" if change else ""
        raise Refused(
            f"{refusal} already {proposal.state}{by}. Nothing was changed.",
            hint=f"librarian rollback {proposal.id}",
        )
    if proposal.flaw and proposal.replaced_by:
        raise Refused(
            f"{refusal} outdated, since {proposal.replaced_by}, about the same words, was rejected. "
            "Nothing was changed.",
            hint=f"librarian rollback {proposal.replaced_by}",
        )
    if proposal.replaced_by:
        raise Refused(
            f"{refusal} outdated, since {proposal.replaced_by} now covers its memories. Nothing was changed.",
            hint=f"librarian show {proposal.replaced_by}",
        )
    texts = [proposal.flaw.text] if proposal.flaw else [memory.text for memory in proposal.memories]
    if PURGED in texts:
        raise Refused(f"{refusal} outdated by a purge. Nothing was changed.")
    if proposal.flaw:
        raise Refused(
            f"{refusal} outdated, since its line has changed or the repository no longer shows this. "
            "Nothing was changed.",
            hint="`librarian dream` looks at both as they now are",
        )
    gone = [memory for memory in proposal.memories if memory.state is not State.ACTIVE]
    memory = max(gone or proposal.memories, key=lambda memory: memory.revision)
    why = f"{memory.id} was {memory.state} by c{memory.revision}"
    if not gone:
        why = f"a memory has been edited, moved or judged anew (the last change was c{memory.revision})"
    raise Refused(
        f"{refusal} outdated, since {why}. Nothing was changed.",
        hint="`librarian dream` looks at the memories as they now are",
    )
