import json

import pytest

from replay import recall_benchmark, staleness
from replay.evaluate.labelled import read_stores
from replay.evaluate.retrieval import measures
from replay.regression.corpus import load_cases
from replay.regression.effectiveness import simulate

PORTS = [f"The API listens on port {port}." for port in (8080, 9090)]


def jsonl(path, *records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def test_the_measures_by_hand():
    wanted = {
        "precision": 2 / 4,
        "recall": 2 / 3,
        "mrr": 1 / 2,
        "ndcg": (0.6309 + 0.4307) / (1 + 0.6309 + 0.5),
    }
    assert measures(["x", "a", "y", "b", "c"], {"a", "b", "c"}, 4) == pytest.approx(wanted, abs=1e-4)
    assert set(measures(["x"], {"a"}, 1).values()) == {0}


def test_questions_are_asked_of_the_users_store_and_use_nothing(cli, library, say, tmp_path):
    say(*PORTS, "The team meets on Thursdays.")
    library.queue.accept(library.dream().proposed[0].id)
    questions = jsonl(
        tmp_path / "q.jsonl",
        {"query": "API port", "relevant": ["m1"]},
        {"query": "standup day", "relevant": "m3"},
    )
    modes = cli("eval", "retrieval", questions, "--k", 1, "--json").json["modes"]
    assert {name: figures["mrr"] for name, figures in modes.items()} == {
        "keyword": 0.5,
        "semantic": 1,
        "hybrid": 1,
    }
    assert sum(memory.use_count for memory in library.memories.find()) == 0
    run = cli(
        "eval",
        "retrieval",
        jsonl(questions, {"query": "x", "relevant": ["m1"]}, {"query": "y", "relevant": ["m9"]}),
    )
    assert (run.code, f"{questions}:2: no memory has the id 'm9'" in run.err) == (1, True)


@pytest.mark.slow
def test_on_locomo_hybrid_beats_either_alone(cli, shared_data):
    folder = shared_data / "locomo"
    modes = cli(
        "eval", "retrieval", folder / "questions.jsonl", "--memories", folder / "memories.jsonl", "--json"
    ).json["modes"]
    for measure in ("recall", "mrr", "ndcg"):
        assert modes["hybrid"][measure] > max(modes["keyword"][measure], modes["semantic"][measure])


def test_a_stale_statement_stops_being_served_first(library, tmp_path):
    texts = [*PORTS, "The team meets on Thursdays."]
    jsonl(
        tmp_path / "a.jsonl",
        *({"id": n, "text": t, "created_at": f"2026-0{n + 1}-01"} for n, t in enumerate(texts)),
    )
    jsonl(tmp_path / "a.gold.jsonl", {"old": 0, "new": 1, "label": "update"})
    assert +staleness.measure(read_stores([tmp_path])[0], library) == {
        "stale": 1,
        "true": 2,
        "with no librarian": 1,
    }


def test_the_tidied_store_ends_the_healthier_and_the_more_current():
    stores = simulate([case for case in load_cases() if case.demo], days=12)
    tidied, untidied = stores["tidied"][-1], stores["never_tidied"][-1]
    assert [standing.day for standing in stores["tidied"]] == [3, 6, 9, 12]
    assert (tidied.health > untidied.health, tidied.tokens < untidied.tokens) == (True, True)
    assert tidied.stale_served < untidied.stale_served


@pytest.mark.slow
def test_the_recall_benchmark_runs(capsys):
    recall_benchmark.main(300)
    assert "300 memories: the product" in capsys.readouterr().out
