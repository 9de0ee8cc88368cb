"""The web view: a page of plain ES modules, and the routes that only it needs."""

from pathlib import Path

from fastapi import FastAPI
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from librarian.library import Library
from librarian.web.view.routes import view_routes

STATIC = Path(__file__).parent / "static"


def install(app: FastAPI, library: Library) -> None:
    """Serve the page at `/`, its files under `/static/` and its routes under `/api/view/`."""

    @app.get("/", include_in_schema=False)
    def page() -> FileResponse:
        return FileResponse(STATIC / "index.html")

    app.include_router(view_routes(library))
    app.mount("/static", StaticFiles(directory=STATIC))
