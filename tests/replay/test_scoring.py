from replay.evaluate.score import GoldPair, Queued, score_labels, score_queue

GOLD = [
    GoldPair("a", "b", "update"),
    GoldPair("b", "c", "update"),
    GoldPair("d", "e", "duplicate"),
    GoldPair("e", "f", "unsure"),
    GoldPair("g", "h", "conditional"),
]


def figures(*queue):
    return score_queue([Queued(label, tuple(ids), keep) for label, ids, keep in queue], GOLD).figures()


def test_groups_are_transitive_and_unsure_pairs_are_not_scored():
    found = figures(("update", "ac", "c"), ("duplicate", "df", "f"), ("update", "gh", "h"))
    assert (found["right"], found["unscored"], found["wrong"]) == (1, 1, 1)
    assert (found["precision"], found["recall"]) == (0.5, 0.5)


def test_keeping_the_old_is_backwards():
    found = figures(("duplicate", "ab", "a"), ("update", "bg", "g"))
    assert (found["backwards"], found["called_conflicts"]) == (1, 0)
    assert figures(("duplicate", "bc", "b"))["found"] == 0


def test_a_contest_finds_the_stale_memory_and_a_merge_is_no_conflict():
    found = figures(("contested", "bc", None), ("duplicate", "ab", "b"))
    assert (found["found"], found["called_conflicts"], found["backwards"]) == (2, 0.5, 0)


def test_a_share_of_nothing_is_none():
    assert figures()["precision"] is None
    assert score_labels(["update", "update"], ["update", "duplicate"]) == {
        "duplicate": {"precision": 0, "recall": None, "support": 0},
        "update": {"precision": 1, "recall": 0.5, "support": 2},
    }
