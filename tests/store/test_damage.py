"""A store that is damaged, emptied or deleted is a loud failure, and costs no backup."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from librarian.domain.errors import Damaged
from librarian.library import Library

pytestmark = pytest.mark.sqlite_only("it damages the file; tests/postgres has the server's like")


@pytest.fixture
def file(library, say):
    say("Use tabs.", "Use tabs.")
    library.dream()
    library.close()
    return library.home / "librarian.db"


def backups(library):
    return {path.name: path.read_bytes() for path in (library.home / "backups").iterdir()}


def overwrite_page(file, name, change):
    with closing(sqlite3.connect(file)) as database:
        (size,) = database.execute("PRAGMA page_size").fetchone()
        (page,) = database.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", [name]).fetchone()
    data, place = bytearray(file.read_bytes()), slice((page - 1) * size, page * size)
    data[place] = change(bytes(data[place]))
    file.write_bytes(data)


@pytest.mark.parametrize("has_work", [True, False], ids=["a busy night", "a quiet night"])
@pytest.mark.parametrize("table", ["change_items", "savings"])
@pytest.mark.long
def test_a_zeroed_page_fails_each_dream_and_costs_no_backup(library, file, say, table, has_work):
    if has_work:
        say("Use tabs.")
    before = backups(library)
    overwrite_page(file, table, lambda page: bytes(len(page)))
    for _ in range(6):
        with pytest.raises(Damaged):
            library.dream()
    assert backups(library) == before
    assert "librarian restore" in library.status().warnings[0]
    with pytest.raises(Damaged):
        library.upkeep.backup()
    library.upkeep.restore(library.upkeep.latest_sound_backup())
    assert (library.dream().state, library.upkeep.verify()) == ("done", [])


def test_an_index_that_has_lost_its_rows_never_becomes_a_weeks_backup(library, file, say, clock):
    with closing(sqlite3.connect(file)) as database:
        (first,) = database.execute("SELECT uid FROM memories").fetchone()
        query = "SELECT list.name FROM pragma_index_list('memories') list, pragma_index_info(list.name) info"
        (index,) = database.execute(f"{query} WHERE info.name = 'uid'").fetchone()
    say("Use tabs.")
    overwrite_page(file, index, lambda page: page.replace(first.encode(), first.encode()[:-1] + b"z"))
    clock.advance(days=7)
    with pytest.raises(Damaged, match="index"):
        library.dream()


def replace_with_a_new_store(file):
    with Library(file.parents[1] / "new") as new:
        new.status()
    shutil.copyfile(new.home / file.name, file)


LOSSES = {
    "deleted": lambda file: file.unlink(),
    "truncated": lambda file: file.write_bytes(b""),
    "without rows": replace_with_a_new_store,
}


@pytest.mark.parametrize("loss", LOSSES)
def test_a_lost_store_is_not_taken_for_a_new_one(library, file, cli, loss):
    before = backups(library)
    LOSSES[loss](file)
    for command in (["status"], ["verify"], ["dream"], ["dream", "--if-due"], ["add", "Use spaces."]):
        run = cli(*command)
        assert (run.code, "the store is gone" in run.err, "librarian restore" in run.err) == (1, True, True)
    check = library.upkeep.checkup()[0]
    assert (check.result, "librarian restore" in check.hint) == ("failed", True)
    assert (backups(library), file.exists()) == (before, loss != "deleted")
    assert cli(*cli("restore").out.split()[-2:], "--yes").code == 0
    assert cli("status", "--json").json["memories"]["active"] == 2


@pytest.mark.parametrize("loss", ["deleted", "truncated"])
def test_a_process_that_has_it_open_says_so_too(library, file, loss):
    library.status()
    LOSSES[loss](file)
    for use in (library.status, library.upkeep.backup, lambda: library.memories.add("Use spaces.")):
        with pytest.raises(Damaged, match="gone"):
            use()


@pytest.mark.parametrize("lacking", ["stores", "backups"], ids=["an earlier release's", "never backed up"])
def test_either_sign_of_use_is_enough(library, file, lacking):
    shutil.rmtree(library.home / lacking)
    file.unlink()
    with pytest.raises(Damaged, match="gone"):
        library.status()


def test_a_store_that_never_held_anything_is_no_loss(library):
    library.dream()
    library.close()
    (library.home / "librarian.db").unlink()
    assert library.status().warnings == ()


def test_starting_afresh_is_asked_for_and_keeps_the_last_backup_for_good(library, file, cli):
    (last,) = backups(library).values()
    file.unlink()
    assert [cli("restore", "--afresh", *more).code for more in ([], ["x.db"], ["--yes"])] == [1, 2, 0]
    assert (cli("list", "--json").json, cli("dream").code) == ([], 0)
    assert [(name.endswith("-kept.db"), data) for name, data in backups(library).items()] == [(True, last)]
