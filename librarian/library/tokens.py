"""`library.tokens`: who may use the REST server. Each holder has a key file, so changes need no restart."""

import hmac
import re
from typing import NamedTuple

from librarian.domain.errors import BadInput, NotFound
from librarian.services.context import Context
from librarian.store.home.key_files import FOLDER, ensure_secret, read_secret
from librarian.text.strings import one_line

AGENT, OPERATOR = "agent", "operator"

# Lower case alone, since some file systems would take Ana's key for ana's.
_HOLDER = re.compile(rf"({AGENT}|{OPERATOR})(:[a-z0-9][a-z0-9_.@-]{{0,63}})?")


class Holder(NamedTuple):
    name: str  # as the audit log gives it: `agent`, `operator` or `operator:ana`

    @property
    def role(self) -> str:
        return self.name.partition(":")[0]


class Tokens:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._folder = context.home / FOLDER

    def issue(self, name: str) -> str:
        """The holder's token, which is made when first asked for."""
        file = _file(name)
        self._context.database.open()
        with self._context.database.explaining():
            return ensure_secret(self._context.home, file).hex()

    def revoke(self, name: str) -> None:
        with self._context.database.explaining():
            try:
                (self._folder / _file(name)).unlink()
            except FileNotFoundError:
                known = ", ".join(self.names()) or "nobody"
                raise NotFound(f"{name} has no token", hint=f"tokens are held by {known}") from None

    def names(self) -> list[str]:
        names = (path.stem.replace("-", ":", 1) for path in self._folder.glob("*.key"))
        return sorted(filter(_HOLDER.fullmatch, names))

    def holder(self, token: str) -> Holder | None:
        given = token.encode(errors="replace")
        for name in self.names():
            secret = read_secret(self._context.home, _file(name))
            if secret and hmac.compare_digest(given, secret.hex().encode()):
                return Holder(name)
        return None


def _file(name: str) -> str:
    if not _HOLDER.fullmatch(name):
        raise BadInput(
            f"'{one_line(name, 40)}' is not agent, operator, agent:<name> or operator:<name>",
            hint="a name has up to 64 lower-case letters, digits and _.@-",
        )
    return f"{name.replace(':', '-')}.key"
