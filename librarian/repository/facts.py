"""All that the rules may ask about a repository at one moment. Each answer is worked out once."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property

from librarian.repository.definitions import Definition, Source
from librarian.repository.file_kinds import is_code, is_own_code, is_sample
from librarian.repository.history import Commit, History
from librarian.repository.manifests import Declared, declared_in, is_manifest, keys_of
from librarian.repository.paths import Paths
from librarian.repository.runtimes import Pin, Runtime, pins_of
from librarian.repository.tasks import Runner
from librarian.repository.trees import CommitTree, Tree, WorkTree, decoded
from librarian.repository.usage import plainly_uses, uses
from librarian.repository.words import Vocabulary, fold

_SURELY_USED = 12  # files; no name is only commented on in so many
_SOURCES_KEPT = 400
_PACKAGE_LIKE = re.compile(r"(?<![\w@])[@A-Za-z][\w./-]*")
_LEADS_OUT = re.compile(r"(?:^|/)\.\.(?:/|$)|\0")


class Repository:
    def __init__(self, tree: Tree, vocabulary: Vocabulary) -> None:
        self.tree, self.root = tree, tree.root
        self._vocabulary = vocabulary
        self._earlier: dict[str, Repository] = {}
        self._sources: dict[str, Source] = {}
        self._used: dict[str, bool] = {}
        self._tasks: dict[Runner, dict[str, set[str]]] = {}
        self._pins: dict[str, list[Pin]] = {}

    @cached_property
    def paths(self) -> Paths:
        return Paths(self.tree.files)

    @cached_property
    def history(self) -> History:
        return History(self.tree)

    def at(self, commit: str) -> "Repository":
        if commit not in self._earlier:
            tree = CommitTree(self.root, commit, self.tree.git)
            self._earlier[commit] = Repository(tree, self._vocabulary)
        return self._earlier[commit]

    def may_have(self, path: str) -> bool:
        """What lies in a submodule or behind a link is not known, and an ignored file may be on the disk."""
        if path in self.paths or self._is_opaque(path):
            return True
        on_disk = f"{self.root}/{path}"
        if not os.path.lexists(on_disk):
            return False
        # A folder that git has emptied often stays behind, holding only a cache.
        is_leftover = os.path.isdir(on_disk) and path in self.history.former  # noqa: PTH112
        return bool(self.ignore_rule(path)) or (isinstance(self.tree, WorkTree) and not is_leftover)

    def ignore_rule(self, path: str) -> str:
        """The pattern by which git would ignore the path, as a file or as a folder. Empty if none."""
        if self._is_opaque(f"{path}/") or _LEADS_OUT.search(path):  # git would refuse it
            return ""
        return self.tree.git.ignore_rule(f"{path}/") or self.tree.git.ignore_rule(path)

    def _is_opaque(self, path: str) -> bool:
        return any(path[: slash.start()] in self.tree.opaque for slash in re.finditer("/", path))

    def source(self, path: str) -> Source:
        if path not in self._sources:
            if len(self._sources) == _SOURCES_KEPT:
                del self._sources[next(iter(self._sources))]
            self._sources[path] = Source(path, self.tree.text(path))
        return self._sources[path]

    @cached_property
    def _own_code(self) -> dict[str, list[str]]:
        return self._vocabulary.search(self.tree, filter(is_own_code, self.tree.files))

    @cached_property
    def _all_code(self) -> dict[str, list[str]]:
        return self._vocabulary.search(self.tree, filter(is_code, self.tree.files))

    def holders(self, name: str, *, own_only: bool = False) -> list[str]:
        """The files of code that have all of the name's words, in a comment or not, in any letter case.

        Only the words of the texts that are being checked can be looked up. `own_only` leaves out tests and
        examples.
        """
        by_content = self._own_code if own_only else self._all_code
        words = filter(self._vocabulary.knows, fold(name).split())
        lists = sorted(map(self._vocabulary.contents_with, words), key=len)
        contents = by_content.keys() & set(lists[0]).intersection(*lists[1:]) if lists else ()
        return sorted(path for content in contents for path in by_content[content])

    def users(self, name: str, *, own_only: bool = False) -> Iterator[str]:
        """The files that have the name outside comments, whole. Those that need no parsing come first."""
        doubtful = []
        for path in self.holders(name, own_only=own_only):
            if plainly_uses(self.source(path), name):
                yield path
            else:
                doubtful.append(path)
        yield from (path for path in doubtful if uses(self.source(path), name))

    def uses(self, name: str) -> bool:
        """Tests are searched only if the rest of the code does not settle it."""
        if name not in self._used:
            is_common = " " not in fold(name) and len(self.holders(name, own_only=True)) >= _SURELY_USED
            self._used[name] = is_common or any(self.users(name, own_only=True)) or any(self.users(name))
        return self._used[name]

    def definitions(self, name: str) -> Iterator[tuple[str, Definition]]:
        """The places outside tests and examples where the name is defined, with their files."""
        named_for_it = set(self.paths.with_stem(name))
        for path in sorted(self.holders(name, own_only=True), key=lambda path: path not in named_for_it):
            if name in (source := self.source(path)).text:
                yield from ((path, found) for found in source.definitions if found.name == name)

    @cached_property
    def manifests(self) -> list[str]:
        """The outermost first."""
        return sorted(filter(is_manifest, self.tree.files), key=lambda path: (path.count("/"), path))

    @cached_property
    def packages(self) -> dict[str, list[Declared]]:
        """By each `package_key` that they go by."""
        found = defaultdict(list)
        for path, data in self.tree.read(self.manifests):
            for package in declared_in(path, decoded(data)):
                for key in keys_of(package.name):
                    found[key].append(package)
        return dict(found)

    @cached_property
    def left_manifests(self) -> dict[str, list[tuple[Commit, str]]]:
        """By `package_key`: each commit and manifest that lost a line with such a word, the latest first."""
        own = [path for path in self.manifests if not is_sample(path)][:30]
        own += [path for path in self.history.deletions if is_manifest(path) and not is_sample(path)][:10]
        keys = cache(lambda word: keys_of(re.sub(r"\.git$|[.-]version$", "", word)))
        found = defaultdict(list)
        for commit, path, lines in self.history.removed_lines(tuple(own)):
            for key in {key for word in _PACKAGE_LIKE.findall(lines) for key in keys(word)}:
                found[key].append((commit, path))
        return dict(found)

    def tasks(self, runner: Runner) -> dict[str, set[str]]:
        """By the file that defines them."""
        if runner not in self._tasks:
            files = self.tree.read(self.paths.named(runner.files))
            self._tasks[runner] = {path: runner.tasks_in(path, decoded(data)) for path, data in files}
        return self._tasks[runner]

    def pins(self, runtime: Runtime) -> list[Pin]:
        if runtime.called not in self._pins:
            self._pins[runtime.called] = list(pins_of(runtime, self.paths, self.tree.text))
        return self._pins[runtime.called]
