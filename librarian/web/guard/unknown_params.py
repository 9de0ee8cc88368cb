"""Refuses what a route would pass over, so that a misspelt filter or a `dry_run` cannot mislead."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote_to_bytes

from fastapi import Request
from pydantic_core import from_json

from librarian.domain.errors import BadInput
from librarian.text.strings import one_line
from librarian.web import access
from librarian.web.errors import HttpError


async def refuse_unknown_params(request: Request) -> None:
    if access.is_public(request.scope["path"]):
        return
    try:
        unquote_to_bytes(request.scope["query_string"]).decode()
    except UnicodeDecodeError:  # Starlette would put U+FFFD in its place
        raise HttpError(400, "the query string is not valid UTF-8") from None
    operation = _operation(request)
    known = [each["name"] for each in operation.get("parameters", ()) if each["in"] == "query"]
    for name in request.query_params:
        if name not in known:
            raise BadInput(
                f"query.{one_line(name, 120)}: there is no such field",
                hint=f"this route takes {', '.join(known) or 'no query string'}",
            )
    if "requestBody" not in operation and (body := await request.body()) and from_json(body):
        raise BadInput("body: this route takes none. Nothing was changed.")


def _operation(request: Request) -> Mapping[str, Any]:
    name = request.scope["route"].name
    paths: Mapping[str, Mapping[str, Mapping[str, Any]]] = request.app.openapi()["paths"]
    return next(each for path in paths.values() for each in path.values() if each["operationId"] == name)
