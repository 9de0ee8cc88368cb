"""A server's recall holds up no other: it does not embed a whole import, or keep its turn to write."""

from concurrent.futures import ThreadPoolExecutor
from threading import Event

from librarian.library import Library
from librarian.services.recall import server_recall
from librarian.store.db.model_cache import StoredCache


def test_a_recall_embeds_the_newest_and_takes_the_rest_from_a_dream(library, say, home, monkeypatch):
    monkeypatch.setattr(server_recall, "ALONE", 1)
    oldest, *_, newest = say("Lunch is at noon.", *(f"Note {n}." for n in range(5)), "Dogs are welcome.")
    served = Library(home, hurried=True)

    def first(query):
        found = served.recall(query, mode="semantic", use=False)
        return [hit.memory.id for hit in found.hits[:1]], found.warnings

    assert first("puppies") == ([newest], (server_recall.BEHIND,))
    assert first("midday meal")[0] != [oldest]
    library.dream()
    first("notices the dream")
    assert first("midday meal") == ([oldest], ())


def test_a_memory_is_recalled_by_its_words_however_many_came_after_it(library, say, home, monkeypatch):
    monkeypatch.setattr(server_recall, "ALONE", 1)
    say(*(f"The backup of service {n} runs at night." for n in range(20)))
    library.recall("backup", use=False)  # which embeds those
    text = "Ticket T7 says that the backup of a service runs at night."
    own, _ = say(text, "Lunch is at noon.")
    assert Library(home, hurried=True).recall(text).hits[0].memory.id == own


def test_a_recall_that_waits_to_store_its_vectors_holds_up_no_other(library, say, home, monkeypatch):
    (lunch,) = say("Lunch is at noon.")
    served, saving, go_on, save = Library(home, hurried=True), Event(), Event(), StoredCache.save_vectors

    def behind_another_writer(*arguments):
        saving.set()
        go_on.wait()
        save(*arguments)

    monkeypatch.setattr(StoredCache, "save_vectors", behind_another_writer)
    with ThreadPoolExecutor(2) as pool:
        try:
            first = pool.submit(served.recall, "midday meal", use=False)
            assert saving.wait(60)
            assert pool.submit(served.recall, "midday meal", use=False).result(60).hits[0].memory.id == lunch
        finally:
            go_on.set()
    assert first.result().hits[0].memory.id == lunch
    monkeypatch.setattr(server_recall, "ALONE", 0)  # so that another server has only what was stored
    assert Library(home, hurried=True).recall("midday meal", mode="semantic").hits[0].memory.id == lunch
