"""Replays a repository's real history, a night a commit, and says how soon the queue had each false line.

python -m replay.evaluate.history GIT_FOLDER FILE [--until COMMIT] [--commits 100]
"""

import argparse
import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from subprocess import CalledProcessError

from librarian.library import Action
from replay.regression.days import PinnedClock
from replay.regression.projects import run_git
from replay.scratch import defaults_with, scratch_library, whole_dream


@dataclass
class Sighting:
    """One claim, from the night on which it first reached the queue."""

    claim: str
    line: str
    why: str
    commit: str
    at: datetime
    on_first_night: bool  # so it may have been false for long before
    withdrawn: bool = False  # the line stayed, and the code stopped disproving it
    fixed_at: datetime | None = None  # when the maintainers changed or removed the line


def replay_history(git_folder: Path, file: str, until: str, nights: int) -> tuple[list[Sighting], float]:
    """The sightings, and the days that the commits span."""
    clock, seen = PinnedClock(), dict[tuple[str, str], Sighting]()
    with scratch_library(defaults_with(nli="off"), clock) as library:
        root = library.home.resolve() / "project"
        root.mkdir()
        run_git(root, "init", "--initial-branch=main")
        (root / ".git/objects/info/alternates").write_text(f"{git_folder.resolve() / 'objects'}\n")
        tip, last = (
            run_git(git_folder, "--git-dir=.", "rev-parse", name).strip() for name in ("HEAD", until)
        )
        commits = list(_commits(root, f"-{nights}", last))
        for commit, at in commits:
            clock.now = at
            _check_out(root, commit)
            if (root / file).exists() and not library.sources.list():
                library.sources.track([root / file])
            is_first = not library.status().last_dream
            whole_dream(library)
            flaws = [p.flaw for p in library.queue.pending() if p.action is Action.EDIT and p.flaw]
            waiting = {(flaw.claim, flaw.text): flaw for flaw in flaws if flaw.spans}
            text = (root / file).read_text(errors="replace") if (root / file).exists() else ""
            for key, sighting in seen.items():
                sighting.withdrawn = key not in waiting and (sighting.withdrawn or sighting.line in text)
            for key, flaw in waiting.items():
                seen.setdefault(key, Sighting(flaw.claim, flaw.text, flaw.why, commit, clock.now, is_first))
        for sighting in seen.values():
            sighting.fixed_at = _when_fixed(root, file, sighting, tip)
    return list(seen.values()), (commits[-1][1] - commits[0][1]).total_seconds() / 86_400


def _commits(root: Path, *which: str) -> Iterator[tuple[str, datetime]]:
    for row in run_git(root, "log", "--first-parent", "--reverse", "--format=%H %cI", *which).splitlines():
        commit, at = row.split()
        yield commit, datetime.fromisoformat(at)


def _check_out(root: Path, commit: str) -> None:
    """A file whose content the clone lacks is left off the disk."""
    before = set(run_git(root, "ls-files", "-z").split("\0"))
    run_git(root, "update-ref", "refs/heads/main", commit)
    run_git(root, "read-tree", "--reset", commit)
    for path in before - set(run_git(root, "ls-files", "-z").split("\0")):
        if not (root / path).is_dir() or (root / path).is_symlink():
            (root / path).unlink(missing_ok=True)
    try:
        run_git(root, "checkout-index", "--all", "--force", "--index")
    except CalledProcessError as error:
        if b"unable to read" not in error.stderr:
            raise


def _when_fixed(root: Path, file: str, sighting: Sighting, tip: str) -> datetime | None:
    """The first later commit after which the line is gone, and the file has the claim less often."""
    count = run_git(root, "show", f"{sighting.commit}:{file}").count(sighting.claim)
    for commit, at in _commits(root, f"{sighting.commit}..{tip}", "--", file):
        exists = run_git(root, "ls-tree", commit, "--", file)
        text = run_git(root, "show", f"{commit}:{file}") if exists else ""
        if sighting.line not in text and text.count(sighting.claim) < count:
            return at
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("git_folder", type=Path)
    parser.add_argument("file", help="the agent's file, from the repository's root")
    parser.add_argument(
        "--until", default="HEAD", help="the last commit replayed; later ones only date fixes"
    )
    parser.add_argument("--commits", type=int, default=100)
    options = parser.parse_args()
    sightings, days = replay_history(options.git_folder, options.file, options.until, options.commits)
    leads = []
    for each in sightings:
        fate = "withdrawn" if each.withdrawn else "never fixed"
        if each.fixed_at and not each.withdrawn:
            leads.append((each.fixed_at - each.at).total_seconds() / 86_400)
            fate = f"{'at least ' if each.on_first_night else ''}{leads[-1]:.0f} days sooner"
        print(f"{each.at:%Y-%m-%d} {fate}: {each.why}\n    {each.line.strip()[:200]}")
    median = f", a median of {statistics.median(leads):.0f} days later" if leads else ""
    print(f"{len(sightings)} proposals in {days / 7:.1f} weeks. The maintainers fixed {len(leads)}{median}.")


if __name__ == "__main__":
    main()
