"""All that is remembered about a file or symbol."""

import sqlite3
from contextlib import closing

import pytest

from librarian.library import Library, MemoryFilter
from librarian.store.db import sqlite

TEXTS = (
    "Orders are priced in `src/shop/cart.py`.",
    "`Cart.total()` rounds half to even.",
    "Never import `cart.py` from a migration.",
    "The total is shown in the cart.",
    "Old orders live in `src/shop/old_cart.py`.",
)


def about(library, name, **options):
    return [memory.id for memory in library.memories.find(MemoryFilter(about=name), **options)]


def test_a_name_finds_its_longer_spellings_and_no_lookalike(library, say, cli):
    say(*TEXTS)
    asked = ["cart.py", "shop/cart.py", "./src/shop/cart.py", "total", "Cart.total()", "py", "art.py", ""]
    assert [about(library, name) for name in asked] == [
        ["m1", "m3"],
        *[["m1"]] * 2,
        *[["m2"]] * 2,
        [],
        [],
        [],
    ]
    assert [memory["id"] for memory in cli("list", "--about", "cart.py", "--json").json] == ["m1", "m3"]


def test_the_links_follow_edits_rollbacks_and_the_past(library, say):
    say(*TEXTS)
    library.dream()
    change = library.memories.edit("m1", "Orders are priced in `src/shop/prices.py`.")
    assert (about(library, "cart.py"), about(library, "prices.py")) == (["m3"], ["m1"])
    assert about(library, "cart.py", as_of="d1") == ["m1", "m3"]
    library.history.rollback(change.id)
    library.upkeep.reindex()
    assert (about(library, "cart.py"), about(library, "prices.py")) == (["m1", "m3"], [])


def test_the_graph_ties_the_memories_that_share_a_name(library, say):
    say(*TEXTS, scope="project:shop")
    say("Carts are drawn by `cart.py`.", scope="project:other")
    graph = library.insight.graph(about="cart.py")
    assert {memory.id for memory in graph.memories} == {"m1", "m3", "m6"}
    ties = [({edge.source, edge.target}, edge.name) for edge in graph.edges if edge.kind == "name"]
    assert (ties, graph.names["m1"]) == ([({"m1", "m3"}, "cart.py")], ["src/shop/cart.py"])
    assert "cart.py" in [edge.name for edge in library.insight.graph("m3").edges]


@pytest.mark.sqlite_only("it locks the file")
def test_a_store_that_cannot_be_written_still_gives_a_graph(library, say, monkeypatch):
    (id,) = say("Orders are priced in `src/cart.py`.")
    monkeypatch.setattr(sqlite, "BUSY_SECONDS", 0.01)
    with closing(sqlite3.connect(library.home / "librarian.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        graph = Library(library.home).insight.graph()
    assert [memory.id for memory in graph.memories] == [id] and "out of date" in graph.warnings[0]
