"""Starts a dream for a request, and stays out of the other requests' way."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

import anyio
from anyio.to_thread import run_sync

from librarian.domain.errors import DreamRunning, LibrarianError
from librarian.library import Dream, DreamState, Library

RunDream = Callable[[threading.Event], object]
"""Runs one pass to its end, or until the event is set. Raises if the pass failed."""

_POLL_SECONDS = 0.1
_log = logging.getLogger("uvicorn.error")


class Dreamer:
    def __init__(self, library: Library, run: RunDream) -> None:
        self._library = library
        self._run = run
        self._stop = threading.Event()
        self._thread = ThreadPoolExecutor(1, "dream")
        self._running: Future[object] | None = None

    async def start(self, *, wait: bool) -> Dream:
        """The dream, once it is on record, or with `wait` once it has ended."""
        before = await run_sync(self._latest)
        if (before and before.state is DreamState.RUNNING) or (self._running and not self._running.done()):
            raise DreamRunning()
        running = self._running = self._thread.submit(self._run, self._stop)
        running.add_done_callback(self._report)
        while not running.done():
            await anyio.sleep(_POLL_SECONDS)
            if not wait and (dream := await run_sync(self._first_after, before)):
                return dream
        if dream := await run_sync(self._first_after, before):
            if dream.state is DreamState.RUNNING:  # another process took the lock first
                raise DreamRunning()
            return dream
        raise running.exception() or LibrarianError("the dream left no record")

    def stop(self) -> None:
        self._stop.set()

    def close(self) -> None:
        self.stop()
        self._thread.shutdown()

    def _latest(self) -> Dream | None:
        return next(iter(self._library.history.dreams(limit=1)), None)

    def _first_after(self, before: Dream | None) -> Dream | None:
        latest = self._latest()
        return latest if latest and latest.id != (before and before.id) else None

    def _report(self, ended: Future[object]) -> None:
        if (error := ended.exception()) and not self._stop.is_set():
            _log.error("%s", error.message if isinstance(error, LibrarianError) else type(error).__name__)
