"""The tools that an agent is offered. Each docstring is sent with every request, so they are short."""

from typing import Any, Literal

from librarian.domain.errors import Refused
from librarian.domain.fields import check_scope
from librarian.domain.proposal import for_agents, where_of
from librarian.library import Hit, Library, Memory, MemoryFilter, MemoryType, Proposal, Record, to_json
from librarian.phrases import day
from librarian.text.secrets import redact
from librarian.text.strings import one_line

Type = Literal["fact", "preference", "procedure", "task", "lesson", "reference", "discovery"]

Ids = list[str]  # within `Tools`, `list` is the tool

BASIC = ("remember", "recall", "feedback")
MORE = ("get", "update", "list", "archive", "related", "status", "dream", "pending", "propose")
OPERATOR = ("accept", "reject")

_MOST_LISTED = 200


class Tools:
    def __init__(self, library: Library, scope: str) -> None:
        self._library = library
        self._scope = scope

    def remember(
        self,
        text: str,
        scope: str = "",
        type: Type = "fact",
        key: str = "",
        source: str = "",
        expires: str = "",
    ) -> Any:
        """Save one lasting fact, preference or lesson, as a sentence that stands alone.
        scope: "global" for what holds in every project; by default, this project.
        key: names a fact with one value (editor, time-zone). source: the file or URL it is from.
        expires: the last day it holds (2026-12-24), or a span (14d)."""
        record = Record(
            text=text,
            scope=scope or self._scope,
            type=MemoryType(type),
            key=key or None,
            source=source,
            expires_at=self._library.memories.expiry(expires or None),
        )
        (memory,) = self._library.agent.remember([record])
        note = {"note": "a secret was redacted"} if redact(text) != text else {}
        stored = {"id": memory.id, "scope": memory.scope, "reinforced": memory.use_count > 0}
        return stored | _ends(memory) | note

    def recall(self, query: str, scope: str = "", limit: int = 8, budget: int = 1000) -> Any:
        """Search the memories of this project and the global ones, the best first. budget is in tokens.
        One with disputed_by is contradicted by another, and one with disproved_by by the code: check."""
        found = self._library.recall(query, scope=scope or self._scope, limit=limit, budget=budget)
        return [_hit(hit) for hit in found.hits]

    def feedback(self, id: str, useful: bool) -> Any:
        """Say whether a recalled memory helped (true) or was wrong or misleading (false)."""
        memory = self._library.memories.feedback(id, useful=useful).memory
        return {"id": memory.id, "confidence": memory.confidence}

    def get(self, id: str) -> Any:
        """One memory, with its state and what replaced it."""
        return to_json(self._library.memories.get(id))

    def update(self, id: str, text: str) -> Any:
        """Reword a memory. The old wording is kept."""
        self._library.agent.reword(id, text)
        return _brief(self._library.memories.get(id))

    def list(self, scope: str = "", limit: int = 50, offset: int = 0) -> Any:
        """The active memories of a scope, the newest first, with where each stands."""
        where = MemoryFilter(scope=check_scope(scope or self._scope))
        found = self._library.memories.find(
            where, limit=_bounded(limit), offset=_bounded(offset, 10**9), newest_first=True
        )
        return [_brief(memory) | _place(memory) for memory in found]

    def archive(self, id: str) -> Any:
        """Put away a memory that no longer holds. It can be restored."""
        self._library.agent.archive(id)
        return {"id": id, "state": "archived"}

    def related(self, id: str, limit: int = 5) -> Any:
        """The memories most like this one."""
        return [_hit(hit) for hit in self._library.related(id, limit=_bounded(limit)).hits]

    def status(self) -> Any:
        """Counts of memories and proposals, and how the last consolidation went."""
        return to_json(self._library.status())

    def dream(self) -> Any:
        """Consolidate now: merge exact copies, archive what has faded, and queue the rest for review."""
        report = self._library.dream()
        counts = {"applied": len(report.applied), "proposed": len(report.proposed)}
        return {"id": report.id, "state": report.state, "warnings": report.warnings} | counts

    def pending(self, limit: int = 10) -> Any:
        """The proposals that wait for the operator, the most useful first."""
        return [_proposal(proposal) for proposal in self._library.queue.pending(limit=_bounded(limit))]

    def propose(
        self, label: Literal["update", "duplicate", "stale"], memories: Ids, why: str, fix: str = ""
    ) -> Any:
        """Put a finding before the user. Nothing changes until they accept it. update: these cannot all hold.
        duplicate: they say the same. stale: no longer true, or done. why: the proof, such as a file and line.
        fix: for one stale memory, its whole text as it should read."""
        report = self._library.propose([{"label": label, "memories": memories, "why": why, "fix": fix}])
        if report.refused:
            raise Refused(report.refused[0].why)
        return _proposal(report.filed[0]) if report.filed else {"not_filed": report.known[0].why}

    def accept(self, id: str, keep: str = "") -> Any:
        """Carry out a proposal. keep: for a contested pair, the memory to keep, or "both"."""
        if self._library.queue.get(id).filed_by:  # or an agent could write a person's files in two calls
            raise Refused(
                f"{id} was filed by an agent, so only the operator accepts it. Nothing was changed."
            )
        return to_json(self._library.queue.accept(id, keep=keep or None))

    def reject(self, id: str) -> Any:
        """Turn a proposal down."""
        return to_json(self._library.queue.reject(id))


def _bounded(count: int, most: int = _MOST_LISTED) -> int:
    return max(0, min(count, most))


def _ends(memory: Memory) -> dict[str, Any]:
    return {"expires_at": to_json(memory.expires_at)} if memory.expires_at else {}


def _brief(memory: Memory) -> dict[str, Any]:
    brief = {"id": memory.id, "text": memory.text, "scope": memory.scope, "said": day(memory.created_at)}
    return brief | _ends(memory)


def _place(memory: Memory) -> dict[str, Any]:
    place = {"where": memory.tracking and where_of(memory), "under": memory.heading}
    return {name: value for name, value in place.items() if value}


def _hit(hit: Hit) -> dict[str, Any]:
    doubts = {"disputed_by": hit.disputed_by, "disproved_by": [one_line(p, 200) for p in hit.disproved_by]}
    return _brief(hit.memory) | {name: doubt for name, doubt in doubts.items() if doubt}


def _proposal(proposal: Proposal) -> dict[str, Any]:
    brief: dict[str, Any] = {
        "id": proposal.id,
        "action": proposal.action,
        "memories": [_brief(memory) for memory in proposal.memories],
        "keep": proposal.keep,
        "why": [reason.detail for reason in proposal.evidence],
    }
    if proposal.kind:
        brief |= {"kind": proposal.kind, "where": proposal.where, "fix": for_agents(proposal).fix}
    if proposal.filed_by:
        brief["filed_by"] = proposal.filed_by
    return brief
