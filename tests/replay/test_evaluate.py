"""`classify` and `eval`, through the real command line."""

import json
import shutil
from pathlib import Path

import pytest

import gold_corpus

STORES = Path(gold_corpus.__file__).parent / "stores"
PAIRS = [
    {"a": "Backups are kept for 10 days.", "b": "Backups are kept for 45 days.", "label": "update"},
    {"a": "Backups are kept for 10 days.", "b": "The logo is orange.", "label": "unrelated"},
    {"a": "Use tabs.", "b": "use tabs", "label": "conditional"},
]


def write(path, lines, encoding="utf-8", newline="\n"):
    path.write_text("".join(json.dumps(line) + "\n\n" for line in lines), encoding, newline=newline)
    return path


def copy_stores(folder, *names):
    for name in names:
        for path in STORES.glob(f"{name}.*"):
            shutil.copy(path, folder)
    return folder


@pytest.mark.parametrize("saved", [(), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_classify_labels_pairs_in_order(cli, tmp_path, saved):
    verdicts = cli("classify", write(tmp_path / "pairs.jsonl", PAIRS, *saved), "--json").json
    assert [verdict["label"] for verdict in verdicts] == ["update", "unrelated", "duplicate"]
    assert verdicts[0]["score"] > 0.5
    assert verdicts[0]["evidence"][0]["detail"] == "10 days → 45 days"


@pytest.mark.parametrize(
    ("line", "cause"),
    [({"a": "x"}, "'b' must be a text"), ([1], "one JSON object"), ({"a": " ", "b": "x"}, "'a': ")],
)
def test_a_bad_pair_is_named_by_its_line(cli, tmp_path, line, cause):
    run = cli("classify", write(tmp_path / "pairs.jsonl", [PAIRS[0], line]))
    assert run.code == 1
    assert "pairs.jsonl:3" in run.err
    assert cause in run.err


def test_eval_pairs_scores_each_label(cli, tmp_path):
    path = write(tmp_path / "pairs.jsonl", PAIRS)
    report = cli("eval", "pairs", path, "--errors", "--json").json
    assert report["labels"]["update"] == {"precision": 1, "recall": 1, "support": 1}
    assert [error["a"] for error in report["errors"]] == ["Use tabs."]
    assert "1 of the 2 unrelated or conditional pairs would be queued" in cli("eval", "pairs", path).out


def test_eval_stores_scores_the_queue_that_a_real_dream_files(cli, tmp_path):
    folder = copy_stores(tmp_path, "fleet")
    report = cli("eval", "stores", folder, "--errors", "--json").json
    overall, errors = report["overall"], report["stores"]["fleet"]["errors"]
    assert len(errors["missed"]) == overall["stale"] - overall["found"] > 0
    cli("import", folder / "fleet.jsonl")
    cli("dream")
    assert len(cli("pending", "--json").json) == overall["right"] + overall["wrong"] > 20
    assert errors["missed"][0]["memories"][0]["text"] in cli("eval", "stores", folder, "--errors").out


def test_gold_that_names_no_memory_is_refused(cli, tmp_path):
    assert "holds no labelled store" in cli("eval", "stores", tmp_path).err
    write(tmp_path / "s.jsonl", [{"id": "a", "text": "One."}])
    write(tmp_path / "s.gold.jsonl", [{"old": "a", "new": "z", "label": "update"}])
    run = cli("eval", "stores", tmp_path)
    assert (run.code, "s.gold.jsonl:1: 'new' must be an id" in run.err) == (1, True)


def test_a_fit_needs_a_store_to_leave_out(cli, tmp_path):
    run = cli("eval", "fit", copy_stores(tmp_path, "fleet"), "--out", tmp_path / "judge.json")
    assert (run.code, "at least two" in run.err) == (1, True)


@pytest.mark.slow
def test_a_fitted_judge_can_be_dreamt_with(cli, tmp_path, monkeypatch):
    folder, out = copy_stores(tmp_path, "fleet", "ledger", "campus"), tmp_path / "judge.json"
    left_out = cli("eval", "fit", folder, "--out", out, "--json").json["folders"][str(folder)]["without NLI"]
    assert json.loads(out.read_text())["fitted_on"] == ["campus", "fleet", "ledger"]
    monkeypatch.setenv("LIBRARIAN_MODELS__JUDGE", str(out))
    seen = cli("eval", "stores", folder, "--json").json["overall"]
    assert seen["recall"] > left_out["recall"] > 0.35


@pytest.mark.slow
def test_the_held_out_dense_store_meets_its_target(cli, shared_data, with_nli):
    found = cli("eval", "stores", shared_data / "dense", "--json").json["overall"]
    assert found["recall"] >= 0.80
    assert found["precision"] >= 0.85
    assert found["called_conflicts"] >= 0.8
    assert found["backwards"] < 0.02 * found["found"]
    assert found["nli_pairs"] < found["candidates"] / 5
