import pytest

from librarian.library import BadInput, Library, Refused, StoreError


def texts(library):
    return [memory.text for memory in library.memories.find()]


def test_a_dream_that_changes_anything_is_backed_up_and_five_are_kept_with_the_weeks_first(library, say):
    asked_for = library.upkeep.backup()
    made = []
    for _ in range(7):
        say("Use tabs.", "Use tabs.")
        made.append(library.dream().backup)
        assert library.dream().backup is None
    assert [str(path) for path in library.upkeep.backups()] == [*made[:1:-1], made[0], str(asked_for)]
    library.upkeep.restore(made[-1])
    assert len(texts(library)) == 3


def test_the_first_backup_of_each_of_five_weeks_is_kept(library, say, clock):
    say("Use tabs.")
    clock.advance(days=-1)  # a Monday
    database, made = library._context.database, []
    for _ in range(7 * 7):
        made.append(database.back_up(clock.now))
        clock.advance(days=1)
    assert library.upkeep.backups()[::-1] == made[14:43:7] + made[-5:]
    clock.advance(days=300)  # a long absence costs one week, and not all five
    database.back_up(clock.now)
    assert set(made[21:43:7]) < set(library.upkeep.backups())


def test_a_restore_keeps_what_it_replaces(library):
    library.memories.add("Use tabs.")
    backup = library.upkeep.backup()
    library.memories.add("Wrap at 100 columns.")
    replaced = library.upkeep.restore(backup.name)
    assert texts(library) == ["Use tabs."]
    library.upkeep.restore(replaced)
    assert (texts(library), library.upkeep.verify()) == (["Use tabs.", "Wrap at 100 columns."], [])


@pytest.mark.sqlite_only("it damages the file")
def test_a_damaged_database_is_named_and_can_be_restored(library):
    library.memories.add("Use tabs.")
    backup = library.upkeep.backup()
    (library.home / "librarian.db").write_bytes(b"not a database " * 100)
    broken = Library(library.home)
    with pytest.raises(StoreError, match="damaged"):
        broken.status()
    assert broken.upkeep.restore(backup).read_bytes().startswith(b"not a database")
    assert texts(broken) == ["Use tabs."]


@pytest.mark.parametrize("spoil", [lambda data: b"", lambda data: b"junk" * 999, lambda data: data[:9000]])
def test_an_unsound_backup_is_refused(library, spoil):
    library.memories.add("Use tabs.")
    backup = library.upkeep.backup()
    backup.write_bytes(spoil(backup.read_bytes()))
    with pytest.raises(BadInput, match="not a sound backup"):
        library.upkeep.restore(backup)
    assert texts(library) == ["Use tabs."]


def test_a_backup_overwrites_nothing(library, tmp_path):
    (tmp_path / "notes.md").write_text("mine")
    with pytest.raises(Refused):
        library.upkeep.backup(tmp_path / "notes.md")
    assert (tmp_path / "notes.md").read_text() == "mine"
