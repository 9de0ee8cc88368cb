"""One person's purge holds for everyone who shares the store."""

import json
from pathlib import Path

import psycopg
import pytest

from librarian.library import Library
from librarian.store.db import postgres

PLANT = "zebraquartz7731"
SECRET = f"The staging door code is {PLANT}."
PORTS = [f"The API listens on port {port}." for port in (8080, 9090)]


@pytest.fixture
def notes(tmp_path):
    (tmp_path / "notes.md").write_text(f"- {SECRET}\n")
    return [tmp_path / "notes.md"]


def test_a_purge_leaves_no_trace_in_the_servers_tables_and_holds_for_the_team(
    on_server, library, say, sql, notes
):
    def traces():
        sql.execute("CHECKPOINT")
        return sql.execute(
            """SELECT count(*) FROM pg_database, concat('base/', oid, '/') folder, pg_ls_dir(folder) file
            WHERE datname = current_database()
                AND position(%s IN pg_read_binary_file(folder || file, 0, 1e8::int, true)) > 0""",
            [PLANT.encode()],
        ).fetchone()[0]

    say(SECRET, SECRET, "The staging door code is 1234.", *PORTS, heading="Doors")
    library.dream()
    library.recall(PLANT)
    library.memories.edit("m1", f"The staging door code is now {PLANT}.", tags=[PLANT])
    sql.execute("ANALYZE")
    assert traces() >= 3
    report = library.forgetting.purge(match=PLANT)
    assert (traces(), report.traces, library.upkeep.verify()) == (0, (), [])
    assert "write-ahead log" in report.out_of_reach and "write-ahead log" in report.receipt.read_text()

    assert on_server("ben").import_files(notes).purged == 1


def test_it_holds_when_a_teammate_moves_the_store(on_server, library, on_file, say, notes, postgres_url, sql):
    say(SECRET, *PORTS)
    on_server("ben").forgetting.purge(["m1"])
    sql.execute("CREATE SCHEMA other")
    library.upkeep.migrate(other := f"{postgres_url}?options=-csearch_path%3Dother")
    assert on_server("cy", other).import_files(notes).purged == 1

    backup = library.upkeep.backup()
    alone = Library(library.home, settings=on_file.settings)
    alone.upkeep.restore(backup)
    assert alone.import_files(notes).purged == 1


def test_a_teammates_older_backup_does_not_bring_it_back(on_server, library, say, notes):
    say(SECRET, *PORTS)
    backup = library.upkeep.backup()
    on_server("ben").forgetting.purge(["m1"])
    library.upkeep.restore(backup)
    assert [memory.text for memory in library.memories.find()] == PORTS
    assert (library.import_files(notes).purged, library.upkeep.verify()) == (1, [])


def test_tables_that_could_not_be_rewritten_are_in_the_receipt(cli, postgres_url, monkeypatch):
    monkeypatch.setenv("LIBRARIAN_DATABASE_URL", postgres_url)
    monkeypatch.setattr(postgres, "_READERS_SECONDS", 0.2)
    cli("add", SECRET)
    with psycopg.connect(postgres_url) as long:
        long.execute("SELECT pg_current_xact_id()")
        run = cli("purge", "m1", "--yes", "--json")
    assert (run.code, "VACUUM FULL" in " ".join(run.err.split()), cli("list", "--json").json) == (1, True, [])
    assert json.loads(Path(run.json["receipt"]).read_text())["statement"]["tables_rewritten"] is False
