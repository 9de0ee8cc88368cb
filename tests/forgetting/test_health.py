from librarian.text.terms import tokens

COPY, PORTS = (
    "Invoices are rendered by the pdf-worker.",
    [f"The API listens on port {p}." for p in (8080, 9090)],
)


def parts(health):
    return {part.name: part.memories for part in health.parts if part.memories}


def test_the_score_rises_with_the_night_and_again_with_the_morning(library, say):
    assert library.health().score == 100
    say(COPY, COPY, *PORTS, "The team meets on Thursdays.")
    untidied = library.health()
    assert (parts(untidied), library.queue.count()) == ({"conflicts": 1, "duplicates": 1}, 0)
    assert "librarian dream" in untidied.advice[0]
    library.dream()
    dreamt = library.health()
    assert (parts(dreamt), "librarian review" in dreamt.advice[0]) == ({"conflicts": 1}, True)
    library.queue.accept("p1")
    library.dream()
    reviewed = library.health()
    assert untidied.score < dreamt.score < reviewed.score == 100
    assert [reading.score for reading in reviewed.trend] == [dreamt.score, 100]
    assert (reviewed.advice, reviewed.tokens_saved_by_consolidation) == ((), tokens(COPY) + tokens(PORTS[0]))


def test_harmful_and_stale_memories_count_until_they_are_dealt_with(library, say):
    (bad,), _ = say(PORTS[0]), say(COPY, confidence=0.3)
    library.memories.feedback(bad, useful=False)
    assert parts(library.health()) == {"harmful": 1, "stale": 1}
    library.memories.edit(bad, PORTS[1])
    assert parts(library.health()) == {"stale": 1}


def test_the_two_savings_are_kept_apart(library, say, cli):
    say(COPY, PORTS[0])
    library.memories.archive(library.memories.add("Archived by hand.").id)
    library.recall("invoices", budget=1, mode="keyword")
    health = cli("health", "--json").json
    assert (health["tokens_saved_by_consolidation"], health["tokens_saved_by_recall"]) == (0, tokens(COPY))
    assert "100 of 100" in cli("health").out
