"""Asks an Ollama server about one pair at a time, after checking where the texts would go."""

import hashlib
import ipaddress
import json
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from reasoner import prompt
from reasoner.errors import Nonsense, ReasonerError, Unavailable

if TYPE_CHECKING:
    from reasoner.server import Server

_OLLAMA_PORT = 11434
_ALLOW = "set reasoner.allow_remote = true to send memories there"


class Reasoner:
    def __init__(self, host: str, model: str, *, timeout: float = 60, allow_remote: bool = False) -> None:
        self.model = model
        self._host = host
        self._timeout = timeout
        self._allow_remote = allow_remote
        self._options = prompt.OPTIONS
        self._can_unload = True
        self._is_loaded = False

    @cached_property
    def name(self) -> str:
        """Names the model and the prompt together: an answer can be reused while this stays the same."""
        question = json.dumps([prompt.messages("<", "["), prompt.SCHEMA, prompt.OPTIONS])
        return f"ollama:{self.model}:{hashlib.sha256(question.encode()).hexdigest()[:12]}"

    @staticmethod
    def can_read(a: str, b: str) -> bool:
        """A text that had to be cut might differ in just the part cut off."""
        return max(len(a), len(b)) <= prompt.MAX_CHARS

    def label(self, a: str, b: str, a_under: str = "", b_under: str = "") -> str:
        """One of `LABELS`, for two texts and the headings that each stands under.

        The texts are sorted first, so the answer cannot hold a direction.
        """
        (a, a_under), (b, b_under) = sorted([(a, a_under), (b, b_under)])
        notes = a, b, a_under, b_under
        reply = self._server.chat(self.model, prompt.messages(*notes), self._options, private=notes)
        self._is_loaded = True
        answer = (reply.message.content or "").rpartition("</think>")[2]
        is_thinking = answer.startswith("<think>") or (reply.message.thinking and "}" not in answer)
        if reply.done_reason == "length" and is_thinking:
            if self._options is prompt.THINKING_OPTIONS:
                raise Nonsense("it was still thinking when its tokens ran out")
            self._options = prompt.THINKING_OPTIONS
            return self.label(*notes)
        return prompt.read_label(answer)

    def unload(self) -> None:
        """Free the model's memory now. If that fails, the server frees it after some idle minutes."""
        if self._is_loaded and self._can_unload:
            self._is_loaded = False
            with suppress(ReasonerError):
                self._server.unload(self.model)

    @cached_property
    def _server(self) -> "Server":
        """Ollama forwards a model whose configuration names a remote host, whatever the model is called."""
        from reasoner.server import Server  # its HTTP clients are slow to import

        server = Server(checked_url(self._host, self.model, allow_remote=self._allow_remote), self._timeout)
        if not self._allow_remote:
            described = server.describe(self.model)
            if described and (described.get("remote_host") or described.get("remote_model")):
                raise Unavailable(f"Ollama forwards {self.model} to another machine; {_ALLOW}")
            self._can_unload = described is not None
        return server


def checked_url(host: str, model: str, *, allow_remote: bool) -> str:
    """The server's URL, rebuilt from the parts that were checked. Nothing is looked up or contacted."""
    try:
        parts = urlsplit(host.strip() if "://" in host else f"http://{host.strip()}")
        name, port = parts.hostname, parts.port
    except ValueError as error:
        raise Unavailable(f"reasoner.host is not an address: {error}") from None
    if parts.scheme not in ("http", "https") or not name or parts.username is not None:
        raise Unavailable(f"reasoner.host is not an address like http://127.0.0.1:{_OLLAMA_PORT}")
    if not allow_remote:
        if not _is_loopback(name):
            raise Unavailable(f"{name} is not this machine; {_ALLOW}")
        if model.strip().lower().endswith((":cloud", "-cloud")):
            raise Unavailable(f"Ollama runs {model} on its own servers; {_ALLOW}")
    port = port or (443 if parts.scheme == "https" else _OLLAMA_PORT)
    return f"{parts.scheme}://{f'[{name}]' if ':' in name else name}:{port}{parts.path.rstrip('/')}"


def _is_loopback(name: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(name).is_loopback
    return name == "localhost"
