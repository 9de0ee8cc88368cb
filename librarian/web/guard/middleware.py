"""Stands before every route: Host and Origin, the token, the rate and the body, in that order."""

import asyncio
import logging
import math
import time
import traceback
from collections.abc import Awaitable

from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from librarian.library import Holder, Library
from librarian.settings import ServerSettings
from librarian.text.strings import one_line
from librarian.web import access
from librarian.web.errors import HttpError, error_reply
from librarian.web.guard.bodies import read_body
from librarian.web.guard.hosts import Hosts

FAILURES_PER_MINUTE = 600  # for all who lack a token together, so they cannot use up a holder's share

SECURITY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; object-src 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}
_log = logging.getLogger("uvicorn.error")


class RateLimit:
    """How many requests each caller may make in any one minute."""

    def __init__(self, per_minute: int) -> None:
        self._limit = RateLimitItemPerMinute(per_minute)
        self._limiter = MovingWindowRateLimiter(MemoryStorage())

    def admit(self, caller: str) -> None:
        if not self._limiter.hit(self._limit, caller):
            wait = self._limiter.get_window_stats(self._limit, caller).reset_time - time.time()
            raise HttpError(
                429,
                f"over {self._limit.amount:,} requests a minute came from {caller}, which is the limit",
                headers={"Retry-After": str(max(1, math.ceil(wait)))},
            )


class Guard:
    def __init__(self, app: ASGIApp, library: Library, settings: ServerSettings, hosts: Hosts) -> None:
        self._app = app
        self._library = library
        self._settings = settings
        self._hosts = hosts
        self._rate = RateLimit(settings.requests_per_minute)
        self._failures = RateLimit(FAILURES_PER_MINUTE)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
        elif scope["type"] == "http":
            await self._answer(Request(scope, receive), send)

    async def _answer(self, request: Request, send: Send) -> None:
        started = False

        async def with_headers(message: Message) -> None:
            nonlocal started
            if message["type"] == "http.response.start":
                started = True
                MutableHeaders(scope=message).update(SECURITY_HEADERS)
            await send(message)

        try:
            await _abandonable(self._app(request.scope, await self._admit(request), with_headers))
            return
        except HttpError as refusal:
            error = refusal
        except asyncio.CancelledError:  # by uvicorn, which would answer 500 in plain text
            request.app.state.abandoned = True
            error = HttpError(
                503,
                "the server stopped before this request had ended",
                hint="once it is back, see in /api/changes whether the change was made",
            )
        except Exception as bug:
            # Without its message, which may quote a memory.
            frames = "".join(traceback.format_tb(bug.__traceback__))
            _log.error("%s in %s %r\n%s", type(bug).__name__, request.method, request.scope["path"], frames)
            error = HttpError(
                500, f"an unexpected {type(bug).__name__}", hint="report what the server logged"
            )
        if not started:
            await error_reply(error)(request.scope, request.receive, with_headers)

    async def _admit(self, request: Request) -> Receive:
        self._hosts.check(request.headers)
        if access.is_public(path := request.scope["path"]):
            # The page's files are small, and Starlette would refuse a bad range in plain text.
            del MutableHeaders(scope=request.scope)["range"]
            return request.receive
        request.state.holder = holder = self._authenticate(request)
        self._rate.admit(holder.name)
        if not access.may_call(holder, request.method, path):
            raise access.for_operators(one_line(f"{request.method} {path}", 120))
        body = await read_body(request, self._settings.body_mb)
        # Every body is JSON, whatever `curl -d` calls it. A form cannot forge a request that needs a token.
        MutableHeaders(scope=request.scope)["content-type"] = "application/json"
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return unread.pop() if unread else await request.receive()

        return replay

    def _authenticate(self, request: Request) -> Holder:
        if holder := self._library.tokens.holder(token := bearer_token(request)):
            return holder
        self._failures.admit("callers without a valid token")
        missing = "send the header `Authorization: Bearer TOKEN`"
        raise HttpError(
            401,
            "the token is wrong, or was revoked" if token else missing,
            hint="`librarian serve --print-token agent` gives one, and `operator` the other",
            headers={"WWW-Authenticate": "Bearer"},
        )


async def _abandonable(route: Awaitable[None]) -> None:
    """Run it as a task of its own, because a cancelled route may still wait for its thread to end."""
    task = asyncio.ensure_future(route)
    try:
        await asyncio.shield(task)
    finally:
        task.cancel()


def bearer_token(request: Request) -> str:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""
