"""Runs a program as a user would, with none of this shell's librarian settings, and times it."""

import os
import resource
import subprocess
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple


class Timed(NamedTuple):
    seconds: float
    cpu_seconds: float  # its own children's included
    code: int
    output: str
    errors: str


def timed(
    command: Sequence[str], variables: Mapping[str, str], *, folder: Path | None = None, given: str = ""
) -> Timed:
    """Bytecode is cached, as it is in an install."""
    dropped = ("LIBRARIAN_", "PYTHONDONTWRITEBYTECODE")
    env = {name: value for name, value in os.environ.items() if not name.startswith(dropped)} | {**variables}
    started, before = time.perf_counter(), children_seconds()
    done = subprocess.run(command, cwd=folder, env=env, input=given, capture_output=True, errors="replace")
    seconds, cpu_seconds = time.perf_counter() - started, children_seconds() - before
    return Timed(seconds, cpu_seconds, done.returncode, done.stdout, done.stderr.strip())


def children_seconds() -> float:
    """The CPU time of the child processes that have ended."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
