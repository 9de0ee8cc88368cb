"""The routes that only the page needs. They read; every write goes through the public routes."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Header, Path, Query
from pydantic import BaseModel

from librarian.domain.ids import number
from librarian.library import Action, Library, QueueFilter, Tier
from librarian.library.health import MOST_IN_A_GRAPH
from librarian.phrases import read_times_in
from librarian.services.insight.forecast import Fading
from librarian.services.insight.graph import Graph
from librarian.services.insight.runs import Playback, Run
from librarian.services.review.agenda import Ending, Listing, Narrowing
from librarian.services.review.batch import ProposalBatch
from librarian.services.review.preview import Choice
from librarian.services.review.sheet import ProposalRow, ProposalSheet
from librarian.web import inputs
from librarian.web.inputs import ChangeId, DreamId, MemoryId, Phrase, ProposalId
from librarian.web.view import history_sheets

_MOST_ROWS = 200
_MOST_SCOPES = 60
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
Count = Annotated[int, Query(ge=0, le=_FURTHEST)]


@dataclass(frozen=True, kw_only=True)
class Facets:
    morning: int
    maybe: int
    snoozed: int
    actions: dict[str, int]
    scopes: dict[str, int]


class Together(BaseModel):
    ids: list[ProposalId]
    choices: dict[ProposalId, inputs.Choice] = {}
    skipped: list[ProposalId] = []


async def _in_the_pages_zone(time_zone: Annotated[str, Header(include_in_schema=False)] = "") -> None:
    """So that dates worded here agree with the page's. It is async so as to share the route's context."""
    read_times_in(time_zone)


def view_routes(library: Library) -> APIRouter:
    router = APIRouter(prefix="/api/view", tags=["web view"], dependencies=[Depends(_in_the_pages_zone)])
    _queue_routes(router, library)
    _history_routes(router, library)
    _insight_routes(router, library)
    return router


def _queue_routes(router: APIRouter, library: Library) -> None:
    @router.get("/queue")
    def queue_ids(where: Where) -> list[str]:
        """The ids of the proposals that match, the most useful first."""
        return library.queue.ids(where)

    @router.get("/queue/listing")
    def queue_listing(where: Where) -> Listing:
        """The same ids, one project at a time, and those of them that a list opens with."""
        return library.review.listing(where)

    @router.get("/queue/rows")
    def queue_rows(id: Annotated[list[ProposalId], Query(max_length=_MOST_ROWS)]) -> list[ProposalRow]:
        """A line for each of these proposals that exists, in any state."""
        return [library.review.row(proposal) for proposal in library.queue.get_many(id)]

    @router.get("/queue/narrowings")
    def queue_narrowings(where: Where) -> list[Narrowing]:
        """The menu of filters."""
        return library.review.narrowings(where)

    @router.get("/queue/facets")
    def queue_facets(where: Where) -> Facets:
        """How many proposals each narrowing of the filter would leave."""
        count, scopes = library.queue.count, library.memories.scopes()[:_MOST_SCOPES]
        return Facets(
            morning=count(QueueFilter()),
            maybe=count(replace(where, tier=Tier.MAYBE, snoozed=False)),
            snoozed=count(replace(where, tier=None, snoozed=True)),
            actions={action.value: count(replace(where, action=action)) for action in Action},
            scopes={scope: count(replace(where, scope=scope)) for scope in scopes},
        )

    @router.get("/queue/ending")
    def queue_ending(where: Where, listed: Count = 0, waiting: Count = 0, unlisted: Count = 0) -> Ending:
        """What to say after the last row of a list."""
        return library.review.ending(where, listed=listed, waiting=waiting, unlisted=unlisted)

    @router.post("/queue/batch")
    def queue_batch(body: Together) -> ProposalBatch:
        """What accepting these together would do. It changes nothing."""
        choices = {id: Choice(each.keep, tuple(each.drop)) for id, each in body.choices.items()}
        return library.review.batch(body.ids, choices, set(body.skipped))

    @router.get("/proposals/{id}")
    def proposal_sheet(
        id: ProposalId,
        drop: Annotated[list[MemoryId], Query(default_factory=list, max_length=_MOST_ROWS)],
        keep: MemoryId | None = None,
    ) -> ProposalSheet:
        """A proposal in full, what accepting it with these adjustments would do, and what each key does."""
        choice = Choice(keep and f"m{number(keep, 'm')}", tuple(f"m{number(each, 'm')}" for each in drop))
        return library.review.sheet(library.queue.get(id), choice)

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
        return library.insight.runs(limit=None)

    @router.get("/runs/{id}")
    def playback(id: Annotated[str, Path(max_length=100)]) -> Playback:
        """One run, step by step."""
        return library.insight.playback(id)
