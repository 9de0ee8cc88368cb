"""`library.insight`: the store's health and shape, for charts and graphs."""

from librarian.domain.errors import BadInput
from librarian.domain.fields import check_scope
from librarian.services.context import Context
from librarian.services.insight.forecast import SAMPLE, Fading, measure
from librarian.services.insight.graph import Graph, around, named, overview
from librarian.services.insight.health import Health as Health  # a released import path
from librarian.services.insight.runs import Playback, Run, latest, playback
from librarian.services.recall.ask import Recaller

MOST_IN_A_GRAPH = 300


class Insight:
    def __init__(self, context: Context, recaller: Recaller) -> None:
        self._context = context
        self._recaller = recaller

    def fading(self, scope: str | None = None, *, sample: int = SAMPLE) -> Fading:
        """The spread of strength, and a forecast. With over `sample` active memories, both are estimates."""
        with self._context.read() as reader:
            return measure(reader, scope and check_scope(scope), max(1, sample))

    def graph(
        self, focus: str | None = None, *, scope: str | None = None, limit: int = 60, about: str | None = None
    ) -> Graph:
        """The neighbourhood of a memory, what is said `about` a name, or else what has lately changed."""
        if not 1 <= limit <= MOST_IN_A_GRAPH:
            raise BadInput(f"a graph holds from 1 to {MOST_IN_A_GRAPH} memories, not {limit:,}")
        if focus is None and about is not None:
            return named(self._context, about, scope and check_scope(scope), limit)
        if focus is None:
            return overview(self._context, scope and check_scope(scope), limit)
        return around(self._context, self._recaller, focus, limit)

    def runs(self, limit: int | None = 200) -> list[Run]:
        """The agent runs that this home's hooks have seen, the latest first."""
        return latest(self._context, limit)

    def playback(self, run: str) -> Playback:
        return playback(self._context, self._recaller, run)
