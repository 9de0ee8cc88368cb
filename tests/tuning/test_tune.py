"""The judge learns from the operator, and only what proves better is kept."""

import json
import os
import shutil
from importlib.resources import files
from pathlib import Path

import pytest

from librarian.library import Action, Library, Settings
from librarian.settings import ModelSettings
from replay.evaluate.labelled import read_stores
from replay.tuned import replay_tuned
from replay.tuning_gain import TASTES, Operator, stock

NAMES = "warehouse", "oncall", "mobile"
STORES = [s for s in read_stores([Path(str(files("gold_corpus") / "stores"))]) if s.name in NAMES]


def passes(_):
    return ()


def merges(library):
    return {p.members for p in library.queue.pending() if p.action is Action.MERGE}


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    """An operator who never merges has cleared two scopes' queues. The third's is still pending."""
    home = tmp_path_factory.mktemp("prepared")
    with Library(home, settings=Settings(models={"nli": "off"}), actor="operator") as library:
        stock(library, STORES)
        queue = [p for p in library.dream().proposed if p.scope != "project:mobile"]
        Operator(STORES, TASTES["no-merges"]).decide(library, queue)
    return home


@pytest.fixture
def decided(prepared, home):
    if url := os.environ.get("LIBRARIAN_DATABASE_URL"):
        Library(prepared, settings=Settings.defaults()).upkeep.migrate(url)
    return Library(shutil.copytree(prepared, home), actor="operator")


def write(home, name="t1.json", **fields):
    data = {"format": 1, "at": "2026-01-01T00:00:00Z", "decisions": 30, "last_change": 0, "bias": -9}
    (home / "tunings").mkdir(parents=True, exist_ok=True)
    (home / "tunings" / name).write_text(json.dumps(data | {"weights": {}} | fields))


@pytest.mark.long
def test_a_taste_learnt_in_one_scope_thins_another_queue_until_it_is_rolled_back(decided):
    before, others = merges(decided), decided.queue.count() - len(merges(decided))
    report = decided.tuning.tune(passes)
    assert (report.outcome, report.id) == ("adopted", "t1")
    decided.dream()
    assert len(merges(decided)) < 0.7 * len(before)
    assert 0.7 * others < decided.queue.count() - len(merges(decided)) < 1.15 * others

    again = decided.tuning.tune(passes)
    assert (again.outcome, again.new_decisions) == ("too_few", 0)
    assert decided.tuning.rollback().id == "t1"
    decided.dream()
    assert merges(decided) >= before


@pytest.mark.slow
def test_a_dry_run_tries_the_same_private_file_and_keeps_nothing(decided, home):
    tried = []
    report = decided.tuning.tune(lambda path: tried.append(json.loads(path.read_text())) or (), dry_run=True)
    assert (report.outcome, decided.tuning.history()) == ("would_adopt", [])
    decided.tuning.tune(passes)
    (file,) = (home / "tunings").iterdir()
    assert json.loads(file.read_text()) | {"at": None} == tried[0] | {"at": None}
    assert set(tried[0]) == {"format", "at", "decisions", "last_change", "bias", "weights"}
    assert not (file.stat().st_mode | file.parent.stat().st_mode) & 0o077


def test_what_fails_replay_is_not_adopted(decided):
    report = decided.tuning.tune(lambda _: ["update: recall fell"])
    assert (report.outcome, report.failures) == ("fails_replay", ("update: recall fell",))
    assert decided.tuning.history() == []


@pytest.mark.slow
def test_what_fails_replay_is_tried_at_half_strength(decided, monkeypatch):
    # Half of this taste spares too few mistakes to be worth adopting. The margin is not the subject here.
    for margin in ("_LEAST_SPARED", "_LEAST_SHARE"):
        monkeypatch.setattr(f"librarian.dream.tuning.trials.{margin}", 0)
    tried = []

    def replay(path):
        tried.append(json.loads(path.read_text())["bias"])
        return ["update: recall fell"] if len(tried) == 1 else []

    report = decided.tuning.tune(replay)
    assert (report.outcome, report.failures, tried[1]) == ("adopted", (), tried[0] / 2)


@pytest.mark.slow
def test_decisions_without_a_pattern_teach_nothing(decided):
    decided.history.rollback_each([c.id for c in decided.history.log(limit=None) if c.proposal])
    queue = decided.queue.needing_no_pick(sorted(decided.queue.ids(), key=lambda id: id[::-1]))[:60]
    decided.queue.reject_each(queue[::6])
    decided.queue.accept_each(queue)
    report = decided.tuning.tune(lambda _: pytest.fail("replay is not worth its time here"))
    assert (report.outcome, decided.tuning.history()) == ("no_better", [])


@pytest.mark.slow
def test_a_tuning_in_force_has_to_be_beaten_too(decided, home):
    write(home)
    report = decided.tuning.tune(passes)
    assert report.against_current.mistakes_before > report.against_current.mistakes_after
    assert [(past.id, past.state) for past in decided.tuning.history()] == [
        ("t2", "in_force"),
        ("t1", "replaced"),
    ]

    newest = home / "tunings/t2.json"
    newest.write_text(json.dumps(json.loads(newest.read_text()) | {"last_change": 0}))
    report = decided.tuning.tune(passes)
    assert (report.outcome, report.against_untuned.better) == ("no_better", True)


def test_too_few_decisions_is_no_failure(cli):
    assert (cli("tune").code, "too few" in cli("tune").out) == (0, True)
    assert cli("tune", "--json").json["outcome"] == "too_few"
    assert cli("tune", "--history", "--json").json == []
    assert (cli("tune", "--rollback").code, cli("tune", "--rollback", "--dry-run").code) == (1, 2)


@pytest.mark.parametrize("damage", ["", "[]", '{"format": 1}', {"bias": float("nan")}, {"weights": [1]}])
def test_a_damaged_tuning_is_named_and_can_be_rolled_back(cli, home, damage):
    write(home)
    write(home, "t2.json", **damage if isinstance(damage, dict) else {})
    if isinstance(damage, str):
        (home / "tunings/t2.json").write_text(damage)
    failed = cli("dream")
    assert (failed.code, "t2.json" in failed.err, "tune --rollback" in failed.err) == (1, True, True)
    assert "damaged" in cli("tune", "--history").out
    assert "with t1" in cli("tune", "--rollback").out
    assert cli("dream").code == 0


def test_a_tuning_for_a_signal_that_is_gone_is_ignored_with_a_warning(library, say, home):
    write(home, weights={"moon_phase": 1.0})
    say("The API listens on port 8080.", "The API listens on port 9090.")
    report = library.dream()
    assert (report.state, len(report.proposed)) == ("done", 1)
    assert "moon_phase" in report.warnings[0]


@pytest.mark.slow
def test_replay_runs_with_the_tuning(tmp_path):
    write(tmp_path)
    write(tmp_path, "t2.json", bias=0)
    models = ModelSettings(nli="off")
    assert any("recall" in failure for failure in replay_tuned(models, tmp_path / "tunings/t1.json"))
    assert replay_tuned(models, tmp_path / "tunings/t2.json") == []
