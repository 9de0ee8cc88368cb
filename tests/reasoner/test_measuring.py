"""`eval pairs --reasoner` and `classify`."""

import json
from importlib.resources import files
from pathlib import Path

import pytest

from replay.evaluate.labelled import read_stores

(STORE,) = (s for s in read_stores([Path(str(files("gold_corpus") / "stores"))]) if s.name == "solo")
TEXTS = {memory.id: memory.text for memory in STORE.memories}
GOLD = {
    (TEXTS[pair.old], TEXTS[pair.new]): pair.label
    for pair in STORE.gold[::2]
    if pair.label in ("update", "unrelated", "conditional")
}


@pytest.fixture
def pairs(tmp_path, faulty, monkeypatch):
    """The server knows the gold, and calls every conflict contested."""
    monkeypatch.setenv("LIBRARIAN_REASONER__HOST", faulty.url)
    monkeypatch.setenv("LIBRARIAN_REASONER__BUDGET", "2")
    faulty.answer = lambda a, b: json.dumps(
        {"label": (GOLD.get((a, b)) or GOLD[b, a]).replace("update", "contested")}
    )
    path = tmp_path / "pairs.jsonl"
    path.write_text("\n".join(json.dumps({"a": a, "b": b, "label": label}) for (a, b), label in GOLD.items()))
    return path


@pytest.mark.parametrize("enabled", ["false", pytest.param("true", marks=pytest.mark.slow)])
def test_a_perfect_model_scores_perfectly_and_helps_the_judge(cli, pairs, faulty, monkeypatch, enabled):
    monkeypatch.setenv("LIBRARIAN_REASONER__ENABLED", enabled)
    report = cli("eval", "pairs", pairs, "--reasoner", "--json").json
    measured = report.pop("reasoner")
    assert report == cli("eval", "pairs", pairs, "--json").json
    assert 0 < measured["doubtful"] < measured["llm_calls"] == len(faulty.requests) == len(GOLD)
    assert {row["recall"] for row in measured["alone"]["labels"].values()} == {1.0}
    assert measured["with_judge"]["labels"]["update"]["recall"] > report["labels"]["update"]["recall"]


def shortened(path):
    path.write_text("\n".join(path.read_text().splitlines()[:6]))
    return path


def test_a_senseless_reply_is_counted(cli, pairs, faulty):
    knowing = faulty.answer
    faulty.answer = lambda a, b: "Hm." if len(faulty.requests) == 2 else knowing(a, b)
    run = cli("eval", "pairs", shortened(pairs), "--reasoner")
    assert (run.code, "1 pair unanswered" in run.out, "ignored" in run.err) == (0, True, True)


@pytest.mark.parametrize("fault", ["model missing", "garbage", "fails midway"])
def test_a_model_that_cannot_be_asked_is_a_failure(cli, pairs, faulty, fault):
    def answer(a, b):
        faulty.status = 404 if fault == "model missing" or len(faulty.requests) > 3 else 200
        return "Hm." if fault == "garbage" else '{"label": "update"}'

    faulty.answer = answer
    run = cli("eval", "pairs", shortened(pairs), "--reasoner", "--json")
    assert (run.code, "was not measured" in run.json["error"]) == (1, True)


def test_classify_asks_an_enabled_reasoner_as_a_dream_would(cli, pairs, faulty, monkeypatch):
    plain = cli("classify", pairs, "--json").json
    assert faulty.requests == []
    monkeypatch.setenv("LIBRARIAN_REASONER__ENABLED", "true")
    advised = cli("classify", pairs, "--json").json
    moved = [new for old, new in zip(plain, advised, strict=True) if old != new]
    assert [verdict["evidence"][-1]["signal"] for verdict in moved] == ["reasoner"] * 2

    faulty.status = 404
    run = cli("classify", pairs, "--json")
    assert (run.code, run.json, "left out" in run.err) == (0, plain, True)
