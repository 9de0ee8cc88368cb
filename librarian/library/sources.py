"""`library.sources`: the files that the librarian looks after."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from librarian.domain.change import Change
from librarian.domain.errors import BadInput, NotFound
from librarian.domain.fields import check_scope
from librarian.domain.files import Source, TrackedFile
from librarian.domain.memory import Skipped
from librarian.library.context import Context
from librarian.library.purged import recogniser
from librarian.store import tracked
from librarian.store.memories import MemoryReader
from librarian.store.writer import Writer

if TYPE_CHECKING:
    from librarian.library.surveying import Survey

Record = Callable[[MemoryReader, Writer], tuple[list[Change], list[Skipped]]]


@dataclass(frozen=True, kw_only=True)
class TrackReport:
    files: tuple[TrackedFile, ...]
    changes: tuple[Change, ...]
    skipped: tuple[Skipped, ...]


class Sources:
    def __init__(self, context: Context) -> None:
        self._context = context

    def track(
        self, paths: Iterable[Path | str], *, scope: str | None = None, auto: bool = False
    ) -> TrackReport:
        """Read these files and folders now, and again before each dream. No file is changed.

        With `auto`, a dream may remove exact copies from them unasked.
        """
        from librarian.library import surveying
        from librarian.sources.agent_files.finding import parent_files

        scope = None if scope is None else check_scope(scope)
        known, survey, roots = _known(self._context)[1], surveying.Survey(recogniser(self._context)), []
        for given in map(Path, paths):
            root = tracked.Root(str(given.resolve()), scope, auto)
            if not surveying.admit(survey, root, known, again=True, given=given):
                survey.skipped.append(Skipped(str(given), "it holds none of the files that agents load"))
            elif any(reading.root == root for reading in survey.readings):
                roots.append(root)
        # Other projects may load a parent folder's file too, so it takes none of this one's options.
        for parent in parent_files(Path(root.path) for root in list(roots)):
            if (root := tracked.Root(str(parent.resolve()), None, False)).path not in known:
                surveying.admit(survey, root, known, again=False, given=parent)
                if any(reading.root == root for reading in survey.readings):
                    roots.append(root)
        with self._context.write() as (reader, writer):
            for root in roots:
                tracked.save_root(writer.connection, root)
            changes, skipped = _record(reader, writer, survey)
        read = {str(reading.document.path) for reading in survey.readings}
        files = (file for source in self.list() for file in source.files if file.path in read)
        return TrackReport(files=tuple(files), changes=tuple(changes), skipped=tuple(skipped))

    def untrack(self, paths: Iterable[Path | str]) -> tuple[str, ...]:
        """Leave these files, or all under these folders, alone from now on, and name them.

        Their memories stay in the store as ordinary ones.
        """
        with self._context.write() as (_, writer):
            files = [file for file in tracked.known_files(writer.connection).values() if file.root]
            names = {
                *(root.path for root in tracked.roots(writer.connection)),
                *(file.path for file in files),
            }
            leaving: set[str] = set()
            for given in map(Path, paths):
                if not (under := {name for name in names if Path(name).is_relative_to(given.resolve())}):
                    raise NotFound(f"{given} is not tracked. Nothing was changed.", hint="librarian sources")
                leaving |= under
            tracked.release(writer.connection, leaving)
        return tuple(file.path for file in files if leaving & {file.path, file.root})

    def list(self) -> tuple[Source, ...]:
        with self._context.database.read() as connection:
            roots, files = tracked.roots(connection), tracked.known_files(connection)
            counts = tracked.active_counts(connection)
        described = [
            (
                file.root,
                TrackedFile(path=file.path, scope=file.scope, memories=count, problem=_problem(file.path)),
            )
            for file in files.values()
            if file.root and ((count := counts.get(file.id, 0)) or Path(file.path).exists())
        ]
        return tuple(
            Source(
                path=root.path, auto=root.auto, files=tuple(file for at, file in described if at == root.path)
            )
            for root in roots
            if root.path not in files
            or files[root.path].root == root.path  # unless its folder has taken it over
        )


def _problem(path: str) -> str | None:
    from librarian.library import surveying
    from librarian.services.tracking.loader import problem
    from librarian.sources.agent_files import atomic
    from librarian.sources.agent_files.document import Document

    try:
        if (data := atomic.read(Path(path))) is None:
            return surveying.MISSING
        Document(Path(path), data)
    except (OSError, BadInput) as error:
        return problem(error)
    return None


def _known(context: Context) -> tuple[list[tracked.Root], dict[str, tracked.File]]:
    with context.read() as reader:
        return tracked.roots(reader.connection), tracked.known_files(reader.connection)


def look(context: Context, *, search: bool) -> Record | None:
    """Read what changed in the tracked files. Returns the step that records it, if there is any need."""
    roots, known = _known(context)
    if not roots:
        return None
    from librarian.library import surveying

    survey = surveying.survey(roots, known, recogniser(context), search=search)
    changed = survey.readings or survey.dropped or survey.new_readers
    if not (changed or (search and (survey.missing or survey.skipped))):
        return None
    return lambda reader, writer: _record(reader, writer, survey)


def _record(reader: MemoryReader, writer: Writer, survey: "Survey") -> tuple[list[Change], list[Skipped]]:
    from librarian.library import syncing
    from librarian.services.tracking.flaw_lines import following

    with following(writer.connection):
        return syncing.record(reader, writer, survey)


def catch_up(context: Context) -> None:
    """Before anything that may edit a file: what a person has done to it comes first."""
    if record := look(context, search=False):
        with context.write() as (reader, writer):
            record(reader, writer)
