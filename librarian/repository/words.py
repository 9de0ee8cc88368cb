"""Which files of a tree hold a word, found in one pass over them for all the words that may be asked."""

import hashlib
import re
import string
from collections import defaultdict
from collections.abc import Iterable

from librarian.repository.trees import CommitTree, Tree

# Letter case, hyphens and underscores are dropped, so `dryRun`, `dry_run` and `--dry-run` are one word.
_KEPT = (string.ascii_letters + string.digits).encode()
_FOLD = bytes(ord(chr(byte).lower()) if byte in _KEPT else ord(" ") for byte in range(256))
_PART = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d+")
_LONGEST_NAME = 120


def word_set(*lines: str) -> frozenset[str]:
    """For writing a long list of words compactly."""
    return frozenset(" ".join(lines).split())


def parts_of(name: str) -> list[str]:
    """`parseHTTPBody` is parse, http, body."""
    return [part.lower() for part in _PART.findall(name)]


def shortenings(parts: list[str]) -> list[list[str]]:
    """A name of three words or more, less one of them or less its last two."""
    shorter = [parts[:at] + parts[at + 1 :] for at in range(len(parts))] if len(parts) > 2 else []
    return [*shorter, parts[:-2]] if len(parts) > 4 else shorter


def _folded(data: bytes) -> list[bytes]:
    return data.translate(_FOLD, b"-_").split()


def fold(name: str) -> str:
    return b" ".join(_folded(name.encode(errors="replace"))).decode()


class Vocabulary:
    """The words of some texts, and which of them each version of a file holds. Trees share one."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._wanted: set[bytes] = set()
        self._searched: set[str] = set()  # contents, by the ids that git gives them
        self._contents: dict[bytes, list[str]] = defaultdict(list)
        for name in {name for text in texts for name in re.findall(r"[\w-]+", text, re.ASCII)}:
            parts = parts_of(name) if len(name) <= _LONGEST_NAME else []
            runs = ["".join(parts[start:]) for start in range(len(parts))]
            runs += ["".join(shorter) for shorter in shortenings(parts)]
            self._wanted.update(_folded(" ".join([name, *name.split("-"), *runs]).encode()))

    def knows(self, word: str) -> bool:
        return word.encode() in self._wanted

    def search(self, tree: Tree, paths: Iterable[str]) -> dict[str, list[str]]:
        """Take in these files, and give their paths by content. No content is searched twice."""
        ids = dict(tree.blobs) if isinstance(tree, CommitTree) else {}
        paths = list(paths)
        for path, data in tree.read(path for path in paths if ids.get(path) not in self._searched):
            if path not in ids:
                ids[path] = hashlib.sha1(
                    b"blob %d\0%b" % (len(data), data), usedforsecurity=False
                ).hexdigest()
            if (id := ids[path]) not in self._searched and b"\0" not in data[:1000]:
                for word in self._wanted.intersection(_folded(data)):
                    self._contents[word].append(id)
            self._searched.add(id)
        found = defaultdict(list)
        for path in paths:
            found[ids.get(path, "")].append(path)
        return dict(found)

    def contents_with(self, word: str) -> list[str]:
        return self._contents.get(word.encode(), [])
