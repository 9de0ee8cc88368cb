"""The routes that only the page needs. They read; every write goes through the public routes."""

from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Path, Query

from librarian.library import Action, Library, QueueFilter, Tier
from librarian.library.fading import Fading
from librarian.library.graph import Graph
from librarian.library.insight import MOST_IN_A_GRAPH
from librarian.library.runs import Playback, Run
from librarian.web.inputs import ChangeId, DreamId, MemoryId, Phrase, ProposalId
from librarian.web.view import history_sheets, queue_sheets

_MOST_ROWS = 200
_FURTHEST = 1_000_000_000  # as far as an id goes


def _queue_filter(
    show: Literal["likely", "maybe", "snoozed"] = "likely",
    action: Action | None = None,
    scope: Phrase | None = None,
    text: Phrase | None = None,
) -> QueueFilter:
    tier = None if show == "snoozed" else Tier(show)
    return QueueFilter(action=action, scope=scope, text=text, tier=tier, snoozed=tier is None)


Where = Annotated[QueueFilter, Depends(_queue_filter)]


def view_routes(library: Library) -> APIRouter:
    router = APIRouter(prefix="/api/view", tags=["web view"])
    _queue_routes(router, library)
    _history_routes(router, library)
    _insight_routes(router, library)
    return router


def _queue_routes(router: APIRouter, library: Library) -> None:
    @router.get("/queue")
    def queue_ids(where: Where) -> list[str]:
        """The ids of the proposals that match, the most useful first."""
        return library.queue.ids(where)

    @router.get("/queue/rows")
    def queue_rows(
        id: Annotated[list[ProposalId], Query(max_length=_MOST_ROWS)],
    ) -> list[queue_sheets.ProposalRow]:
        """A line for each of these proposals that exists, in any state."""
        return queue_sheets.rows(library, id)

    @router.get("/queue/facets")
    def queue_facets(where: Where) -> queue_sheets.Facets:
        """How many proposals each narrowing of the filter would leave."""
        return queue_sheets.facets(library, where)

    @router.get("/queue/choices")
    def queue_choices(where: Where) -> list[str]:
        """Those of the matching proposals that leave a choice to the operator."""
        matching = library.queue.ids(where)
        return sorted(set(matching) - set(library.queue.needing_no_pick(matching)))

    @router.get("/proposals/{id}")
    def proposal_sheet(
        id: ProposalId,
        drop: Annotated[list[MemoryId], Query(default_factory=list, max_length=_MOST_ROWS)],
        keep: MemoryId | None = None,
    ) -> queue_sheets.ProposalSheet:
        """A proposal in full, and what accepting it with these adjustments would do."""
        return queue_sheets.sheet(library, id, keep, drop)

    @router.get("/proposals/{id}/group")
    def proposal_group(id: ProposalId) -> list[str]:
        """The proposal, and the pending ones that share its substitution."""
        return library.queue.group_of(id)


def _history_routes(router: APIRouter, library: Library) -> None:
    @router.get("/changes")
    def change_rows(
        dream: DreamId | None = None,
        offset: Annotated[int, Query(ge=0, le=_FURTHEST)] = 0,
        limit: Annotated[int, Query(ge=1, le=_MOST_ROWS)] = 50,
    ) -> history_sheets.ChangeRows:
        """A line for each change, the latest first."""
        return history_sheets.change_rows(library, dream, offset, limit)

    @router.get("/changes/{id}")
    def change_sheet(id: ChangeId) -> history_sheets.ChangeSheet:
        """A change, with its memories before and after, and the files that it edited."""
        return history_sheets.change_sheet(library, id)

    @router.get("/memories/{id}")
    def memory_sheet(id: MemoryId) -> history_sheets.MemorySheet:
        """A memory, with its chain and its revisions."""
        return history_sheets.memory_sheet(library, id)


def _insight_routes(router: APIRouter, library: Library) -> None:
    @router.get("/scopes")
    def scopes() -> list[str]:
        """Every scope that holds a memory."""
        return library.memories.scopes()

    @router.get("/fading")
    def fading(scope: Phrase | None = None) -> Fading:
        """The spread of strength, the decay curves, and a forecast."""
        return library.insight.fading(scope)

    @router.get("/graph")
    def graph(
        focus: MemoryId | None = None,
        scope: Phrase | None = None,
        limit: Annotated[int, Query(ge=1, le=MOST_IN_A_GRAPH)] = 60,
        about: Phrase | None = None,
    ) -> Graph:
        """A memory's neighbourhood, what is said about a name, or else what has lately changed."""
        return library.insight.graph(focus, scope=scope, limit=limit, about=about)

    @router.get("/runs")
    def runs() -> list[Run]:
        """The agent runs that this home's hooks have seen, the latest first."""
        return library.insight.runs()

    @router.get("/runs/{id}")
    def playback(id: Annotated[str, Path(max_length=100)]) -> Playback:
        """One run, step by step."""
        return library.insight.playback(id)
