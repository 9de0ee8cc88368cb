import sqlite3
from contextlib import closing

import pytest

pytestmark = pytest.mark.sqlite_only("it works on the file; tests/postgres has the server's like")

SECRET = "The staging password is marmalade-4471."


@pytest.fixture
def sql(library):
    memory = library.memories.add(SECRET, tags=["marmalade"], scope="project:marmalade")
    library.memories.edit(memory.id, SECRET + " Rotate it monthly.")
    library.history.rollback(library.memories.pin(memory.id).changes[0].id)
    with closing(sqlite3.connect(library.home / "librarian.db", isolation_level=None)) as connection:
        yield connection


@pytest.mark.parametrize("table", ["changes", "change_items", "reversals"])
def test_the_database_itself_keeps_the_log_append_only_and_free_of_text(sql, table):
    column = "id" if table == "changes" else "change_id"
    for statement in (
        f"UPDATE {table} SET {column} = {column}",
        f"DELETE FROM {table}",
        f"INSERT OR REPLACE INTO {table} SELECT * FROM {table}",
    ):
        with pytest.raises(sqlite3.IntegrityError, match="append-only"):
            sql.execute(statement)
    assert "marmalade" not in str(sql.execute(f"SELECT * FROM {table}").fetchall())


@pytest.mark.parametrize(
    ("tampering", "named"),
    [
        ("UPDATE memories SET text = 'x'", "m1 is not as c4 left it"),
        ("UPDATE memories SET state = 'archived'", "m1 is not as c4 left it"),
        ("UPDATE memories SET type = 'nonsense'", "m1 is not as c4 left it"),
        ("DELETE FROM memories", "m1 is missing"),
        ("UPDATE revisions SET before = '{}' WHERE change_id = 2", "the revision of m1 before c2 is altered"),
        ("DROP TRIGGER changes_no_update; UPDATE changes SET actor = 'x' WHERE id = 2", "c2 was altered"),
        ("DROP TRIGGER changes_no_delete; DELETE FROM changes WHERE id = 2", "c2 is missing"),
        ("DROP TRIGGER changes_no_delete; DELETE FROM changes WHERE id = 4", "c4 is missing"),
        ("DROP TRIGGER reversals_no_delete", "triggers that keep reversals append-only"),
    ],
)
def test_verify_names_what_was_tampered_with(library, sql, tampering, named):
    assert library.upkeep.verify() == []
    sql.executescript(tampering)
    assert [problem for problem in library.upkeep.verify() if named in problem]


def test_a_confidence_of_minus_zero_verifies(library, say):
    say("Use tabs.", confidence=-0.0)
    assert library.upkeep.verify() == []
