"""`library.queue` and `library.review`: the proposals, to decide them and to draw them."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial

from librarian.domain.change import Change
from librarian.domain.edits import has_fix
from librarian.domain.errors import BadInput, LibrarianError, Refused
from librarian.domain.files import FileDiff
from librarian.domain.ids import number
from librarian.domain.proposal import (
    SNOOZE_DAYS,
    Action,
    Operation,
    Proposal,
    ProposalState,
    QueueFilter,
)
from librarian.library.timeline import History
from librarian.phrases import describe_loss
from librarian.services.context import Context, Outcome
from librarian.services.insight import status
from librarian.services.memories.probes import Probes
from librarian.services.queue import accept
from librarian.services.review import agenda
from librarian.services.review.agenda import MORNING, Ending, Listing, Narrowing
from librarian.services.review.batch import ProposalBatch, batch_of, left_aside
from librarian.services.review.preview import Choice, Preview, preview_of, refused_preview, why_outdated
from librarian.services.review.sheet import ProposalRow, ProposalSheet, row_of, sheet_of
from librarian.store.changes import decisions
from librarian.store.memories.reader import MemoryReader
from librarian.store.queue import enqueue
from librarian.store.queue.reader import QueueReader
from librarian.store.writer import Writer

_LONGEST_SNOOZE_DAYS = 3650
_AS_PROPOSED = Choice()
_FEW_PEERS, _MOST_PEERS = 8, 200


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
        self, where: QueueFilter = MORNING, *, limit: int | None = None, offset: int = 0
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
        lost = self._probes.losses(operations) if operations else ()
        return tuple(f"Warning: {describe_loss(probe)}." for probe in lost)

    def ids(self, where: QueueFilter = MORNING, *, limit: int | None = None) -> list[str]:
        """The ids of `pending`, which cost far less than the proposals."""
        with self._context.read() as reader:
            return [f"p{found}" for found in QueueReader(reader).numbers(where, limit=limit)]

    def count(self, where: QueueFilter = MORNING) -> int:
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
        operations, steps = accept.describe(proposal, Choice(keep, tuple(drop), remove), self._context.now())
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
        return accept.file_changes(self._context, proposal, Choice(keep, tuple(drop), remove))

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
        return accept.rehearse(self._context, proposals, choices)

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
        doubts = accept.look_again(self._context, [id])
        with self._context.write() as (reader, writer):
            return accept.accept(reader, writer, id, Choice(keep, tuple(drop), remove), doubts, text)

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
        doubts = accept.look_again(self._context, ids := list(ids))
        choice = Choice(keep, tuple(drop), remove)
        return self._context.each(partial(accept.accept, choice=choice, doubts=doubts), ids)

    def reject_each(self, ids: Iterable[str]) -> Outcome:
        return self._context.each(_reject, ids)

    def snooze(self, id: str, days: float = SNOOZE_DAYS) -> datetime:
        """Hide a proposal until the time returned; 0 days brings it back now. No memory changes."""
        if not 0 <= days <= _LONGEST_SNOOZE_DAYS:
            raise BadInput(f"a snooze lasts from 0 to {_LONGEST_SNOOZE_DAYS} days, not {days:g}")
        with self._context.write() as (reader, writer):
            waiting = decisions.require_pending(QueueReader(reader).get(id), "snooze", writer.connection)
            until = writer.now + timedelta(days=days)
            enqueue.snooze(writer.connection, waiting, until if days else None)
            return until


def _reject(reader: MemoryReader, writer: Writer, id: str) -> Change:
    return decisions.reject(writer, QueueReader(reader).get(id))


class Review:
    """The queue as the screens draw it. It reads, and leaves deciding to `Queue`."""

    def __init__(self, context: Context, queue: Queue, history: History) -> None:
        self._context, self._queue, self._history = context, queue, history

    def listing(self, where: QueueFilter = MORNING) -> Listing:
        with self._context.read() as reader:
            return agenda.listing(where, QueueReader(reader).scopes(where))

    def narrowings(self, where: QueueFilter) -> list[Narrowing]:
        """The menu of filters."""
        with self._context.read() as reader:
            return agenda.narrowings(where, reader.scopes(), QueueReader(reader).count)

    def row(self, proposal: Proposal) -> ProposalRow:
        return row_of(proposal, self._context.now())

    def sheet(
        self, proposal: Proposal, choice: Choice = _AS_PROPOSED, *, whole: bool = False
    ) -> ProposalSheet:
        """With `whole`, no long list is cut short."""
        id = str(proposal.id)
        decided = proposal.state in (ProposalState.ACCEPTED, ProposalState.REJECTED)
        group = self._queue.group_of(id) if proposal.group_size > 1 else [id]
        peers = group[1:][: _MOST_PEERS if whole else _FEW_PEERS]
        return sheet_of(
            proposal,
            choice,
            self._preview(proposal, choice, whole),
            group=group,
            peers=self._queue.get_many(peers) if peers else [],
            decision=next(iter(self._history.log(proposal=id, limit=1)), None) if decided else None,
            now=self._context.now(),
            whole=whole,
        )

    def _preview(self, proposal: Proposal, choice: Choice, whole: bool) -> Preview:
        if proposal.state is ProposalState.OUTDATED:
            return Preview(obstacle=why_outdated(proposal))
        keep, drop, flaw = choice.keep, choice.drop, proposal.flaw
        remove = bool(flaw and not has_fix(flaw))
        if (
            proposal.state is not ProposalState.PENDING
            or proposal.action is Action.NOTICE
            or (proposal.action is Action.RESOLVE and keep is None)
            or (flaw and remove and not flaw.removable)
        ):
            return Preview()
        try:
            steps = self._queue.preview(proposal, keep=keep, drop=drop, remove=remove)
            diffs = self._queue.file_changes(proposal, keep=keep, drop=drop, remove=remove)
        except Refused as refusal:
            return refused_preview(proposal, choice, refusal)
        return preview_of(proposal, choice, steps, diffs, whole=whole)

    def batch(
        self, ids: Sequence[str], choices: Mapping[str, Choice] | None = None, skipped: Collection[str] = ()
    ) -> ProposalBatch:
        """What accepting these together would do. It leaves out the skipped, and any that leave a choice."""
        choices = choices or {}
        plain = {*self._queue.needing_no_pick(ids), *(id for id in choices if choices[id].keep)}
        going = self._queue.get_many(id for id in ids if id in plain and id not in skipped)
        open_ = self._queue.get_many(id for id in ids if id not in plain)
        aside = list(left_aside(open_, sum(id in plain and id in skipped for id in ids)))
        return batch_of(going, *self._queue.rehearse(going, choices), aside)

    def first_steps(self) -> list[str]:
        """Nothing, once the store holds a memory."""
        with self._context.read() as reader:
            return [] if any(reader.count_by_state().values()) else agenda.FIRST_STEPS

    def ending(self, where: QueueFilter, *, listed: int, waiting: int, unlisted: int) -> Ending:
        """`waiting` counts those of the `listed` that are still undecided."""
        if not listed and (advice := self.first_steps()):
            return Ending(title="No memories yet", steps=[], advice=advice)
        return agenda.ending(
            status.read(self._context), self._context.now(), where, listed, waiting, unlisted
        )
