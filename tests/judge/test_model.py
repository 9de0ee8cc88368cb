import json

import numpy as np
import pytest

from librarian.domain.errors import BadInput
from librarian.judge.forest import Forest
from librarian.judge.model import SHIPPED, load_judge

STUMP = {"signals": ["x", "y"], "bias": 0.5, "trees": [[[1], [2.0], [0.25, -1.0, 3.0]]]}


def random_signals(judge):
    rng = np.random.default_rng(0)
    signals = {name: rng.uniform(-1, 3, 50).astype(np.float32) for name in judge.among.signals}
    return signals | {"scope_size": np.full(50, 15, dtype=np.float32)}


def test_a_forest_follows_its_splits_and_credits_the_signal_that_it_asked():
    forest = Forest.from_json(STUMP)
    signals = {"x": np.float32([9, 9]), "y": np.float32([2, 2.5])}
    assert forest.log_odds(signals).tolist() == [-0.5, 3.5]
    assert {name: gain.tolist() for name, gain in forest.contributions(signals).items()} == {
        "x": [0, 0],
        "y": [-1.25, 2.75],
    }


def test_the_evidence_adds_up_to_the_odds():
    judge, _ = load_judge()
    signals = random_signals(judge)
    unexplained = judge.related(signals) - sum(judge.contributions(signals).values())
    assert np.ptp(unexplained) < 1e-6


def test_the_shipped_judge_survives_a_round_trip():
    assert load_judge()[0].dumps() == SHIPPED.read_text()


def test_a_tuning_moves_the_odds_and_the_edition(tmp_path):
    tuned = tmp_path / "tuned.json"
    shipped, edition = load_judge()
    assert load_judge(tuned=tuned)[1] == edition
    tuned.write_text(json.dumps({"bias": -1, "weights": {"cosine": 2}}))
    judge, other_edition = load_judge(tuned=tuned)
    signals = random_signals(judge)
    assert judge.related(signals) - shipped.related(signals) == pytest.approx(
        2 * signals["cosine"] - 1, abs=1e-5
    )
    assert other_edition != edition


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("not json", "Expecting value"),
        ("[]", "list indices"),
        ('{"format": 99}', "another release"),
        ('{"format": 1}', "it lacks 'screen'"),
        (SHIPPED.read_text().replace('"cosine"', '"sine"'), "no signal 'sine'"),
    ],
    ids=["text", "list", "newer", "empty", "unknown signal"],
)
def test_a_file_that_is_no_judge_is_refused_with_the_cause(tmp_path, content, cause):
    path = tmp_path / "judge.json"
    path.write_text(content)
    with pytest.raises(BadInput, match=cause) as refused:
        load_judge(path)
    assert str(path) in refused.value.message
