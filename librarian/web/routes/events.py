"""`/api/events`."""

from typing import Annotated

from anyio.to_thread import run_sync
from fastapi import APIRouter, Header, Request, Response

from librarian.library import Cursor
from librarian.web.access import Acting
from librarian.web.guard.middleware import bearer_token
from librarian.web.streams import Streams

router = APIRouter(tags=["events"])


@router.get(
    "/events",
    response_class=Response,
    responses={200: {"description": "Server-sent events.", "content": {"text/event-stream": {}}}},
)
async def stream_events(
    request: Request, library: Acting, last_event_id: Annotated[str | None, Header()] = None
) -> Response:
    """What any process does from now, or from `Last-Event-ID`, on.

    First comes `ready`, and then `change`, `dream`, `observation` and `served` as they happen.
    `restored` says that a backup has replaced the store, so whatever was read from it may be wrong.
    """
    start = Cursor.parse(last_event_id) if last_event_id else await run_sync(library.events.now)
    streams: Streams = request.app.state.streams
    return streams.open(start, bearer_token(request))
