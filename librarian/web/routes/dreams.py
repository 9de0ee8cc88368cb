"""`/api/dreams`."""

from fastapi import APIRouter, Request, Response

from librarian.library import Dream
from librarian.web.access import Acting
from librarian.web.errors import MAY_REFUSE
from librarian.web.inputs import DreamId, DreamWishes, Paging
from librarian.web.replies import DreamDetail, Page, extended, reply

router = APIRouter(prefix="/dreams", tags=["dreams"])


@router.post(
    "",
    status_code=202,
    response_model=Dream,
    responses={200: {"model": Dream, "description": "With `wait`: it has ended, as `state` says."}}
    | MAY_REFUSE,
)
async def start_dream(request: Request, body: DreamWishes | None = None) -> Response:
    """One runs at a time."""
    wait = body is not None and body.wait
    dream = await request.app.state.dreamer.start(wait=wait)
    return reply(dream, 200 if wait else 202, {"Location": f"/api/dreams/{dream.id}"})


@router.get("", response_model=Page[Dream])
def list_dreams(library: Acting, window: Paging) -> Response:
    """The latest first."""
    return reply(window.cut(library.history.dreams()))


@router.get("/{id}", response_model=DreamDetail)
def get_dream(library: Acting, id: DreamId, window: Paging) -> Response:
    """With a page of the changes that it made."""
    dream = library.history.dream(id)
    changes = library.history.log(dream=id, limit=window.limit, offset=window.offset)
    return reply(extended(dream, changes=window.page(changes, library.history.count(dream=id))))
