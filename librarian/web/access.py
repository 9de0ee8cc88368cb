"""Who may call what. A route that is not listed here takes an operator's token, whoever added it."""

from collections.abc import Collection
from typing import Annotated

from fastapi import Depends, Request
from starlette.routing import compile_path

from librarian.library import Holder, Library
from librarian.library.tokens import OPERATOR
from librarian.web.errors import HttpError

HEALTH = "/api/health"
_PAGE = ("/", "/favicon.ico")

# No more than the MCP server offers.
FOR_AGENTS = (
    ("GET", "/openapi.json"),
    ("GET", "/api/openapi.json"),
    ("GET", "/api/whoami"),
    ("GET", "/api/stats"),
    ("GET", "/api/memories"),
    ("POST", "/api/memories"),
    ("POST", "/api/memories/batch"),
    ("GET", "/api/memories/{id}"),
    ("PATCH", "/api/memories/{id}"),
    ("GET", "/api/memories/{id}/related"),
    ("POST", "/api/memories/{id}/archive"),
    ("POST", "/api/memories/{id}/feedback"),
    ("POST", "/api/recall"),
    ("GET", "/api/search"),
    ("POST", "/api/observations"),
    ("GET", "/api/pending"),
    ("POST", "/api/proposals"),
)
_AGENT_PATHS = [(method, compile_path(path)[0]) for method, path in FOR_AGENTS]


def is_public(path: str) -> bool:
    """The probe, and the page's own files, which hold no data."""
    return path == HEALTH or path in _PAGE or path.startswith("/static/")


def is_operator(holder: Holder) -> bool:
    return holder.role == OPERATOR


def may_call(holder: Holder, method: str, path: str) -> bool:
    return is_operator(holder) or any(method == m and pattern.fullmatch(path) for m, pattern in _AGENT_PATHS)


def for_operators(what: str) -> HttpError:
    return HttpError(
        403,
        f"{what} takes an operator's token, and this is an agent's. Nothing was changed.",
        hint="librarian serve --print-token operator",
    )


def keep_to(holder: Holder, given: Collection[str], allowed: Collection[str]) -> None:
    """Refuse an agent the fields beyond those allowed."""
    if not is_operator(holder) and (beyond := sorted(set(given) - set(allowed))):
        raise for_operators(f"`{beyond[0]}`")


async def _holder(request: Request) -> Holder:
    holder: Holder = request.state.holder
    return holder


async def _acting(request: Request) -> Library:
    library: Library = request.app.state.library
    return library.acting_as(request.state.holder.name)


Caller = Annotated[Holder, Depends(_holder)]
Acting = Annotated[Library, Depends(_acting)]
"""The library, writing in the caller's name."""
