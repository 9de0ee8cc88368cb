import io
import json
from datetime import UTC, datetime, timedelta

import pytest

from librarian.library import BadInput, Library, MemoryFilter, Reason, Record, State

FREEZE = "Deploys are frozen for the audit."
CHANNEL = "Deploys are announced in the ops channel."
LAST_SECOND = datetime(2026, 12, 24, 23, 59, 59, tzinfo=UTC)


def served(library, query="deploys frozen announced", **options):
    return {hit.memory.text for hit in library.recall(query, use=False, **options).hits}


@pytest.mark.parametrize("mode", ["hybrid", "keyword", "semantic"])
def test_a_memory_is_served_through_its_last_day_and_no_longer(library, clock, mode):
    freeze = library.memories.add(FREEZE, expires_at="2026-12-24")
    library.memories.add(CHANNEL)
    clock.now = LAST_SECOND
    assert served(library, mode=mode) == {FREEZE, CHANNEL}
    clock.advance(seconds=1)
    assert served(library, mode=mode) == {CHANNEL}
    assert served(library, mode=mode, as_of="2026-12-10") == {FREEZE, CHANNEL}
    assert library.memories.get(freeze.id).strength == 0


def test_many_expired_memories_do_not_crowd_out_a_living_one(library, say, clock):
    say(*(f"Deploys are frozen on day {n}." for n in range(45)), expires_at=clock.now - timedelta(days=1))
    say(CHANNEL)
    assert served(library, "deploys frozen", mode="keyword") == {CHANNEL}
    assert served(library, "deploys frozen", mode="semantic") == {CHANNEL}


def test_decay_takes_it_whatever_its_type_and_that_can_be_undone(library, clock):
    lesson = library.memories.add(FREEZE, type="lesson", expires_at="3d")
    assert library.dream().applied == ()
    clock.advance(days=4)
    (change,) = library.dream().applied
    assert (change.action, change.reason, change.memories) == ("decay", Reason.EXPIRED, (lesson.id,))
    library.history.rollback(change.id)
    again = library.dream()
    assert again.applied == ()
    assert [(p.action, p.evidence[0].signal) for p in again.proposed] == [("archive", "expired")]
    library.queue.reject(again.proposed[0].id)
    assert (library.dream().proposed, served(library), library.upkeep.verify()) == ((), set(), [])


@pytest.mark.parametrize("why", ["pinned", "ask"])
def test_a_pin_and_the_setting_make_it_a_question_that_is_asked_once(home, clock, monkeypatch, why):
    monkeypatch.setenv("LIBRARIAN_DREAM__DECAY", "ask" if why == "ask" else "apply")
    library = Library(home, clock=clock)
    library.memories.add(FREEZE, pinned=why == "pinned", expires_at="2026-01-01")
    first, second = library.dream(), library.dream()
    assert (first.applied, len(first.proposed), second.proposed, served(library)) == ((), 1, (), set())


def test_unarchiving_or_an_edit_brings_it_back_into_service(library):
    one, other = (library.memories.add(text, expires_at="2026-01-01") for text in (FREEZE, CHANNEL))
    change = library.memories.edit(other.id, expires_at="never")
    library.dream()
    library.memories.unarchive(one.id)
    assert served(library) == {FREEZE, CHANNEL}
    library.history.rollback(change.id)
    assert (served(library), library.upkeep.verify()) == ({FREEZE}, [])


def test_an_expired_memory_neither_outdates_nor_absorbs_a_living_one(library, say, clock):
    (old,) = say("The API listens on port 8080.", key="port")
    say("The API listens on port 9090.", key="port", expires_at=clock.now + timedelta(days=1))
    say(CHANNEL, expires_at=clock.now - timedelta(days=1))
    (copy,) = say(CHANNEL)
    (proposal,) = library.dream().proposed
    assert library.memories.get(copy).state is State.ACTIVE
    clock.advance(days=2)
    (hit,) = library.recall("API port", mode="keyword").hits
    assert (hit.memory.id, hit.disputed_by) == (old, ())
    assert [memory.id for memory in library.memories.profile()] == [old]
    library.dream()
    assert library.queue.get(proposal.id).state == "outdated"


@pytest.mark.parametrize(("second", "expected"), [(None, None), ("2026-12-24", LAST_SECOND)])
def test_merged_copies_last_as_long_as_the_longer(library, second, expected):
    library.memories.add(FREEZE, expires_at="2026-12-10")
    library.memories.add(FREEZE, expires_at=second)
    library.dream()
    assert [memory.expires_at for memory in library.memories.find()] == [expected]


def test_saying_it_again_renews_it_but_an_agent_cannot_cut_a_pin_short(library, clock):
    library.memories.add(FREEZE, expires_at="2026-01-01")
    library.memories.add(CHANNEL, pinned=True)
    again = [Record(text=FREEZE), Record(text=CHANNEL, expires_at=clock.now)]
    assert [(m.id, m.expires_at) for m in library.agent.remember(again)] == [("m1", None), ("m2", None)]


@pytest.mark.parametrize("format", ["jsonl", "json", "csv"])
def test_an_export_carries_it(library, tmp_path, clock, format):
    midnight = datetime(2026, 12, 24, tzinfo=UTC)
    for text, expiry in ((FREEZE, midnight), (CHANNEL, None)):
        library.memories.add(text, expires_at=expiry)
    library.export(stream := io.StringIO(newline=""), format=format)
    (tmp_path / f"all.{format}").write_text(stream.getvalue(), newline="")
    other = Library(tmp_path / "other", clock=clock)
    other.import_files([tmp_path / f"all.{format}"])
    assert [m.expires_at for m in other.memories.find(MemoryFilter())] == [midnight, None]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "mem0.json",
            json.dumps({"results": [{"memory": FREEZE, "hash": "a", "expiration_date": "2026-12-24"}]}),
        ),
        ("notes.csv", f"Text;Valid until\r\n{FREEZE};24.12.2026\r\n"),
        ("notes.csv", f"text,expires\n{FREEZE},46380\n"),
        ("notes.jsonl", json.dumps({"text": FREEZE, "expiresAt": "2026-12-25T00:59:59+01:00"})),
        ("notes.md", f"---\nexpires: 2026-12-24\n---\n- {FREEZE}\n"),
    ],
)
def test_other_tools_spell_it_in_their_own_ways(library, tmp_path, name, content):
    (tmp_path / name).write_text(content, encoding="utf-16", newline="")
    assert library.import_files([tmp_path / name]).skipped == []
    assert [memory.expires_at for memory in library.memories.find()] == [LAST_SECOND]


def test_a_value_that_means_never_is_none_and_nonsense_is_reported(library, tmp_path):
    values = [None, "", "never", 0, False, "0001-01-01T00:00:00Z", "soon"]
    lines = (json.dumps({"text": f"Note {n}.", "expires": value}) for n, value in enumerate(values))
    (tmp_path / "notes.jsonl").write_text("\n".join(lines))
    (skipped,) = library.import_files([tmp_path / "notes.jsonl"]).skipped
    assert skipped.where.endswith("notes.jsonl:7") and "expires_at is 'soon'" in skipped.why
    assert [memory.expires_at for memory in library.memories.find()] == [None] * 6
    with pytest.raises(BadInput, match="day or the month first"):
        library.memories.add(FREEZE, expires_at="01/02/2027")


def test_the_command_line_sets_and_shows_it(cli, monkeypatch):
    monkeypatch.setenv("LIBRARIAN_NOW", "2026-12-01T12:00:00Z")
    assert cli("add", FREEZE, "--expires", "2w", "--json").json["expires_at"] == "2026-12-15T12:00:00Z"
    assert "[until 2026-12-15]" in cli("list").out
    assert cli("edit", "m1", "--expires", "never", "--json").json["expires_at"] is None
    assert "has expired already" in cli("add", CHANNEL, "--expires", "2020-01-01").err
    refused = cli("add", CHANNEL, "--expires", "next week")
    assert refused.code == 1 and "the expiry is 'next week', which is not a time" in refused.err
