"""Listens, and runs the app until it is asked to stop."""

import asyncio
import ipaddress
import socket

import uvicorn
from fastapi import FastAPI
from uvicorn.protocols.http.h11_impl import H11Protocol

from librarian.domain.errors import Refused
from librarian.library import Library
from librarian.settings import ServerSettings
from librarian.web.app import build_app, wind_down
from librarian.web.dreamer import RunDream
from librarian.web.errors import HttpError, error_reply
from librarian.web.guard.hosts import host_name
from librarian.web.guard.middleware import SECURITY_HEADERS

_GRACE_SECONDS = 8  # for the requests in flight; Docker kills a process ten seconds after asking it to stop
_HEAD_BYTES = 256 * 1024  # the longest query, percent-encoded, with room for headers
_IDLE_SECONDS = 75  # longer than clients and proxies keep a connection, so none reuses one as it closes


class Server:
    """The port is taken at once, so that `url` can be announced before `run`."""

    def __init__(self, library: Library, settings: ServerSettings, port: int, dream: RunDream) -> None:
        self.is_local = _is_loopback(settings.host)
        if not (self.is_local or settings.allowed_hosts):
            raise Refused(
                f"{settings.host} is not a loopback address, so other machines could reach the server",
                hint="if that is meant, name what they will call it: --allow-host NAME",
            )
        name = host_name(settings.host if self.is_local else settings.allowed_hosts[0])
        hosts = (*settings.allowed_hosts, name)
        self._app = build_app(library, settings.model_copy(update={"allowed_hosts": hosts}), dream)
        self._uvicorn = _Uvicorn(self._app)
        self._runner = asyncio.Runner()
        self._listener = _listen(settings.host, port)
        self.url = f"http://{name}:{self._listener.getsockname()[1]}"

    def run(self) -> None:
        with self._listener:
            self._runner.run(self._uvicorn.serve([self._listener]))
        if not self.left_threads:  # closing would wait for them
            self._runner.close()

    @property
    def left_threads(self) -> bool:
        """Whether requests outlasted `run`. Their threads cannot be stopped, and would hold up the exit."""
        return bool(self._app.state.abandoned)

    def stop(self, _signal: int) -> None:
        self._uvicorn.should_exit = True


class _Uvicorn(uvicorn.Server):
    def __init__(self, app: FastAPI) -> None:
        super().__init__(
            uvicorn.Config(
                app,
                log_level="warning",
                server_header=False,
                proxy_headers=False,
                http=_Protocol,
                h11_max_incomplete_event_size=_HEAD_BYTES,
                ws="none",
                timeout_keep_alive=_IDLE_SECONDS,
                timeout_graceful_shutdown=_GRACE_SECONDS,
            )
        )
        self._app = app

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        wind_down(self._app)
        await super().shutdown(sockets)
        if cancelled := self.server_state.tasks:
            await asyncio.wait(cancelled, timeout=1)  # for the guard to answer them


class _Protocol(H11Protocol):
    def send_400_response(self, msg: str) -> None:
        """uvicorn's own is plain text."""
        why = f"this is not valid HTTP, or its URL and headers are over {_HEAD_BYTES // 1024} KB"
        answer = error_reply(HttpError(400, why, headers=SECURITY_HEADERS | {"Connection": "close"}))
        head = [b"HTTP/1.1 400 Bad Request", *(b"%s: %s" % header for header in answer.raw_headers)]
        self.transport.write(b"\r\n".join([*head, b"", answer.body]))
        self.transport.close()


def _is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        why = str(error.strerror).partition(" (while")[0]
        raise Refused(
            f"cannot listen on {host}:{port}: {why}", hint="pass another --port or --host"
        ) from None
    # Connections inherit this. asyncio sets it only on its own sockets, and without it a reply waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
