"""`library.queue`: read the proposals, and decide them."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from librarian.domain.change import Change
from librarian.domain.errors import BadInput, LibrarianError, Refused
from librarian.domain.files import FileDiff
from librarian.domain.ids import number
from librarian.domain.proposal import (
    KEEP_BOTH,
    SNOOZE_DAYS,
    Action,
    Operation,
    Proposal,
    ProposalState,
    QueueFilter,
)
from librarian.library.probes import Probes
from librarian.operations import apply_operations, choose_operations, describe_operations
from librarian.phrases import describe_loss
from librarian.services.context import Context, Outcome
from librarian.services.review.edit_sheet import describe_edit
from librarian.services.review.preview import Choice
from librarian.services.tracking.catch_up import catch_up
from librarian.services.write_back.transaction import diffs
from librarian.store.changes import decisions
from librarian.store.files import patches
from librarian.store.memories.reader import MemoryReader
from librarian.store.queue import enqueue, flaws
from librarian.store.queue.reader import QueueReader
from librarian.store.writer import Writer

if TYPE_CHECKING:
    from librarian.services.review.remedy import Remedy

_LONGEST_SNOOZE_DAYS = 3650
_MORNING = QueueFilter()


@dataclass(frozen=True, kw_only=True)
class Effect:
    """What accepting a proposal would do."""

    steps: tuple[str, ...] = ()
    files: tuple[FileDiff, ...] = ()
    obstacle: str | None = None  # why it cannot be accepted as it stands


class Queue:
    def __init__(self, context: Context, probes: Probes) -> None:
        self._context = context
        self._probes = probes

    def get(self, id: str) -> Proposal:
        with self._context.read() as reader:
            return QueueReader(reader).get(id)

    def get_many(self, ids: Iterable[str]) -> list[Proposal]:
        """The ones that exist, in the order asked for."""
        with self._context.read() as reader:
            return QueueReader(reader).by_number(number(id, "p") for id in ids)

    def pending(
        self, where: QueueFilter = _MORNING, *, limit: int | None = None, offset: int = 0
    ) -> list[Proposal]:
        """The most useful first."""
        with self._context.read() as reader:
            queue = QueueReader(reader)
            found = queue.by_number(queue.numbers(where, limit=limit, offset=offset))
        guarded = self._probes.guarded()
        return [
            replace(p, warnings=self._warnings(p.operations)) if p.members & guarded else p for p in found
        ]

    def _warnings(self, operations: Sequence[Operation]) -> tuple[str, ...]:
        return tuple(f"Warning: {describe_loss(probe)}." for probe in self._probes.losses(operations))

    def ids(self, where: QueueFilter = _MORNING, *, limit: int | None = None) -> list[str]:
        """The ids of `pending`, which cost far less than the proposals."""
        with self._context.read() as reader:
            return [f"p{found}" for found in QueueReader(reader).numbers(where, limit=limit)]

    def count(self, where: QueueFilter = _MORNING) -> int:
        with self._context.read() as reader:
            return QueueReader(reader).count(where)

    def group_of(self, id: str) -> list[str]:
        """The proposal, and then the pending ones of its scope and tier that share its substitution."""
        lead = self.get(id)
        if lead.group is None or lead.state is not ProposalState.PENDING:
            return [str(lead.id)]
        with self._context.read() as reader:
            sharing = QueueReader(reader).group_of(lead)
        return list(dict.fromkeys([str(lead.id), *(f"p{each}" for each in sharing)]))

    def with_groups(self, ids: Iterable[str]) -> list[str]:
        """Each proposal, followed by the rest of its group."""
        return list(dict.fromkeys(member for id in ids for member in self.group_of(id)))

    def needing_no_pick(self, ids: Iterable[str]) -> list[str]:
        """The ids, less those that leave a choice to the operator: contested pairs, and edits with no fix."""
        with self._context.read() as reader:
            open_ = QueueReader(reader).needing_a_choice()
        return [id for id in ids if id not in open_]

    def preview(
        self,
        proposal: Proposal,
        *,
        keep: str | None = None,
        drop: Collection[str] = (),
        remove: bool = False,
    ) -> list[str]:
        """Exactly what `accept` would do, a sentence for each memory, after any probe that it would cost."""
        if _remedy(proposal, self._context.now(), keep, drop, None, remove):
            retiring = [Operation(Action.ARCHIVE, memory.id) for memory in proposal.memories if remove]
            return [*(self._warnings(retiring) if retiring else ()), describe_edit(proposal, remove=remove)]
        operations = choose_operations(proposal, *_choice(keep, drop))
        steps = describe_operations(proposal.memories, operations, self._context.now())
        return [*self._warnings(operations), *steps]

    def file_changes(
        self,
        proposal: Proposal,
        *,
        keep: str | None = None,
        drop: Collection[str] = (),
        remove: bool = False,
    ) -> list[FileDiff]:
        """How `accept` would edit tracked files. Raises what it would, such as `NeedsEdit`."""
        if not (proposal.flaw or any(memory.tracking for memory in proposal.memories)):
            return []
        from librarian.services.write_back.plan_edits import Redraft

        catch_up(self._context)
        with self._context.read() as reader:
            proposal = QueueReader(reader).get(str(proposal.id))
            decisions.require_pending(proposal, "accept")
            redraft = Redraft(reader, {})
            if (remedy := _remedy(proposal, reader.now, keep, drop, None, remove)) is None:
                _require_nothing_hidden(proposal, keep, drop)
                operations = choose_operations(proposal, *_choice(keep, drop))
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

    def effect(
        self,
        proposal: Proposal,
        *,
        keep: str | None = None,
        drop: Collection[str] = (),
        remove: bool = False,
    ) -> Effect:
        """`preview` and `file_changes` together, with what `accept` would refuse as a value."""
        steps: list[str] = []
        try:
            decisions.require_pending(proposal, "accept")
            steps = self.preview(proposal, keep=keep, drop=drop, remove=remove)
            files = self.file_changes(proposal, keep=keep, drop=drop, remove=remove)
            return Effect(steps=tuple(steps), files=tuple(files))
        except Refused as error:
            return Effect(steps=tuple(steps), obstacle=error.message.removesuffix(" Nothing was changed."))

    def rehearse(
        self, proposals: Sequence[Proposal], choices: Mapping[str, Choice]
    ) -> tuple[list[FileDiff], dict[str, LibrarianError]]:
        """How accepting them in turn would edit files, and which would be refused. Nothing is written."""
        ids = [str(p.id) for p in proposals if p.flaw or any(memory.tracking for memory in p.memories)]
        if not ids:
            return [], {}
        doubts = self._look_again(ids)
        made: list[int] = []
        refused: dict[str, LibrarianError] = {}
        with self._context.write(commit=False) as (reader, writer):
            for id in ids:
                choice = choices.get(id, Choice())
                savepoint = writer.connection.begin_nested()
                try:
                    proposal = QueueReader(reader).get(id)
                    change = _accept(writer, proposal, doubts, choice.keep, choice.drop, None, choice.remove)
                    made.append(number(str(change.id), "c"))
                    savepoint.commit()
                except (BadInput, Refused) as error:
                    savepoint.rollback()
                    refused[id] = error
            return list(diffs(patches.of_changes(writer.connection, made))), refused

    def accept(
        self,
        id: str,
        *,
        keep: str | None = None,
        drop: Collection[str] = (),
        text: str | None = None,
        remove: bool = False,
    ) -> Change:
        """`keep` names another survivor, or is "both". `drop` leaves members out. `text` rewords a draft.

        For an edit, `text` is the line's new text in place of the fix, and `remove` takes the line out.
        """
        doubts = self._look_again([id])
        with self._context.write() as (reader, writer):
            return _accept(writer, QueueReader(reader).get(id), doubts, keep, drop, text, remove)

    def _look_again(self, ids: Iterable[str]) -> Mapping[str, str]:
        """At the files, and at the repositories behind any edits. Gives why some could not be checked."""
        catch_up(self._context)
        numbers = []
        for id in ids:
            with suppress(BadInput):  # its own accept says so
                numbers.append(number(id, "p"))
        with self._context.read() as reader:
            if not flaws.of_proposals(reader.connection, numbers):
                return {}
            from librarian.services.review import recheck

            asked = recheck.Asked.read(reader, numbers)
        found = recheck.recheck(asked) if asked else recheck.Recheck()
        if found.stamps:
            with self._context.write() as (_, writer):
                recheck.record(writer.connection, found.stamps)
        return found.doubts

    def reject(self, id: str) -> Change:
        """A pair does not return until one of its texts changes, nor an edit for that rule and claim."""
        with self._context.write() as (reader, writer):
            return _reject(reader, writer, id)

    def accept_each(
        self,
        ids: Iterable[str],
        *,
        keep: str | None = None,
        drop: Collection[str] = (),
        remove: bool = False,
    ) -> Outcome:
        def accept(reader: MemoryReader, writer: Writer, id: str) -> Change:
            return _accept(writer, QueueReader(reader).get(id), doubts, keep, drop, None, remove)

        doubts = self._look_again(ids := list(ids))
        return self._context.each(accept, ids)

    def reject_each(self, ids: Iterable[str]) -> Outcome:
        return self._context.each(_reject, ids)

    def snooze(self, id: str, days: float = SNOOZE_DAYS) -> datetime:
        """Hide a proposal until the time returned; 0 days brings it back now. No memory changes."""
        if not 0 <= days <= _LONGEST_SNOOZE_DAYS:
            raise BadInput(f"a snooze lasts from 0 to {_LONGEST_SNOOZE_DAYS} days, not {days:g}")
        with self._context.write() as (reader, writer):
            proposal = decisions.require_pending(QueueReader(reader).get(id), "snooze", writer.connection)
            until = writer.now + timedelta(days=days)
            enqueue.snooze(writer.connection, proposal, until if days else None)
            return until


def _accept(
    writer: Writer,
    proposal: Proposal,
    doubts: Mapping[str, str],
    keep: str | None,
    drop: Collection[str],
    text: str | None,
    remove: bool,
) -> Change:
    decisions.require_pending(proposal, "accept", writer.connection)
    if (remedy := _remedy(proposal, writer.now, keep, drop, text, remove)) is None:
        _require_nothing_hidden(proposal, keep, drop)
        return decisions.accept(writer, proposal, *_choice(keep, drop), text)
    if text is None and not remove and (doubt := doubts.get(str(proposal.id))):
        raise Refused(
            f"cannot tell whether the fix of {proposal.id} still holds: {doubt}. Nothing was changed.",
            hint=f"try again later, or `librarian accept {proposal.id} --text 'NEW LINE'`",
        )
    return decisions.accept_edit(writer, proposal, remedy.after, remedy.edit)


def _require_nothing_hidden(proposal: Proposal, keep: str | None, drop: Collection[str]) -> None:
    """A survivor may have come to load later since the night. Picking another is the operator's own call."""
    keep, drop = _choice(keep, drop)
    if keep not in (None, proposal.keep) or not any(memory.tracking for memory in proposal.memories):
        return
    from librarian.dream.file_rules import hidden_by

    members = {memory.id: memory for memory in proposal.memories}
    if hidden := hidden_by(choose_operations(proposal, keep, drop), members):
        raise Refused(
            f"accepting {proposal.id} would hide {hidden[0].id}: the line to be kept does not load as early, "
            "or for all its readers. Nothing was changed.",
            hint="`librarian dream` looks at the files as they now are",
        )


def _remedy(
    proposal: Proposal, now: datetime, keep: str | None, drop: Collection[str], text: str | None, remove: bool
) -> "Remedy | None":
    """None unless it is an edit."""
    if proposal.flaw is None:
        if remove:
            raise BadInput(f"{proposal.id} is no edit, so it has no line to remove. Nothing was changed.")
        return None
    if keep is not None or drop:
        raise BadInput(
            f"{proposal.id} edits one line, so it has no memories to pick from. Nothing was changed."
        )
    from librarian.services.review.remedy import remedy

    return remedy(proposal, now, text=text, remove=remove)


def _reject(reader: MemoryReader, writer: Writer, id: str) -> Change:
    return decisions.reject(writer, QueueReader(reader).get(id))


def _choice(keep: str | None, drop: Collection[str]) -> tuple[str | None, list[str]]:
    """The operator's choice, with ids spelt the one way."""
    if keep is not None:
        keep = KEEP_BOTH if keep.strip().lower() in (KEEP_BOTH, "all") else f"m{number(keep, 'm')}"
    return keep, [f"m{number(id, 'm')}" for id in drop]
