import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest

from librarian.formats.read import read_records

MARCH = datetime(2026, 3, 14, tzinfo=UTC)
T = MARCH.timestamp()

# Each holds a replaced memory, its successor (a procedure), and one that was dropped.
STORES = {
    "leptin": f"""
        CREATE TABLE memories (id, content, status, superseded_by, mtype, created_at, last_accessed_at);
        INSERT INTO memories VALUES ('a', 'old', 'superseded', 'b', 'fact', {T - 9}, 0),
            ('b', 'new', 'active', NULL, 'procedural', {T}, 0),
            ('c', 'gone', 'quarantined', NULL, 'x', {T}, 0);
    """,
    "lethe": f"""
        CREATE TABLE memory (rowid INTEGER PRIMARY KEY, text, depth, created_at, meta);
        CREATE TABLE supersession (new_id, old_id);
        INSERT INTO memory VALUES (1, 'old', 0, {T - 9}, 'not json'),
            (2, 'new', 9e999, {T}, '{{"type": "procedure"}}'), (3, 'gone', 0, {T}, NULL);
        INSERT INTO supersession VALUES (2, 1);
    """,
    "limen": """
        CREATE TABLE memory_reflections (id, content, type, timestamp, deprecated, superseded_by, pinned);
        INSERT INTO memory_reflections VALUES ('a', 'old', 'x', '2026-03-01', 1, 'b', 0),
            ('b', 'new', 'pattern', '2026-03-14T00:00:00', 0, '', 1),
            ('c', 'gone', 'x', '2026-03-01', 1, '', 0);
    """,
    "mcp-memory-service": f"""
        CREATE TABLE memories (id, content_hash, content, memory_type, created_at, deleted_at, superseded_by);
        INSERT INTO memories VALUES (1, 'h1', 'old', 'note', {T - 9}, NULL, 'h2'),
            (2, 'h2', 'new', 'pattern', {T}, NULL, NULL), (3, 'h3', 'gone', 'note', {T}, {T}, NULL);
    """,
}
KOPENG = """
    CREATE TABLE memories (id INTEGER PRIMARY KEY, content, content_hash, type, scope, confidence,
        is_locked, is_archived, created_at, deprecated_at);
    CREATE TABLE memory_tags (memory_id, tag);
    INSERT INTO memories VALUES
        (1, 'kept', 'h', 'feedback', 'client:acme', 0.5, 1, 0, '2026-03-14 00:00:00', NULL),
        (2, 'replaced', 'i', 'project', 'shop', 1, 0, 0, '2026-03-01 00:00:00', '2026-03-14 00:00:00'),
        (3, 'archived', 'j', 'discovery', 'global', 1, 0, 1, '2026-03-01 00:00:00', NULL);
    INSERT INTO memory_tags VALUES (1, 'a, b'), (1, 'c');
"""


@pytest.fixture
def store(tmp_path):
    def store(script):
        path = tmp_path / "their store?.db"
        with closing(sqlite3.connect(path)) as db:
            db.executescript(script)
        return path

    return store


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("tool", STORES)
def test_times_types_pins_and_what_was_retired_are_kept(store, tool):
    old, new, gone = read_records(store(STORES[tool]))
    assert (old.text, old.state, old.successor_uid, old.deprecated_at) == (
        "old",
        "superseded",
        new.uid,
        MARCH,
    )
    assert (new.text, new.state, new.type, new.created_at) == ("new", "active", "procedure", MARCH)
    assert (gone.text, gone.state) == ("gone", "archived")
    assert new.pinned == (tool in ("lethe", "limen"))


def test_kopeng_keeps_its_scopes_tags_and_locks(store):
    kept, replaced, archived = read_records(store(KOPENG))
    assert (kept.scope, kept.type, kept.tags) == ("client:acme", "preference", ("a, b", "c"))
    assert (kept.pinned, kept.confidence, kept.created_at, kept.state) == (True, 0.5, MARCH, "active")
    assert (replaced.scope, replaced.state, replaced.deprecated_at) == ("project:shop", "archived", MARCH)
    assert archived.state == "archived"


@pytest.mark.parametrize(
    ("confidence", "metadata", "pinned"),
    [(1.0, "{}", True), (0.9, '{"pinned": true}', True), (0.9, '{"pinned": "no"}', False), (0.9, "{", False)],
)
def test_kopengs_other_anchors_are_pins(store, confidence, metadata, pinned):
    change = f"UPDATE memories SET is_locked = 0, confidence = {confidence}, metadata = '{metadata}'"
    kept, *_ = read_records(store(f"{KOPENG} ALTER TABLE memories ADD metadata; {change}"))
    assert kept.pinned is pinned


def test_a_limen_fact_was_said_when_last_verified_and_keeps_its_identity(store):
    [first] = read_records(
        store("""CREATE TABLE user_facts (id, category, key, value, first_observed, last_verified);
        INSERT INTO user_facts VALUES ('f1', 'preference', 'editor', 'Vim', '2026-01-01', '2026-01-01')""")
    )
    [again] = read_records(store("UPDATE user_facts SET last_verified = '2026-03-14'"))
    assert (again.created_at, again.uid) == (MARCH, first.uid)


def test_a_store_in_use_is_read_whole_and_left_untouched(store, tmp_path):
    path = store(KOPENG)
    with closing(sqlite3.connect(path, isolation_level=None)) as theirs:
        theirs.execute("PRAGMA journal_mode = WAL")
        theirs.execute("INSERT INTO memories (content, scope) VALUES ('only in the log', 'global')")
        before = contents(tmp_path)
        assert list(read_records(path))[-1].text == "only in the log"
        assert contents(tmp_path) == before
    before = contents(tmp_path)
    assert len(list(read_records(path))) == 4
    assert contents(tmp_path) == before


def test_a_bad_row_loses_no_other(store):
    path = store(KOPENG + "UPDATE memories SET content = CAST(x'ff' AS TEXT) WHERE id = 2;")
    kept, bad, archived = read_records(path)
    assert (kept.text, bad.where, archived.text) == ("kept", f"{path}:2", "archived")


def test_a_row_keeps_its_identity_when_another_is_deleted(store):
    before = [record.uid for record in read_records(store(KOPENG))]
    assert [r.uid for r in read_records(store("DELETE FROM memories WHERE id = 1"))] == before[1:]


def test_an_unknown_database_names_the_tools_that_are_known(store):
    [skipped] = read_records(store("CREATE TABLE memories (x)"))
    assert "none of Leptin, Lethe, Limen-memory, KOPENG, mcp-memory-service" in skipped.why


@pytest.mark.parametrize(
    ("name", "active", "archived", "pins"),
    [("leptin", 10, 1, 0), ("lethe", 10, 1, 1), ("limen", 12, 0, 1), ("mcp-memory-service", 10, 1, 0)],
)
def test_stores_that_the_tools_themselves_wrote_are_read(shared_data, name, active, archived, pins):
    before = contents(shared_data / "foreign")
    records = list(read_records(shared_data / "foreign" / f"{name}.db"))
    old, new = records[:2]
    assert (old.state, old.successor_uid) == ("superseded", new.uid)
    assert [r.created_at.date().isoformat() for r in records[:12]] == [f"2026-11-{n}" for n in range(19, 31)]
    assert [r.type for r in records[3:6]] == ["procedure", "lesson", "task"]
    states = [r.state for r in records]
    assert (states.count("active"), states.count("archived")) == (active, archived)
    assert sum(r.pinned for r in records) == pins
    assert contents(shared_data / "foreign") == before
