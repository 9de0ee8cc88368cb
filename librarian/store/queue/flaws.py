"""The flaws of `edit` proposals, and whether each still stands."""

import secrets
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import ColumnElement, Connection, bindparam, select

from librarian.domain import edits
from librarian.domain.edits import LINE_BREAK, FiledFlaw, claim_key
from librarian.domain.flaws import Flaw
from librarian.domain.ids import number, optional_id, optional_number
from librarian.domain.memory import PURGED, State
from librarian.domain.proposal import ProposalState
from librarian.store.queue.flaw_places import relocated
from librarian.store.search.flaw_json import from_stored, to_stored
from librarian.store.sql import batches, execute_in, insert_all
from librarian.store.tables import changes, files, flaws, members, memories, proposals

_f, _p = flaws.c, proposals.c
_UNDECIDED = (ProposalState.PENDING, ProposalState.OUTDATED)
_BY_RULES = _p.filed_by.is_(None)  # no rule finds what an agent has filed, so none may withdraw it
_FILED = (
    select(_p.id, _p.state, _p.scope, _p.priority, _p.replaced_by)
    .add_columns(_f.flaw, _f.stamp, _f.has_line, members.c.memory_id)
    .select_from(flaws.join(proposals).outerjoin(members))
    .order_by(_p.id)
)


def read(connection: Connection, *conditions: ColumnElement[bool]) -> list[FiledFlaw]:
    """In any state, the earliest filed first."""
    return [
        FiledFlaw(
            proposal=f"p{row.id}",
            state=ProposalState(row.state),
            flaw=from_stored(row.flaw),
            scope=row.scope,
            memory=optional_id("m", row.memory_id),
            stamp=row.stamp,
            has_line=row.has_line,
            priority=row.priority,
            covered_by=optional_id("p", row.replaced_by),
        )
        for row in connection.execute(_FILED.where(*conditions))
    ]


def of_proposals(connection: Connection, numbers: Iterable[int]) -> list[FiledFlaw]:
    return [filed for batch in batches(numbers) for filed in read(connection, _p.id.in_(batch))]


def of_file(connection: Connection, path: str) -> list[FiledFlaw]:
    return read(connection, _f.file_id.in_(select(files.c.id).where(files.c.path == path)))


def waiting_in(connection: Connection, scope: str) -> list[FiledFlaw]:
    return read(connection, _BY_RULES, _p.scope == scope, _p.state == ProposalState.PENDING)


def not_accepted(connection: Connection) -> list[FiledFlaw]:
    return read(connection, _BY_RULES, _p.state != ProposalState.ACCEPTED)


def accepted(connection: Connection) -> list[FiledFlaw]:
    return read(connection, _BY_RULES, _p.state == ProposalState.ACCEPTED)


def decided_by(connection: Connection, change: int) -> list[FiledFlaw]:
    return read(connection, _p.id.in_(select(changes.c.proposal_id).where(changes.c.id == change)))


def contents_with_flaws(connection: Connection) -> dict[str, str | None]:
    """By path, the digest of each file that an `edit` proposal has ever been about."""
    query = select(files.c.path, files.c.content).where(files.c.id.in_(select(_f.file_id)))
    return dict(connection.execute(query).all())


def salt_of(connection: Connection, proposal: int | None) -> bytes:
    return connection.scalar(select(_f.salt).where(_f.proposal_id == proposal)) or b""


def untracked_file_of(connection: Connection, proposal: int | None) -> list[str]:
    query = select(files.c.path).join(flaws).where(_f.proposal_id == proposal, files.c.root.is_(None))
    return list(connection.scalars(query))


def add(connection: Connection, found: Mapping[int, tuple[Flaw, str]]) -> None:
    """By the number of its new proposal, each flaw with the stamp of the repository that shows it."""
    ids: dict[str, int] = dict(connection.execute(select(files.c.path, files.c.id)).all()) if found else {}
    rows = [
        _columns(flaw, stamp, has_line=True)
        | {"proposal_id": proposal, "file_id": ids.get(flaw.source), "salt": secrets.token_bytes(16)}
        for proposal, (flaw, stamp) in found.items()
    ]
    insert_all(connection, flaws, rows)


def save(connection: Connection, changed: Sequence[FiledFlaw]) -> None:
    """Also makes each undecided proposal pending or outdated, as its flaw now has it."""
    if not changed:
        return
    rows = [_columns(f.flaw, f.stamp, f.has_line) | {"number": number(f.proposal, "p")} for f in changed]
    connection.execute(flaws.update().where(_f.proposal_id == bindparam("number")), rows)
    rows = [
        {"number": number(f.proposal, "p"), "state": _state(f), "scope": f.scope, "priority": f.priority}
        | {"tier": edits.tier_of(f.flaw), "score": edits.score_of(f.flaw), "group_name": f.flaw.group}
        | {"replaced_by": optional_number(f.covered_by, "p")}
        for f in changed
    ]
    connection.execute(proposals.update().where(_p.id == bindparam("number")), rows)


def set_member(connection: Connection, filed: FiledFlaw) -> None:
    """For a line that has become part of another memory, or of none."""
    proposal = number(filed.proposal, "p")
    connection.execute(members.delete().where(members.c.proposal_id == proposal))
    if filed.memory:
        row = {"proposal_id": proposal, "memory_id": number(filed.memory, "m"), "position": 0}
        connection.execute(members.insert(), row | {"seen": "", "exact_digest": "", "spared": False})


def set_file(connection: Connection, filed: Sequence[FiledFlaw], file: int) -> None:
    numbers = (number(each.proposal, "p") for each in filed)
    execute_in(connection, flaws.update().values(file_id=file), _f.proposal_id, numbers)


def _columns(flaw: Flaw, stamp: str | None, has_line: bool) -> dict[str, Any]:
    return {
        "flaw": to_stored(flaw),
        "stamp": stamp,
        "has_line": has_line,
        "has_fix": edits.has_fix(flaw) and not edits.needs_a_look(flaw),
        "disproves": bool(edits.wrong_spans(flaw)),
    }


def _state(filed: FiledFlaw) -> ProposalState:
    if filed.state not in _UNDECIDED:
        return filed.state
    return ProposalState.PENDING if filed.stands else ProposalState.OUTDATED


def spread_rejection(connection: Connection, decided: int) -> list[int]:
    """A "no" covers its claim in the other lines of that file or memory, until it is undone.

    Gives the proposals that it has stopped covering.
    """
    if not (own := of_proposals(connection, [decided])):
        return []
    (lead,) = own
    file = connection.scalar(select(_f.file_id).where(_f.proposal_id == decided))
    beside = _f.file_id == file if file else members.c.memory_id == optional_number(lead.memory, "m")
    if lead.state is not ProposalState.REJECTED:
        freed = read(connection, beside, _p.replaced_by == decided)
        save(connection, [replace(each, covered_by=None) for each in freed])
        return [number(each.proposal, "p") for each in freed]
    others = read(connection, beside, _p.state.in_(_UNDECIDED), _p.replaced_by.is_(None))
    alike = (each for each in others if claim_key(each.flaw) == claim_key(lead.flaw))
    save(connection, [replace(each, covered_by=lead.proposal) for each in alike])
    return []


def review_standing(connection: Connection, numbers: Collection[int], *, deciding: bool) -> None:
    """For proposals that were reopened, or whose memories have changed. A file's lines are followed apart.

    While `deciding` a proposal, a memory's line may have been fixed for another flaw.
    """
    in_files: list[FiledFlaw] = []
    by_memory: dict[str | None, list[FiledFlaw]] = defaultdict(list)
    for filed in of_proposals(connection, numbers):
        (by_memory[filed.memory] if filed.memory == filed.flaw.source else in_files).append(filed)
    save(connection, in_files)
    for id, own in by_memory.items():
        memory = connection.execute(select(memories).where(memories.c.id == number(str(id), "m"))).one()
        stands = memory.state == State.ACTIVE and any(memory.scope == filed.scope for filed in own)
        lines = LINE_BREAK.split(memory.text) if stands else []
        fixed = {n: n for n in range(1, len(lines) + 1)} if deciding else {}
        now = relocated(own, lines, {}, fixed)
        save(connection, now if deciding else [each.to_recheck() for each in now])


def withdraw_untracked(connection: Connection) -> None:
    untracked = _f.file_id.in_(select(files.c.id).where(files.c.root.is_(None)))
    left = read(connection, untracked, _p.state != ProposalState.ACCEPTED, _f.stamp.is_not(None))
    save(connection, [replace(filed, stamp=None) for filed in left])


def erase(connection: Connection, erased: Sequence[FiledFlaw]) -> None:
    """Only the kind and the place are left, so nothing matches them again."""
    blanks = []
    for filed in erased:
        old = filed.flaw
        flaw = Flaw(kind=old.kind, source=old.source, line=old.line, text=PURGED, claim="", why="")
        blanks.append(replace(filed, flaw=replace(flaw, sure=old.sure), stamp=None, has_line=False))
    save(connection, blanks)


def renew_salts(connection: Connection, numbers: Iterable[int]) -> None:
    for proposal in numbers:
        connection.execute(flaws.update().filter_by(proposal_id=proposal), {"salt": secrets.token_bytes(16)})
