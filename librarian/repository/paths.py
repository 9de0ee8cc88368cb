"""A set of files and their folders, searched in the ways that people name them."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from librarian.repository.file_kinds import LANGUAGES, NAMED_BY_PATH, suffix_of
from librarian.repository.words import parts_of

_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
_MOST_WILDCARDS = 4  # each one multiplies the ways in which a match can be tried


class Paths:
    def __init__(self, files: Iterable[str]) -> None:
        self.files = set(files)
        self._children: dict[str, list[str]] = defaultdict(list)
        self._by_name: dict[str, list[str]] = defaultdict(list)
        self._by_pattern: dict[re.Pattern[str], list[str]] = {}
        for path in sorted(self.files):
            while path:
                folder, _, name = path.rpartition("/")
                is_known = folder in self._children
                self._children[folder].append(path)
                self._by_name[name].append(path)
                if is_known:
                    break
                path = folder

    def __contains__(self, path: str) -> bool:
        return path in self.files or self.is_folder(path)

    def is_folder(self, path: str) -> bool:
        """The root is the empty path."""
        return path in self._children

    def children(self, folder: str) -> list[str]:
        return self._children.get(folder, [])

    def under(self, folder: str) -> list[str]:
        """Its files, at any depth."""
        found, waiting = [], list(self.children(folder))
        while waiting:
            path = waiting.pop()
            if path in self.files:
                found.append(path)
            waiting += self.children(path)
        return sorted(found)

    def ending(self, tail: str) -> list[str]:
        """The files and folders whose path ends so, as the notes of a sub-package would name them."""
        named = self._by_name.get(posixpath.basename(tail), ())
        return list(dict.fromkeys(path for path in named if f"/{path}".endswith(f"/{tail}")))

    def named(self, pattern: re.Pattern[str]) -> list[str]:
        """The files in whose path the pattern is found, the outermost first."""
        if pattern not in self._by_pattern:
            found = filter(pattern.search, self.files)
            self._by_pattern[pattern] = sorted(found, key=lambda path: (path.count("/"), path))
        return self._by_pattern[pattern]

    def with_stem(self, name: str) -> list[str]:
        """Those whose name is this one but for its extension, letter case, hyphens and underscores."""
        return self._by_stem.get(loose_stem(name), [])

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = defaultdict(list)
        for name, paths in self._by_name.items():
            found[loose_stem(name)] += paths
        return found

    def of_module(self, segments: Sequence[str]) -> list[str]:
        """The files and folders that a module's whole name would mean, as `Shop.OrderBook` does."""
        wanted = [loose_stem(f"{segment}.") for segment in segments]
        return [
            path
            for path in self.with_stem(f"{segments[-1]}.")
            if suffix_of(path) in ("", *NAMED_BY_PATH)
            and [loose_stem(part) for part in path.split("/")][-len(wanted) :] == wanted
        ]

    @cached_property
    def words(self) -> set[str]:
        """Of all the names of files and folders."""
        return {word for name in self._by_name for word in parts_of(name)}

    def programs_ending_in(self, word: str) -> list[str]:
        """The files of code whose name has several words, of which this is the last."""
        return self._by_last_word.get(word, [])

    @cached_property
    def _by_last_word(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = defaultdict(list)
        for name, paths in self._by_name.items():
            if suffix_of(name) in LANGUAGES and len(parts := parts_of(name.partition(".")[0])) > 1:
                found[parts[-1]] += paths
        return found

    def matching(self, glob: str) -> list[str] | None:
        """The paths whose end matches a pattern of `*`, `**` and `?`. None if it has too many of those."""
        parts = re.split(r"(\*\*/|\*\*|\*|\?)", glob)
        if len(parts) // 2 > _MOST_WILDCARDS:
            return None
        pattern = re.compile("(?:^|/)" + "".join(_WILDCARDS.get(p) or re.escape(p) for p in parts) + "$")
        plain = max(parts[::2], key=len).strip("/")
        return sorted(
            path for path in (*self.files, *self._children) if plain in path and pattern.search(path)
        )


def loose_stem(name: str) -> str:
    return posixpath.splitext(name)[0].lower().replace("-", "").replace("_", "")


def joined(folder: str, name: str) -> str | None:
    """None if it leads out of the repository."""
    path = posixpath.normpath(posixpath.join(folder, name.lstrip("/")))
    return None if path == ".." or path.startswith("../") else "" if path == "." else path


def place_at(path: str, text: str, offset: int) -> str:
    """`path:line`, for a character of the file's text."""
    line = text.count("\n", 0, offset) + 1
    return f"{path}:{line}"
