"""Asks an Ollama server about one pair at a time."""

import hashlib
import json
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from reasoner import prompt
from reasoner.address import checked_url
from reasoner.errors import Nonsense, Unavailable

T = TypeVar("T")


class Reasoner:
    def __init__(self, host: str, model: str, *, timeout: float = 60, allow_remote: bool = False) -> None:
        self.model = model
        self._host = host
        self._timeout = timeout
        self._allow_remote = allow_remote

    @property
    def name(self) -> str:
        """Names the model and the prompt together: an answer can be reused while this stays the same."""
        question = json.dumps([prompt.messages("<", "["), prompt.SCHEMA, prompt.OPTIONS])
        return f"ollama:{self.model}:{hashlib.sha256(question.encode()).hexdigest()[:12]}"

    @staticmethod
    def can_read(a: str, b: str) -> bool:
        """A text that had to be cut might differ in just the part cut off."""
        return max(len(a), len(b)) <= prompt.MAX_CHARS

    def label(self, a: str, b: str) -> str:
        """One of `LABELS`. The texts are sorted first, so the answer cannot hold a direction."""
        import httpx
        import ollama

        url = checked_url(self._host, self.model, allow_remote=self._allow_remote)
        # A proxy variable or a redirect would send the texts to a host that nobody checked.
        with ollama.Client(url, timeout=self._timeout, trust_env=False, follow_redirects=False) as client:

            def ask() -> str | None:
                content: str | None = client.chat(
                    self.model,
                    prompt.messages(*sorted((a, b))),
                    format=prompt.SCHEMA,
                    options=prompt.OPTIONS,
                    think=False,
                ).message.content
                return content

            try:
                reply = _within(self._timeout, ask)
            except (TimeoutError, httpx.TimeoutException):
                raise Unavailable(f"{url} gave no answer within {self._timeout:g} seconds") from None
            except (OSError, httpx.HTTPError):
                raise Unavailable(f"nothing answers at {url}; is `ollama serve` running?") from None
            except ollama.ResponseError as error:
                if error.status_code == httpx.codes.NOT_FOUND:
                    raise Unavailable(f"{url} has no such model; run `ollama pull {self.model}`") from None
                raise Unavailable(f"{url} answered with HTTP status {error.status_code}") from None
            except (ValueError, TypeError, AttributeError, RecursionError):
                raise Nonsense("its reply was not in Ollama's format") from None
        return prompt.read_label(reply)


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
