"""`python -m replay.benchmark`: what a night costs, and whether the stated ratios hold.

Ratios are of CPU time within one run, so a busy machine moves them little.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from statistics import median

from librarian.domain.errors import LibrarianError
from librarian.domain.times import system_clock
from librarian.library import Record, Settings
from librarian.nlp.embedder import load_embedder
from replay.scratch import defaults_with, scratch_library, whole_dream
from replay.stopwatch import Timing, time_dream
from replay.synthetic import synthetic_records

_NEW_IN_A_DAY = 50
_LARGE = 10_000  # under this, loading the embedder alone is much of a night
_HISTORY = 400  # a long-lived CLAUDE.md, over its whole life
_REPEATS = 5


@dataclass(frozen=True)
class Check:
    what: str
    value: float
    under: float | None  # None: there is no target at this size

    @property
    def missed(self) -> bool:
        return self.under is not None and self.value >= self.under


def nights(size: int, nli: str) -> Iterator[Check]:
    """A first night, one after a day's new memories, and one with nothing new. Then `status`."""
    records = synthetic_records()
    with scratch_library(defaults_with(nli=nli), system_clock) as library:
        started = time.process_time()
        library.import_records(islice(records, size), source="first")
        print(f"\n{size:,} memories, NLI {nli}: import {time.process_time() - started:.2f} s of CPU")
        first = _night("first night", library.home, nli)
        library.import_records(islice(records, _NEW_IN_A_DAY), source="second")
        later = _night(f"{_NEW_IN_A_DAY} new", library.home, nli)
        quiet = _night("nothing new", library.home, nli)
        yield Check(
            f"{size:,}: a night with {_NEW_IN_A_DAY} new / the first",
            later.cpu_seconds / first.cpu_seconds,
            0.1 if size >= _LARGE else None,
        )
        yield Check(f"{size:,}: nights with nothing new that loaded a model", quiet.loaded_a_model, 1)
        yield Check(f"{size:,}: status / import sqlmodel, typer", _status_ratio(library.home), 2.5)


def judging(records: Sequence[Record]) -> Check:
    """A first dream without NLI against embedding the same texts. Loading and imports count in neither."""
    settings = defaults_with(nli="off")
    with scratch_library(settings, system_clock) as library:
        library.import_records(records[:_NEW_IN_A_DAY], source="warm-up")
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
    night = Timing(**json.loads(_python(home, "-m", "replay.stopwatch", str(home), nli)))
    print(
        f"  {name:12} {night.seconds:6.2f} s, {night.cpu_seconds:6.2f} s of CPU, {night.peak_mb:4.0f} MB;"
        f" {night.candidates:,} candidates, {night.nli_pairs:,} read by NLI, {night.queued:,} queued"
    )
    _print_stages(night)
    return night


def _print_stages(night: Timing) -> None:
    for stage, seconds in night.stages.items():
        print(f"      {seconds:6.2f}  {stage}", flush=True)


def _status_ratio(home: Path) -> float:
    def cpu_seconds(*arguments: str) -> float:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        _python(home, *arguments)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    return median(
        cpu_seconds("-m", "librarian", "status") / cpu_seconds("-c", "import sqlmodel, typer")
        for _ in range(_REPEATS)
    )


def _python(home: Path, *arguments: str) -> str:
    environment = {name: value for name, value in os.environ.items() if not name.startswith("LIBRARIAN_")}
    done = subprocess.run(
        [sys.executable, "-P", *arguments],
        env=environment | {"LIBRARIAN_HOME": str(home)},
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise LibrarianError(f"python {' '.join(arguments)} failed: {done.stderr.strip()}")
    return done.stdout


def _size(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive whole number")
    return int(text)


def main(arguments: Sequence[str] | None = None) -> int:
    """Gives 1 if a target is missed."""
    parser = argparse.ArgumentParser("python -m replay.benchmark", description=__doc__)
    parser.add_argument("--sizes", type=_size, nargs="+", default=[1_000, _LARGE], metavar="N")
    parser.add_argument("--nli", choices=("off", "on"), default="off", help="on: the shipped NLI setting")
    options = parser.parse_args(arguments)
    nli = Settings.defaults().models.nli if options.nli == "on" else "off"
    try:
        checks = [check for size in options.sizes for check in nights(size, nli)]
        checks.append(judging(list(islice(synthetic_records(), _HISTORY))))
    except LibrarianError as error:
        print(f"error: {error.message}", file=sys.stderr)
        return 1
    print()
    for check in checks:
        verdict = f"{'MISSED' if check.missed else 'met'}: under {check.under}" if check.under else ""
        print(f"{check.what:58} {check.value:6.3f}  {verdict}".rstrip())
    return int(any(check.missed for check in checks))


if __name__ == "__main__":
    sys.exit(main())
