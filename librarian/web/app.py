"""The routes, the view and the guard, put together."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import Depends, FastAPI, Response

from librarian import __version__
from librarian.library import Library
from librarian.settings import ServerSettings
from librarian.web import errors, view
from librarian.web.dreamer import Dreamer, RunDream
from librarian.web.guard.hosts import Hosts
from librarian.web.guard.middleware import Guard
from librarian.web.guard.unknown_params import refuse_unknown_params
from librarian.web.openapi import DescribedApp
from librarian.web.replies import reply
from librarian.web.routes import dreams, events, history, memories, queue, recall, upkeep
from librarian.web.streams import Streams


def build_app(
    library: Library, settings: ServerSettings | None = None, dream: RunDream | None = None
) -> FastAPI:
    """Without `dream`, a pass runs on a thread of this process, and cannot be stopped."""
    settings = settings or library.settings.server
    app = DescribedApp(
        title="The dreaming librarian",
        version=__version__,
        description="Send `Authorization: Bearer TOKEN`. `x-role` is the least role that an operation takes.",
        openapi_url=None,  # and so no pages of documentation, which would load scripts from elsewhere
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        lifespan=_lifespan,
    )
    app.state.library = library
    app.state.abandoned = False  # the guard sets it when a request outlasts the server
    app.state.dreamer = Dreamer(library, dream or (lambda _: library.dream()))
    app.state.streams = Streams(library, settings.streams)
    for group in (memories, recall, queue, dreams, history, upkeep, events):
        app.include_router(group.router, prefix="/api", dependencies=[Depends(refuse_unknown_params)])

    @app.get("/openapi.json", include_in_schema=False)
    @app.get("/api/openapi.json", include_in_schema=False)
    async def description() -> Response:
        return reply(app.openapi())

    view.install(app, library)
    errors.install(app)
    app.add_middleware(Guard, library=library, settings=settings, hosts=Hosts(settings.allowed_hosts))
    return app


def wind_down(app: FastAPI) -> None:
    """End the requests that would not end by themselves."""
    app.state.streams.close()
    app.state.dreamer.stop()


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    try:
        yield
    finally:
        await asyncio.to_thread(app.state.dreamer.close)  # stuck requests may hold all of anyio's threads
