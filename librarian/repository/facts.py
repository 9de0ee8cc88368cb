"""All that the rules may ask about a repository at one moment. Each answer is worked out once."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from librarian.repository.definitions import Definition, Source
from librarian.repository.file_kinds import is_sample
from librarian.repository.git import git
from librarian.repository.history import History
from librarian.repository.manifests import Declared, declared_in, is_manifest, keys_of
from librarian.repository.paths import Paths
from librarian.repository.runtimes import Pin, Runtime, sources_of
from librarian.repository.tasks import Runner
from librarian.repository.trees import CommitTree, Tree, WorkTree, decoded
from librarian.repository.words import Vocabulary, fold

_SURELY_USED = 12  # files; no name is only commented on in so many
_SOURCES_KEPT = 400
_TYPE_NAME = re.compile(r"[A-Z]+[a-z0-9]+(?:[A-Z][a-z0-9]*)+")


class Repository:
    def __init__(self, tree: Tree, vocabulary: Vocabulary) -> None:
        self.tree, self.root = tree, tree.root
        self._vocabulary = vocabulary
        self._earlier: dict[str, Repository] = {}
        self._sources: dict[str, Source] = {}
        self._ignored: dict[str, str] = {}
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
            self._earlier[commit] = Repository(CommitTree(self.root, commit), self._vocabulary)
        return self._earlier[commit]

    def may_have(self, path: str) -> bool:
        """What lies in a submodule or behind a link is not known, and an ignored file may be on the disk."""
        above = (path[: slash.start()] for slash in re.finditer("/", path))
        if path in self.paths or any(folder in self.tree.opaque for folder in above):
            return True
        on_disk = f"{self.root}/{path}"
        if not os.path.lexists(on_disk):
            return False
        # A folder that git has emptied often stays behind, holding only a cache.
        is_leftover = os.path.isdir(on_disk) and path in self.history.former  # noqa: PTH112
        return bool(self.ignore_rule(path)) or (isinstance(self.tree, WorkTree) and not is_leftover)

    def ignore_rule(self, path: str) -> str:
        """The pattern by which git would ignore the path, as a file or as a folder. Empty if none."""
        if path not in self._ignored:
            asked = os.fsencode(f"./{path}\0./{path}/\0")
            options = ("--no-literal-pathspecs", "check-ignore", "-z", "--verbose", "--no-index", "--stdin")
            patterns = os.fsdecode(git(self.root, *options, input=asked) or b"").split("\0")[2::4]
            self._ignored[path] = next((rule for rule in patterns if rule.strip() and rule[0] != "!"), "")
        return self._ignored[path]

    def source(self, path: str) -> Source:
        if path not in self._sources:
            if len(self._sources) == _SOURCES_KEPT:
                del self._sources[next(iter(self._sources))]
            self._sources[path] = Source(path, self.tree.text(path))
        return self._sources[path]

    @cached_property
    def _holders(self) -> dict[str, list[str]]:
        return self._vocabulary.holders(self.tree)

    def holders(self, name: str) -> list[str]:
        """The files of code that have all of the name's words, in a comment or not, in any letter case.

        Only the words of the texts that are being checked can be looked up.
        """
        words = [word for word in fold(name).split() if self._vocabulary.knows(word)]
        lists = sorted((self._holders.get(word, []) for word in words), key=len)
        return sorted(set(lists[0]).intersection(*lists[1:])) if lists else []

    def users(self, name: str) -> Iterator[str]:
        """The files that have the name outside comments, whole, in any style of joining its words.

        A type is known by its capital: a variable `orderBook` does not show that there is an `OrderBook`.
        """
        as_type = bool(_TYPE_NAME.fullmatch(name))
        loose = "[-_]*".join(map(re.escape, re.sub("[-_]", "", name)))
        edges = r"(?<![^\W_])" if name[:1].isalnum() else "", r"(?![^\W_])" if name[-1:].isalnum() else ""
        pattern = re.compile(
            (f"(?:(?-i:(?=[A-Z]))|(?=[a-z]+[-_])){loose}" if as_type else loose).join(edges), re.IGNORECASE
        )
        return (path for path in self.holders(name) if self.source(path).uses(pattern, as_type=as_type))

    def uses(self, name: str) -> bool:
        return (" " not in fold(name) and len(self.holders(name)) >= _SURELY_USED) or any(self.users(name))

    def definitions(self, name: str) -> Iterator[tuple[str, Definition]]:
        """The places where the name is defined, with their files."""
        hint = re.compile(rf"\b{re.escape(name)}\b")
        named_for_it = set(self.paths.with_stem(name))
        for path in sorted(self.holders(name), key=lambda path: path not in named_for_it):
            if hint.search((source := self.source(path)).text):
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

    def tasks(self, runner: Runner) -> dict[str, set[str]]:
        """By the file that defines them."""
        if runner not in self._tasks:
            files = self.tree.read(sorted(filter(runner.files.search, self.tree.files)))
            self._tasks[runner] = {path: runner.tasks_in(path, decoded(data)) for path, data in files}
        return self._tasks[runner]

    def pins(self, runtime: Runtime) -> list[Pin]:
        if runtime.called not in self._pins:
            self._pins[runtime.called] = list(self._read_pins(runtime))
        return self._pins[runtime.called]

    def _read_pins(self, runtime: Runtime) -> Iterator[Pin]:
        for files, pattern, is_least, is_incidental in sources_of(runtime):
            own = (path for path in self.tree.files if files.match(path) and not is_sample(path))
            for path in sorted(own, key=lambda path: (path.count("/"), path)):
                text = self.source(path).text
                for match in pattern.finditer(text):
                    line = text.count("\n", 0, match.start(1)) + 1
                    yield Pin(match[1], is_least, f"{path}:{line}", is_incidental)
