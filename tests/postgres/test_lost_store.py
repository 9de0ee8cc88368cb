"""A server's store that is dropped or damaged is a loud failure, and a restore keeps purges."""

import pytest

from librarian.domain.errors import Damaged
from librarian.services.purge import finish

SECRET, OTHER = "The staging door code is zebraquartz7731.", "Use tabs."


def drop_everything(sql):
    sql.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")


def test_a_dropped_store_is_not_taken_for_a_new_one(on_server, library, say, sql):
    say(SECRET, OTHER)
    backup = library.upkeep.backup()
    on_server("ben").forgetting.purge(["m1"])
    library.dream()
    drop_everything(sql)
    for opened in (library, on_server()):
        with pytest.raises(Damaged, match="gone"):
            opened.dream()
    on_server("cy").status()  # a newcomer cannot know, and makes the tables again
    with pytest.raises(Damaged, match="gone"):
        on_server().status()
    warnings, library = [], on_server()
    library.upkeep.restore(backup, warn=warnings.append)
    assert ([m.text for m in library.memories.find()], library.upkeep.verify()) == ([OTHER], [])
    assert "another home" in warnings[0]


def test_it_can_be_started_afresh(on_server, say, sql):
    say(OTHER)
    drop_everything(sql)
    on_server().upkeep.start_afresh()
    assert on_server().memories.count() == 0


def test_another_schema_is_another_store(on_server, say, sql, postgres_url):
    say(OTHER)
    sql.execute("CREATE SCHEMA other")
    assert on_server(url=f"{postgres_url}?options=-csearch_path%3Dother").memories.count() == 0


def test_rows_that_the_server_has_lost_fail_the_backup(library, say, sql):
    say(OTHER, OTHER, SECRET)
    sql.execute("SET session_replication_role = replica; DELETE FROM memories WHERE id = 3")
    with pytest.raises(Damaged, match="refer to memories that are missing"):
        library.dream()
    assert library.upkeep.backups() == []


def test_an_interrupted_purge_ends_with_its_receipt(library, say, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    say(SECRET)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(finish, "compact", interrupt)
        library.forgetting.purge(["m1"])
    assert library.forgetting.check_receipt(library.forgetting.purge(["m1"]).receipt).in_log
