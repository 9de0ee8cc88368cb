"""Real processes that are killed, run out of disk, or crowd each other."""

import json
import multiprocessing
import os
import resource
import shutil
import signal
from itertools import count

import pytest

from librarian.library import Library, MemoryFilter, QueueFilter, StoreError
from librarian.store.db.sqlite import SqliteDatabase

FORK = multiprocessing.get_context("fork")
KILL_POINTS = 16


@pytest.fixture(params=["dream", "accept", "rollback", "import"])
def job(request, library, say, tmp_path):
    """A prepared home, and something to do to a copy of it. The models' answers are cached."""
    copies = [f"Runbook {name} is in the wiki." for name in ("alpha", "beta", "gamma")]
    say(*copies, *copies, scope="project:wiki")
    say(*(f"The API listens on port {port}." for port in (8080, 9090, 7070)))
    library.dream(dry_run=request.param == "dream")
    path = tmp_path / "notes.jsonl"
    path.write_text(
        "".join(json.dumps({"text": f"Note {n} " + "of some length " * 20}) + "\n" for n in range(300))
    )

    def accept(library):
        for refusal in library.queue.accept_each(library.queue.ids(QueueFilter(text="port"))).refused:
            raise refusal

    return {
        "dream": Library.dream,
        "accept": accept,
        "rollback": lambda library: library.history.rollback("d1"),
        "import": lambda library: library.import_files([path]),
    }[request.param]


@pytest.fixture
def copy(library, clock, tmp_path):
    numbers = count()
    return lambda: Library(shutil.copytree(library.home, tmp_path / f"copy-{next(numbers)}"), clock=clock)


def contents(library):
    everything = library.memories.find(MemoryFilter(state=None))
    return everything, library.queue.ids(), [change.id for change in library.history.log()]


def in_child(work):
    process = FORK.Process(target=work)
    process.start()
    process.join()
    return process.exitcode


def counting_steps(on_step):
    """Calls back from inside SQLite, with a cache so small that half-done writes reach the file."""
    connect = SqliteDatabase._connect

    def watched(self):
        connection = connect(self)
        connection.execute("PRAGMA cache_size = 1")
        connection.set_progress_handler(on_step, 10)
        return connection

    return watched


@pytest.mark.sqlite_only("it works on the file; tests/postgres has the server's like")
@pytest.mark.long
def test_kill_9_at_any_point_leaves_all_or_nothing(job, copy, monkeypatch):
    before, steps = contents(copy()), count()
    with monkeypatch.context() as patch:
        patch.setattr(SqliteDatabase, "_connect", counting_steps(lambda: next(steps) < 0))
        job(finished := copy())
        total = next(steps)
    after = contents(finished)
    assert after != before

    journals = 0
    for point in [total * n // KILL_POINTS for n in range(1, KILL_POINTS)] + [total - 2]:
        home = copy().home

        def die(point=point, home=home):
            steps = count()
            SqliteDatabase._connect = counting_steps(lambda: next(steps) == point and os.kill(os.getpid(), 9))
            job(Library(home, clock=finished.now))

        assert in_child(die) == -signal.SIGKILL
        journals += any(home.glob("librarian.db-*"))
        survivor = Library(home, clock=finished.now)
        assert survivor.upkeep.verify() == []
        assert contents(survivor) in (before, after)
        assert "running" not in [dream.state for dream in survivor.history.dreams()]
        if contents(survivor) == before:
            job(survivor)
        assert contents(survivor) == after
    assert journals, "no kill came in the middle of a write"


@pytest.mark.sqlite_only("it limits the size of the file")
@pytest.mark.long
def test_a_full_disk_is_named_and_loses_nothing(job, copy):
    before = contents(copy())
    job(finished := copy())
    after, failures = contents(finished), 0
    size = (finished.home / "librarian.db").stat().st_size
    for room in (0, 4096, 20_000, size // 2, size - 4096):
        library = copy()

        def fill(room=room, library=library):
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
            try:
                job(library)
            except StoreError as error:
                os._exit(3 if "disk is full" in error.message else 4)

        ended = in_child(fill)
        failures += ended == 3
        assert (ended, contents(library)) in ((3, before), (0, after))
        assert library.upkeep.verify() == []
    assert failures >= 3


@pytest.mark.long
def test_eight_writers_beside_a_dream_lose_nothing(home, tmp_path):
    """They start together on a home that does not exist yet."""
    start = FORK.Barrier(9)

    def write(writer):
        library = Library(home)
        start.wait()
        for n in range(12):
            memory = library.memories.add(f"Writer {writer} left note {n}.", scope=f"project:{writer}-{n}")
            assert not library.memories.pin(memory.id).refused
            library.memories.add("Everybody says this.")

    writers = [FORK.Process(target=write, args=[writer]) for writer in range(8)]
    for writer in writers:
        writer.start()
    library = Library(home)
    start.wait()
    while any(writer.is_alive() for writer in writers):
        assert library.dream().state == "done"
    library.dream()
    assert [writer.exitcode for writer in writers] == [0] * 8
    assert library.status().memories == {"active": 8 * 12 + 1, "superseded": 8 * 12 - 1, "archived": 0}
    assert library.memories.count(MemoryFilter(pinned=True)) == 8 * 12
    assert library.upkeep.verify() == []
