"""A purge holds, and tells the truth, through a lost database, a full disk and a kill."""

import json
import multiprocessing
import os
import resource
import shutil
import signal

import pytest

from librarian.library import Library, StoreError
from librarian.services.purge import finish
from librarian.store.db.sqlite import SqliteDatabase

pytestmark = pytest.mark.sqlite_only("it works on the file; tests/postgres has the server's like")

PLANT = "zebraquartz7731"
SECRET, OTHER = f"The staging door code is {PLANT}.", "Use tabs."


def holding(library, needle=PLANT):
    files = filter(lambda path: path.is_file(), library.home.rglob("*"))
    return [path.name for path in files if needle.encode() in path.read_bytes()]


def texts(library):
    return [memory.text for memory in library.memories.find()]


def truncate(library):
    library.close()
    (library.home / "librarian.db").write_bytes(b"")


def in_child(work):
    process = multiprocessing.get_context("fork").Process(target=work)
    process.start()
    process.join()
    return process.exitcode


@pytest.mark.parametrize("which", [{"match": PLANT}, {"ids": ["m1"]}], ids=["by text", "by id"])
def test_an_outside_backup_does_not_revive_it_after_the_database_is_lost(library, say, cli, tmp_path, which):
    say(SECRET, OTHER)
    outside = library.upkeep.backup(tmp_path / "outside.db")
    library.forgetting.purge(**which)
    truncate(library)
    run = cli("restore", outside, "--yes")
    assert (run.code, "purged from another home" in run.err) == (0, True)
    assert (texts(library), holding(library), library.upkeep.verify()) == ([OTHER], [], [])
    assert cli("restore", outside, "--yes").err == ""


def test_nor_what_was_only_in_a_past_wording_or_a_tag(library, tmp_path):
    library.memories.edit(library.memories.add(SECRET).id, "The code is in the vault.")
    library.memories.add(OTHER, tags=["style", PLANT])
    library.memories.add(f"Ops chose {PLANT} as well.")
    outside = library.upkeep.backup(tmp_path / "outside.db")
    library.memories.edit("m3", "Ops chose one as well.")
    assert library.forgetting.purge(match=PLANT).purged == ()
    truncate(library)
    library.upkeep.restore(outside)
    assert (texts(library), holding(library)) == (["The code is in the vault.", OTHER], [])
    assert (library.memories.get("m2").tags, library.upkeep.verify()) == (("style",), [])


def test_a_text_that_was_added_again_on_purpose_survives_a_restore(library, say, tmp_path):
    library.forgetting.purge(say(SECRET))
    library.memories.add(SECRET)
    library.upkeep.restore(library.upkeep.backup(tmp_path / "outside.db"))
    assert texts(library) == [SECRET]


def test_a_dream_puts_an_earlier_releases_purges_on_record(library, say, tmp_path):
    say(SECRET, OTHER)
    outside = library.upkeep.backup(tmp_path / "outside.db")
    library.forgetting.purge(["m1"])
    shutil.rmtree(library.home / "purges")
    library.dream()
    truncate(library)
    library.upkeep.restore(outside)
    assert texts(library) == [OTHER]


def test_a_damaged_record_is_named(library, say):
    library.forgetting.purge(say(SECRET))
    (library.home / "purges/record.json").write_text("[1")
    with pytest.raises(StoreError, match=r"record\.json, the record of what was purged, is damaged"):
        library.upkeep.restore(library.upkeep.backup())


@pytest.fixture
def killed(library, say):
    say(SECRET, OTHER)
    library.close()

    def die_after_the_commit():
        finish.compact = lambda _: os.kill(os.getpid(), signal.SIGKILL)
        library.forgetting.purge(match=PLANT)

    assert in_child(die_after_the_commit) == -signal.SIGKILL
    assert (texts(library), list(library.home.glob("receipts/*"))) == ([OTHER], [])


@pytest.mark.parametrize("command", [f"purge --match {PLANT} --yes", "purge m1 --yes", "dream"])
def test_a_purge_that_is_killed_after_its_commit_ends_with_its_receipt(library, killed, cli, command):
    assert "the purge c2 has erased its text" in library.status().warnings[0]
    assert cli(*command.split()).code == 0
    (receipt,) = library.home.glob("receipts/*")
    checked = library.forgetting.check_receipt(receipt)
    assert (checked.in_log, checked.statement["memories"]) == (True, ["m1"])
    assert (holding(library), library.status().warnings) == ([], ())


def test_a_purge_that_is_killed_before_its_commit_gets_no_receipt(library, say):
    say(SECRET)
    library.close()

    def die():
        leave = finish.leave_note
        finish.leave_note = lambda *note: (leave(*note), os.kill(os.getpid(), signal.SIGKILL))
        library.forgetting.purge(["m1"])

    assert in_child(die) == -signal.SIGKILL
    assert (texts(library), library.forgetting.finish_purges()) == ([SECRET], [])
    assert library.forgetting.purge(["m1"]).purged == ("m1",)
    assert len(list(library.home.glob("receipts/*"))) == 1


@pytest.mark.parametrize(
    ("fills", "room", "told", "left"),
    [
        ("at the start", 4096, "Take the text as still in the store", [SECRET, OTHER]),
        ("after the commit", 4096, "the text is erased, but the store's file was not rewritten", [OTHER]),
        ("after the commit", 0, "c2 has erased the text, but its receipt is still to come", [OTHER]),
    ],
)
def test_a_purge_on_a_full_disk_says_how_far_it_got(library, say, cli, fills, room, told, left):
    say(SECRET, OTHER)
    library.close()
    answers, answer = multiprocessing.Pipe()

    def fill():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    def purge():
        compact = SqliteDatabase.compact
        SqliteDatabase.compact = lambda database: (fill(), compact(database))
        if fills == "at the start":
            fill()
        try:
            answer.send(Library(library.home).forgetting.purge(["m1"]).unfinished)
        except StoreError as error:
            answer.send(error.message)

    assert in_child(purge) == 0
    said = answers.recv()
    assert (told in said, "changed nothing" in said, texts(library)) == (True, False, left), said
    assert cli("purge", "m1", "--yes").code == 0
    (receipt,) = library.home.glob("receipts/*")
    assert (json.loads(receipt.read_text())["statement"]["tables_rewritten"], holding(library)) == (True, [])
