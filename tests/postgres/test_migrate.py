import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from librarian.library import MemoryFilter, QueueFilter, Refused, StoreError
from librarian.store.db import copy_rows as copying

PORTS = [f"The API listens on port {port}." for port in (8080, 9090)]


def everything(library):
    return (
        library.memories.find(MemoryFilter(state=None)),
        library.queue.get_many(library.queue.ids(QueueFilter(tier=None, snoozed=None))),
        library.history.log(),
        library.history.dreams(),
        library.probes.list(),
        library.memories.find(as_of="c2"),
    )


@pytest.fixture
def lived_in(on_file):
    on_file.home.mkdir()
    shutil.copyfile(Path(__file__).parents[1] / "store" / "first_format.db", on_file.home / "librarian.db")
    on_file.sources.untrack(source.path for source in on_file.sources.list())
    on_file.recall("API port", scope="project:shop")
    return on_file


def test_a_store_arrives_with_its_history_and_can_come_back(lived_in, library, postgres_url):
    before = everything(lived_in)
    report = lived_in.upkeep.migrate(postgres_url)
    assert everything(library) == everything(lived_in) == before
    assert report.rows["changes"] == len(before[2]) and report.rows["vectors"] and report.rows["patches"]

    assert "9090" in library.recall("API port", scope="project:shop").hits[0].memory.text
    library.history.rollback("d1")
    library.history.rollback("p1")
    assert (library.dream().state, library.upkeep.verify()) == ("done", [])

    lived_in.upkeep.restore(library.upkeep.backup())
    assert (everything(lived_in), lived_in.upkeep.verify()) == (everything(library), [])
    assert lived_in.recall("8080", scope="project:shop", mode="keyword").hits


def test_the_command_reports_the_copy_and_will_not_repeat_it(cli, postgres_url, monkeypatch):
    monkeypatch.delenv("LIBRARIAN_DATABASE_URL", raising=False)
    assert "no store" in cli("migrate", "--to", postgres_url).err
    cli("add", "Use tabs.")
    assert cli("migrate", "--to", "").code == 1
    assert cli("migrate", "--to", postgres_url, "--json").json["rows"]["memories"] == 1
    monkeypatch.setenv("LIBRARIAN_DATABASE_URL", postgres_url)
    again = cli("migrate", "--to", postgres_url)
    assert (again.code, "holds a store already" in " ".join(again.err.split())) == (1, True)
    assert [memory["text"] for memory in cli("list", "--json").json] == ["Use tabs."]


def test_a_copy_that_differs_is_not_kept(lived_in, library, postgres_url, monkeypatch):
    copy_rows = copying.copy_rows

    def lossy(source, target, *others):
        rows = copy_rows(source, target, *others)
        target.exec_driver_sql("UPDATE uses SET times = times + 1")
        return rows

    with monkeypatch.context() as patch, pytest.raises(StoreError, match="the rows of uses differ"):
        patch.setattr(copying, "copy_rows", lossy)
        lived_in.upkeep.migrate(postgres_url)
    assert library.history.log() == []
    lived_in.upkeep.migrate(postgres_url)


def test_a_store_that_does_not_verify_is_not_copied(lived_in, postgres_url):
    with closing(sqlite3.connect(lived_in.home / "librarian.db", isolation_level=None)) as file:
        file.execute("UPDATE memories SET text = 'x' WHERE id = 1")
    with pytest.raises(Refused, match="m1 is not as"):
        lived_in.upkeep.migrate(postgres_url)


def test_a_purge_reaches_the_file_that_was_left_behind(on_file, on_server, postgres_url):
    on_file.memories.add("The door code is zebraquartz7731.")
    on_file.upkeep.migrate(postgres_url)
    assert on_server(on_file.home.name).forgetting.purge(["m1"]).traces == ()
    assert b"zebraquartz" not in (on_file.home / "librarian.db").read_bytes()
