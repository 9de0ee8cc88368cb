"""`python -m replay.benchmark`: what a night costs, and whether the stated ratios hold.

Ratios are of CPU time within one run, so a busy machine moves them little.
"""

import argparse
import json
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from librarian.domain.errors import LibrarianError
from librarian.domain.times import system_clock
from librarian.library import Record, Settings
from librarian.nlp.embedder import load_embedder
from librarian.text.strings import counted
from replay.bench.check import positive
from replay.bench.children import Timed, timed
from replay.bench.generated import Size, generate
from replay.bench.stopwatch import (
    EMBEDDING,
    FLOOR,
    JUDGING,
    LOADING,
    NLI,
    PICKING,
    PRODUCT,
    Timing,
    time_dream,
)
from replay.bench.synthetic import PROJECTS, synthetic_records
from replay.bench.targets import FEW, LARGE, LARGEST, MANY, Check, Run, checks
from replay.scratch import defaults_with, scratch_library, whole_dream

_HISTORY = 400  # a long-lived CLAUDE.md, over its whole life
_REPEATS = 5
_MEMORIES_A_GUIDE = 3_000  # in each project; so about one memory in fifty is a line of a tracked file
_BUSY_NIGHTS = 3  # one is too short to time on a busy machine
# A thread that waits for work spins, which would count as the floor.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1")
_MILLION = 1_000_000
_WORKERS = (1, 4, 16, 64)
_QUADRATIC = (PRODUCT, PICKING)  # each memory is scored against its whole scope
_SPREAD = (EMBEDDING, *_QUADRATIC, JUDGING, NLI)  # what `dream --cluster` gives to its workers


@dataclass(frozen=True)
class Projection:
    """CPU seconds. Moving data and scheduling tasks are left out, so a real cluster is slower."""

    spread: dict[str, float]  # by stage
    serial: float  # on the writer's machine

    def seconds(self, workers: int) -> float:
        return self.serial + sum(self.spread.values()) / workers


def project(first: Timing, growth: float, nli_budget: int) -> Projection:
    """For a store `growth` times as large, whose scopes all grow alike."""
    factors = dict.fromkeys(_QUADRATIC, growth**2)
    factors |= {LOADING: 1, NLI: min(growth, nli_budget / max(first.nli_pairs, 1))}
    grown = {stage: seconds * factors.get(stage, growth) for stage, seconds in first.stages.items()}
    return Projection(
        spread={stage: seconds for stage, seconds in grown.items() if stage in _SPREAD},
        serial=sum(seconds for stage, seconds in grown.items() if stage not in _SPREAD),
    )


def nights(size: int, nli: str) -> Run:
    """A first night, some after a day's new memories, one with nothing new, and one after a code change."""
    records, days = synthetic_records(), count(1)
    with scratch_library(defaults_with(nli=nli), system_clock) as library, TemporaryDirectory() as folder:

        def night(new: int) -> Timing:
            library.import_records(islice(records, new), source=f"day {next(days)}")
            return _night(f"{new} new", library.home, nli)

        checkouts = [Path(folder, name) for name in PROJECTS]
        for checkout in checkouts:
            generate(checkout, Size(guides=max(size // _MEMORIES_A_GUIDE, 1)))
        stored, started = list(islice(records, size)), time.process_time()
        library.import_records(stored, source="first")
        lines = sum(file.memories for file in library.sources.track(checkouts).files)
        print(f"\n{size:,} memories and {lines:,} lines of files, NLI {nli}")
        print(f"  import {time.process_time() - started:.2f} s of CPU")
        first, few = _night("first night", library.home, nli), night(FEW)
        busy = sorted((night(MANY) for _ in range(_BUSY_NIGHTS)), key=lambda timing: timing.cpu_seconds)
        quiet = _night("nothing new", library.home, nli)
        (checkouts[0] / "shop" / "added.py").write_text("class Added: ...\n")
        _night("code changed", library.home, nli)
        return Run(
            size=size,
            texts=len({record.text for record in stored}) + lines,
            first=first,
            few=few,
            many=busy[_BUSY_NIGHTS // 2],
            quiet=quiet,
            status_ratio=_status_ratio(library.home),
        )


def judging(records: Sequence[Record]) -> Check:
    """A first dream without NLI against embedding the same texts. Loading and imports count in neither."""
    settings = defaults_with(nli="off")
    with scratch_library(settings, system_clock) as library:
        library.import_records(records[:FEW], source="warm-up")
        whole_dream(library)
    embedder, started = load_embedder(settings.models.embedder), time.process_time()
    for text in {record.text for record in records}:
        embedder.embed(text)
    embedding = time.process_time() - started
    with scratch_library(settings, system_clock) as library:
        library.import_records(records, source="history")
        dream = time_dream(library)
    print(f"\n{len(records):,} memories, NLI off: embedding {embedding:.2f} s")
    _print_stages(dream)
    ratio = dream.cpu_seconds / embedding
    return Check(f"{len(records):,}: a dream without NLI / its embedding", ratio, 1.5)


def _night(name: str, home: Path, nli: str) -> Timing:
    night = Timing(**json.loads(_python(home, "-m", "replay.bench.stopwatch", str(home), nli).output))
    print(
        f"  {name:12} {night.seconds:6.2f} s, {night.cpu_seconds:6.2f} s of CPU, {night.peak_mb:4.0f} MB;"
        f" {night.embedded:,} embedded, {night.candidates:,} candidates,"
        f" {night.nli_pairs:,} read by NLI, {night.queued:,} queued"
    )
    _print_stages(night)
    return night


def _print_stages(night: Timing) -> None:
    for stage, seconds in night.stages.items():
        print(f"      {seconds:6.2f}  {stage}{' (floor)' if stage in FLOOR else ''}", flush=True)


def _print_projection(run: Run) -> None:
    projection = project(run.first, _MILLION / run.size, Settings.defaults().models.nli_budget)
    nli = "on" if run.first.nli_pairs else "off"
    print(f"\nA PROJECTION, not a measurement: a first night at {_MILLION:,}, from {run.size:,}, NLI {nli}")
    for stage, seconds in projection.spread.items():
        print(f"    {seconds:8,.0f} s  {stage}, shared among the workers")
    print(f"    {projection.serial:8,.0f} s  all else, on the writer's machine")
    for workers in _WORKERS:
        print(f"    {projection.seconds(workers) / 60:6,.0f} min  on {counted(workers, 'worker')}")


def _status_ratio(home: Path) -> float:
    status, floor = ("-m", "librarian", "status"), ("-c", "import sqlmodel, typer")
    return median(
        _python(home, *status).cpu_seconds / _python(home, *floor).cpu_seconds for _ in range(_REPEATS)
    )


def _python(home: Path, *arguments: str) -> Timed:
    done = timed([sys.executable, "-P", *arguments], _ONE_THREAD | {"LIBRARIAN_HOME": str(home)})
    if done.code:
        raise LibrarianError(f"python {' '.join(arguments)} failed: {done.errors}")
    return done


def main(arguments: Sequence[str] | None = None) -> int:
    """Gives 1 if a target is missed."""
    parser = argparse.ArgumentParser("python -m replay.benchmark", description=__doc__)
    parser.add_argument("--sizes", type=positive, nargs="+", default=[1_000, LARGE, LARGEST], metavar="N")
    parser.add_argument("--nli", choices=("off", "on"), default="on", help="on: the shipped NLI setting")
    options = parser.parse_args(arguments)
    nli = Settings.defaults().models.nli if options.nli == "on" else "off"
    try:
        runs = [nights(size, nli) for size in options.sizes]
        results = [check for run in runs for check in checks(run)]
        results.append(judging(list(islice(synthetic_records(), _HISTORY))))
    except LibrarianError as error:
        print(f"error: {error.message}", file=sys.stderr)
        return 1
    _print_projection(max(runs, key=lambda run: run.size))
    print()
    for check in results:
        verdict = f"{'MISSED' if check.missed else 'met'}: under {check.under}" if check.under else ""
        print(f"{check.what:58} {check.value:7.4f}  {verdict}".rstrip())
    return int(any(check.missed for check in results))


if __name__ == "__main__":
    sys.exit(main())
