"""Reads a request's body within the limits, before any route sees it."""

import anyio
from pydantic_core import from_json
from starlette.requests import ClientDisconnect, Request

from librarian.limits import MAX_NESTING
from librarian.web.errors import HttpError

_SECONDS = 120  # the largest body at about a megabit a second
_MOST_VALUES = 250_000  # twice the fullest batch. Nobody else is served while a body is checked


async def read_body(request: Request, megabytes: int) -> bytes:
    """Counted as it arrives, since a chunked body declares no length."""
    most, body = megabytes * 1024**2, bytearray()
    too_large = HttpError(
        413, f"the body is over {megabytes} MB, which is the limit", hint="send it in parts"
    )
    if int(request.headers.get("content-length", 0)) > most:
        raise too_large
    try:
        with anyio.fail_after(_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if len(body) > most:
                    raise too_large
    except (TimeoutError, ClientDisconnect):
        raise HttpError(408, f"the body had not all come after {_SECONDS} seconds") from None
    if body:
        _check_json(body)
    return bytes(body)


def _check_json(body: bytearray) -> None:
    """Stricter than the standard library, which would let NaN and half a surrogate pair through."""
    too_deep = HttpError(400, f"the body nests deeper than {MAX_NESTING} levels, which is the limit")
    try:
        level = [from_json(body, allow_inf_nan=False)]
    except ValueError as error:
        if "recursion limit" in str(error):
            raise too_deep from None
        raise HttpError(400, f"the body is not valid JSON in UTF-8: {error}") from None
    values = 0
    for _ in range(MAX_NESTING + 1):
        if not (nested := [each for each in level if isinstance(each, list | dict)]):
            return
        if (values := values + sum(map(len, nested))) > _MOST_VALUES:
            raise HttpError(
                413,
                f"the body holds over {_MOST_VALUES:,} values, which is the limit",
                hint="send it in parts",
            )
        level = [item for each in nested for item in (each.values() if isinstance(each, dict) else each)]
    raise too_deep
