"""Reads for a recall, with the standard library alone: importing SQLAlchemy would double a hook's time.

Both databases answer these queries. `Sql.ask` says what a `$name` in them stands for.
"""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import date, datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from librarian.domain.files import Tracking
from librarian.domain.loads import parse_readers
from librarian.domain.memory import GLOBAL, DecayPolicy, Memory, days_after
from librarian.domain.recalled import Dispute, Listed
from librarian.store import states
from librarian.store.search import keywords
from librarian.store.search.flaw_json import from_stored
from librarian.store.search.plain_connection import Sql
from librarian.text.scopes import free_scope

FILE_NAME = "librarian.db"

_LISTED = """
    SELECT m.id, m.state = 'active' AND m.scope = $scope, $vector,
        CASE WHEN v.vector IS NULL THEN m.text END, length(m.text)
    FROM memories m LEFT JOIN vectors v ON v.model = $model AND v.digest = m.digest WHERE {}
"""
# With `m.*`, a store that is yet to be migrated gives the columns that it has.
_MEMORIES = """
    SELECT m.*, o.external_id, o.source, o.line, f.root, f.readers, f.applies_to
    FROM memories m LEFT JOIN origins o ON o.memory_id = m.id LEFT JOIN files f ON f.id = o.file_id
    WHERE m.id IN $numbers AND $active ORDER BY m.id
"""
_FIELDS = (*states.COLUMNS, "external_id", "source", "line")
_EXPIRED = "SELECT m.id FROM memories m WHERE m.expires_at < $now AND $active"
# As in `MemoryReader`, which a test holds this to: a survivor has the uses of the copies merged into it.
_USAGE = """
    WITH RECURSIVE copies (survivor, id, recorded_at) AS (
        SELECT id, id, recorded_at FROM memories WHERE id IN $numbers
        UNION SELECT c.survivor, m.id, m.recorded_at
        FROM copies c JOIN memories m ON m.superseded_by = c.id AND m.merged
    )
    SELECT survivor, coalesce(sum(u.times), 0), max(coalesce(u.at, recorded_at)), max(recorded_at)
    FROM copies c LEFT JOIN uses u ON u.memory_id = c.id GROUP BY survivor
"""
_QUARRELS = """
    SELECT p.id, p.keep_id, m.id, m.created_at
    FROM proposal_members own $join proposals p ON p.id = own.proposal_id
        $join proposal_members other ON other.proposal_id = p.id
        $join memories m ON m.id = other.memory_id
    WHERE own.memory_id IN $numbers AND p.state = 'pending' AND p.tier = 'likely'
        AND p.action IN ('supersede', 'resolve') {not_suggested}
    ORDER BY p.id
"""
_DISPROOFS = """
    SELECT own.memory_id, f.flaw FROM proposal_members own $join proposals p ON p.id = own.proposal_id
        $join flaws f ON f.proposal_id = p.id
    WHERE own.memory_id IN $numbers AND p.state = 'pending' AND p.tier = 'likely' AND f.disproves
        AND p.filed_by IS NULL
    ORDER BY p.id
"""
_NEWER_VALUES = """
    SELECT old.id, m.id FROM memories old $join memories m ON m.key = old.key AND m.scope = old.scope
    WHERE old.id IN $numbers AND $active AND m.text != old.text
        AND (m.created_at, m.id) > (old.created_at, old.id)
        AND NOT EXISTS (
            SELECT 1 FROM proposal_members own $join proposal_members other USING (proposal_id)
                $join proposals p ON p.id = own.proposal_id
            WHERE own.memory_id = old.id AND other.memory_id = m.id AND p.state IN ('accepted', 'rejected')
        )
    ORDER BY m.created_at, m.id
"""
_ACTIVE_DAYS = """
    SELECT DISTINCT day FROM active_days WHERE day <= $today AND (scope = $scope OR $any_scope) ORDER BY day
"""


@contextmanager
def open_plain(home: Path, policy: DecayPolicy, now: datetime, patience: float) -> Iterator["PlainReader"]:
    """Raises `sqlite3.Error` if there is no database, or it stays locked for `patience` seconds."""
    # Not read-only: a reader may have to roll back the journal of a writer that was killed.
    address = f"{(home / FILE_NAME).absolute().as_uri()}?mode=rw"
    with closing(sqlite3.connect(address, uri=True, timeout=patience, isolation_level=None)) as connection:
        connection.execute("PRAGMA query_only = ON")
        yield PlainReader(Sql(connection), policy, now)


class PlainReader:
    """A `Catalogue`. Each statement stands alone, so no lock is held while a model works."""

    def __init__(self, connection: Sql, policy: DecayPolicy, now: datetime) -> None:
        self.connection = connection
        self.has_edits = True  # False in a store of the first format, which has no flaws and no expiry
        self._policy = policy
        self._now = now
        self._days: dict[str, list[date]] = {}

    def _rows(self, query: str, numbers: Collection[int]) -> list[Any]:
        return list(self.connection.ask(query, numbers=list(numbers)))

    def scope_of(self, identity: Path) -> str:
        """The scope of a project's folder: the one that it is tracked under, or would be."""
        known = dict(self.connection.execute("SELECT root, scope FROM projects"))
        folders = (identity,) if (identity / ".git").exists() else (identity, *identity.parents)
        tracked = next((known[str(folder)] for folder in folders if str(folder) in known), None)
        return tracked or free_scope(str(identity), known.values())

    def by_keyword(self, terms: Sequence[str], scopes: Collection[str], limit: int) -> list[int]:
        return keywords.matching(self.connection, terms, scopes, limit)

    def common(self, terms: Sequence[str], scopes: Collection[str], least: int) -> list[str]:
        return keywords.common(self.connection, terms, scopes, least)

    def edition(self) -> tuple[int, str]:
        last = self.connection.execute("SELECT id, hash FROM changes ORDER BY id DESC LIMIT 1").fetchone()
        return last or (0, "")

    def listed(self, scope: str, model: str, since: tuple[int, str] | None) -> tuple[bool, Iterable[Listed]]:
        # After a restore, the log no longer leads on from the edition that was seen.
        change, hash = since or (0, "")
        seen = self.connection.ask(
            "SELECT 1 FROM changes WHERE id = $id AND hash = $hash", id=change, hash=hash
        )
        whole = not seen.fetchall()
        query = _LISTED.format("m.scope = $scope AND $active" if whole else "m.revision > $since")
        return whole, self.connection.ask(query, scope=scope, model=model, since=change)

    @cached_property
    def expired(self) -> frozenset[int]:
        rows = self.connection.ask(_EXPIRED, now=self._now) if self.has_edits else ()
        return frozenset(number for (number,) in rows)

    def withhold(self, numbers: Collection[int]) -> None:
        """Serve these no more than if they had expired."""
        self.expired = self.expired.union(numbers)

    def memories(self, numbers: Collection[int]) -> dict[int, Memory]:
        numbers = [number for number in numbers if number not in self.expired]
        usage = {number: (times, max(touched)) for number, times, *touched in self._rows(_USAGE, numbers)}
        cursor = self.connection.ask(_MEMORIES, numbers=numbers)
        names = [column[0] for column in cursor.description]
        rows = [dict(zip(names, row, strict=True)) for row in cursor]
        return {row["id"]: self._memory(row, *usage[row["id"]]) for row in rows}

    def _memory(self, row: dict[str, Any], uses: int, touched: str) -> Memory:
        tracking = None
        if row["root"] is not None:
            readers, loading = parse_readers(row["readers"])
            tracking = Tracking(readers=readers, loading=loading, applies_to=row["applies_to"])
        idle_days = days_after(self._active_days(row["scope"]), date.fromisoformat(touched[:10]))
        lasts = row["pinned"] or bool(tracking)
        return Memory(
            **states.decoded({name: row[name] for name in _FIELDS if name in row}),
            id=f"m{row['id']}",
            tracking=tracking,
            use_count=uses,
            idle_days=idle_days,
            strength=self._policy.strength(row["type"], row["confidence"], lasts, uses, idle_days),
        )

    def _active_days(self, scope: str) -> list[date]:
        if scope not in self._days:
            today = self._now.date().isoformat()
            days = self.connection.ask(_ACTIVE_DAYS, today=today, scope=scope, any_scope=scope == GLOBAL)
            self._days[scope] = [date.fromisoformat(day) for (day,) in days]
        return self._days[scope]

    def disputes(self, numbers: Collection[int]) -> dict[int, Dispute]:
        """From the updates, contested pairs and edits in the queue, and from later values of a key."""
        quarrels: dict[tuple[int, int | None], dict[int, str]] = defaultdict(dict)
        # What one agent has filed sways nothing that another is served.
        query = _QUARRELS.format(not_suggested="AND p.filed_by IS NULL" if self.has_edits else "")
        for proposal, keep, member, said in self._rows(query, numbers):
            if self.expired.isdisjoint((member, keep)):
                quarrels[proposal, keep][member] = said or ""
        found = {}
        for (_, keep), said in sorted(quarrels.items(), key=lambda quarrel: quarrel[0][1] is not None):
            if len(said) < 2:
                continue
            last = [member for member in said if said[member] == max(said.values())]
            winner = keep or (last[0] if len(last) == 1 and all(said.values()) else None)
            for member in said.keys() - {winner}:
                found[member] = Dispute(
                    (winner,) if winner else tuple(sorted(said.keys() - {member})), bool(winner)
                )
        newer = self._rows(_NEWER_VALUES, numbers)
        found |= {number: Dispute((later,), True) for number, later in newer if later not in self.expired}
        for number, flaw in self._rows(_DISPROOFS, numbers) if self.has_edits else ():
            dispute, proof = found.get(number, Dispute()), from_stored(json.loads(flaw)).proof(self._now)
            found[number] = dispute._replace(proofs=(*dispute.proofs, proof))
        return {number: found[number] for number in numbers if number in found}
