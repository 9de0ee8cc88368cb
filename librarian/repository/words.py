"""Which files of a tree hold a word, found in one pass over them for all the words that may be asked."""

import hashlib
import re
import string
from collections import defaultdict
from collections.abc import Iterable

from librarian.repository.file_kinds import is_code
from librarian.repository.trees import CommitTree, Tree

# Letter case, hyphens and underscores are dropped, so `dryRun`, `dry_run` and `--dry-run` are one word.
_KEPT = (string.ascii_letters + string.digits).encode()
_FOLD = bytes(ord(chr(byte).lower()) if byte in _KEPT else ord(" ") for byte in range(256))
_PART = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d+")
_LONGEST_NAME = 120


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
        self._held: dict[str, set[bytes]] = {}  # by the id that git gives a file's content
        for name in {name for text in texts for name in re.findall(r"[\w-]+", text, re.ASCII)}:
            parts = parts_of(name) if len(name) <= _LONGEST_NAME else []
            runs = ["".join(parts[start:]) for start in range(len(parts))]
            runs += ["".join(shorter) for shorter in shortenings(parts)]
            self._wanted.update(_folded(" ".join([name, *name.split("-"), *runs]).encode()))

    def knows(self, word: str) -> bool:
        return word.encode() in self._wanted

    def holders(self, tree: Tree) -> dict[str, list[str]]:
        """For each word, the files of code that hold it. No content is searched twice."""
        paths = sorted(filter(is_code, tree.files))
        ids = dict(tree.blobs) if isinstance(tree, CommitTree) else {}
        for path, data in tree.read(path for path in paths if ids.get(path) not in self._held):
            if path not in ids:
                ids[path] = hashlib.sha1(
                    b"blob %d\0%b" % (len(data), data), usedforsecurity=False
                ).hexdigest()
            is_binary = b"\0" in data[:1000]
            self._held[ids[path]] = set() if is_binary else self._wanted.intersection(_folded(data))
        found = defaultdict(list)
        for path in paths:
            for word in self._held.get(ids.get(path, ""), ()):
                found[word].append(path)
        return {word.decode(): files for word, files in found.items()}
