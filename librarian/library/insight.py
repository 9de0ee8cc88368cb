"""`library.insight`: the store seen from above, for charts and graphs."""

from librarian.library.context import Context
from librarian.library.recalling import Recalling


class Insight:
    def __init__(self, context: Context, recalling: Recalling) -> None:
        self._context = context
        self._recalling = recalling
