"""The record of what was done: changes, revisions and dreams."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from librarian.domain.memory import Memory
from librarian.domain.proposal import Proposal

DREAM_ACTOR = "dream"
FILE_ACTOR = "file"  # whoever edited a tracked file


class ChangeAction(StrEnum):
    ADD = "add"
    IMPORT = "import"
    TRACK = "track"
    EDIT = "edit"
    MOVE = "move"
    PIN = "pin"
    UNPIN = "unpin"
    ARCHIVE = "archive"
    UNARCHIVE = "unarchive"
    REINFORCE = "reinforce"
    USEFUL = "useful"
    HARMFUL = "harmful"
    MERGE = "merge"
    DECAY = "decay"
    SUPERSEDE = "supersede"
    RESOLVE = "resolve"
    NOTICE = "notice"
    REJECT = "reject"
    PURGE = "purge"
    ROLLBACK = "rollback"


class Reason(StrEnum):
    """Why a change was made. A code, since the audit log holds no text."""

    REQUESTED = "requested"
    ACCEPTED = "accepted"
    KEPT_ALL = "kept_all"
    EXACT_DUPLICATE = "exact_duplicate"
    FADED = "faded"
    EXPIRED = "expired"
    FILE_CHANGED = "file_changed"


@dataclass(frozen=True, slots=True, kw_only=True)
class Change:
    """One atomic, audited write."""

    id: str | None  # None in a dry run
    action: ChangeAction
    actor: str
    at: datetime
    memories: tuple[str, ...]
    reason: Reason = Reason.REQUESTED
    dream: str | None = None  # set on an automatic change
    proposal: str | None = None
    undoes: tuple[str, ...] = ()
    undone_by: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Revision:
    """One memory on both sides of a change. `before` is None where the change added it."""

    change: Change
    before: Memory | None
    after: Memory


class DreamState(StrEnum):
    RUNNING = "running"
    DONE = "done"
    PARTIAL = "partial"  # duplicates and decay ran, but a model was missing
    FAILED = "failed"
    NOT_DUE = "not_due"  # only in the report of `dream --if-due`, which then ran no pass


@dataclass(frozen=True, slots=True, kw_only=True)
class Dream:
    """What is remembered of one pass."""

    id: str
    state: DreamState
    started_at: datetime
    finished_at: datetime | None
    applied: int
    proposed: int
    warnings: tuple[str, ...]
    health: int | None = None  # the store's score as the pass left it


@dataclass(frozen=True, slots=True, kw_only=True)
class DreamReport:
    id: str | None  # None in a dry run
    state: DreamState
    dry_run: bool = False
    read: tuple[Change, ...] = ()  # what people had done to tracked files
    applied: tuple[Change, ...] = ()
    proposed: tuple[Proposal, ...] = ()  # newly filed in the morning's queue
    doubtful: tuple[Proposal, ...] = ()  # newly filed behind the "maybe" filter
    warnings: tuple[str, ...] = ()
    backup: str | None = None
    examined: int = 0
    embedded: int = 0
    candidates: int = 0
    nli_pairs: int = 0
    llm_calls: int = 0
