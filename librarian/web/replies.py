"""What the routes answer with. The library's own values keep the shapes that `--json` gives them."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Generic, Literal, TypeVar

from fastapi import Response

from librarian.library import (
    Change,
    Dream,
    Effect,
    FileDiff,
    Memory,
    Proposal,
    Recall,
    Revision,
    Status,
    to_json,
)

T = TypeVar("T")


def reply(value: Any, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(as_text(value), status, headers, media_type="application/json")


def as_text(value: Any) -> str:
    """ASCII only, so that a memory's control characters stay escaped in a terminal or an event stream."""
    return json.dumps(to_json(value), separators=(",", ":"))


def extended(value: Any, **more: Any) -> dict[str, Any]:
    return {**to_json(value), **more}


@dataclass(frozen=True)
class Page(Generic[T]):
    items: Sequence[T]
    total: int
    next_offset: int | None  # None on the last page


@dataclass(frozen=True)
class Batch:
    items: Sequence[Memory]


@dataclass(frozen=True, kw_only=True)
class Hit(Memory):
    score: float
    disputed: bool
    disputed_by: tuple[str, ...]
    disproved_by: tuple[str, ...]


@dataclass(frozen=True)
class Found:
    items: Sequence[Hit]
    tokens: int
    tokens_cut: int
    warnings: Sequence[str]


def found(recall: Recall) -> Response:
    return reply(Found(to_json(recall.hits), recall.tokens, recall.tokens_cut, recall.warnings))


@dataclass(frozen=True, kw_only=True)
class PendingProposal(Proposal):
    effect: Effect | None  # None for an agent, since it quotes files


@dataclass(frozen=True, kw_only=True)
class ProposalDetail(Proposal):
    effect: Effect
    group_ids: Sequence[str]  # its own first


@dataclass(frozen=True)
class Snoozed:
    id: str
    until: datetime


@dataclass(frozen=True, kw_only=True)
class ChangeDetail(Change):
    revisions: Sequence[Revision]
    files: Sequence[FileDiff]


@dataclass(frozen=True, kw_only=True)
class DreamDetail(Dream):
    changes: Page[Change]


@dataclass(frozen=True, kw_only=True)
class Stats(Status):
    scopes: Sequence[str]


@dataclass(frozen=True)
class Observations:
    recorded: int


@dataclass(frozen=True)
class Backup:
    name: str  # as `librarian restore` takes it
    bytes: int


@dataclass(frozen=True)
class Identity:
    actor: str
    role: str


@dataclass(frozen=True)
class Alive:
    status: Literal["ok"] = "ok"
