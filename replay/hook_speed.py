"""Times the hooks against what they cannot avoid: `python -m replay.hook_speed [MEMORIES]`."""

import argparse
import json
import shlex
import sys
from itertools import islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from librarian.domain.times import system_clock
from librarian.library import Settings
from replay.bench.children import timed
from replay.bench.synthetic import synthetic_records
from replay.scratch import scratch_library

_ROUNDS = 15
_PROMPT = "why does the billing worker retry failed jobs?"
_TOOL_CALL = {
    "tool_name": "Bash",
    "tool_input": {"command": "make test"},
    "tool_response": {"stdout": "." * 4000},
}
_EMBED = (
    "from librarian.nlp.embedder import DEFAULT_EMBEDDER, load_embedder;"
    f"load_embedder(DEFAULT_EMBEDDER).embed({_PROMPT!r});"
    "import os; os._exit(0)"  # a hook skips the interpreter's shutdown, so this does too
)
# What each is compared with, and the ratio that it must stay under.
_TARGETS = {"PostToolUse": ("python -c pass", 3.0), "UserPromptSubmit": ("embedding one query", 1.5)}


def measure(memories: int) -> dict[str, tuple[float, float]]:
    """Medians of rounds in which the commands take turns, so that all meet the same load."""
    hook = [str(Path(sys.executable).with_name("librarian")), "hook"]
    commands = {
        "python -c pass": [sys.executable, "-c", "pass"],
        "embedding one query": [sys.executable, "-c", _EMBED],
    }
    commands |= {event: [*hook, event] for event in ("PostToolUse", "SessionStart", "UserPromptSubmit")}
    times: dict[str, list[tuple[float, float]]] = {name: [] for name in commands}
    with scratch_library(Settings.defaults(), system_clock) as library, TemporaryDirectory() as folder:
        (project := Path(folder, "monorepo")).mkdir()
        library.import_records(islice(synthetic_records(), memories), source="synthetic")
        library.recall(_PROMPT, scope=library.scope_of(project), use=False)  # embeds, as a dream would have
        # No deadline may cut a hook short and flatter it.
        variables = {"LIBRARIAN_HOME": str(library.home), "LIBRARIAN_HOOKS__SECONDS": "60"}
        for round in range(_ROUNDS):
            for name, command in commands.items():
                payload = {"session_id": f"{name}{round}", "cwd": str(project), "prompt": _PROMPT}
                done = timed(command, variables, given=json.dumps(payload | _TOOL_CALL))
                is_mute = name in ("SessionStart", "UserPromptSubmit") and not done.output
                if done.code or is_mute or (library.home / "hooks.log").exists():
                    sys.exit(f"{shlex.join(command)} failed, so its time would mean nothing")
                times[name].append((done.seconds, done.cpu_seconds))
    return {name: (median(w for w, _ in runs), median(c for _, c in runs)) for name, runs in times.items()}


def main(memories: int) -> bool:
    times, met = measure(memories), True
    for name, (wall, cpu) in times.items():
        line = f"{name:20} {wall * 1000:5.0f} ms, {cpu * 1000:5.0f} ms of CPU"
        if name in _TARGETS:
            baseline, most = _TARGETS[name]
            ratio, cpu_ratio = wall / times[baseline][0], cpu / times[baseline][1]
            line += f"   {ratio:.2f} times {baseline} ({cpu_ratio:.2f} in CPU); the target is under {most}"
            met &= ratio < most
        print(line)
    return met


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("memories", type=int, nargs="?", default=10_000)
    sys.exit(not main(parser.parse_args().memories))
