"""Reads the queue."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from typing import Any, TypeVar

from sqlalchemy import ColumnElement, Select, func, select

from librarian.domain.errors import NotFound
from librarian.domain.ids import number, optional_id
from librarian.domain.memory import Memory, MemoryType
from librarian.domain.pairs import Evidence, Label, Tier
from librarian.domain.proposal import (
    DRAFT,
    Action,
    Operation,
    Proposal,
    ProposalState,
    QueueFilter,
    Refusal,
    refusal,
    refusals_among,
    where_of,
    with_flaw,
)
from librarian.store.memories.reader import MemoryReader
from librarian.store.search.flaw_json import from_stored
from librarian.store.sql import contains, select_in
from librarian.store.tables import flaws, members, memories, proposals

_Query = TypeVar("_Query", bound=Select[*tuple[Any, ...]])
_p = proposals.c
_MOST_USEFUL_FIRST = (_p.priority.desc(), _p.id)
_Group = tuple[str, str, str, bool]  # its name, scope and tier, and whether it is of edits


class QueueReader:
    def __init__(self, reader: MemoryReader) -> None:
        self.reader = reader
        self.connection = reader.connection

    def get(self, id: str) -> Proposal:
        wanted = number(id, "p")
        if found := self.by_number([wanted]):
            return found[0]
        raise NotFound(f"there is no proposal p{wanted}", hint="librarian pending")

    def numbers(self, where: QueueFilter, *, limit: int | None = None, offset: int = 0) -> list[int]:
        query = self._pending(select(_p.id), where).order_by(*_MOST_USEFUL_FIRST)
        return list(self.connection.scalars(query.limit(limit).offset(offset or None)))

    def scopes(self, where: QueueFilter) -> list[tuple[str, str]]:
        """Each proposal's id and scope, in the order of `numbers`."""
        query = self._pending(select(_p.id, _p.scope), where).order_by(*_MOST_USEFUL_FIRST)
        return [(f"p{id}", scope) for id, scope in self.connection.execute(query)]

    def count(self, where: QueueFilter) -> int:
        return self.connection.scalar(self._pending(select(func.count()).select_from(proposals), where)) or 0

    def _pending(self, query: _Query, where: QueueFilter) -> _Query:
        equal = {
            _p.action: where.action,
            _p.scope: where.scope,
            _p.group_name: where.group,
            _p.tier: where.tier,
        }
        found: list[ColumnElement[bool]] = [_p.state == ProposalState.PENDING]
        found += [column == value for column, value in equal.items() if value is not None]
        if where.snoozed is not None:
            asleep = _p.snoozed_until.is_not(None) & (_p.snoozed_until > self.reader.now)
            found.append(asleep if where.snoozed else ~asleep)
        if where.text:
            holding = select(members.c.proposal_id).join(memories).where(members.c.proposal_id == _p.id)
            drafted = contains(_p.draft["text"].as_string(), where.text)
            in_line = contains(flaws.c.flaw["text"].as_string(), where.text)
            faulted = _p.id.in_(select(flaws.c.proposal_id).where(in_line))
            found.append(holding.where(contains(memories.c.text, where.text)).exists() | drafted | faulted)
        return query.where(*found)

    def by_number(self, numbers: Iterable[int]) -> list[Proposal]:
        """The proposals that exist, in the order asked for."""
        numbers = list(numbers)
        whole = select(proposals, flaws.c.flaw).select_from(proposals.outerjoin(flaws))
        rows = {row.id: row for row in select_in(self.connection, whole, _p.id, numbers)}
        held = defaultdict(list)
        query = select(members.c.proposal_id, members.c.memory_id).order_by(members.c.position)
        for proposal, memory in select_in(self.connection, query, members.c.proposal_id, rows):
            held[proposal].append(memory)
        known = self.reader.by_number(memory for group in held.values() for memory in group)
        sizes = self._group_sizes({row.group_name for row in rows.values() if row.group_name})
        now = self.reader.now
        return [_proposal(rows[n], [known[m] for m in held[n]], sizes, now) for n in numbers if n in rows]

    def _group_sizes(self, names: set[str]) -> Counter[_Group]:
        key = (_p.group_name, _p.scope, _p.tier, _p.action)
        query = self._pending(select(*key, func.count()), QueueFilter(tier=None)).group_by(*key)
        sizes: Counter[_Group] = Counter()
        for name, scope, tier, action, size in select_in(self.connection, query, _p.group_name, names):
            sizes[name, scope, tier, action == Action.EDIT] += size
        return sizes

    def group_of(self, lead: Proposal) -> list[int]:
        """Edits and pairs are never one group: one key must not both fix lines and retire others."""
        query = self._pending(select(_p.id), QueueFilter(scope=lead.scope, group=lead.group, tier=lead.tier))
        alike = _p.action == Action.EDIT if lead.flaw else _p.action != Action.EDIT
        return list(self.connection.scalars(query.where(alike).order_by(*_MOST_USEFUL_FIRST)))

    def needing_a_choice(self) -> set[str]:
        """The contested pairs, and the edits that have no fix."""
        unfixed = _p.id.in_(select(flaws.c.proposal_id).where(~flaws.c.has_fix))
        query = self._pending(select(_p.id), QueueFilter(tier=None, snoozed=None))
        query = query.where((_p.action == Action.RESOLVE) | unfixed)
        return {f"p{n}" for n in self.connection.scalars(query)}

    def waiting_to_archive(self) -> set[str]:
        where = QueueFilter(action=Action.ARCHIVE, snoozed=None)
        query = self._pending(select(members.c.memory_id).join(proposals), where)
        return {f"m{memory}" for memory in self.connection.scalars(query)}

    def fingerprints(self) -> set[str]:
        """Of every addition ever proposed, whatever became of it."""
        return set(self.connection.scalars(select(_p.fingerprint).where(_p.fingerprint.is_not(None))))

    def refused_fixes(self) -> set[Refusal]:
        """The texts for which an agent's fix was rejected."""
        query = select(_p.scope, members.c.exact_digest).join(members).where(_p.filed_by.is_not(None))
        rejected = query.where(_p.action == Action.EDIT, _p.state == ProposalState.REJECTED)
        return {refusal(scope, name) for scope, name in self.connection.execute(rejected)}

    def refusals(self) -> set[Refusal]:
        """Every "no" in force: rejected proposals, and the members left out of accepted ones.

        They are read off the proposals, so undoing a decision withdraws its "no" with nothing else to mend.
        """
        sparing = _p.id.in_(select(members.c.proposal_id).where(members.c.spared))
        decided = (_p.state == ProposalState.REJECTED) | ((_p.state == ProposalState.ACCEPTED) & sparing)
        query = select(_p.id, _p.scope, _p.state, _p.action, *members.c["exact_digest", "spared"])
        query = query.join(members).where(decided, _p.action != Action.EDIT)
        groups = defaultdict(list)
        found: set[Refusal] = set()
        for id, scope, state, action, name, spared in self.connection.execute(query):
            refused = spared or state == ProposalState.REJECTED
            if action != Action.ARCHIVE:
                groups[id, scope].append((name, refused))
            elif refused:  # each note is to be left alone, which says nothing of its pairs
                found.add(refusal(scope, name))
        for (_, scope), group in groups.items():
            names = {name for name, _ in group}
            if len(names) == 1 or all(spared for _, spared in group):
                found.update(refusals_among(scope, (name for name, _ in group)))
            else:
                found.update(refusal(scope, a, b) for a, spared in group if spared for b in names - {a})
        return found


def _proposal(row: Any, held: list[Memory], sizes: Counter[_Group], now: datetime) -> Proposal:
    proposal = Proposal(
        id=f"p{row.id}",
        action=Action(row.action),
        label=row.label and Label(row.label),
        score=row.score,
        memories=(_draft(row),) if row.draft else tuple(held),
        keep=optional_id("m", row.keep_id),
        evidence=tuple(Evidence(**reason) for reason in row.evidence),
        operations=tuple(Operation(Action(op["action"]), op["memory"], op["into"]) for op in row.operations),
        tier=Tier(row.tier),
        group=row.group_name,
        group_size=sizes.get((row.group_name, row.scope, row.tier, row.action == Action.EDIT), 1),
        priority=row.priority,
        state=ProposalState(row.state),
        dream=optional_id("d", row.dream_id),
        filed_at=row.filed_at,
        snoozed_until=row.snoozed_until,
        replaced_by=optional_id("p", row.replaced_by),
        fingerprint=row.fingerprint,
        filed_by=row.filed_by,
        kind=row.kind,
        where=where_of(held[0]) if row.kind and not row.label else None,
    )
    if row.flaw is None:
        return proposal
    return with_flaw(replace(proposal, file_scope=None if held else row.scope), from_stored(row.flaw), now)


def _draft(row: Any) -> Memory:
    text, type, tags = row.draft["text"], MemoryType(row.draft["type"]), tuple(row.draft["tags"])
    return Memory(id=DRAFT, text=text, scope=row.scope, type=type, tags=tags)
