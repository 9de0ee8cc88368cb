from itertools import islice

import pytest

from replay import benchmark
from replay.stopwatch import time_dream
from replay.synthetic import SHARES, synthetic_records


def test_synthetic_memories_are_repeatable_and_distinct_but_for_the_stated_copies():
    first, again = ([record.text for record in islice(synthetic_records(), 2000)] for _ in range(2))
    assert first == again
    assert 100 * (1 - len(set(first)) / 2000) == pytest.approx(SHARES["copy"], abs=1)


def test_a_dreams_time_is_split_by_stage(library):
    library.import_records(islice(synthetic_records(), 60), source="synthetic")
    timing = time_dream(library)
    assert {"embedding", "judging"} <= timing.stages.keys()
    assert sum(timing.stages.values()) == pytest.approx(timing.cpu_seconds, rel=0.1)  # it is sampled
    assert timing.loaded_a_model


def test_a_missed_target_exits_1(monkeypatch, capsys):
    monkeypatch.setattr(benchmark, "nights", lambda size, nli: [benchmark.Check("quick", 0.05, 0.1)])
    for ratio, code in ((1.4, 0), (1.6, 1)):
        monkeypatch.setattr(benchmark, "judging", lambda _, r=ratio: benchmark.Check("slow", r, 1.5))
        assert benchmark.main(["--sizes", "5"]) == code
        assert ("MISSED" in capsys.readouterr().out) == bool(code)


def test_a_size_must_be_positive(capsys):
    with pytest.raises(SystemExit, match="2"):
        benchmark.main(["--sizes", "0"])
    assert "positive" in capsys.readouterr().err


@pytest.mark.slow
def test_it_runs_whole_and_a_night_with_nothing_new_loads_no_model(capsys):
    benchmark.main(["--sizes", "100"])  # the ratios are for a quiet machine to judge
    lines = capsys.readouterr().out.splitlines()
    assert "met: under 1" in next(line for line in lines if "loaded a model" in line)
    assert any("its embedding" in line for line in lines)
