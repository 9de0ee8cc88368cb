"""Acts out an invented project in a real git repository: its code moves on, and its notes stay behind."""

import os
import subprocess
import tomllib
from collections.abc import Mapping
from datetime import datetime, timedelta
from pathlib import Path

from pydantic import BaseModel

import gold_corpus
from librarian.library import Action, Library
from replay.regression.grade import Grade
from replay.scratch import whole_dream

PROJECTS = Path(gold_corpus.__file__).parent / "projects"


class FalseLine(BaseModel, extra="forbid"):
    kind: str
    fix: str | None = None  # words that the fixed line must hold

    def is_fixed_by(self, fix: str | None) -> bool:
        return fix is None if self.fix is None else self.fix in (fix or "")


class Story(BaseModel, extra="forbid"):
    name: str
    first: dict[str, str]  # the files, by path, of the commit in which the notes are true
    later: dict[str, str]
    deleted: list[str]
    false: dict[str, FalseLine]  # by `file:line`

    @classmethod
    def named(cls, name: str) -> "Story":
        return cls.model_validate(tomllib.loads((PROJECTS / f"{name}.toml").read_text(encoding="utf-8")))

    def begin(self, parent: Path, now: datetime) -> Path:
        """Make the repository with its first commit, and give its root."""
        root = parent.resolve() / self.name
        root.mkdir()
        run_git(root, "init", "--initial-branch=main")
        _commit(root, self.first, now - timedelta(days=90))
        return root

    def move_on(self, root: Path, now: datetime) -> None:
        for path in self.deleted:
            (root / path).unlink()
        _commit(root, self.later, now - timedelta(days=12))


def run_git(root: Path, *arguments: str, at: datetime | None = None) -> str:
    """With none of the user's settings, which might sign a commit or run a hook."""
    environment = {"PATH": os.environ.get("PATH", ""), "GIT_CONFIG_NOSYSTEM": "1"}
    for role in ("AUTHOR", "COMMITTER"):
        environment |= {f"GIT_{role}_NAME": "librarian", f"GIT_{role}_EMAIL": "librarian@example.invalid"}
        environment |= {f"GIT_{role}_DATE": at.isoformat()} if at else {}
    done = subprocess.run(["git", *arguments], cwd=root, env=environment, check=True, capture_output=True)
    return done.stdout.decode(errors="replace")


def _commit(root: Path, files: Mapping[str, str], at: datetime) -> None:
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text, encoding="utf-8")
    run_git(root, "add", "--all")
    run_git(root, "commit", "--message=Work", at=at)


def grade_story(story: Story, library: Library) -> dict[str, Grade]:
    """A grade for each kind. A proposal is wrong if it comes while the notes are true, or has a wrong fix."""
    root = story.begin(library.home, library.now())
    library.sources.track([root])
    early = [proposal for proposal in whole_dream(library).proposed if proposal.action is Action.EDIT]
    story.move_on(root, library.now())
    whole_dream(library)
    queue = [proposal for proposal in library.queue.pending() if proposal.action is Action.EDIT]
    made = [(str(p.where).removeprefix(f"{root}/"), p) for p in (*early, *queue)]
    grades = {}
    for kind in sorted({line.kind for line in story.false.values()} | {str(p.kind) for _, p in made}):
        due = {where: line for where, line in story.false.items() if line.kind == kind}
        own = [(where, proposal) for where, proposal in made if proposal.kind == kind]
        right = [
            where
            for where, proposal in own
            if where in due and proposal not in early and due[where].is_fixed_by(proposal.fix)
        ]
        wrong = [where for where, _ in own if where not in right]
        grades[kind] = Grade.of(len(own), wrong, len(due), [where for where in due if where not in right])
    return grades
