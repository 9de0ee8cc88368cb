import json
import os
import subprocess
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings
from sqlalchemy import event, inspect

from librarian.cli import main
from librarian.library import Library, Record
from librarian.services import context
from librarian.store.db import schema
from librarian.store.db.open import database_for
from librarian.text.strings import digest

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"


def pytest_addoption(parser):
    parser.addoption("--database", choices=["sqlite", "postgresql"], default="sqlite", help="the store's")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch, request):
    """Every test gets an empty home, and none of the developer's own settings."""
    for name in [name for name in os.environ if name.startswith("LIBRARIAN_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("LIBRARIAN_HOME", str(tmp_path / "home"))
    # The NLI model takes ten seconds to load. A test of the judge as shipped asks for `with_nli`.
    monkeypatch.setenv("LIBRARIAN_MODELS__NLI", "off")
    monkeypatch.setenv("LIBRARIAN_NOTIFY__DESKTOP", "false")
    names_its_database = request.path.parent.name == "postgres"
    if request.config.getoption("--database") == "postgresql" and not names_its_database:
        if marker := request.node.get_closest_marker("sqlite_only"):
            pytest.skip(marker.args[0])
        monkeypatch.setenv("LIBRARIAN_DATABASE_URL", request.getfixturevalue("postgres_url"))
        monkeypatch.setattr(context, "database_for", a_schema_for_each_home(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(autouse=True, scope="session")
def quick_new_stores():
    """Alembic took a third of a typical test. It makes the first SQLite store, and its SQL makes the rest."""
    migrate, statements = schema.migrate, []

    def replaying(connection, to=None):
        if to or connection.dialect.name != "sqlite" or inspect(connection).get_table_names():
            migrate(connection, to)
        elif statements:
            for statement in statements:
                connection.exec_driver_sql(*statement)
        else:
            run = []
            event.listen(connection, "after_cursor_execute", lambda *call: run.append(call[2:4]))
            migrate(connection)
            statements.extend(each for each in run if not each[0].startswith(("PRAGMA", "SELECT")))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(schema, "migrate", replaying)
        yield


def a_schema_for_each_home(first):
    """Some tests keep several stores apart by their homes."""
    import psycopg

    opened = []

    def open(home, clock, url):
        if url and home != first:
            name = f"home_{digest(str(home))[:12]}"
            with psycopg.connect(url) as sql:
                sql.execute(f"CREATE EXTENSION IF NOT EXISTS vector; CREATE SCHEMA IF NOT EXISTS {name}")
            url += f"?options=-csearch_path%3D{name}"
        if len(opened) > 10:
            opened.pop(0).close()  # or their idle connections would fill the server
        opened.append(database_for(home, clock, url))
        return opened[-1]

    return open


@pytest.fixture(params=["sqlite", "postgresql"])
def each_database(request, home, monkeypatch):
    """Runs a test on each database, in this process and in those that it starts."""
    if request.param == "postgresql":
        monkeypatch.setenv("LIBRARIAN_DATABASE_URL", request.getfixturevalue("postgres_url"))
    else:
        monkeypatch.delenv("LIBRARIAN_DATABASE_URL", raising=False)
    return request.param


@pytest.fixture
def postgres_url():
    """An empty database of its own, on the server that `.ci/postgres` starts."""
    if not (server := os.environ.get("TEST_POSTGRES_URL")):
        pytest.skip("needs a PostgreSQL server: run the tests through `bash .ci/postgres`")
    import psycopg

    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        yield f"{server.rpartition('/')[0]}/{name}"
        admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def with_nli(home, monkeypatch):
    monkeypatch.delenv("LIBRARIAN_MODELS__NLI")


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("needs the outside data in ../shared/data, which is not part of this repository")
    return SHARED_DATA


class Clock:
    def __init__(self):
        self.now = datetime(2026, 12, 1, 12, tzinfo=UTC)

    def __call__(self):
        return self.now

    def advance(self, **span):
        self.now += timedelta(**span)


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def library(home, clock):
    return Library(home, clock=clock, actor="operator")


@pytest.fixture
def say(library, clock):
    """Stores texts as said on successive days, long ago, and gives their ids."""
    said = []

    def store(*texts, dated=True, **fields):
        records = []
        for text in texts:
            said.append(text)
            when = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(days=3 * len(said))
            records.append(Record(text=text, created_at=when if dated else None, **fields))
        (change,) = library.import_records(records, source=f"notes-{len(said)}").changes
        return list(change.memories)

    return store


class Drifted:
    """A repository in which two scripts were renamed, and a third deleted, 12 days before the clock."""

    def __init__(self, root, library):
        self.root, self.library, self.notes = root, library, root / "CLAUDE.md"
        (root / "scripts").mkdir(parents=True)
        for name in ("seed", "lint", "deploy", "build"):
            (root / "scripts" / f"{name}.sh").write_text(f"#!/bin/sh\n{f'{name} --fresh; ' * 20}\n")
        self.git("init", "--initial-branch=main")
        self.commit("2026-01-01")
        (root / "tools").mkdir()
        self.git("mv", "scripts/seed.sh", "scripts/lint.sh", "tools")
        self.git("rm", "scripts/deploy.sh")
        self.commit("2026-11-19")

    def git(self, *arguments, on="2026-11-25", check=True):
        person = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
        dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"{on}T09:00:00Z")
        own = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        command = ["git", *person, *arguments]
        subprocess.run(command, cwd=self.root, env=own | dates, check=check, capture_output=True)

    def commit(self, on="2026-11-25"):
        self.git("add", "--all", "--", ".", ":!*.md")
        self.git("commit", "--allow-empty", "--message", "step", on=on)

    def dream(self, text, encoding="utf-8"):
        """Tracks a CLAUDE.md of this text, and gives the night's edits from its top down."""
        self.notes.write_bytes(text.encode(encoding))
        self.library.sources.track([self.root])
        edits = [proposal for proposal in self.library.dream().proposed if proposal.flaw]
        return sorted(edits, key=lambda p: (p.flaw.source, p.flaw.line, [s.start for s in p.flaw.spans]))


@pytest.fixture
def drifted(library, tmp_path):
    return Drifted(tmp_path.resolve() / "shop", library)


class Run(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    """Runs the real command line in this process."""

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        return Run(ended.value.code, *capsys.readouterr())

    return run
