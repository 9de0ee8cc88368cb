"""Leaves out the lines that a comment, or a project's own file, excuses from one kind of pair."""

from collections.abc import Iterable

from librarian.domain.pairs import Label, Link
from librarian.domain.plan import Snapshot, Waiting
from librarian.domain.proposal import Action

CONFLICT, DUPLICATE, NOTICE = "conflict", "duplicate", "notice"
KINDS = {
    Action.SUPERSEDE: CONFLICT,
    Action.RESOLVE: CONFLICT,
    Action.MERGE: DUPLICATE,
    Action.NOTICE: NOTICE,
}


def is_excused(snapshot: Snapshot, kind: str, memories: Iterable[str]) -> bool:
    return kind in snapshot.excused and not snapshot.excused[kind].isdisjoint(memories)


def link_is_excused(snapshot: Snapshot, link: Link) -> bool:
    """For a link within one scope."""
    kind = DUPLICATE if link.verdict.label is Label.DUPLICATE else CONFLICT
    return is_excused(snapshot, kind, (link.loser, link.winner))


def excused_proposals(snapshot: Snapshot, pending: Iterable[Waiting]) -> set[str]:
    return {p.id for p in pending if p.action in KINDS and is_excused(snapshot, KINDS[p.action], p.members)}
