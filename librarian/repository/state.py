"""Where a repository stands, found without reading any of its files."""

from pathlib import Path

from librarian.repository.git import commit_named, git, printed

# What git keeps in its own folder for as long as each operation is unfinished.
_MARKERS = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "BISECT_LOG": "bisect",
}
_USUAL_DEFAULTS = ("main", "master", "trunk", "develop")


def unfinished_operation(root: Path) -> str | None:
    """The merge, rebase or the like that the repository is in the middle of."""
    if not (folder := printed(root, "rev-parse", "--absolute-git-dir").rstrip("\n")):
        return None
    return next((operation for marker, operation in _MARKERS.items() if Path(folder, marker).exists()), None)


def references(root: Path) -> str:
    """A line for each branch and tag: its commit and its name."""
    return (git(root, "for-each-ref", "--format=%(objectname) %(refname)") or b"").decode(errors="replace")


def default_commit(root: Path) -> str | None:
    """The tip of the default branch: the local one or its remote's, whichever is ahead.

    With no sign of a default branch it is the current commit, and with no commit it is None.
    """
    pointer = printed(root, "symbolic-ref", "--quiet", "refs/remotes/origin/HEAD")
    named = pointer.strip().removeprefix("refs/remotes/origin/")
    for branch in filter(None, (named, *_USUAL_DEFAULTS)):
        local = commit_named(root, f"refs/heads/{branch}")
        remote = commit_named(root, f"refs/remotes/origin/{branch}")
        if local and remote:
            is_behind = git(root, "merge-base", "--is-ancestor", local, remote) is not None
            return remote if is_behind else local
        if local or remote:
            return local or remote
    return commit_named(root, "HEAD")
