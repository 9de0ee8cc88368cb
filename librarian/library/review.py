"""`library.review`: the queue as the screens draw it. It reads, and leaves deciding to `library.queue`."""

from collections.abc import Callable, Collection, Mapping, Sequence

from librarian.domain.edits import has_fix
from librarian.domain.errors import Refused
from librarian.domain.proposal import Action, Proposal, ProposalState, QueueFilter
from librarian.library.history import History
from librarian.library.queue import Queue
from librarian.phrases import minute
from librarian.services.context import Context
from librarian.services.insight.status import Status
from librarian.services.review import agenda
from librarian.services.review.agenda import LIKELY_DONE, MORNING, Ending, Listing, Narrowing, NextStep
from librarian.services.review.batch import ProposalBatch, batch_of, left_aside
from librarian.services.review.preview import Choice, Preview, preview_of, refused_preview, why_outdated
from librarian.services.review.sheet import ProposalRow, ProposalSheet, row_of, sheet_of
from librarian.store.queue.reader import QueueReader
from librarian.text.strings import counted

_AS_PROPOSED = Choice()
_FEW_PEERS, _MOST_PEERS = 8, 200
_FIRST_STEPS = [
    "`librarian check .` looks at a project's instruction files, and changes nothing.",
    "`librarian init` finds and tracks your agents' memory; `librarian import PATH` brings in a file.",
    "To look around first: `librarian demo`.",
]


class Review:
    def __init__(
        self, context: Context, queue: Queue, history: History, status: Callable[[], Status]
    ) -> None:
        self._context, self._queue, self._history, self._status = context, queue, history, status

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
            return [] if any(reader.count_by_state().values()) else _FIRST_STEPS

    def ending(self, where: QueueFilter, *, listed: int, waiting: int, unlisted: int) -> Ending:
        """`waiting` counts those of the `listed` that are still undecided."""
        if not listed and (advice := self.first_steps()):
            return Ending(title="No memories yet", steps=[], advice=advice)
        status, filtered = self._status(), where != MORNING
        title = "The queue is clear" if status.last_dream else "No dream yet"
        if filtered and not listed:
            title = "Nothing matches"
        elif waiting or unlisted or filtered:
            title = "The end of this list"
        elif status.doubtful:
            title = LIKELY_DONE
        applied = status.last_dream.applied if status.last_dream else 0
        aside = [(status.doubtful, "doubtful proposal"), (status.snoozed, "snoozed proposal")]
        named = " or ".join(counted(count, name) for count, name in aside if count)
        steps = [
            (waiting, "relist", f"List the {counted(waiting, 'proposal')} that you passed over"),
            (unlisted, "more", f"Show {counted(unlisted, 'more proposal')}"),
            (filtered, "clear", "Clear the filter"),
            (named, "filter", f"Show {named}"),
            (applied, "history", f"See the {counted(applied, 'change')} that the last dream made"),
        ]
        due = f"The next dream is due at {minute(status.next_dream)}. `librarian dream` runs one now."
        if status.next_dream <= self._context.now():
            due = "A dream is due: run `librarian dream`, or set up `librarian schedule`."
        return Ending(title=title, steps=[NextStep(*step) for any_, *step in steps if any_], advice=[due])
