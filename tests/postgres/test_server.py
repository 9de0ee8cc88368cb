"""What is PostgreSQL's own. The store's other tests run on it through `--database postgresql`."""

import multiprocessing
import os
import signal
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import psycopg
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import Engine, event

from librarian.library import DreamRunning, MemoryFilter, Refused, StoreError
from librarian.store import tables

FORK = multiprocessing.get_context("fork")
PORTS = [f"The API listens on port {port}." for port in (8080, 9090)]
PLANT = "zebraquartz7731"
CUT_THE_LOCK = """
    SELECT pg_terminate_backend(pid, 9000) FROM pg_locks JOIN pg_database d ON d.oid = database
    WHERE locktype = 'advisory' AND datname = current_database()
"""


@pytest.mark.filterwarnings("ignore:Did not recognize type")
def test_the_migrations_build_the_tables_with_pgvector_and_tsvector(library, say, sql):
    say(*PORTS)
    library.dream()
    with library._context.database.read() as connection:
        options = {"include_name": lambda name, *_: name not in ("memory_terms", "fingerprint_keys")}
        options["compare_type"] = False
        assert compare_metadata(MigrationContext.configure(connection, opts=options), tables.metadata) == []
    assert sql.execute("SELECT DISTINCT vector_dims(vector) FROM vectors").fetchall() == [(384,)]
    assert sql.execute("SELECT id FROM memory_terms WHERE terms @@ 'listen & 9090'").fetchall() == [(2,)]
    assert not (library.home / "librarian.db").exists()


@pytest.mark.parametrize("table", ["changes", "change_items", "reversals"])
def test_the_server_keeps_the_log_append_only_even_after_a_restore(library, sql, table):
    library.history.rollback(library.memories.pin(library.memories.add("Use tabs.").id).changes[0].id)
    library.upkeep.restore(library.upkeep.backup())
    column = "id" if table == "changes" else "change_id"
    for statement in (
        f"UPDATE {table} SET {column} = {column}",
        f"DELETE FROM {table}",
        f"TRUNCATE {table} CASCADE",
    ):
        with pytest.raises(psycopg.errors.RaiseException, match="append-only"):
            sql.execute(statement)


def test_verify_names_what_was_tampered_with(library, say, sql):
    say(*PORTS)
    sql.execute("ALTER TABLE changes DISABLE TRIGGER changes_append_only")
    sql.execute("UPDATE changes SET actor = 'x'; UPDATE memories SET text = 'x' WHERE id = 2")
    assert library.upkeep.verify() == [
        "the triggers that keep changes append-only have been removed",
        "c1 was altered in the audit log",
        "m2 is not as c1 left it",
    ]


def test_a_newer_or_foreign_database_is_refused_and_a_schema_is_a_store(on_server, postgres_url, sql):
    sql.execute("CREATE TABLE invoices (id integer); CREATE EXTENSION vector")
    with pytest.raises(StoreError, match="not a librarian database"):
        on_server().status()
    assert sql.execute("SELECT count(*) FROM pg_tables WHERE schemaname = 'public'").fetchone() == (1,)

    own = f"{postgres_url}?options=-csearch_path%3Dours"
    with pytest.raises(StoreError, match="no schema"):
        on_server(url=own).status()
    sql.execute("CREATE SCHEMA ours")
    on_server(url=own).memories.add("Use tabs.")
    assert on_server(url=own).recall("tabs", as_of="c1").hits[0].similarity > 0.5
    sql.execute("UPDATE ours.alembic_version SET version_num = '9999_later'")
    with pytest.raises(StoreError, match="newer release"):
        on_server(url=own).memories.add("x")


def test_a_user_who_cannot_add_pgvector_is_told_what_to_ask_for(on_server, postgres_url, sql):
    name = postgres_url.rpartition("/")[2]
    sql.execute(f"CREATE ROLE {name} LOGIN; GRANT ALL ON SCHEMA public TO {name}")
    try:
        plain = on_server(url=f"{postgres_url}?user={name}")
        with pytest.raises(StoreError, match="pgvector") as raised:
            plain.status()
        assert "CREATE EXTENSION vector" in raised.value.hint
        sql.execute("CREATE EXTENSION vector")
        plain.memories.add(PLANT)
        plain.upkeep.restore(plain.upkeep.backup())
        assert plain.forgetting.purge(match=PLANT).purged == ("m1",)
    finally:
        sql.execute(f"DROP OWNED BY {name}; DROP ROLE {name}")


@pytest.mark.parametrize(
    ("url", "named"),
    [
        ("postgresql://ana:hunter2@127.0.0.1:{port}/notes", "cannot reach postgresql://ana@127.0.0.1"),
        ("postgresql+psycopg://ana@127.0.0.1:{port}/notes?password=hunter2", "cannot reach"),
        ("postgresql://ana:x@hunter2@127.0.0.1:{port}/notes", "cannot be read"),
        ("postgresql://ana:hunter2/x@127.0.0.1:{port}/notes", "cannot be read"),
        ("postgresql://ana:hunter2%zz@127.0.0.1:{port}/notes", "cannot be read"),
        ("postgresql://ana@127.0.0.1:{port}/notes&password=hunter2", "cannot be read"),
        ("postgresql://ana%3Ahunter2@127.0.0.1:{port}/notes", "cannot be read"),
        ("mysql://ana:hunter2@127.0.0.1:{port}/notes", "not one of PostgreSQL"),
    ],
)
def test_a_bad_url_is_named_without_its_password(cli, monkeypatch, home, url, named):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("LIBRARIAN_DATABASE_URL", url.format(port=deaf.getsockname()[1]))
        run = cli("status")
    assert (run.code, named in " ".join(run.err.split()), "hunter2" in run.err) == (1, True, False), run.err
    assert not (home / "librarian.db").exists()


def test_without_the_extra_it_says_how_to_get_it(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    monkeypatch.setenv("LIBRARIAN_DATABASE_URL", "postgresql:///notes")
    run = cli("status")
    assert (run.code, "pip install '.[postgres]'" in run.err) == (1, True)


def test_a_service_gets_the_url_but_never_a_password(cli, monkeypatch):
    monkeypatch.setenv("LIBRARIAN_DATABASE_URL", "postgresql://ana@127.0.0.1:5432/notes")
    assert "LIBRARIAN_DATABASE_URL=postgresql://ana@127.0.0.1:5432/notes" in cli("schedule", "systemd").out
    monkeypatch.setenv("LIBRARIAN_DATABASE_URL", "postgresql://ana:hunter2@127.0.0.1/notes")
    run = cli("schedule", "systemd")
    assert (run.code, run.out, "config.toml" in run.err) == (1, "", True)


def test_it_goes_on_after_the_server_has_dropped_its_connections(library, sql):
    library.memories.add("Use tabs.")
    others = "datname = current_database() AND pid != pg_backend_pid()"
    assert sql.execute(
        f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE {others}"
    ).fetchall()
    assert library.memories.add("Wrap at 100 columns.").id == "m2"


def test_a_look_at_the_past_leaves_the_present_in_place(library):
    for text in PORTS:
        library.memories.add(text)
    assert len(library.recall("port", as_of="c1").hits) == len(library.memories.find(as_of="c1")) == 1
    assert (library.memories.count(), library.memories.add("Use tabs.").id) == (2, "m3")


def test_dreams_on_two_machines_never_overlap(on_server, say):
    say(*PORTS)
    other, seen = on_server("ben"), []

    def meanwhile(*_):
        with pytest.raises(DreamRunning):
            other.dream()
        seen.append(other.status().last_dream.state)

    on_server().dream(progress=lambda *step: seen or meanwhile())
    assert (seen, other.dream().state) == (["running"], "done")


def test_of_eight_reviewers_one_decides_and_the_rest_are_told_who(on_server, library, say):
    say(*PORTS)
    (proposal,) = library.dream().proposed
    reviewers = [on_server(f"reviewer-{n}") for n in range(8)]
    start = FORK.Barrier(len(reviewers))

    def decide(n):
        queue = reviewers[n].queue
        queue.count()
        start.wait()
        try:
            return (queue.accept if n % 2 else queue.reject)(proposal.id)
        except Refused as error:
            return error.message

    with ThreadPoolExecutor(len(reviewers)) as threads:
        outcomes = list(threads.map(decide, range(len(reviewers))))
    ((winner, change),) = [(n, each) for n, each in enumerate(outcomes) if not isinstance(each, str)]
    assert [(c.id, c.actor) for c in library.history.log() if c.proposal] == [
        (change.id, f"reviewer-{winner}")
    ]
    assert sum(f"by reviewer-{winner} in {change.id}" in str(each) for each in outcomes) == 7


def test_a_dream_killed_at_any_statement_leaves_all_or_nothing_and_no_lock(on_server, library, say):
    say("Use tabs.", "Use tabs.", *PORTS)
    library.dream(dry_run=True)  # which caches the vectors: a forked child cannot run the model
    start = library.upkeep.backup()

    def contents():
        return [(m.id, m.state) for m in library.memories.find(MemoryFilter(state=None))], library.queue.ids()

    def dream(point):
        steps = count()
        event.listen(
            Engine, "after_cursor_execute", lambda *_: next(steps) == point and os.kill(os.getpid(), 9)
        )
        on_server("child").dream()

    before, seen = contents(), []
    for point in count(0, 5):
        (child := FORK.Process(target=dream, args=[point])).start()
        child.join()
        with library._context.database.dream_lock(patience=30):
            seen.append(contents())
        assert library.upkeep.verify() == []
        assert "running" not in [dream.state for dream in library.history.dreams()]
        if child.exitcode != -signal.SIGKILL:
            break
        library.upkeep.restore(start)
    assert (child.exitcode, len(seen) > 8, seen[-1] != before) == (0, True, True)
    assert all(each in (before, seen[-1]) for each in seen)


def test_a_user_who_does_not_own_the_tables_can_do_the_daily_work(on_server, library, say, postgres_url, sql):
    say(*PORTS, PLANT, PLANT)
    name = postgres_url.rpartition("/")[2]
    sql.execute(f"""
        CREATE ROLE {name} LOGIN; GRANT USAGE ON ALL SEQUENCES IN SCHEMA public TO {name};
        GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO {name}
    """)
    try:
        guest = on_server("bo", f"{postgres_url}?user={name}")
        guest.memories.add("Use tabs.")
        guest.history.rollback(guest.queue.accept(guest.dream().proposed[0].id).id)
        assert [hit.memory.text for hit in guest.recall(PLANT, limit=1).hits] == [PLANT]
        assert len(guest.memories.find(as_of="c1")) == 4
        guest.upkeep.reindex()
        with pytest.raises(StoreError, match=r"^postgresql://.*owner"):
            guest.upkeep.restore(guest.upkeep.backup())
        assert "may not rewrite" in guest.forgetting.purge(match=PLANT).unfinished
        assert library.upkeep.verify() == []
    finally:
        sql.execute(f"DROP OWNED BY {name}; DROP ROLE {name}")


def test_a_dream_that_has_lost_its_lock_writes_nothing(on_server, library, say, sql):
    say(*(f"The staging door code is {code}." for code in (PLANT, "1234")))
    cut = []

    def meanwhile(*_):
        if not cut:
            cut.extend(sql.execute(CUT_THE_LOCK))
            on_server("ben").forgetting.purge(match=PLANT)

    with pytest.raises(StoreError, match="lock went with it"):
        library.dream(progress=meanwhile)
    assert cut == [(True,)]
    assert sql.execute("SELECT (SELECT count(*) FROM links), count(*) FROM vectors").fetchone() == (0, 0)
    assert [dream.state for dream in library.history.dreams()] == ["failed"]
    assert library.dream().state == "done"
