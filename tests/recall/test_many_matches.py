from librarian.library import Record


def test_among_thousands_of_matches_the_fullest_come_first_and_none_is_out_of_reach(library):
    texts = [f"The {word} of team {n}." for word in ("cache", "queue", "proxy") for n in range(700)]
    fuller = [f"The cache sits before queue {n}." for n in range(25)]
    texts += [*fuller, "The walrus sleeps."]
    library.import_records([Record(text=text) for text in texts], source="notes")

    def found(query, limit):
        return [hit.memory.text for hit in library.recall(query, mode="keyword", limit=limit, use=False).hits]

    best = found("cache queue proxy walrus", 10)
    assert best[0] == "The walrus sleeps." and set(best[1:]) < set(fuller)
    longer = found("cache queue proxy walrus", 100)
    assert len(longer) == 100 and set(fuller) < set(longer)
