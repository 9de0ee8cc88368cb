"""Keeps other sites' pages out: by Host against DNS rebinding, and by Origin against plain forgery."""

import re
from collections.abc import Iterable

from starlette.datastructures import Headers

from librarian.domain.errors import BadInput
from librarian.text.strings import one_line
from librarian.web.errors import HttpError

_LOOPBACK = ("localhost", "127.0.0.1", "[::1]")
# Any port will do, since a tunnel or a proxy has its own.
_HOST = re.compile(r"([a-z0-9_.-]+|\[[0-9a-f:.]+\])(?::[0-9]{1,5})?")


class Hosts:
    def __init__(self, allowed: Iterable[str]) -> None:
        self._names = {*_LOOPBACK, *map(host_name, allowed)}

    def check(self, headers: Headers) -> None:
        host = ",".join(headers.getlist("host")).lower()
        if not (match := _HOST.fullmatch(host)) or match[1] not in self._names:
            raise HttpError(
                403,
                f"this server does not answer to the host '{one_line(host, 80)}'",
                hint="start it with --allow-host NAME",
            )
        for origin in headers.getlist("origin"):
            if origin.lower() not in (f"http://{host}", f"https://{host}"):
                raise HttpError(403, f"a page from '{one_line(origin, 80)}' may not call this server")


def host_name(given: str) -> str:
    """As a Host header spells it, without the port."""
    name = given.strip().lower()
    if match := _HOST.fullmatch(name) or (name.count(":") > 1 and _HOST.fullmatch(f"[{name}]")):
        return match[1]
    raise BadInput(
        f"'{one_line(given, 80)}' is not a host's name or address",
        hint="give each name in full, without a scheme or a wildcard",
    )
