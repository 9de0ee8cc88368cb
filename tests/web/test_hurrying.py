"""A server's recall does not embed a whole import."""

from librarian.library import Library, hurrying


def test_a_recall_embeds_the_newest_and_takes_the_rest_from_a_dream(library, say, home, monkeypatch):
    monkeypatch.setattr(hurrying, "ALONE", 1)
    oldest, *_, newest = say("Lunch is at noon.", *(f"Note {n}." for n in range(5)), "Dogs are welcome.")
    served = Library(home, hurried=True)

    def first(query):
        found = served.recall(query, mode="semantic", use=False)
        return [hit.memory.id for hit in found.hits[:1]], found.warnings

    assert first("puppies") == ([newest], (hurrying.BEHIND,))
    assert first("midday meal")[0] != [oldest]
    library.dream()
    first("notices the dream")
    assert first("midday meal") == ([oldest], ())
