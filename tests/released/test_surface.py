"""A program written against the release keeps working."""

import runpy
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

HERE = Path(__file__).parent
RELEASED = (HERE / "surface.txt").read_text().splitlines()
IMPORTS = [fact for fact in RELEASED if fact.startswith("import ")]


def test_every_released_name_signature_flag_field_and_route_is_still_there(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    today = runpy.run_path(str(HERE / "surface.py"))["facts"]()
    assert sorted(set(RELEASED) - set(IMPORTS) - today) == []


def test_every_released_name_is_still_in_its_module():
    places = [fact.removeprefix("import ").split(":") for fact in IMPORTS]
    assert len(places) > 60
    assert [(module, name) for module, name in places if not hasattr(import_module(module), name)] == []


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["benchmark", "hook_speed", "recall_benchmark", "stale_lines", "staleness", "tuning_gain"]
)
def test_every_released_script_still_starts(name):
    done = subprocess.run([sys.executable, "-m", f"replay.{name}", "--help"], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "") and done.stdout.lower().startswith("usage")
