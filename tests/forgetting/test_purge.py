import json
import sqlite3
import unicodedata
import zlib
from contextlib import closing

import pytest

from librarian.library import Library, MemoryFilter, Record, Refused
from librarian.text.strings import digest

PLANT = "zebraquartz7731"
SECRET, REWORDED = f"The staging door code is {PLANT}.", f"The staging door code is now {PLANT}, says ops."
PORTS = [f"The API listens on port {port}." for port in (8080, 9090)]


def traces(home, *needles):
    """Every file of the home that holds a needle, even in a compressed copy of a tracked file."""
    found = []
    for path in filter(lambda path: path.is_file(), home.rglob("*")):
        data = path.read_bytes()
        if path.suffix == ".db":
            with closing(sqlite3.connect(path)) as database:
                data += b"".join(
                    zlib.decompress(row[0]) for row in database.execute("SELECT data FROM contents")
                )
        found += [path.name for needle in needles if needle.encode() in data]
    return found


@pytest.fixture
def notes(tmp_path):
    texts = [SECRET, SECRET, "The staging door code is 1234.", *PORTS]
    records = [{"text": text, "created_at": f"2026-0{n + 1}-01"} for n, text in enumerate(texts)]
    (tmp_path / "notes.jsonl").write_text("\n".join(map(json.dumps, records)))
    return tmp_path / "notes.jsonl"


@pytest.fixture
def lived_in(library, notes):
    """The secret has been merged, queued, recalled, edited, backed up, spooled and logged."""
    library.import_files([notes])
    library.dream()
    library.queue.accept(next(p.id for p in library.queue.pending() if "m4" in p.members))
    library.recall(PLANT)
    library.upkeep.backup()
    library.memories.edit("m1", REWORDED, tags=[PLANT])
    library.probes.add(f"what is {PLANT}", "m1")
    library.dream()
    library.upkeep.backup()
    (library.home / "backups/.dream-abandoned").write_text(SECRET)
    (library.home / "spool").mkdir(exist_ok=True)
    (library.home / "spool/day.jsonl").write_text(json.dumps({"said": SECRET}) + '\n{"said": "other"}\n')
    (library.home / "daemon.log.1").write_text(f"kept\n{REWORDED}\n")
    assert len(set(traces(library.home, PLANT))) >= 6


@pytest.mark.parametrize("which", [{"match": PLANT}, {"ids": ["m1"]}], ids=["by text", "by id"])
def test_a_purge_leaves_no_trace_and_everything_else_works(library, lived_in, notes, which):
    report = library.forgetting.purge(**which)
    assert traces(library.home, PLANT, digest(SECRET), digest(REWORDED)) == []
    assert (report.purged, report.traces, library.upkeep.verify()) == (("m1", "m2"), (), [])
    assert [m.id for m in library.memories.find(MemoryFilter(state=None))] == ["m3", "m4", "m5"]
    assert library.memories.find(MemoryFilter(state=None), as_of="c1")[0].id == "m3"
    assert "other" in (library.home / "spool/day.jsonl").read_text()

    library.history.rollback("m4")
    assert library.memories.get("m4").state == "active"
    for target in (report.change.id, "c2"):
        with pytest.raises(Refused, match="purge"):
            library.history.rollback(target)
    assert library.memories.unarchive("m1").refused

    again = library.import_files([notes.rename(notes.with_name("moved.jsonl"))])
    assert (again.imported, again.purged) == (3, 2)
    assert library.dream().state == "done"
    library.upkeep.restore(library.upkeep.backups()[-1])
    library.history.rollback("c1")
    assert (library.import_files([notes.with_name("moved.jsonl")]).purged, library.upkeep.verify()) == (2, [])
    assert traces(library.home, PLANT) == []


def test_matching_is_literal_and_the_preview_changes_nothing(library, say):
    say(SECRET, SECRET.replace("7731", "7732"), f"Never shout {PLANT.upper()} aloud.", "Half off is 50%.")
    preview = library.forgetting.preview_purge(match=PLANT)
    assert ([m.id for m in preview.memories], [m.id for m in preview.spared]) == (["m1"], ["m3"])
    assert library.forgetting.preview_purge(match="zebra%").memories == ()
    assert library.memories.count() == 4


def test_a_memory_that_only_once_held_it_stays_without_its_past(library):
    memory = library.memories.add(SECRET, tags=["doors", PLANT], source=f"https://wiki.test/{PLANT}")
    edit = library.memories.edit(memory.id, "The staging door code is in the vault.")
    library.probes.add("door", memory.id)
    library.forgetting.supersede(memory.id, "The staging door takes a badge.")
    assert library.forgetting.purge(match=PLANT).purged == ()
    first, _ = library.memories.chain("m2")
    assert (first.text, first.tags, first.source) == (
        "The staging door code is in the vault.",
        ("doors",),
        None,
    )
    assert (traces(library.home, PLANT), library.upkeep.verify(), len(library.probes.list())) == ([], [], 1)
    with pytest.raises(Refused, match="purged"):
        library.history.rollback(edit.id)
    library.history.rollback(library.memories.unarchive("m1").changes[0].id)
    assert [revision.before is None for revision in library.history.revisions_of("m1")] == [True] + [
        False
    ] * 5


@pytest.mark.parametrize("which", [{"match": PLANT}, {"ids": ["m1"]}], ids=["by text", "by id"])
def test_a_query_that_another_memory_answered_goes_too(library, which):
    library.forgetting.supersede(library.memories.add(SECRET).id, "The staging door takes a badge.")
    library.recall(f"staging door {PLANT.upper()}")
    assert len(library.probes.list()) == 1
    library.forgetting.purge(**which)
    assert traces(library.home, PLANT, PLANT.upper()) == []


def test_a_name_of_two_characters_can_be_purged(library):
    library.memories.add("请联系张伟申请权限。")
    assert (library.forgetting.purge(match="张伟").purged, traces(library.home, "张伟")) == (("m1",), [])


def test_a_tracked_file_is_named_and_not_read_until_the_line_is_gone(library, tmp_path):
    file = tmp_path / "CLAUDE.md"
    file.write_text(f"- Use tabs.\n- {SECRET}\n- {PORTS[0]}\n- Deploy on Mondays.\n")
    library.sources.track([file])
    (archived,) = library.memories.archive("m3").changes
    before = file.read_text()
    assert library.forgetting.purge(["m2"]).files == (f"{file}:2",)
    assert "line 2 holds purged text" in library.dream().warnings[0]
    assert (file.read_text(), traces(library.home, PLANT), library.upkeep.verify()) == (before, [], [])
    file.write_text(before.replace(f"- {SECRET}\n", ""))
    assert library.dream().warnings == ()
    library.history.rollback(archived.id)
    assert file.read_text() == f"- Use tabs.\n- {PORTS[0]}\n- Deploy on Mondays.\n"


def test_an_agent_cannot_bring_it_back(library):
    library.forgetting.purge([library.memories.add(SECRET).id])
    with pytest.raises(Refused, match="purged"):
        library.memories.add(SECRET.lower(), reinforce=True)


def test_the_command_previews_and_needs_a_yes(cli, library):
    library.memories.add(SECRET)
    asked = cli("purge", "--match", PLANT)
    assert (asked.code, SECRET in asked.out, library.memories.count()) == (1, True, 1)
    assert [
        cli("purge", *words, "--yes").code for words in ([], ["--match", "a"], ["--match", "absent"])
    ] == [2, 1, 1]
    assert cli("purge", "m1", "--yes", "--json").json["purged"] == ["m1"]
    assert all(
        cli(*command.split()).code == 0
        for command in ("log", "show m1", "show c1", "blame m1", "diff", "export")
    )


@pytest.fixture
def receipt(library):
    return library.forgetting.purge([library.memories.add(SECRET).id]).receipt


def test_a_receipt_is_checked_with_the_public_key_alone(library, receipt, cli, tmp_path, monkeypatch):
    assert library.forgetting.check_receipt(receipt).in_log
    monkeypatch.setenv("LIBRARIAN_HOME", str(tmp_path / "auditor"))
    key = library.home / "keys/receipts.pub"
    assert "pass --key" in cli("verify", receipt).out
    for given in (key, key.read_text().strip()):
        assert cli("verify", receipt, "--key", given, "--json").json["key_is_known"]
    assert not (tmp_path / "auditor").exists()

    other = Library(tmp_path / "other")
    forged = other.forgetting.purge([other.memories.add(SECRET).id]).receipt
    assert "another key" in cli("verify", forged, "--key", key).out


@pytest.mark.parametrize(
    ("old", "new"), [('"m1"', '"m2"'), ('"signature": "', '"signature": "00'), ("{", "[")]
)
def test_an_altered_receipt_fails(receipt, cli, old, new):
    receipt.write_text(receipt.read_text().replace(old, new))
    assert cli("verify", receipt).code == 1


def test_a_purged_tag_or_other_spelling_does_not_come_back(library, tmp_path):
    records = [
        {"text": "Deploy on Tuesdays.", "tags": ["Zoë-7"]},
        {"text": unicodedata.normalize("NFD", "Zoë-7 owes.")},
    ]
    (tmp_path / "a.json").write_text(json.dumps(records))
    library.import_files([tmp_path / "a.json"])
    assert library.forgetting.purge(match="Zoë-7").purged == ("m2",)
    assert (library.import_files([tmp_path / "a.json"]).imported, traces(library.home, "Zoë-7")) == (0, [])


def test_a_text_that_another_scope_still_says_freezes_no_file(library, tmp_path):
    (tmp_path / "CLAUDE.md").write_text(f"- {PORTS[0]}\n")
    library.sources.track([tmp_path / "CLAUDE.md"])
    library.forgetting.purge([library.memories.add(PORTS[0], scope="project:other").id])
    assert (library.dream().warnings, library.memories.archive("m1").refused) == ((), [])


def test_a_receipt_shows_that_the_log_was_replaced(library):
    library.memories.add(SECRET)
    backup = library.upkeep.backup()
    library.memories.add(PORTS[0])
    receipt = library.forgetting.purge(["m1"]).receipt
    library.upkeep.restore(backup)
    assert "lacks the signed entry" in library.forgetting.check_receipt(receipt).problems[0]


@pytest.mark.parametrize("match", ["shop", "global", "project", "pending"])
def test_a_match_in_a_name_of_ours_erases_nothing_more(library, say, match):
    say(*PORTS, scope="project:shop")
    say("I like tea.", f"The {match} password is short.")
    library.dream()
    queue = library.queue.pending()
    assert (library.forgetting.purge(match=match).purged, library.queue.pending()) == (("m4",), queue)


def test_a_purged_token_does_not_return_in_another_sentence(library):
    library.memories.add(SECRET)
    library.forgetting.purge(match=PLANT)
    assert (
        library.import_records([Record(text=f"Try {PLANT}!"), Record(text="Try again!")], source="x").purged
        == 1
    )


def test_a_purge_by_id_reaches_another_memorys_past(library):
    library.memories.edit(library.memories.add(SECRET).id, "It is in the vault.")
    library.forgetting.purge([library.memories.add(SECRET).id])
    assert (traces(library.home, PLANT), library.memories.get("m1").text) == ([], "It is in the vault.")


def test_a_backup_from_outside_the_home_is_purged_as_it_is_restored(library, notes, tmp_path):
    library.import_files([notes])
    library.dream()
    before = (backup := library.upkeep.backup(tmp_path / "elsewhere.db")).read_bytes()
    library.forgetting.purge(match=PLANT)
    library.upkeep.restore(backup)
    assert (traces(library.home, PLANT), backup.read_bytes(), library.upkeep.verify()) == ([], before, [])
    assert [memory.id for memory in library.memories.find(MemoryFilter(state=None))] == ["m3", "m4", "m5"]
    assert library.import_files([notes.rename(notes.with_name("moved.jsonl"))]).purged == 2
