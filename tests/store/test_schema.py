import shutil
import sqlite3
import stat
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from librarian.library import Library, Memory, Record, StoreError
from librarian.store import states, tables
from librarian.store.db import schema
from librarian.store.search import keywords


@pytest.mark.sqlite_only("it works on the file; tests/postgres has the server's like")
def test_the_migrations_build_exactly_the_tables(library):
    with library._context.database.read() as connection:
        options = {"include_name": lambda name, *_: not (name or "").startswith(keywords.TABLE)}
        assert compare_metadata(MigrationContext.configure(connection, opts=options), tables.metadata) == []
        made = connection.exec_driver_sql("SELECT sql FROM sqlite_master WHERE name = ?", (keywords.TABLE,))
        assert made.scalar() == keywords.CREATE
    revisions = [script.revision for script in ScriptDirectory(str(schema.MIGRATIONS)).walk_revisions()]
    assert revisions[::-1] == schema.FORMATS


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ("UPDATE alembic_version SET version_num = '9999_later'", "newer release"),
        ("DROP TABLE changes", "not a librarian"),
    ],
)
@pytest.mark.sqlite_only("it works on the file; tests/postgres has the server's like")
def test_a_newer_or_foreign_database_is_refused_untouched(library, change, named):
    library.memories.add("Use tabs.")
    path = library.home / "librarian.db"
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(change)
    before = path.read_bytes()
    for use in (Library.status, Library.dream, lambda other: other.memories.add("x")):
        with pytest.raises(StoreError, match=named):
            use(Library(library.home))
    assert path.read_bytes() == before


def test_a_migration_is_backed_up_first_and_is_all_or_nothing(library, tmp_path, monkeypatch):
    library.memories.add("Use tabs.")
    scripts = shutil.copytree(schema.MIGRATIONS, tmp_path / "migrations")
    monkeypatch.setattr(schema, "MIGRATIONS", scripts)
    current = schema.FORMATS[-1]
    monkeypatch.setattr(schema, "FORMATS", [*schema.FORMATS, "next"])
    script = f"from alembic import op\nrevision, down_revision = 'next', '{current}'\ndef upgrade():\n"
    script += "    op.execute('CREATE TABLE added (id INTEGER)')\n"
    (scripts / "versions" / "next.py").write_text(script + "    op.execute('not even SQL')\n")
    with pytest.raises(StoreError):
        Library(library.home).status()
    (scripts / "versions" / "next.py").write_text(script)
    assert Library(library.home).status().memories["active"] == 1
    with closing(sqlite3.connect(library.upkeep.backups()[0])) as backup:
        assert backup.execute("SELECT * FROM alembic_version").fetchall() == [(current,)]
        assert backup.execute("SELECT text FROM memories").fetchall() == [("Use tabs.",)]


def test_every_file_is_private_to_its_owner(library, say):
    say("Use tabs.", "Use tabs.")
    library.dream()
    library.upkeep.backup()
    library.forgetting.purge(ids=["m2"])
    modes = {path: stat.S_IMODE(path.stat().st_mode) for path in [library.home, *library.home.rglob("*")]}
    assert len(modes) >= 5
    assert {path: mode for path, mode in modes.items() if mode & 0o077} == {}


def test_every_stored_field_has_a_column_and_can_be_exported():
    assert set(states.COLUMNS) <= set(tables.memories.c.keys())
    assert set(states.COLUMNS) - set(Record.__slots__) == {"superseded_by"}  # exported as `successor_uid`


def test_the_first_version_of_the_audited_form_is_fixed():
    first = "text scope type state tags pinned confidence created_at heading key superseded_by merged"
    blank = states.stored_form(states.columns_of(Memory(id="m1", text="Use tabs.")))
    assert blank.keys() == {*first.split(), "valid_from", "deprecated_at"}
