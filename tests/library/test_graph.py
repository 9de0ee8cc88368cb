"""The graph of memories: chains, conflicts and neighbours."""

import pytest

from librarian.domain.errors import ModelUnavailable
from librarian.library import BadInput, NotFound
from librarian.services.recall.ask import Recaller

PORTS = ("The API listens on port 8080.", "The API listens on port 9090.")


def ties(graph, *kinds):
    return {(e.source, e.kind, e.target) for e in graph.edges if e.kind in kinds or not kinds}


def ids(graph):
    return [memory.id for memory in graph.memories]


def test_a_conflict_becomes_a_chain_when_accepted_and_a_conflict_again_when_undone(library, say):
    old, new = say(*PORTS)
    library.dream()
    (edge,) = library.insight.graph().edges
    assert (edge.source, edge.kind, edge.target) == (old, "conflict", new)
    assert (edge.directed, edge.proposal) == (True, "p1")
    library.queue.accept("p1")
    for focus in (None, old, new):
        assert ties(library.insight.graph(focus)) == {(old, "superseded", new)}
    library.history.rollback("p1")
    assert library.insight.graph().edges == (edge,)
    library.queue.reject("p1")
    assert [edge.kind for edge in library.insight.graph().edges] == ["near"]


def test_copies_rewordings_and_contested_pairs_each_have_their_own_tie(library, say):
    copies = say("Tags are signed.", "Tags are signed.")
    rewordings = say("Never force-push to main.", "Never force-push to the main branch.")
    rivals = say("The cache holds 500 entries.", "The cache holds 900 entries.", dated=False)
    library.dream()
    edges = library.insight.graph().edges
    assert {e.kind: (sorted([e.source, e.target]), e.directed) for e in edges} == {
        "merged": (copies, True),
        "duplicate": (rewordings, True),
        "conflict": (rivals, False),
    }


def test_a_chain_is_followed_both_ways_from_any_link(library, say):
    links = say("Backups are kept for 7 days.")
    for days in (14, 30, 60):
        links += say(f"Backups are kept for {days} days.")
        library.dream()
        library.queue.accept(*library.queue.ids())
    a, b, c, d = links
    for link in links:
        graph = library.insight.graph(link)
        assert ids(graph)[0] == graph.focus == link
        assert ties(graph, "superseded") == {(a, "superseded", b), (b, "superseded", c), (c, "superseded", d)}


def test_neighbours_are_found_before_any_dream_within_the_scope_and_count_as_no_use(library, say):
    focus, close, _ = say(
        "Database backups run every night.",
        "Database backups are stored in S3.",
        "Buttons have rounded corners.",
        scope="project:shop",
    )
    say("Database backups are encrypted.", scope="project:blog")
    graph = library.insight.graph(focus)
    assert (ids(graph), ties(graph)) == ([focus, close], {(focus, "near", close)})
    assert 0.35 < graph.edges[0].similarity < 0.95
    assert library.memories.get(close).use_count == 0


def test_without_the_model_the_rest_is_drawn_and_a_warning_says_so(library, say, monkeypatch):
    old, new = say(*PORTS)
    library.dream()

    def unavailable(*_):
        raise ModelUnavailable("the embedder is not downloaded")

    monkeypatch.setattr(Recaller, "search", unavailable)
    graph = library.insight.graph(old)
    assert ties(graph) == {(old, "conflict", new)}
    assert graph.warnings == ("neighbours are left out: the embedder is not downloaded",)


@pytest.mark.parametrize("limit", [1, 2, 9])
def test_a_graph_keeps_to_its_limit_and_no_tie_leads_out_of_it(library, say, limit):
    say(*["Squash before merging."] * 30, *(f"Backups are kept for {days} days." for days in range(7, 20)))
    library.dream()
    for focus in (None, "m1", "m35"):
        graph = library.insight.graph(focus, limit=limit)
        assert min(limit, 4) <= len(graph.memories) <= limit
        assert {end for edge in graph.edges for end in (edge.source, edge.target)} <= set(ids(graph))


def test_an_overview_keeps_to_its_scope_and_shows_nothing_purged(library, say):
    say(*PORTS, scope="project:blog")
    kept, purged = say("Money is in cents.", "The door code is 4711.", scope="project:shop")
    library.dream()
    library.forgetting.purge([purged])
    assert ids(library.insight.graph(scope="project:shop")) == [kept]


def test_what_cannot_be_drawn_is_refused(library):
    assert library.insight.graph().memories == ()
    with pytest.raises(NotFound):
        library.insight.graph("m1")
    for limit in (0, 301):
        with pytest.raises(BadInput):
            library.insight.graph(limit=limit)
