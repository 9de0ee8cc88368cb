"""`/api/changes`, and every way to roll back."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from librarian.domain.ids import number
from librarian.library import Change, Library
from librarian.web.access import Acting
from librarian.web.errors import MAY_REFUSE, Results, outcome_reply
from librarian.web.inputs import MOST_ITEMS, ChangeId, DreamId, MemoryId, Paging, ProposalId, Targets
from librarian.web.replies import ChangeDetail, Page, extended, reply

router = APIRouter(tags=["history"])


@router.get("/changes", response_model=Page[Change])
def list_changes(
    library: Acting,
    window: Paging,
    memory: MemoryId | None = None,
    dream: DreamId | None = None,
    proposal: ProposalId | None = None,
) -> Response:
    """The audit log, the latest first."""
    where = {"memory": memory, "dream": dream, "proposal": proposal}
    items = library.history.log(**where, limit=window.limit, offset=window.offset)
    return reply(window.page(items, library.history.count(**where)))


@router.get("/changes/{id}", response_model=ChangeDetail)
def get_change(
    library: Acting, id: ChangeId, limit: Annotated[int, Query(ge=0, le=MOST_ITEMS)] = 50
) -> Response:
    """With the first `limit` of its memories, before and after, and its edits to tracked files."""
    change = library.history.get(id)
    revisions = library.history.revisions(change, limit=limit)
    return reply(extended(change, revisions=revisions, files=library.history.file_changes(change)))


@router.post("/changes/{id}/rollback", response_model=Change, responses=MAY_REFUSE)
def roll_back_change(library: Acting, id: ChangeId) -> Response:
    return _roll_back(library, id, "c")


@router.post("/memories/{id}/rollback", response_model=Change, responses=MAY_REFUSE)
def roll_back_memory(library: Acting, id: MemoryId) -> Response:
    """Undo its last change."""
    return _roll_back(library, id, "m")


@router.post("/proposals/{id}/rollback", response_model=Change, responses=MAY_REFUSE)
def roll_back_proposal(library: Acting, id: ProposalId) -> Response:
    """Undo its decision, which puts it back in the queue."""
    return _roll_back(library, id, "p")


@router.post("/dreams/{id}/rollback", response_model=Change | None, responses=MAY_REFUSE)
def roll_back_dream(library: Acting, id: DreamId) -> Response:
    """Null if it changed no memory."""
    return _roll_back(library, id, "d")


@router.post("/rollback", response_model=Results)
def roll_back_each(library: Acting, body: Targets) -> Response:
    """In order, each whole or not at all. One that is refused does not stop the rest."""
    return outcome_reply(library.history.rollback_each(body.ids))


def _roll_back(library: Library, id: str, kind: str) -> Response:
    return reply(library.history.rollback(f"{kind}{number(id, kind)}"))
