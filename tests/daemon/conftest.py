import os
import shlex
from pathlib import Path

import pytest

# Stand-ins for the system's programs, so that no test touches a real crontab or service.
CRONTAB = """
if [ -e "$SCRATCH/refuse" ]; then echo "you are not allowed to use this program" >&2; exit 1; fi
if [ "$1" = - ]; then exec /bin/cat > "$SCRATCH/crontab"; fi
if [ -e "$SCRATCH/crontab" ]; then exec /bin/cat "$SCRATCH/crontab"; fi
echo "no crontab for you" >&2; exit 1
"""
SERVICES = """
if [ -e "$SCRATCH/refuse" ]; then echo "Failed to connect to bus" >&2; exit 1; fi
echo "$@" >> "$SCRATCH/calls"
"""


@pytest.fixture(autouse=True)
def machine(tmp_path, monkeypatch):
    """A scratch account, whose PATH holds nothing but the stand-ins."""
    machine = tmp_path / "machine"
    (machine / "bin").mkdir(parents=True)
    for name, script in {"crontab": CRONTAB, "systemctl": SERVICES, "launchctl": SERVICES}.items():
        (machine / "bin" / name).write_text(f"#!/bin/sh\nSCRATCH={shlex.quote(str(machine))}{script}")
        (machine / "bin" / name).chmod(0o700)
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    monkeypatch.setenv("XDG_CACHE_HOME", str(cache))  # the models stay where they were downloaded
    monkeypatch.setenv("PATH", str(machine / "bin"))
    monkeypatch.setenv("HOME", str(machine))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(machine / ".config"))
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(machine))
    return machine
