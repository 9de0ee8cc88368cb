"""Requests to one Ollama server. Each fault comes back as one of this package's errors."""

import os
import ssl
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

import httpx
import ollama

from reasoner.errors import Nonsense, Unavailable
from reasoner.prompt import SCHEMA

T = TypeVar("T")

_NO_SUCH_ROUTE = (404, 405, 501)
_ERROR_CHARS = 200
_QUOTE_CHARS = 16  # an error that shares this many characters in a row with a note is taken to quote it


class Server:
    def __init__(self, url: str, timeout: float) -> None:
        self._url, self._timeout = url, timeout
        # A proxy variable or a redirect would send the texts to a host that nobody checked.
        self._options: dict[str, Any] = {"timeout": timeout, "trust_env": False, "follow_redirects": False}
        if url.startswith("http:"):
            self._options["verify"] = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # the certificates load slowly

    def describe(self, model: str) -> Mapping[str, Any] | None:
        """None if the server keeps no list of models: it is not Ollama, but something with its chat route."""
        if not isinstance(listed := self._read("GET", "/api/tags").get("models"), list):
            return None
        named = (m for m in listed if isinstance(m, dict) and m.get("name") in (model, f"{model}:latest"))
        # Ollama also takes other spellings of a name than the one that it lists.
        return next(named, None) or self._read("POST", "/api/show", {"model": model})

    def chat(
        self,
        model: str,
        messages: Sequence[Mapping[str, str]],
        options: Mapping[str, Any],
        private: Sequence[str],
    ) -> ollama.ChatResponse:
        """No error quotes the `private` texts."""
        with ollama.Client(self._url, **self._options) as client, self._explained(model, private):
            reply: ollama.ChatResponse = _within(
                self._timeout,
                lambda: client.chat(model, messages, format=SCHEMA, options=options, think=False),
            )
        return reply

    def unload(self, model: str) -> None:
        with ollama.Client(self._url, **self._options) as client, self._explained(model):
            _within(self._timeout, lambda: client.generate(model, keep_alive=0))

    def _read(self, method: str, route: str, body: object = None) -> dict[str, Any]:
        """Empty if there is no such thing. Ollama's own client drops the fields that it does not know."""
        key = os.environ.get("OLLAMA_API_KEY")
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        with httpx.Client(headers=headers, **self._options) as client, self._explained():
            response = _within(self._timeout, lambda: client.request(method, self._url + route, json=body))
            if not response.is_success and response.status_code not in _NO_SUCH_ROUTE:
                raise ollama.ResponseError(response.text, response.status_code)
        with suppress(ValueError, RecursionError):
            if isinstance(found := response.json(), dict):
                return found
        return {}

    @contextmanager
    def _explained(self, model: str = "", private: Sequence[str] = ()) -> Iterator[None]:
        url = self._url
        try:
            yield
        except (TimeoutError, httpx.TimeoutException):
            raise Unavailable(f"{url} gave no answer within {self._timeout:g} seconds") from None
        except (OSError, httpx.HTTPError):
            raise Unavailable(f"nothing answers at {url}; is `ollama serve` running?") from None
        except ollama.ResponseError as error:
            if error.status_code == httpx.codes.NOT_FOUND:
                raise Unavailable(f"{url} has no such model; run `ollama pull {model}`") from None
            status, why = f"HTTP status {error.status_code}", _fit_to_keep(str(error.error), private)
            raise Unavailable(f"{url} answered with {status}" + (f": {why}" if why else "")) from None
        except (ValueError, TypeError, AttributeError, RecursionError):
            raise Nonsense("its reply was not in Ollama's format") from None


def _fit_to_keep(error: str, private: Sequence[str]) -> str:
    """The server's words, such as "model requires more system memory", as one short, printable line.

    Warnings are stored, so one that quotes a note is dropped.
    """
    error = error[:_ERROR_CHARS]
    for text in filter(None, private):
        starts = range(max(len(text) - _QUOTE_CHARS, 0) + 1)
        if any(text[start : start + _QUOTE_CHARS] in error for start in starts):
            return ""
    return " ".join("".join(char if char.isprintable() else " " for char in error).split())


def _within(seconds: float, work: Callable[[], T]) -> T:
    """The client's own timeout is for each read, so a reply that trickles in would never trip it."""
    result: Future[T] = Future()

    def run() -> None:
        try:
            result.set_result(work())
        except Exception as error:
            result.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return result.result(seconds)
