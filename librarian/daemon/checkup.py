"""Whether anything will start tonight's dream."""

from pathlib import Path

from librarian.daemon.presence import daemon_running
from librarian.daemon.schedules import default_schedule, installed_schedules
from librarian.library import Check


def check_schedule(home: Path) -> Check:
    installed = installed_schedules(home)
    if daemon_running(home):
        return Check("schedule", "ok", "the daemon is running")
    if "cron" in installed:
        return Check("schedule", "ok", "cron asks every few minutes whether a dream is due")
    if installed:
        hint = f"librarian schedule {installed[0]} --install"
        return Check("schedule", "failed", f"a {installed[0]} service is installed, but is not running", hint)
    hint = f"librarian schedule {default_schedule()} --install"
    return Check("schedule", "note", "nothing starts a dream at night", hint)
