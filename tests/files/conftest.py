import os
import subprocess

import pytest

from librarian.agent_files.table import HOME_VARIABLES


@pytest.fixture(autouse=True)
def user_home(tmp_path, monkeypatch):
    (tmp_path / "user").mkdir()
    monkeypatch.setenv("HF_HOME", os.environ.get("HF_HOME") or os.path.expanduser("~/.cache/huggingface"))  # noqa: PTH111
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    for name in HOME_VARIABLES:
        monkeypatch.delenv(name, raising=False)
    return tmp_path / "user"


@pytest.fixture
def shop(tmp_path):
    (tmp_path / "shop").mkdir()
    return tmp_path / "shop"


@pytest.fixture
def write():
    def save(path, *lines, ending="\n", encoding="utf-8"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes("".join(line + ending for line in lines).encode(encoding))
        return path

    return save


@pytest.fixture
def git():
    def run(folder, *arguments, on="2026-01-01"):
        person = [
            "-c",
            "user.name=Test",
            "-c",
            "user.email=test@example.invalid",
            "-c",
            "init.defaultBranch=main",
        ]
        dates = {"GIT_AUTHOR_DATE": f"{on}T12:00:00Z", "GIT_COMMITTER_DATE": f"{on}T12:00:00Z"}
        subprocess.run(
            ["git", *person, *arguments], cwd=folder, env=os.environ | dates, check=True, capture_output=True
        )

    return run


@pytest.fixture
def commit(git):
    def run(folder, on="2026-01-01"):
        git(folder, "init")
        git(folder, "add", "-A")
        git(folder, "commit", "-m", "notes", on=on)

    return run


@pytest.fixture
def renamed(shop, write, commit, git):
    """A repository in which `scripts/seed.sh` and `scripts/wipe.sh` have moved to `tools/`."""
    write(shop / "scripts/seed.sh", "echo seeding the database")
    write(shop / "scripts/wipe.sh", "rm -r data")
    commit(shop)
    git(shop, "mv", "scripts", "tools")
    commit(shop, on="2026-02-01")
    return shop
