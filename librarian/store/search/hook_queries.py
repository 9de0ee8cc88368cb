"""What the hooks read beyond a recall, with the standard library alone."""

import json
from collections.abc import Collection
from datetime import UTC, datetime
from typing import NamedTuple

from librarian.domain.flaws import Flaw
from librarian.domain.loads import Loading, parse_readers
from librarian.store.search.flaw_json import from_stored
from librarian.store.search.plain_connection import Sql

_CANDIDATES = 300  # of each kind; far more than a session's start has room for
_IN_SCOPE = "$active AND m.scope IN ($scope, 'global')"
_FILES = """
    SELECT id, identity, readers, folder FROM files WHERE root IS NOT NULL AND scope IN ($scope, 'global')
"""
_LINES = """
    SELECT o.file_id, o.line, m.id, m.digest FROM origins o $join memories m ON m.id = o.memory_id
    WHERE o.file_id IN $numbers AND $active
"""
_NEW = f"{_IN_SCOPE} AND m.digest NOT IN $digests AND m.id NOT IN $numbers"
_LIKELY_STRONGEST = (
    f"""SELECT id FROM memories m WHERE {_NEW} AND (pinned OR type = 'lesson')
        ORDER BY pinned DESC, scope = $scope DESC, confidence DESC, id DESC""",
    f"SELECT id FROM memories m WHERE {_NEW} AND scope = $scope ORDER BY confidence DESC, id DESC",
    f"SELECT id FROM memories m WHERE {_NEW} AND scope = 'global' ORDER BY confidence DESC, id DESC",
    f"""SELECT m.id FROM uses u $join memories m ON m.id = u.memory_id WHERE {_NEW} AND scope = $scope
        GROUP BY m.id ORDER BY max(u.at) DESC NULLS LAST, m.id""",
)
_QUARRELLING = f"""
    SELECT m.id FROM proposals p $join proposal_members own ON own.proposal_id = p.id
        $join memories m ON m.id = own.memory_id
    WHERE p.state = 'pending' AND p.tier = 'likely' AND p.action IN ('supersede', 'resolve', 'edit')
        AND {_IN_SCOPE} AND m.digest IN $digests
"""
_DISPROVED_LINES = """
    SELECT f.flaw, f.file_id FROM proposals p $join flaws f ON f.proposal_id = p.id
    WHERE p.state = 'pending' AND p.tier = 'likely' AND f.disproves AND p.scope IN ($scope, 'global')
        AND NOT EXISTS (SELECT 1 FROM proposal_members own WHERE own.proposal_id = p.id)
    ORDER BY p.priority DESC, p.id
"""
_DREAMS = """
    SELECT state, applied, proposed FROM dreams
    WHERE state != 'running' AND coalesce(finished_at, started_at) > $since ORDER BY id
"""
_WAITING = """
    SELECT count(*) FROM proposals
    WHERE state = 'pending' AND tier = 'likely' AND (snoozed_until IS NULL OR snoozed_until <= $now)
"""


class File(NamedTuple):
    id: int
    identity: str  # its path, in the main worktree if it is in a repository
    loading: Loading
    folder: str | None


class Nights(NamedTuple):
    ended: int
    failed: bool  # the last of them
    applied: int
    proposed: int


def format_of(connection: Sql) -> str:
    return str(connection.execute("SELECT max(version_num) FROM alembic_version").fetchone()[0])


def tracked_files(connection: Sql, scope: str) -> list[File]:
    rows = connection.ask(_FILES, scope=scope)
    return [File(id, identity, parse_readers(readers)[1], folder) for id, identity, readers, folder in rows]


def lines_of(connection: Sql, files: Collection[int]) -> list[tuple[int, int, int, str]]:
    """Each active memory of these files: its file, its line, its number and its digest."""
    return list(connection.ask(_LINES, numbers=list(files)))


def disproved_lines(connection: Sql, scope: str, files: Collection[int]) -> list[Flaw]:
    """The flaws that wait in these files, on lines that are no memory, such as those of a fence."""
    rows = connection.ask(_DISPROVED_LINES, scope=scope)
    return [from_stored(json.loads(flaw)) for flaw, file in rows if file in files]


def for_a_start(connection: Sql, scope: str, loaded: Collection[str], expired: Collection[int]) -> set[int]:
    """Pins, lessons, the surest, the project's last used, and the loaded lines that may be disputed."""
    values = {"scope": scope, "digests": list(loaded), "numbers": list(expired)}
    queries = (f"{query} LIMIT {_CANDIDATES}" for query in (*_LIKELY_STRONGEST, _QUARRELLING))
    return {number for query in queries for (number,) in connection.ask(query, **values)}


def waiting(connection: Sql, now: datetime) -> int:
    return int(connection.ask(_WAITING, now=now).fetchone()[0])


def nights(connection: Sql, since: datetime) -> Nights:
    rows = list(connection.ask(_DREAMS, since=since.astimezone(UTC)))
    failed = bool(rows) and rows[-1][0] != "done"
    return Nights(len(rows), failed, sum(row[1] for row in rows), sum(row[2] for row in rows))


def uids(connection: Sql, numbers: Collection[int]) -> dict[int, str]:
    """After a restore a number may name another memory, and a uid cannot."""
    return dict(connection.ask("SELECT id, uid FROM memories WHERE id IN $numbers", numbers=list(numbers)))
