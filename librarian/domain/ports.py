"""What the lower layers need from the ones above, passed in so that imports still point down."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from librarian.domain.edits import LineEdit
from librarian.domain.files import Patch
from librarian.domain.memory import Memory

Progress = Callable[[str, int, int], None]
"""Called with a stage's name, the steps done, and the steps in all (0 if unknown)."""


def no_progress(stage: str, done: int, total: int) -> None:
    """A `Progress` for callers with nobody watching."""


class ModelCache(Protocol):
    """Keeps what depends on text alone, by model and by `text.digest`. A read leaves out what it lacks."""

    def vectors_in_parts(self, model: str, digests: Collection[str]) -> Iterator[dict[str, bytes]]: ...

    def save_vectors(self, model: str, vectors: Mapping[str, bytes]) -> None: ...

    def answers(self, model: str, pairs: Collection[tuple[str, str]]) -> dict[tuple[str, str], Any]: ...

    def save_answers(self, model: str, answers: Mapping[tuple[str, str], Any]) -> None:
        """Keep one JSON value for each ordered pair of digests."""


class Arrival(NamedTuple):
    """A new memory, numbered by the caller inside this transaction."""

    memory: Memory
    uid: str
    origin: Mapping[str, Any] | None = None


class FileEditor(Protocol):
    def stage(
        self,
        after: Sequence[Memory],
        undoes: Collection[int],
        edit: LineEdit | None = None,
        tidy: bool = False,
    ) -> tuple[Sequence[Memory], list[Patch], list[Arrival]]:
        """Prepare the edits that give tracked memories these states in their files, or raise `Refused`.

        Also gives the memories as their files will have them, and with those any that an `edit` changes.
        Last come the memories that it adds. With `tidy`, the memories are being archived, and whatever
        they leave empty in their files goes too.
        """

    def follow(self, made: Sequence[Patch]) -> None:
        """Keep the `edit` proposals of these files with their lines."""
