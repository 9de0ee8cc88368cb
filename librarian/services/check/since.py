"""What a branch broke: the findings that its merge base with another does not have as well."""

import os
import shutil
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from librarian.agent_files.kinds import MARKDOWN, AgentFile, agent_of, describe
from librarian.agent_files.projects import repository_of
from librarian.checks.page import Page
from librarian.checks.run import check_pages
from librarian.domain.errors import BadInput
from librarian.domain.flaws import Flaw
from librarian.domain.memory import Memory, Skipped
from librarian.repository.git import commit_named, fields, git
from librarian.repository.trees import CommitTree
from librarian.services.check.files import CheckedFile
from librarian.services.tracking.loader import Loaded
from librarian.text.strings import one_line

_UNSHALLOW = "git fetch --unshallow; in GitHub Actions, check out with `fetch-depth: 0`"


class Baseline:
    """The checked files as they were where the branch left `ref`. Raises `BadInput` if that is unknown.

    The branch is that of each repository which `paths` lie in. Any other's files are no part of it.
    """

    def __init__(self, ref: str, paths: Sequence[Path], files: Sequence[CheckedFile]) -> None:
        named = filter(None, (repository_of(path.resolve()) for path in paths))
        roots = {project.root for project in named} or {file.page.root for file in files if file.page.root}
        if not roots:
            raise BadInput("--since needs a git repository, and none holds these files")
        self.skipped: list[Skipped] = []
        self._bases: dict[Path, str] = {root: _merge_base(root, ref) for root in sorted(roots)}
        self._pages: dict[str, Page] = {}  # at the base, by name
        self._origins: dict[str, list[str]] = {}  # for each page of today, the base's that it stems from
        self._new_texts: dict[str, set[str]] = {}  # by the name that a file is reported under
        for root, commit in self._bases.items():
            self._compare(CommitTree(root, commit), [file for file in files if file.page.root == root])

    @property
    def has_new_lines(self) -> bool:
        return any(self._new_texts.values())

    def is_new(self, line: Memory) -> bool:
        """Whether its file has this statement more often than it had."""
        return line.text in self._new_texts.get(str(line.source), ())

    def new_flaws(self, flaws: Iterable[Flaw]) -> list[Flaw]:
        """Each flaw of the base excuses one of today's with its file, kind and claim."""
        left = [flaw for flaw in flaws if flaw.source in self._origins]
        old = self._flaws_at_base({name for flaw in left for name in self._origins[flaw.source]})
        for same_line in (True, False):  # so that, of two lines with one claim, the new one is left
            left = [flaw for flaw in left if not self._take_match(flaw, old, same_line)]
        return left

    def _take_match(self, flaw: Flaw, old: dict[tuple[str, str, str], list[Flaw]], same_line: bool) -> bool:
        for name in self._origins[flaw.source]:
            for earlier in (alike := old.get((name, flaw.kind, flaw.claim), [])):
                if (earlier.sure or not flaw.sure) and (earlier.text == flaw.text or not same_line):
                    alike.remove(earlier)
                    return True
        return False

    def _flaws_at_base(self, names: set[str]) -> dict[tuple[str, str, str], list[Flaw]]:
        found: dict[tuple[str, str, str], list[Flaw]] = {}
        for root, commit in self._bases.items():
            pages = [page for name, page in self._pages.items() if name in names and page.root == root]
            checked = check_pages(pages, at=commit)
            self.skipped += checked.skipped
            for flaw in checked.flaws:
                found.setdefault((flaw.source, flaw.kind, flaw.claim), []).append(flaw)
        return found

    def _compare(self, tree: CommitTree, files: Sequence[CheckedFile]) -> None:
        root = tree.root
        listed = set(fields(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard"))
        inside = {_inner(file.loaded.file.path, root): file for file in files}
        on_branch = {path: file for path, file in inside.items() if path in listed or path in tree.blobs}
        for file in (file for path, file in inside.items() if path not in on_branch):
            # It is ignored, or lies elsewhere, as an agent's own memory does. Only the code can have changed.
            self._pages[file.page.name], self._origins[file.page.name] = file.page, [file.page.name]

        departed = [path for path in tree.blobs if _is_text(path) and not _is_regular(root / path)]
        before = dict(tree.read(dict.fromkeys([*on_branch, *departed])))
        now = {path: file.loaded.document.data for path, file in on_branch.items()}
        lost = {path: _lines(data) - _lines(now.get(path, b"")) for path, data in before.items()}
        for path, file in on_branch.items():
            if path in tree.blobs and path not in before:
                self.skipped.append(Skipped(file.name, "git cannot give its version at the merge base"))
                continue
            gained = _lines(now[path]) - _lines(before.get(path, b""))
            origins = [old for old in (path, _moved_from(gained, lost)) if old and old in before]
            versions = (self._page(file.loaded.file, root / old, before[old]) for old in origins)
            pages = list(filter(None, versions))
            self._origins[file.page.name] = [page.name for page in pages]
            had = Counter(line.text for page in pages for line in page.document.lines)
            self._new_texts[file.name] = set(Counter(line.text for line in file.page.document.lines) - had)

    def _page(self, file: AgentFile, path: Path, data: bytes) -> Page | None:
        """The base's version of a file, at the path that it had. None if that could not be read."""
        if str(path) not in self._pages:
            if path != file.path:
                file = replace(file, path=path, found_as=path, folder=describe(path).folder)
            with suppress(BadInput):
                self._pages[str(path)] = Page.of_file(file, Loaded(file, data).document)
        return self._pages.get(str(path))


def _merge_base(root: Path, ref: str) -> str:
    if shutil.which("git") is None:
        raise BadInput("--since needs git, which is not installed")
    if (shallow := git(root, "rev-parse", "--is-shallow-repository")) is None:
        raise BadInput(f"--since needs a git repository, and git cannot read {root}")
    hint, name = _UNSHALLOW if shallow.strip() == b"true" else None, one_line(ref)
    if (commit := commit_named(root, ref)) is None:
        raise BadInput(
            f"--since: {root} has no branch, tag or commit '{name}'",
            hint=hint or "name one that is here, such as origin/main",
        )
    if not (base := git(root, "merge-base", commit, "HEAD")):
        why = "this shallow clone lacks the commit that it shares" if hint else "it shares no commit"
        raise BadInput(f"--since: the branch cannot be compared, as {why} with '{name}'", hint=hint)
    return base.decode().strip()


def _moved_from(gained: set[bytes], lost: dict[str, set[bytes]]) -> str | None:
    """The file that lost half or more of the lines that one gained.

    Git's renames would miss a CLAUDE.md that stays as a link or an import, and a move not yet staged.
    """
    best = max(lost, key=lambda path: len(gained & lost[path]), default=None)
    return best if gained and best and 2 * len(gained & lost[best]) >= len(gained) else None


def _lines(data: bytes) -> set[bytes]:
    return set(map(bytes.strip, data.splitlines())) - {b""}


def _inner(path: Path, root: Path) -> str:
    return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()


def _is_text(path: str) -> bool:
    return path.lower().endswith(MARKDOWN) or ("/." in f"/{path}" and agent_of(Path(path)) is not None)


def _is_regular(path: Path) -> bool:
    return os.path.isfile(path) and not os.path.islink(path)  # noqa: PTH113, PTH114
