"""Measures the CPU that `librarian check` takes: against skillsaw's, and as a repository grows.

Run `python -m replay.bench.check --skillsaw PROGRAM REPOSITORY…`, or with `--growth`, or both.
"""

import argparse
import json
import shutil
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import median

from replay.bench.children import Timed, timed
from replay.bench.generated import Size, generate

CHECK = (sys.executable, "-P", "-m", "librarian", "check", ".", "--json")


class Stopwatch:
    def __init__(self, scratch: Path, rounds: int) -> None:
        self._rounds = rounds
        self._variables = {"LIBRARIAN_HOME": f"{scratch}/home", "PYTHONPYCACHEPREFIX": f"{scratch}/bytecode"}

    def findings(self, folder: Path) -> int:
        """Stops the benchmark if the check is incomplete: a failure can be very quick."""
        run = self._run(CHECK, folder)
        if run.errors:
            raise SystemExit(f"{folder}: {run.errors}")
        return len(json.loads(run.output))

    def seconds(self, commands: Sequence[Sequence[str]], folder: Path) -> list[float]:
        """For each command, the median of its user and system time, children included. They take turns."""
        rounds = [[self._run(each, folder).cpu_seconds for each in commands] for _ in range(1 + self._rounds)]
        return [median(times) for times in zip(*rounds[1:], strict=True)]  # the first warms the caches

    def _run(self, command: Sequence[str], folder: Path) -> Timed:
        run = timed(command, self._variables, folder=folder)
        if run.code not in (0, 1):  # both linters exit 1 for a finding
            raise SystemExit(f"{folder}: {command[0]} exited {run.code}: {run.errors}")
        return run


def compare(stopwatch: Stopwatch, repositories: Sequence[Path], skillsaw: str) -> None:
    print(f"{'CPU seconds':32}{'check':>10}{'skillsaw':>10}{'ratio':>8}")
    ours = theirs = 0.0
    for repository in repositories:
        stopwatch.findings(repository)
        check, lint = stopwatch.seconds([CHECK, (skillsaw, "lint", ".")], repository)
        print(f"{repository.name[:31]:32}{check:10.2f}{lint:10.2f}{check / lint:8.2f}", flush=True)
        ours, theirs = ours + check, theirs + lint
    print(f"{'all':32}{ours:10.2f}{theirs:10.2f}{ours / theirs:8.2f}")


def growth(stopwatch: Stopwatch, scratch: Path, base: Size) -> None:
    sizes: Mapping[str, Size] = {
        "base": base,
        "10 × source files": base._replace(files=10 * base.files),
        "10 × commits": base._replace(commits=10 * base.commits),
        "10 × agents' files": base._replace(guides=10 * base.guides),
    }
    print(f"{'Generated':22}{'files':>8}{'commits':>9}{'guides':>8}{'findings':>10}{'CPU s':>8}{'growth':>8}")
    times = []
    for number, (name, size) in enumerate(sizes.items()):
        planted = generate(folder := scratch / f"repository-{number}", size)
        if (found := stopwatch.findings(folder)) < planted:
            raise SystemExit(f"{name}: only {found} of the {planted} false lines were found")
        times += stopwatch.seconds([CHECK], folder)
        counts = f"{size.files:8,}{size.commits:9,}{size.guides:8,}{found:10,}"
        print(f"{name:22}{counts}{times[-1]:8.2f}{times[-1] / times[0]:8.1f}", flush=True)


def positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive whole number")
    return int(text)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m replay.bench.check", description=__doc__)
    parser.add_argument("repositories", nargs="*", type=Path, metavar="REPOSITORY")
    parser.add_argument("--skillsaw", default="skillsaw", metavar="PROGRAM")
    parser.add_argument("--growth", action="store_true", help="measure on generated repositories")
    parser.add_argument("--rounds", type=positive, default=3, help="timed runs of each program")
    for name, default in Size()._asdict().items():
        parser.add_argument(f"--{name}", type=positive, default=default, help="in the smallest generated one")
    given = parser.parse_args(arguments)
    skillsaw = shutil.which(given.skillsaw)
    if not (given.repositories or given.growth):
        parser.error("name some repositories, or add --growth")
    if given.repositories and not skillsaw:
        parser.error(f"there is no program '{given.skillsaw}'; `pip install skillsaw` gives one")
    if missing := [path for path in given.repositories if not path.is_dir()]:
        parser.error(f"there is no folder {missing[0]}")
    with tempfile.TemporaryDirectory() as scratch:
        stopwatch = Stopwatch(Path(scratch), given.rounds)
        if given.repositories and skillsaw:
            compare(stopwatch, given.repositories, str(Path(skillsaw).absolute()))
        if given.growth:
            growth(stopwatch, Path(scratch), Size(given.files, given.commits, given.guides))


if __name__ == "__main__":
    main()
