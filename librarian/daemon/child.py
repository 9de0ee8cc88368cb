"""A dream in a process of its own, so that its models leave memory when it ends."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import NamedTuple

from librarian.domain.errors import LibrarianError
from librarian.text.strings import counted

_LONGEST_SECONDS = 6 * 3600  # far past a first night on the largest store: the pass is stuck
_GRACE_SECONDS = 10  # launchd kills a job 20 seconds after asking it to stop
_POLL_SECONDS = 0.2
_MESSAGE_BYTES = 2000


class ChildExit(NamedTuple):
    succeeded: bool
    summary: str  # counts and ids, never a memory's text
    messages: str  # the end of what it wrote to stderr


def librarian_command(*arguments: str) -> list[str]:
    """`-P` keeps a folder named `librarian` in the working directory from being run instead."""
    return [sys.executable, "-P", "-m", "librarian", *arguments]


def dream_now(home: Path, stop: threading.Event) -> None:
    """Raises if the pass did not end well."""
    succeeded, summary, messages = run_dream(home, stop)
    if not succeeded:
        raise LibrarianError(f"the dream failed: {summary}. {messages}".strip())


def run_dream(home: Path, stop: threading.Event, *options: str) -> ChildExit:
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        child = subprocess.Popen(
            librarian_command("dream", *options, "--json"),
            env={**os.environ, "LIBRARIAN_HOME": str(home)},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=errors,
            process_group=0,  # Ctrl-C reaches the daemon alone, which then stops the child
        )
        deadline = time.monotonic() + _LONGEST_SECONDS
        while child.poll() is None:
            if stop.wait(_POLL_SECONDS) or time.monotonic() > deadline:
                _end(child)
        errors.seek(max(0, errors.seek(0, os.SEEK_END) - _MESSAGE_BYTES))
        messages = errors.read().decode(errors="replace").strip()
        output.seek(0)
        if child.returncode == 0:
            return ChildExit(True, _summary(output.read()), messages)
    if child.returncode < 0:
        return ChildExit(False, f"it was ended by a signal ({signal.strsignal(-child.returncode)})", messages)
    return ChildExit(False, f"it exited with {child.returncode}", messages)


def _end(child: subprocess.Popen[bytes]) -> None:
    child.terminate()
    try:
        child.wait(_GRACE_SECONDS)
    except subprocess.TimeoutExpired:
        child.kill()
        child.wait()


def _summary(output: bytes) -> str:
    report = json.loads(output)
    if not report or not report.get("id"):
        return "no dream was due after all"
    applied, proposed = len(report["applied"]), len(report["proposed"])
    return f"dream {report['id']} made {counted(applied, 'change')} and {counted(proposed, 'proposal')}"
