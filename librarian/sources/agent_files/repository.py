"""What a git repository has, and what it once had. Each question is put to git once, when first asked."""

import os
import posixpath
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from librarian.sources.agent_files import atomic
from librarian.sources.agent_files.blame import git
from librarian.sources.agent_files.commands import computes_targets, runnable_in, targets_of

_COMMITS = "--max-count=5000"  # of those that deleted something: years of a busy project
_MAKEFILES = ("Makefile", "makefile", "GNUmakefile", ".mk", ".make", "Makefile.am", "Makefile.in")
_PACKAGE = "package.json"


class Names:
    """Files and their folders, found by the end of their path, as a sub-package's notes would name them."""

    def __init__(self, files: Iterable[str]) -> None:
        self.paths: set[str] = set()
        self._by_name: dict[str, list[str]] = {}
        for path in files:
            while path and path not in self.paths:
                self.paths.add(path)
                folder, _, name = path.rpartition("/")
                self._by_name.setdefault(name, []).append(f"/{path}")
                path = folder

    def ends_with(self, tail: str) -> bool:
        return any(path.endswith(f"/{tail}") for path in self._by_name.get(posixpath.basename(tail), ()))


class Repository:
    def __init__(self, root: Path) -> None:
        self.root = root

    def _listed(self, *arguments: str, input: bytes = b"") -> list[str]:
        printed = git(self.root, "--no-literal-pathspecs", *arguments, input=input) or b""
        return [name.strip("\n/") for name in os.fsdecode(printed).split("\0") if name.strip()]

    @cached_property
    def is_readable(self) -> bool:
        return git(self.root, "rev-parse", "--git-dir") is not None

    @cached_property
    def _deleted(self) -> set[str]:
        return set(self._listed("ls-files", "-z", "--deleted"))

    @cached_property
    def files(self) -> set[str]:
        """A submodule or a link to a folder is one of these."""
        return (
            set(self._listed("ls-files", "-z", "--cached", "--others", "--exclude-standard")) - self._deleted
        )

    @cached_property
    def present(self) -> Names:
        return Names(self.files)

    @cached_property
    def stems(self) -> Names:
        """Without extensions, as imports name them."""
        return Names(posixpath.splitext(file)[0] for file in self.files)

    @cached_property
    def former(self) -> Names:
        deletions = ("-z", "--name-only", "--no-renames", "--diff-filter=D")
        committed = self._listed("log", "--format=", "--no-show-signature", _COMMITS, *deletions)
        return Names(
            [*committed, *self._listed("diff-index", "--cached", *deletions, "HEAD"), *self._deleted]
        )

    def ignored(self, paths: Collection[str]) -> set[str]:
        """Those that git would ignore, as a file or as a folder."""
        asked = b"".join(os.fsencode(f"./{path}{end}\0") for path in paths for end in ("", "/"))
        found = self._listed("check-ignore", "-z", "--no-index", "--stdin", input=asked) if paths else []
        return {path.removeprefix("./") for path in found}

    def _texts(self, *endings: str) -> list[str]:
        texts = []
        for file in self.files:
            if file.endswith(endings):
                with suppress(OSError):
                    data = atomic.read(self.root / file) or b""
                    texts.append(data.decode("utf-8-sig", "replace").replace("\r\n", "\n"))
        return texts

    def _removed_lines(self, *endings: str) -> str:
        patch = ("--patch", "--unified=0", "--no-ext-diff", "--no-textconv", "--no-color")
        files = ("--", *(f"*{ending}" for ending in endings))
        diffs = self._listed("log", "--format=", _COMMITS, *patch, *files)
        diffs += self._listed("diff-index", *patch, "HEAD", *files)
        return "\n".join(line[1:] for diff in diffs for line in diff.splitlines() if line.startswith("-"))

    @cached_property
    def _makefiles(self) -> list[str]:
        return self._texts(*_MAKEFILES)

    @cached_property
    def targets(self) -> set[str]:
        """Of every makefile, so that it does not matter where `make` is run."""
        return {target for makefile in self._makefiles for target in targets_of(makefile)}

    @cached_property
    def lists_every_target(self) -> bool:
        return bool(self._makefiles) and not any(map(computes_targets, self._makefiles))

    @cached_property
    def target_variables(self) -> set[str]:
        """The words that makefiles assign, any of which a computed rule may turn into a target."""
        lines = (line for text in self._makefiles for line in text.replace("\\\n", " ").split("\n"))
        return {word for line in lines if line[:1] != "\t" for word in line.partition("=")[2].split()}

    @cached_property
    def former_targets(self) -> set[str]:
        return targets_of(self._removed_lines(*_MAKEFILES))

    @cached_property
    def scripts(self) -> set[str] | None:
        """Of every package in the workspace. None if there is no package."""
        packages = self._texts(_PACKAGE)
        return {name for package in packages for name in runnable_in(package)} if packages else None

    @cached_property
    def former_scripts(self) -> set[str]:
        return runnable_in("-" + self._removed_lines(_PACKAGE))
