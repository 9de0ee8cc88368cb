"""Reads for a recall, with the standard library alone: importing SQLAlchemy would double a hook's time.

`postgres/plain.py` respells these queries, and those of `briefing.py`, for PostgreSQL.
"""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, date, datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from librarian.domain.decay import DecayPolicy, days_after
from librarian.domain.files import Tracking
from librarian.domain.loads import parse_readers
from librarian.domain.memory import GLOBAL, Memory, MemoryType
from librarian.domain.recalled import Dispute, Listed
from librarian.store.search import keywords
from librarian.store.search.flaw_json import from_stored
from librarian.store.search.plain_connection import Sql, stored_time
from librarian.text.scopes import free_scope

FILE_NAME = "librarian.db"

_NUMBERS = "(SELECT CAST(value AS INTEGER) FROM json_each(?))"
_LISTED = """
    SELECT m.id, m.state = 'active' AND m.scope = :scope, v.vector,
        CASE WHEN v.vector IS NULL THEN m.text END, length(m.text)
    FROM memories m LEFT JOIN vectors v ON v.model = :model AND v.digest = m.digest WHERE {}
"""
_MEMORIES = f"""
    SELECT m.id, m.text, m.scope, m.type, m.tags, m.pinned, m.confidence, m.created_at, m.heading, m.key,
        {{expires_at}}, o.external_id, o.source, o.line,
        CASE WHEN f.root IS NOT NULL THEN f.readers END, f.applies_to
    FROM memories m LEFT JOIN origins o ON o.memory_id = m.id LEFT JOIN files f ON f.id = o.file_id
    WHERE m.id IN {_NUMBERS} AND +m.state = 'active' ORDER BY m.id
"""
_EXPIRED = "SELECT m.id FROM memories m WHERE m.expires_at < ? AND +m.state = 'active'"
# As in `MemoryReader`, which a test holds this to: a survivor has the uses of the copies merged into it.
_USAGE = f"""
    WITH RECURSIVE copies (survivor, id, recorded_at) AS (
        SELECT id, id, recorded_at FROM memories WHERE id IN {_NUMBERS}
        UNION SELECT c.survivor, m.id, m.recorded_at
        FROM copies c JOIN memories m ON m.superseded_by = c.id AND m.merged
    )
    SELECT survivor, coalesce(sum(u.times), 0), max(coalesce(u.at, recorded_at)), max(recorded_at)
    FROM copies c LEFT JOIN uses u ON u.memory_id = c.id GROUP BY survivor
"""
_QUARRELS = f"""
    SELECT p.id, p.keep_id, m.id, m.created_at
    FROM proposal_members own CROSS JOIN proposals p ON p.id = own.proposal_id
        CROSS JOIN proposal_members other ON other.proposal_id = p.id
        CROSS JOIN memories m ON m.id = other.memory_id
    WHERE own.memory_id IN {_NUMBERS} AND p.state = 'pending' AND p.tier = 'likely'
        AND p.action IN ('supersede', 'resolve') {{not_suggested}}
    ORDER BY p.id
"""
_DISPROOFS = f"""
    SELECT own.memory_id, f.flaw FROM proposal_members own CROSS JOIN proposals p ON p.id = own.proposal_id
        CROSS JOIN flaws f ON f.proposal_id = p.id
    WHERE own.memory_id IN {_NUMBERS} AND p.state = 'pending' AND p.tier = 'likely' AND f.disproves
        AND p.filed_by IS NULL
    ORDER BY p.id
"""
_NEWER_VALUES = f"""
    SELECT m.id, later.id FROM memories m
        CROSS JOIN memories later ON later.key = m.key AND later.scope = m.scope
    WHERE m.id IN {_NUMBERS} AND +later.state = 'active' AND later.text != m.text
        AND (later.created_at, later.id) > (m.created_at, m.id)
        AND NOT EXISTS (
            SELECT 1 FROM proposal_members own CROSS JOIN proposal_members other USING (proposal_id)
                CROSS JOIN proposals p ON p.id = own.proposal_id
            WHERE own.memory_id = m.id AND other.memory_id = later.id AND p.state IN ('accepted', 'rejected')
        )
    ORDER BY later.created_at, later.id
"""


@contextmanager
def open_plain(home: Path, policy: DecayPolicy, now: datetime, patience: float) -> Iterator["PlainReader"]:
    """Raises `sqlite3.Error` if there is no database, or it stays locked for `patience` seconds."""
    # Not read-only: a reader may have to roll back the journal of a writer that was killed.
    address = f"{(home / FILE_NAME).absolute().as_uri()}?mode=rw"
    with closing(sqlite3.connect(address, uri=True, timeout=patience, isolation_level=None)) as connection:
        connection.execute("PRAGMA query_only = ON")
        yield PlainReader(connection, policy, now)


def _instant(stored: str | None) -> datetime | None:
    return datetime.fromisoformat(stored).replace(tzinfo=UTC) if stored else None


class PlainReader:
    """A `Catalogue`. Each statement stands alone, so no lock is held while a model works."""

    def __init__(self, connection: Sql, policy: DecayPolicy, now: datetime) -> None:
        self.connection = connection
        self.is_current = True  # a hook may meet a store in the first format, with no flaws and no expiry
        self._policy = policy
        self._now = now
        self._days: dict[str, list[date]] = {}

    def _rows(self, query: str, numbers: Collection[int]) -> list[Any]:
        return list(self.connection.execute(query, [json.dumps(list(numbers))]))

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
        whole = not (
            since
            and self.connection.execute("SELECT 1 FROM changes WHERE id = ? AND hash = ?", since).fetchone()
        )
        query = _LISTED.format("m.scope = :scope AND +m.state = 'active'" if whole else "m.revision > :since")
        return whole, self.connection.execute(
            query, {"scope": scope, "model": model, "since": since and since[0]}
        )

    @property
    def not_suggested(self) -> str:
        """A condition on the proposal `p`. What one agent has filed sways nothing that another is served."""
        return "AND p.filed_by IS NULL" if self.is_current else ""

    @cached_property
    def expired(self) -> frozenset[int]:
        rows = self.connection.execute(_EXPIRED, [stored_time(self._now)]) if self.is_current else ()
        return frozenset(number for (number,) in rows)

    def withhold(self, numbers: Collection[int]) -> None:
        """Serve these no more than if they had expired."""
        self.expired = self.expired.union(numbers)

    def memories(self, numbers: Collection[int]) -> dict[int, Memory]:
        numbers = [number for number in numbers if number not in self.expired]
        query = _MEMORIES.format(expires_at="m.expires_at" if self.is_current else "NULL")
        usage = {number: (times, max(touched)) for number, times, *touched in self._rows(_USAGE, numbers)}
        return {row[0]: self._memory(row, *usage[row[0]]) for row in self._rows(query, numbers)}

    def _memory(self, row: Sequence[Any], uses: int, touched: str) -> Memory:
        number, text, scope, type, tags, pinned, confidence, created_at, heading, key, *origin = row
        expires_at, external_id, source, line, readers, applies_to = origin
        names, loading = parse_readers(readers or "")
        idle_days = days_after(self._active_days(scope), date.fromisoformat(touched[:10]))
        return Memory(
            id=f"m{number}",
            text=text,
            scope=scope,
            type=MemoryType(type),
            tags=() if tags == "[]" else tuple(json.loads(tags)),
            pinned=bool(pinned),
            confidence=confidence,
            created_at=_instant(created_at),
            expires_at=_instant(expires_at),
            heading=heading,
            key=key,
            external_id=external_id,
            source=source,
            line=line,
            tracking=None
            if readers is None
            else Tracking(readers=names, loading=loading, applies_to=applies_to),
            use_count=uses,
            idle_days=idle_days,
            strength=self._policy.strength(type, confidence, pinned or readers is not None, uses, idle_days),
        )

    def _active_days(self, scope: str) -> list[date]:
        if scope not in self._days:
            query = "SELECT DISTINCT day FROM active_days WHERE day <= ? AND (scope = ? OR ?) ORDER BY day"
            days = self.connection.execute(query, [self._now.date().isoformat(), scope, scope == GLOBAL])
            self._days[scope] = [date.fromisoformat(day) for (day,) in days]
        return self._days[scope]

    def disputes(self, numbers: Collection[int]) -> dict[int, Dispute]:
        """From the updates, contested pairs and edits in the queue, and from later values of a key."""
        quarrels: dict[tuple[int, int | None], dict[int, str]] = defaultdict(dict)
        for proposal, keep, member, said in self._rows(
            _QUARRELS.format(not_suggested=self.not_suggested), numbers
        ):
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
        for number, flaw in self._rows(_DISPROOFS, numbers) if self.is_current else ():
            dispute, proof = found.get(number, Dispute()), from_stored(json.loads(flaw)).proof(self._now)
            found[number] = dispute._replace(proofs=(*dispute.proofs, proof))
        return {number: found[number] for number in numbers if number in found}
