"""Where the texts would go, and whether that is this machine."""

import ipaddress
from contextlib import suppress
from urllib.parse import urlsplit

from reasoner.errors import Unavailable

_OLLAMA_PORT = 11434
ALLOW = "set reasoner.allow_remote = true to send memories there"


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
            raise Unavailable(f"{name} is not this machine; {ALLOW}")
        if model.strip().lower().endswith((":cloud", "-cloud")):
            raise Unavailable(f"Ollama runs {model} on its own servers; {ALLOW}")
    port = port or (443 if parts.scheme == "https" else _OLLAMA_PORT)
    return f"{parts.scheme}://{f'[{name}]' if ':' in name else name}:{port}{parts.path.rstrip('/')}"


def _is_loopback(name: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(name).is_loopback
    return name == "localhost"
