import os
import subprocess
from pathlib import Path

import pytest

from librarian.agent_files.kinds import describe
from librarian.agent_files.parse.document import Document
from librarian.checks.page import Page
from librarian.checks.run import check_pages


class Project:
    """A real git repository, whose files are given as a dictionary. None deletes one."""

    def __init__(self, root):
        self.root = root
        root.mkdir()
        self.git("init", "-b", "main")

    def git(self, *arguments):
        person = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
        day = {f"GIT_{who}_DATE": "2026-01-01T12:00:00Z" for who in ("AUTHOR", "COMMITTER")}
        command = ["git", *person, *arguments]
        done = subprocess.run(command, cwd=self.root, env=os.environ | day, check=True, capture_output=True)
        return done.stdout.decode().strip()

    def write(self, files):
        for name, text in files.items():
            path = self.root / name
            if text is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text + "\n")

    def commit(self, files):
        self.write(files)
        self.git("add", "-A")
        self.git("commit", "--allow-empty", "-m", "step")
        return self.git("rev-parse", "--short=7", "HEAD")

    def page(self, name="CLAUDE.md"):
        path = self.root / name
        return Page.of_file(describe(path), Document(path, path.read_bytes()))

    def flaws(self, name="CLAUDE.md"):
        return self.sure_flaws([name])

    def sure_flaws(self, names):
        checked = check_pages([self.page(name) for name in names])
        assert checked.skipped == ()
        return [flaw for flaw in checked.flaws if flaw.sure]

    def expect(self, then, now, false, sound=()):
        """Writes each text in a page of its own when the code is `then`, and checks it once it is `now`.

        `false` maps each false text to its wrong words and their replacement.
        """
        pages = {f"notes-{number}.md": text for number, text in enumerate([*false, *sound])}
        self.commit(then | pages)
        self.commit(now)
        found = {text: [] for text in pages.values()}
        for flaw in self.sure_flaws(pages):
            found[pages[Path(flaw.source).name]].append((flaw.claim, flaw.spans[0].replacement))
        assert found == {text: [wrong] for text, wrong in false.items()} | {text: [] for text in sound}


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    return Project(tmp_path / "shop")
