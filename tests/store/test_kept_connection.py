import gc
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from librarian.domain.errors import Damaged
from librarian.library import Library

pytestmark = pytest.mark.sqlite_only("a server's connections are pooled")


def found(library):
    return [hit.memory.text for hit in library.recall("port", mode="keyword").hits]


@pytest.fixture
def file(library):
    library.memories.add("The port is 8080.")
    assert found(library) == ["The port is 8080."]
    return library.home / "librarian.db"


@pytest.mark.parametrize("put", [shutil.move, shutil.copyfile])
def test_a_file_put_in_the_stores_place_is_the_one_that_is_read_and_written(library, file, tmp_path, put):
    """The other has had as many writes, so SQLite would take it for the file that it knows."""
    with Library(tmp_path / "other") as other:
        other.memories.add("The port is 9090.")
        found(other)
    put(tmp_path / "other" / file.name, file)
    assert found(library) == ["The port is 9090."]
    with Library(library.home) as reopened:
        assert reopened.memories.get("m1").use_count == 2 and reopened.upkeep.verify() == []


@pytest.mark.long
def test_a_library_that_is_dropped_unclosed_leaves_no_file_open(file):
    def open_files():
        gc.collect()
        return len(list(Path("/dev/fd").iterdir()))

    before = open_files()
    for _ in range(20):
        found(Library(file.parent))
    assert open_files() < before + 10


def test_damage_after_a_recall_is_named_by_the_next(library, file):
    file.write_bytes(b"not a database" * 100)
    with pytest.raises(Damaged):
        found(library)


@pytest.mark.parametrize("journal", ["DELETE", "WAL"])
def test_between_recalls_nothing_is_locked_and_the_file_alone_holds_the_store(library, file, journal):
    with closing(sqlite3.connect(file, timeout=0)) as other:
        other.execute(f"PRAGMA journal_mode = {journal}")
    found(library)
    assert list(library.home.glob("librarian.db-*")) == []
    with closing(sqlite3.connect(file, timeout=0)) as other:
        other.execute("BEGIN EXCLUSIVE")
