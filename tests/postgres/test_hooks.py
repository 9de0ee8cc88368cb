import json
import socket
import subprocess
import sys
from contextlib import ExitStack

import pytest

from librarian.library import Library

PIN = "Sign every release."


@pytest.fixture
def hook(library, postgres_url):
    """As an agent runs it: with none of the operator's variables, so the URL comes from config.toml."""
    library.memories.add(PIN, pinned=True)

    def run(url=postgres_url, seconds=30, event="SessionStart", **given):
        (library.home / "config.toml").write_text(f"database_url = {json.dumps(url)}\n")
        done = subprocess.run(
            [sys.executable, "-m", "librarian", "hook", event],
            input=json.dumps(given).encode(),
            capture_output=True,
            env={"LIBRARIAN_HOME": str(library.home), "LIBRARIAN_HOOKS__SECONDS": str(seconds)},
            timeout=60,
        )
        assert (done.returncode, done.stderr) == (0, b"")
        return done.stdout.decode()

    return run


def test_a_hook_finds_the_server_in_the_configuration(hook, library):
    assert PIN in hook()
    assert not (library.home / "librarian.db").exists()


@pytest.mark.parametrize("fault", ["down", "silent", "locked", "newer"])
def test_a_server_that_cannot_be_read_gives_nothing_and_shows_in_doctor(hook, library, sql, fault):
    with socket.socket() as other, ExitStack() as stack:
        other.bind(("127.0.0.1", 0))
        url = f"postgresql://ana:hunter2@127.0.0.1:{other.getsockname()[1]}/notes"
        if fault == "silent":
            other.listen()
        elif fault == "locked":
            stack.enter_context(sql.transaction())
            sql.execute("LOCK memories")
        elif fault == "newer":
            sql.execute("UPDATE alembic_version SET version_num = version_num || '_later'")
        assert (hook(url, 2) if fault in ("down", "silent") else hook(seconds=2)) == ""
    sql.execute("UPDATE alembic_version SET version_num = replace(version_num, '_later', '')")
    (check,) = [check for check in library.upkeep.checkup() if check.name == "hooks"]
    assert check.result == "note" and "SessionStart" in check.detail
    assert "hunter2" not in (library.home / "hooks.log").read_text()


def test_a_use_counts_at_once_for_the_team_and_only_once(hook, library, on_server):
    id = library.memories.add("Database migrations are generated with alembic.").id
    assert "alembic" in hook(event="UserPromptSubmit", prompt="How are database migrations generated?")
    assert on_server("ben").memories.get(id).use_count == 1
    with Library(library.home, settings=library.settings) as today:
        today.dream()
        assert today.memories.get(id).use_count == 1
