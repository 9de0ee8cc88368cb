"""`/api/pending` and `/api/proposals`."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response

from librarian.domain.ids import number
from librarian.domain.proposal import for_agents
from librarian.library import Action, Change, ProposeReport, QueueFilter, Tier
from librarian.web import inputs
from librarian.web.access import Acting, Caller, is_operator
from librarian.web.errors import MAY_REFUSE, Results, outcome_reply
from librarian.web.inputs import Paging, Phrase, ProposalId, Scope
from librarian.web.replies import Page, PendingProposal, ProposalDetail, Snoozed, extended, reply

router = APIRouter(tags=["the queue"])


@router.get("/pending", response_model=Page[PendingProposal])
def list_pending(
    library: Acting,
    caller: Caller,
    window: Paging,
    action: Action | None = None,
    scope: Scope | None = None,
    text: Phrase | None = None,
    group: Phrase | None = None,
    tier: Literal["likely", "maybe", "all"] = "likely",
    snoozed: Literal["false", "true", "all"] = "false",
) -> Response:
    """The most useful first, each with what accepting it would do."""
    where = QueueFilter(
        action=action,
        scope=scope,
        text=text,
        group=group,
        tier=None if tier == "all" else Tier(tier),
        snoozed=None if snoozed == "all" else snoozed == "true",
    )
    items = [
        extended(proposal, effect=library.queue.effect(proposal))
        if is_operator(caller)
        else extended(for_agents(proposal), effect=None)
        for proposal in library.queue.pending(where, limit=window.limit, offset=window.offset)
    ]
    return reply(window.page(items, library.queue.count(where)))


@router.post("/proposals", response_model=ProposeReport)
def file_proposals(library: Acting, body: inputs.NewProposals) -> Response:
    """Each is filed, in the caller's name, or refused by itself. No memory changes."""
    return reply(library.propose([each.model_dump() for each in body.proposals]))


@router.post("/proposals/resolve", response_model=Results)
def resolve_proposals(library: Acting, body: inputs.Decisions) -> Response:
    """In order, each whole or not at all. One that is refused does not stop the rest."""
    queue = library.queue
    ids = queue.with_groups(body.ids) if body.group else body.ids
    return outcome_reply(queue.accept_each(ids) if body.decision == "accept" else queue.reject_each(ids))


@router.get("/proposals/{id}", response_model=ProposalDetail)
def get_proposal(library: Acting, id: ProposalId, choice: Annotated[inputs.Choice, Query()]) -> Response:
    """In any state. `keep`, `drop` and `remove` show what accepting it that way would do."""
    proposal = library.queue.get(id)
    effect = library.queue.effect(proposal, keep=choice.keep, drop=choice.drop, remove=choice.remove)
    return reply(extended(proposal, effect=effect, group_ids=library.queue.group_of(id)))


@router.post("/proposals/{id}/accept", response_model=Change, responses=MAY_REFUSE)
def accept_proposal(library: Acting, id: ProposalId, body: inputs.Acceptance | None = None) -> Response:
    """Of two reviewers, the second gets 409 and the name of the first."""
    return reply(library.queue.accept(id, **(body or inputs.Acceptance()).model_dump()))


@router.post("/proposals/{id}/reject", response_model=Change, responses=MAY_REFUSE)
def reject_proposal(library: Acting, id: ProposalId) -> Response:
    return reply(library.queue.reject(id))


@router.post("/proposals/{id}/snooze", response_model=Snoozed, responses=MAY_REFUSE)
def snooze_proposal(library: Acting, id: ProposalId, body: inputs.Snooze | None = None) -> Response:
    return reply(Snoozed(f"p{number(id, 'p')}", library.queue.snooze(id, (body or inputs.Snooze()).days)))
