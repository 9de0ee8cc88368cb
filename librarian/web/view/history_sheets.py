"""Changes, and one memory's life, as the page shows them."""

from dataclasses import dataclass
from datetime import datetime

from librarian.library import Change, ChangeAction, Library, Memory, Revision
from librarian.phrases import describe_change, describe_revision
from librarian.services.review.cards import Card, FileEdit, card, file_edits
from librarian.services.review.offers import Editing, memory_editing
from librarian.text.strings import counted, one_line

_MOST_SHOWN = 40


@dataclass(frozen=True, kw_only=True)
class ChangeRow:
    id: str
    action: ChangeAction
    actor: str
    at: datetime
    dream: str | None
    undone_by: str | None
    summary: str
    about: str  # something to know it by


@dataclass(frozen=True, kw_only=True)
class ChangeRows:
    total: int
    items: list[ChangeRow]


@dataclass(frozen=True, kw_only=True)
class Turn:
    """What one change did to one memory. `before` is given only if it was reworded."""

    change: str
    action: ChangeAction
    actor: str
    at: datetime
    what: str
    before: Card | None
    after: Card


@dataclass(frozen=True, kw_only=True)
class ChangeSheet:
    row: ChangeRow
    turns: list[Turn]
    more: int
    untouched: list[Card]  # the memories of a proposal whose decision changed none
    files: list[FileEdit]


@dataclass(frozen=True, kw_only=True)
class MemorySheet:
    card: Card
    editing: Editing
    chain: list[Memory]
    turns: list[Turn]
    earlier: int  # turns left out


def change_rows(library: Library, dream: str | None, offset: int, limit: int) -> ChangeRows:
    changes = library.history.log(dream=dream, limit=limit, offset=offset)
    return ChangeRows(total=library.history.count(dream=dream), items=_rows(library, changes))


def _rows(library: Library, changes: list[Change]) -> list[ChangeRow]:
    samples = library.memories.get_many(change.memories[0] for change in changes if change.memories)
    return [
        ChangeRow(
            id=str(change.id),
            action=change.action,
            actor=change.actor,
            at=change.at,
            dream=change.dream,
            undone_by=change.undone_by,
            summary=describe_change(change),
            about=_about(change, samples),
        )
        for change in changes
    ]


def _about(change: Change, samples: dict[str, Memory]) -> str:
    if change.action in (ChangeAction.IMPORT, ChangeAction.TRACK):
        return counted(len(change.memories), "memory", "memories")
    if change.memories and not change.undoes:
        return one_line(samples[change.memories[0]].text, 200)
    return describe_change(change)


def change_sheet(library: Library, id: str) -> ChangeSheet:
    change = library.history.get(id)
    revisions = library.history.revisions(change, limit=_MOST_SHOWN)
    members = library.queue.get(change.proposal).memories if change.proposal and not revisions else ()
    return ChangeSheet(
        row=_rows(library, [change])[0],
        turns=[*map(_turn, revisions)],
        more=len(change.memories) - len(revisions),
        untouched=[*map(card, members[:_MOST_SHOWN])],
        files=file_edits(library.history.file_changes(change)),
    )


def memory_sheet(library: Library, id: str) -> MemorySheet:
    memory, life = library.memories.get(id), library.history.revisions_of(id)
    return MemorySheet(
        card=card(memory),
        editing=memory_editing(memory),
        chain=library.memories.chain(id)[-_MOST_SHOWN:],
        turns=[*map(_turn, life[-_MOST_SHOWN:])],
        earlier=max(0, len(life) - _MOST_SHOWN),
    )


def _turn(revision: Revision) -> Turn:
    change, after = revision.change, revision.after
    before = revision.before if revision.before and revision.before.text != after.text else None
    return Turn(
        change=str(change.id),
        action=change.action,
        actor=change.actor,
        at=change.at,
        what=describe_revision(revision),
        before=card(before, after) if before else None,
        after=card(after, before),
    )
