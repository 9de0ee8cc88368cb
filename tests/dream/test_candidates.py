from datetime import UTC, datetime

import numpy as np

from librarian.domain.memory import Memory
from librarian.dream.pairs.candidates import Shelf, distinct
from librarian.dream.pairs.nearest import NEIGHBOURS

COUNT = 300


def shelf(texts=None):
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(COUNT, 64)).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    said = [" ".join(f"w{word}x" for word in rng.integers(40, size=3)) + f" {row}" for row in range(COUNT)]
    memories = [Memory(id=str(row), text=(texts or {}).get(row, text)) for row, text in enumerate(said)]
    return Shelf(memories, vectors)


def pairs(shelf, fresh):
    return set(zip(*(rows.tolist() for rows in shelf.candidates(fresh)), strict=True))


def test_a_night_finds_for_its_new_memories_what_a_full_pass_would():
    everything, fresh = pairs(shelf(), range(COUNT)), {3, 150, 299}
    assert pairs(shelf(), sorted(fresh)) == {pair for pair in everything if fresh & set(pair)} != set()
    assert len(everything) < COUNT * NEIGHBOURS / 2


def test_the_size_of_a_block_changes_nothing(monkeypatch):
    whole = pairs(shelf(), range(COUNT))
    monkeypatch.setattr("librarian.dream.pairs.candidates._MOST_ROWS", 7)
    assert pairs(shelf(), range(COUNT)) == whole


def test_a_rare_term_makes_candidates_of_texts_whose_vectors_are_strangers():
    assert (10, 20) not in pairs(shelf(), [10])
    assert (10, 20) in pairs(shelf({10: "Run `zanzibar_sync`", 20: "zanzibar_sync is gone"}), [10])


def test_copies_stand_as_the_last_one_said():
    first, last = (
        Memory(id=id, text=text, created_at=datetime(2026, month, 1, tzinfo=UTC))
        for id, text, month in (("m9", "Use tabs.", 1), ("m1", "use tabs", 2))
    )
    assert distinct([last, first], {"m9"}) == ([last], [0])


def test_texts_without_a_single_term_are_still_compared():
    memories = [Memory(id=text, text=text) for text in ("?!", "…")]
    assert pairs(Shelf(memories, np.eye(2, dtype=np.float32)), [0]) == {(0, 1)}
