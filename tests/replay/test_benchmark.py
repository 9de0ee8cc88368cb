from dataclasses import replace
from itertools import islice
from pkgutil import resolve_name

import pytest

from replay import benchmark
from replay.bench.stopwatch import _STAGES, Timing, time_dream
from replay.bench.synthetic import SHARES, synthetic_records
from replay.bench.targets import Check, Run, checks
from replay.benchmark import project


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


def timing(cpu_seconds, **parts):
    idle = {"seconds": 0, "stages": {}, "peak_mb": 100, "loaded_a_model": False}
    counts = dict.fromkeys(("embedded", "candidates", "nli_pairs", "queued"), 0)
    return Timing(**idle | counts | parts, cpu_seconds=cpu_seconds)


STAGES = {"embedding": 350, "the neighbour product": 30, "NLI": 20, "judging": 60, "indexing": 40}
FIRST = timing(500, stages=STAGES, embedded=97_000, nli_pairs=1_000)
GOOD = Run(
    size=100_000, texts=97_000, first=FIRST, few=timing(8), many=timing(9), quiet=timing(5), status_ratio=2
)


@pytest.mark.parametrize(
    ("worse", "missed"),
    [
        ({"first": replace(FIRST, cpu_seconds=521)}, "its floor"),
        ({"first": replace(FIRST, embedded=97_001)}, "beyond one of each"),
        ({"many": timing(9, peak_mb=1_950)}, "peak memory"),
        ({"few": timing(51)}, "50 new"),
        ({"many": timing(10.1)}, "100 new"),
        ({"quiet": timing(5, loaded_a_model=True)}, "loaded a model"),
        ({"status_ratio": 2.6}, "status"),
    ],
)
def test_each_target_can_be_missed_by_itself(worse, missed):
    (check,) = [check for check in checks(replace(GOOD, **worse)) if check.missed]
    assert missed in check.what


def test_a_projection_squares_the_product_caps_nli_and_leaves_the_writer_serial():
    projection = project(replace(FIRST, stages=STAGES | {"loading code and models": 8}), 10, nli_budget=2_000)
    assert projection.spread == {"embedding": 3500, "the neighbour product": 3000, "NLI": 40, "judging": 600}
    assert projection.seconds(10) == 8 + 400 + 714


def test_a_missed_target_exits_1(monkeypatch, capsys):
    monkeypatch.setattr(benchmark, "nights", lambda size, nli: GOOD)
    for ratio, code in ((1.4, 0), (1.6, 1)):
        monkeypatch.setattr(benchmark, "judging", lambda _, r=ratio: Check("slow", r, 1.5))
        assert benchmark.main(["--sizes", "5"]) == code
        assert ("MISSED" in capsys.readouterr().out) == bool(code)


def test_every_function_that_names_a_stage_exists():
    """Or its time would pass, unnoticed, to another stage."""
    for name in (name for names in _STAGES.values() for name in names if name.startswith("librarian")):
        assert resolve_name(name)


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
    assert any("PROJECTION" in line for line in lines)
