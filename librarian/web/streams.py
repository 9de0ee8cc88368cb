"""The open event streams, which share one look at the store however many they are."""

import time
from collections.abc import AsyncIterator, Callable

import anyio
from anyio.to_thread import run_sync
from sse_starlette import EventSourceResponse, ServerSentEvent
from starlette.types import Receive, Scope, Send

from librarian.domain.errors import StoreError
from librarian.library import Cursor, Library
from librarian.web.errors import HttpError, describe
from librarian.web.replies import as_text

_POLL_SECONDS = 0.25
_PING_SECONDS = 15  # proxies commonly close a connection after 30 or 60 idle seconds
_SEND_SECONDS = 30  # a listener that reads nothing for this long loses its place


class Streams:
    def __init__(self, library: Library, most: int) -> None:
        self._library = library
        self._most = most
        self._open = 0
        self._closing = False
        self._looking = anyio.Lock()
        self._latest: tuple[float, Cursor] | None = None

    def close(self) -> None:
        self._closing = True

    def open(self, start: Cursor, token: str) -> EventSourceResponse:
        if self._open >= self._most:
            raise HttpError(
                429, f"{self._most} event streams are open, which is the limit", headers={"Retry-After": "5"}
            )
        self._open += 1
        return _Stream(self._events(start, token), self._release)

    def _release(self) -> None:
        self._open -= 1

    async def _events(self, cursor: Cursor, token: str) -> AsyncIterator[ServerSentEvent]:
        yield ServerSentEvent("{}", event="ready", id=str(cursor))
        try:
            while not self._closing and self._library.tokens.holder(token):
                before = cursor
                if cursor != await self._now():
                    if rewound := await run_sync(self._library.events.rewound, cursor):
                        cursor = rewound
                        yield ServerSentEvent("{}", event="restored", id=str(cursor))
                    events, cursor = await run_sync(self._library.events.after, cursor)
                    for event in events:
                        yield ServerSentEvent(as_text(event.value), event=event.kind, id=str(event.cursor))
                if cursor == before:
                    await anyio.sleep(_POLL_SECONDS)
        except StoreError as error:
            yield ServerSentEvent(as_text(describe(error)), event="error")

    async def _now(self) -> Cursor:
        async with self._looking:
            if not self._latest or time.monotonic() > self._latest[0]:
                now = await run_sync(self._library.events.now)
                self._latest = (time.monotonic() + _POLL_SECONDS, now)
            return self._latest[1]


class _Stream(EventSourceResponse):
    def __init__(self, events: AsyncIterator[ServerSentEvent], release: Callable[[], None]) -> None:
        super().__init__(events, ping=_PING_SECONDS, send_timeout=_SEND_SECONDS, shutdown_grace_period=1)
        self._release = release

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        except TimeoutError:
            return
        finally:
            self._release()
