"""The one shape of every error: `--json`'s, with a code for programs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.routing import compile_path

from librarian.domain.errors import BadInput, LibrarianError, NotFound, Refused
from librarian.library import Change, Outcome
from librarian.text.strings import one_line
from librarian.web.replies import reply

CODES = {
    400: ("malformed", "The request, or the JSON in its body, cannot be read."),
    401: ("unauthorized", "The token is missing, wrong or revoked."),
    403: ("forbidden", "It takes an operator's token, or the Host or Origin is not this server's."),
    404: ("not_found", "There is no such route or id."),
    405: ("method_not_allowed", "The route does not take this method."),
    408: ("timeout", "The body came too slowly."),
    409: ("refused", "The store's state does not allow it."),
    413: ("too_large", "The body is over the limit."),
    422: ("bad_input", "A value cannot be used."),
    429: ("too_many", "Too many requests or streams. Wait for `Retry-After` seconds."),
    500: ("internal", "A bug."),
    503: ("unavailable", "The database or a model cannot be used, or the server is stopping."),
}
_STATUSES = ((BadInput, 422), (NotFound, 404), (Refused, 409))


@dataclass(frozen=True)
class Error:
    error: str
    hint: str | None
    code: str


class HttpError(LibrarianError):
    """A refusal that is the server's own, not the library's."""

    def __init__(
        self, status: int, message: str, *, hint: str | None = None, headers: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(message, hint=hint)
        self.status = status
        self.headers = headers


MAY_REFUSE: dict[int | str, dict[str, Any]] = {409: {"model": Error, "description": CODES[409][1]}}


@dataclass(frozen=True)
class Results:
    """The answer to a request that names several ids."""

    changes: Sequence[Change]
    refused: Sequence[Error]


def outcome_reply(outcome: Outcome) -> Response:
    return reply(Results(outcome.changes, [*map(describe, outcome.refused)]))


def describe(error: LibrarianError) -> Error:
    return Error(error.message, error.hint, CODES.get(_status(error), CODES[400])[0])


def error_reply(error: LibrarianError) -> Response:
    return reply(describe(error), _status(error), error.headers if isinstance(error, HttpError) else None)


def _status(error: LibrarianError) -> int:
    if isinstance(error, HttpError):
        return error.status
    return next((status for kind, status in _STATUSES if isinstance(error, kind)), 503)


def install(app: FastAPI) -> None:
    @app.exception_handler(LibrarianError)
    async def expected(_: Request, error: LibrarianError) -> Response:
        return error_reply(error)

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> Response:
        first, *others = error.errors()
        place = one_line(".".join(map(str, first["loc"])), 120)
        why = "there is no such field" if first["type"] == "extra_forbidden" else first["msg"]
        more = f" (and {len(others):,} more)" if others else ""
        return error_reply(BadInput(f"{place}: {why.removeprefix('Value error, ')}{more}"))

    @app.exception_handler(HTTPException)
    async def unrouted(request: Request, error: HTTPException) -> Response:
        path = request.scope["path"]
        message, hint, headers = str(error.detail), None, error.headers
        if error.status_code == 404 and message == "Not Found":
            message, hint = f"there is nothing at {one_line(path, 120)}", "/api/openapi.json lists the routes"
        elif error.status_code == 405:
            headers = {"Allow": _methods(app, path)}
            message = f"{one_line(path, 120)} takes {headers['Allow']}, not {one_line(request.method, 20)}"
        return error_reply(HttpError(error.status_code, message, hint=hint, headers=headers))


def _methods(app: FastAPI, path: str) -> str:
    """Starlette would name only those of the first route that has this path."""
    paths = app.openapi()["paths"]
    alike = (paths[each] for each in paths if compile_path(each)[0].match(path))
    matching = paths.get(path) or next(alike, ["get"])
    return ", ".join(sorted(method.upper() for method in matching))
