"""The schema. A change here needs a migration; a test compares the two.

`changes`, `change_items` and `reversals` are the audit log: append-only, and free of memory text.
`vectors`, `answers`, `links`, `marks`, `looks`, `names` and the keyword index are derived: `reindex` drops
them, and they are made again.
"""

from collections.abc import Callable
from datetime import date, datetime
from typing import Any

from sqlalchemy import JSON, Column, ColumnElement, Dialect, Index, LargeBinary, MetaData, Table, func
from sqlalchemy.types import UserDefinedType
from sqlmodel import Field, SQLModel

from librarian.store.search import plain_connection

metadata = MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "pk": "pk_%(table_name)s",
    }
)


class _Pgvector(UserDefinedType[bytes]):
    """Of no fixed length, since each model has its own."""

    cache_ok = True

    def get_col_spec(self, **_: Any) -> str:
        return "vector"

    def column_expression(self, column: ColumnElement[bytes]) -> ColumnElement[bytes]:
        return func.vector_send(column, type_=self)

    def bind_processor(self, dialect: Dialect) -> Callable[[Any], Any]:
        return plain_connection.pack

    def result_processor(self, dialect: Dialect, coltype: object) -> Callable[[Any], Any]:
        return lambda sent: sent and plain_connection.unpack(sent)


VECTOR = LargeBinary().with_variant(_Pgvector(), "postgresql")


class _Row(SQLModel):
    # Our own metadata, so that a program's own SQLModel tables cannot collide with these.
    metadata = metadata


class MemoryRow(_Row, table=True):
    __tablename__ = "memories"
    # With this index, a keyword search need not read a row to learn its scope.
    __table_args__ = (Index("ix_memories_id_scope", "id", "scope"),)

    id: int = Field(primary_key=True)
    uid: str = Field(unique=True)
    salt: bytes  # keys this memory's digests in the audit log; erase it and they prove nothing about the text
    recorded_at: datetime
    revision: int = Field(foreign_key="changes.id", index=True)
    purged_by: int | None
    digest: str  # of the text, to find its vector

    text: str
    scope: str
    type: str
    state: str = Field(index=True)
    tags: list[str] = Field(sa_type=JSON)
    pinned: bool
    confidence: float
    created_at: datetime | None
    heading: str | None
    key: str | None = Field(index=True)
    superseded_by: int | None = Field(index=True)
    merged: bool
    valid_from: datetime | None
    deprecated_at: datetime | None
    expires_at: datetime | None = Field(index=True)


class OriginRow(_Row, table=True):
    """Where a memory was found. A survivor's origins are its own and its merged copies'."""

    __tablename__ = "origins"

    memory_id: int = Field(primary_key=True, foreign_key="memories.id")
    key: str = Field(unique=True)  # the same for the same record of the same source, on every import
    source: str | None = Field(index=True)
    external_id: str | None
    text_digest: str
    occurrence: int
    heading: str | None
    line: int | None
    end_line: int | None
    said_at: datetime | None
    file_id: int | None = Field(foreign_key="files.id", index=True)  # set for a line of a tracked file
    removable: bool | None  # whether that line can go without taking anything with it
    role: str | None
    entry_title: str | None
    entry_line: int | None
    entry_is_dated: bool | None
    is_detail: bool | None
    dated_by_tracking: bool | None  # the first release took the day of tracking for the time said


class SourceRow(_Row, table=True):
    """A file or folder that the operator asked to track."""

    __tablename__ = "sources"

    path: str = Field(primary_key=True)
    scope: str | None
    auto: bool


class FileRow(_Row, table=True):
    __tablename__ = "files"

    id: int = Field(primary_key=True)
    path: str = Field(unique=True)
    root: str | None = Field(foreign_key="sources.path")
    identity: str
    scope: str
    readers: str
    folder: str | None
    applies_to: str | None
    content: str | None
    edition: int | None  # of the roles that its lines were given
    keeps_details: bool | None  # the first release made memories of an entry's details, and they stay


class ProjectRow(_Row, table=True):
    __tablename__ = "projects"

    root: str = Field(primary_key=True)
    scope: str = Field(unique=True)


class CheckoutRow(_Row, table=True):
    """A repository that a scope was seen to be used in. Unlike `projects`, it reserves no name."""

    __tablename__ = "checkouts"

    root: str = Field(primary_key=True)
    scope: str = Field(primary_key=True)


class ContentRow(_Row, table=True):
    """A file's bytes at some time, compressed."""

    __tablename__ = "contents"

    digest: str = Field(primary_key=True)
    data: bytes


class PatchRow(_Row, table=True):
    __tablename__ = "patches"

    change_id: int = Field(primary_key=True, foreign_key="changes.id")
    position: int = Field(primary_key=True)
    memory_id: int | None = Field(foreign_key="memories.id", index=True)
    path: str
    content: str | None = Field(foreign_key="contents.digest", index=True)
    start: int
    stop: int
    replacement: bytes | None
    mode: int
    scrubbed: bool  # a purge has blanked lines in it, so it no longer matches its change's attachment


class UseRow(_Row, table=True):
    """A use, or (kind `renewal`) an edit or a restore, which only starts the idle count again."""

    __tablename__ = "uses"

    id: int | None = Field(default=None, primary_key=True)
    memory_id: int = Field(foreign_key="memories.id", index=True)
    kind: str
    times: int
    at: datetime | None
    noted_at: datetime  # when the store learnt of it


class ActiveDayRow(_Row, table=True):
    __tablename__ = "active_days"

    scope: str = Field(primary_key=True)
    day: date = Field(primary_key=True)  # in UTC, so that moving time zone changes no plan
    noted_at: datetime


class DreamRow(_Row, table=True):
    __tablename__ = "dreams"

    id: int = Field(primary_key=True)
    state: str
    started_at: datetime
    finished_at: datetime | None
    applied: int
    proposed: int
    warnings: list[str] = Field(sa_type=JSON)
    last_change: int | None  # the log's head when it ended
    health: int | None


class ChangeRow(_Row, table=True):
    __tablename__ = "changes"

    id: int = Field(primary_key=True)
    at: datetime
    actor: str
    action: str
    reason: str
    dream_id: int | None = Field(foreign_key="dreams.id", index=True)
    proposal_id: int | None = Field(foreign_key="proposals.id", index=True)
    proposal_before: str | None
    proposal_after: str | None
    attachment: str | None  # the keyed digest of whatever else the change did, such as a file patch
    previous: str
    hash: str


class ChangeItemRow(_Row, table=True):
    __tablename__ = "change_items"
    __table_args__ = (Index("ix_change_items_memory_id", "memory_id", "change_id"),)

    change_id: int = Field(primary_key=True, foreign_key="changes.id")
    memory_id: int = Field(primary_key=True)
    before: str | None  # keyed digests of the memory's state; None where the change added it
    after: str


class ReversalRow(_Row, table=True):
    __tablename__ = "reversals"

    change_id: int = Field(primary_key=True, foreign_key="changes.id")
    target_id: int = Field(primary_key=True, foreign_key="changes.id", index=True)


class RevisionRow(_Row, table=True):
    __tablename__ = "revisions"

    memory_id: int = Field(primary_key=True, foreign_key="memories.id")
    change_id: int = Field(primary_key=True, foreign_key="changes.id", index=True)
    before: dict[str, Any] = Field(sa_type=JSON)


class HoldRow(_Row, table=True):
    """An automatic change to this memory was rolled back, and is not made again unasked."""

    __tablename__ = "holds"

    memory_id: int = Field(primary_key=True, foreign_key="memories.id")
    action: str = Field(primary_key=True)


class ProposalRow(_Row, table=True):
    __tablename__ = "proposals"
    __table_args__ = (Index("ix_proposals_queue", "state", "tier", "priority"),)

    id: int = Field(primary_key=True)
    state: str
    action: str
    label: str | None
    tier: str
    scope: str
    score: float
    priority: float
    group_name: str | None = Field(index=True)
    keep_id: int | None  # one of its members; a foreign key here would close a cycle through `changes`
    operations: list[dict[str, Any]] = Field(sa_type=JSON)
    evidence: list[dict[str, Any]] = Field(sa_type=JSON)
    dream_id: int | None = Field(foreign_key="dreams.id")
    filed_at: datetime
    snoozed_until: datetime | None
    replaced_by: int | None
    draft: dict[str, Any] | None = Field(sa_type=JSON(none_as_null=True))  # the memory that an `add` proposes
    fingerprint: str | None = Field(unique=True)
    kind: str | None  # why an `archive` is proposed; an edit's kind is its flaw's
    filed_by: str | None  # set if it came through `propose`


class MemberRow(_Row, table=True):
    __tablename__ = "proposal_members"

    proposal_id: int = Field(primary_key=True, foreign_key="proposals.id")
    memory_id: int = Field(primary_key=True, foreign_key="memories.id", index=True)
    position: int
    seen: str  # a digest of how it read when the proposal was filed
    exact_digest: str
    spared: bool  # left out when the proposal was accepted


class FlawRow(_Row, table=True):
    """What an `edit` proposal is about. Its memory, if the line is one, is the proposal's only member."""

    __tablename__ = "flaws"

    proposal_id: int = Field(primary_key=True, foreign_key="proposals.id")
    file_id: int | None = Field(foreign_key="files.id", index=True)  # None for a memory in no file
    flaw: dict[str, Any] = Field(sa_type=JSON)
    stamp: str | None
    has_line: bool
    has_fix: bool  # one that `accept --all` may apply
    disproves: bool  # the line itself is wrong, and not only its file
    salt: bytes  # keys the audit log's digest of its edit, as a memory's salt does


class LookRow(_Row, table=True):
    """What the rules last found in one project, and how things stood then."""

    __tablename__ = "looks"

    project: str = Field(primary_key=True)
    stamp: str
    last_change: int
    flaws: list[dict[str, Any]] = Field(sa_type=JSON)


class NameRow(_Row, table=True):
    """A file or symbol that a memory names."""

    __tablename__ = "names"

    name: str = Field(primary_key=True)
    memory_id: int = Field(primary_key=True, foreign_key="memories.id", index=True)
    whole: bool  # as the memory spells it, and not only an ending of that


class NamesEditionRow(_Row, table=True):
    """One row: the rules that read the names, and the last change that they had seen."""

    __tablename__ = "names_edition"

    edition: str = Field(primary_key=True)
    last_change: int


class ProbeRow(_Row, table=True):
    __tablename__ = "probes"

    id: int = Field(primary_key=True)
    query: str
    scope: str
    memory_id: int = Field(foreign_key="memories.id", index=True)
    own: bool
    at: datetime


class SavingRow(_Row, table=True):
    """The tokens that a budget cut from one recall."""

    __tablename__ = "savings"

    id: int | None = Field(default=None, primary_key=True)
    at: datetime
    tokens: int


class FingerprintRow(_Row, table=True):
    __tablename__ = "fingerprints"

    fingerprint: str = Field(primary_key=True)  # of a purged text, under a key that no backup holds


class VectorRow(_Row, table=True):
    __tablename__ = "vectors"

    model: str = Field(primary_key=True)
    digest: str = Field(primary_key=True)
    vector: bytes = Field(sa_column=Column(VECTOR, nullable=False))


class AnswerRow(_Row, table=True):
    __tablename__ = "answers"

    model: str = Field(primary_key=True)
    first: str = Field(primary_key=True)
    second: str = Field(primary_key=True)
    answer: Any = Field(sa_type=JSON)


class LinkRow(_Row, table=True):
    __tablename__ = "links"

    loser_id: int = Field(primary_key=True, foreign_key="memories.id")
    winner_id: int = Field(primary_key=True, foreign_key="memories.id", index=True)
    verdict: dict[str, Any] = Field(sa_type=JSON)


class MarkRow(_Row, table=True):
    __tablename__ = "marks"

    memory_id: int = Field(primary_key=True, foreign_key="memories.id")
    mark: str
    seal: str | None  # never read: the first format has it


def _table(row: type[_Row]) -> Table:
    """Queries go through Core: a dream reads every memory, and building ORM objects would triple that."""
    return metadata.tables[str(row.__tablename__)]


memories = _table(MemoryRow)
origins = _table(OriginRow)
sources = _table(SourceRow)
files = _table(FileRow)
projects = _table(ProjectRow)
checkouts = _table(CheckoutRow)
contents = _table(ContentRow)
patches = _table(PatchRow)
uses = _table(UseRow)
active_days = _table(ActiveDayRow)
dreams = _table(DreamRow)
changes = _table(ChangeRow)
change_items = _table(ChangeItemRow)
reversals = _table(ReversalRow)
revisions = _table(RevisionRow)
holds = _table(HoldRow)
proposals = _table(ProposalRow)
members = _table(MemberRow)
flaws = _table(FlawRow)
looks = _table(LookRow)
names = _table(NameRow)
names_edition = _table(NamesEditionRow)
probes = _table(ProbeRow)
savings = _table(SavingRow)
fingerprints = _table(FingerprintRow)
vectors = _table(VectorRow)
answers = _table(AnswerRow)
links = _table(LinkRow)
marks = _table(MarkRow)

AUDIT_TABLES = (changes, change_items, reversals)
