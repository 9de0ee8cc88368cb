"""`library.sources`: the files that the librarian looks after."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from librarian.domain.change import Change
from librarian.domain.errors import BadInput, NotFound
from librarian.domain.fields import check_scope
from librarian.domain.files import Source, TrackedFile
from librarian.domain.memory import Skipped
from librarian.services.context import Context
from librarian.services.purged_texts import recogniser
from librarian.services.tracking.catch_up import record_survey, roots_and_files
from librarian.services.tracking.init import FoundFile
from librarian.store.files import tracked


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
        from librarian.agent_files.find import parent_files
        from librarian.services.tracking import scan

        scope = None if scope is None else check_scope(scope)
        known, survey, roots = roots_and_files(self._context)[1], scan.Survey(recogniser(self._context)), []
        for given in map(Path, paths):
            root = tracked.Root(str(given.resolve()), scope, auto)
            if not scan.admit(survey, root, known, again=True, given=given):
                survey.skipped.append(Skipped(str(given), "it holds none of the files that agents load"))
            elif any(scanned.root == root for scanned in survey.changed):
                roots.append(root)
        # Other projects may load a parent folder's file too, so it takes none of this one's options.
        for parent in parent_files(Path(root.path) for root in list(roots)):
            if (root := tracked.Root(str(parent.resolve()), None, False)).path not in known:
                scan.admit(survey, root, known, again=False, given=parent)
                if any(scanned.root == root for scanned in survey.changed):
                    roots.append(root)
        with self._context.write() as (reader, writer):
            for root in roots:
                tracked.save_root(writer.connection, root)
            changes, skipped = record_survey(reader, writer, survey)
        read = {str(scanned.document.path) for scanned in survey.changed}
        files = (file for source in self.list() for file in source.files if file.path in read)
        return TrackReport(files=tuple(files), changes=tuple(changes), skipped=tuple(skipped))

    def untrack(self, paths: Iterable[Path | str]) -> tuple[str, ...]:
        """Leave these files, or all under these folders, alone from now on, and name them.

        Their memories stay in the store as ordinary ones.
        """
        with self._context.write() as (_, writer):
            files = [file for file in tracked.known_files(writer.connection).values() if file.root]
            names = {root.path for root in tracked.roots(writer.connection)} | {file.path for file in files}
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
        by_root: dict[str, list[TrackedFile]] = defaultdict(list)
        for path, file in files.items():
            if file.root and ((count := counts.get(file.id, 0)) or Path(path).exists()):
                by_root[file.root].append(
                    TrackedFile(path=path, scope=file.scope, memories=count, problem=_problem(path))
                )
        # A file that was tracked by itself may since have been taken over by its folder.
        roots = [root for root in roots if root.path not in files or files[root.path].root == root.path]
        return tuple(Source(path=r.path, auto=r.auto, files=tuple(by_root[r.path])) for r in roots)


def _problem(path: str) -> str | None:
    from librarian.agent_files.edit import atomic
    from librarian.agent_files.parse.document import Document
    from librarian.services.tracking import scan
    from librarian.services.tracking.loader import problem

    try:
        if (data := atomic.read(Path(path))) is None:
            return scan.MISSING
        Document(Path(path), data)
    except (OSError, BadInput) as error:
        return problem(error)
    return None


def track_found(context: Context, files: Iterable[FoundFile]) -> TrackReport:
    by_scope: dict[str | None, list[str]] = defaultdict(list)
    for file in {file.source: file for file in files if file.state == "new"}.values():
        scope = None
        if file.moved and file.project:
            with context.write() as (_, writer):
                scope = tracked.scope_for(writer.connection, file.project)
        by_scope[scope].append(file.source)
    reports = [Sources(context).track(paths, scope=scope) for scope, paths in by_scope.items()]
    return TrackReport(
        files=tuple(file for report in reports for file in report.files),
        changes=tuple(change for report in reports for change in report.changes),
        skipped=tuple(skip for report in reports for skip in report.skipped),
    )
