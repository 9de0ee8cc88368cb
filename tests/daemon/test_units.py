import os
import plistlib
import re
import shutil
import subprocess
import sys

import pytest

from librarian.daemon.units import ScheduleKind, schedule_text
from librarian.domain.errors import BadInput

SYSTEMD_ANALYZE = shutil.which("systemd-analyze")
AWKWARD = ["plain", "two words", "100% %h", "$HOME ${x} `id`", 'it\'s "so"', "a\\b\\\\%\\", "#;&<é>*"]


@pytest.fixture(params=AWKWARD)
def awkward(request, tmp_path, monkeypatch):
    """A home, and an interpreter that prints how it was run, both under an awkward name."""
    folder = tmp_path.resolve() / request.param
    folder.mkdir()
    python = folder / "python"
    python.write_text('#!/bin/sh\nprintf "%s\\n" "$LIBRARIAN_HOME" "$@" >&2\n')
    python.chmod(0o700)
    monkeypatch.setattr(sys, "executable", str(python))
    return folder


def unescaped(text):
    """systemd's dump quotes a word as a shell would."""
    return re.sub(r"\\(.)", r"\1", text)


@pytest.mark.skipif(not SYSTEMD_ANALYZE, reason="needs systemd-analyze")
def test_systemd_accepts_the_unit_and_reads_the_paths_as_they_are(awkward, tmp_path):
    unit = tmp_path / "librarian.service"
    unit.write_text(schedule_text("systemd", awkward))
    command = [SYSTEMD_ANALYZE, "--user", "--man=no", "verify", str(unit)]
    quiet = subprocess.run(command, capture_output=True, text=True)
    assert quiet.returncode == 0
    assert unit.name not in quiet.stderr

    debug = {**os.environ, "SYSTEMD_LOG_LEVEL": "debug"}
    dump = subprocess.run(command, capture_output=True, text=True, env=debug).stdout
    assert f"Environment: LIBRARIAN_HOME={awkward}\n" in dump
    [line] = re.findall("Command Line: (.*)", dump)
    line = unescaped(line)
    assert "$" not in line.replace("$$", "")  # a single one would be expanded at the start
    assert sys.executable in line.replace("$$", "$")
    assert line.endswith(" -P -m librarian daemon")


def test_the_cron_line_runs_the_pass_for_that_home(awkward):
    line = schedule_text("cron", awkward)
    assert line.count("\n") == 1
    command = line.removeprefix("*/15 * * * * ")
    # As in crontab(5): a bare % ends the command, and the backslash of \% is taken off.
    assert "%" not in re.sub(r"\\.", "", command)
    command = re.sub(r"\\.", lambda pair: "%" if pair[0] == r"\%" else pair[0], command)
    ran = subprocess.run(["/bin/sh", "-c", command], capture_output=True, text=True, check=True)
    assert ran.stderr.splitlines() == [str(awkward), "-P", "-m", "librarian", "dream", "--if-due"]


def test_the_launchd_agent_holds_the_paths_as_they_are(awkward):
    agent = plistlib.loads(schedule_text("launchd", awkward).encode())
    assert agent["ProgramArguments"] == [sys.executable, "-P", "-m", "librarian", "daemon"]
    assert agent["EnvironmentVariables"]["LIBRARIAN_HOME"] == str(awkward)


@pytest.mark.parametrize("kind", ScheduleKind)
@pytest.mark.parametrize("name", ["a\nExecStartPre=b", "a\rb", "a\udcffb"], ids=ascii)
def test_a_path_that_no_service_file_can_hold_is_refused(kind, name, tmp_path):
    with pytest.raises(BadInput, match="holds a character that no service file can"):
        schedule_text(kind, tmp_path / name)


def test_a_line_that_cron_would_cut_short_is_refused(tmp_path):
    with pytest.raises(BadInput, match="too long for a crontab line"):
        schedule_text("cron", tmp_path.joinpath(*["x" * 200] * 5))


@pytest.mark.parametrize("kind", ScheduleKind)
def test_the_model_cache_is_carried_and_a_pinned_clock_is_not(kind, home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HF_HOME", "models")
    monkeypatch.setenv("LIBRARIAN_NOW", "2026-01-01")
    text = schedule_text(kind, home)
    assert str(tmp_path.resolve() / "models") in text
    assert "LIBRARIAN_NOW" not in text
