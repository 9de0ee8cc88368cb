"""Says what became of a path that is not there, and what may stand for it."""

import posixpath
from collections.abc import Iterable
from typing import NamedTuple, TypeVar

from librarian.checks.case import Disproof
from librarian.checks.claims.passages import Mention
from librarian.repository.facts import Repository
from librarian.repository.file_kinds import is_sample, suffix_of
from librarian.repository.history import Commit

_Item = TypeVar("_Item")
_SAME_SORT = (
    {"yml", "yaml"},
    {"js", "jsx", "mjs", "cjs", "ts", "tsx", "mts"},
    {"md", "mdx", "rst"},
    {"json", "jsonc"},
)


class Fate(NamedTuple):
    path: str  # that is missing
    why: str
    successor: str | None = None
    commit: Commit | None = None  # set if the repository once had the path


def the_one(candidates: Iterable[_Item]) -> _Item | None:
    """None unless there is exactly one: a fix is never a guess between two."""
    distinct = set(candidates)
    return distinct.pop() if len(distinct) == 1 else None


def fate_of(repository: Repository, path: str) -> Fate:
    history = repository.history
    if path in history.former:
        commit = history.deletion_of(path)
        if renamed := history.renamed(path):
            return Fate(path, f"`{path}` was renamed to `{renamed}` in {commit.named}", renamed, commit)
        near = near_path(repository, path)
        is_beside = near and posixpath.dirname(near) == posixpath.dirname(path)
        return Fate(path, f"`{path}` was deleted in {commit.named}", near if is_beside else None, commit)
    near = near_path(repository, path)
    return Fate(path, f"the repository has no `{path}`" + (f", but has `{near}`" if near else ""), near)


def near_path(repository: Repository, path: str) -> str | None:
    """The one path that differs only in spelling, or in folders that the given one leaves out."""
    *folders, name = path.split("/")
    sort = next((sort for sort in _SAME_SORT if suffix_of(name) in sort), {suffix_of(name)})
    alike = [
        other
        for other in repository.paths.with_stem(name)
        if suffix_of(other) in sort and not is_sample(other)
    ]
    beside = [other for other in alike if posixpath.dirname(other) == posixpath.dirname(path)]
    deeper = [other for other in alike if _holds_in_order(other.split("/")[:-1], folders)]
    return the_one(beside or deeper)


def _holds_in_order(folders: list[str], wanted: list[str]) -> bool:
    rest = iter(folders)
    return all(folder in rest for folder in wanted)


def disproof_of(mention: Mention, fate: Fate, *, sure: bool = True, start: str | None = None) -> Disproof:
    """`start` is the only folder that the mention can be read from, as for a link or a command."""
    replacement = fate.successor and _respelt(mention.text, fate.path, fate.successor, start)
    if replacement and " " in replacement and " " not in mention.text:  # it would be read as two words
        is_link = mention.before(7).endswith(("](", "](<", "](mdc:"))
        replacement = replacement.replace(" ", "%20") if is_link else None
    group = f"deleted in {fate.commit.named}" if fate.commit else None
    if fate.successor:
        old, new = _differing_starts(fate.path, fate.successor)
        group = f"{old} → {new}"
    return Disproof(mention, fate.why, replacement, fate.commit, sure, group)


def _respelt(written: str, old: str, new: str, start: str | None) -> str | None:
    """The new path, as the line would write it."""
    if "{" in written or "*" in written:
        return None
    slash = "/" if written.endswith("/") else ""
    if written.startswith("/"):
        return f"/{new}{slash}"
    dot = "./" if written.startswith("./") else ""
    if start is not None:
        relative = posixpath.relpath(f"/{new}", f"/{start}")
        return (relative if relative.startswith("..") else dot + relative) + slash
    if "/" not in written and posixpath.basename(new) != written:
        return posixpath.basename(new)
    left_out = old.removesuffix(written.removeprefix("./").rstrip("/"))
    return dot + new.removeprefix(left_out) + slash


def _differing_starts(old: str, new: str) -> tuple[str, str]:
    """Every file of a folder that moved has the same pair of these."""
    first, second = old.split("/"), new.split("/")
    while len(first) > 1 and len(second) > 1 and first[-1] == second[-1]:
        first.pop()
        second.pop()
    return "/".join(first), "/".join(second)
