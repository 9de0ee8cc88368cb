"""A desktop notification after a scheduled dream that has news or has failed. It never fails the night."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from librarian.domain.change import DreamReport, DreamState
from librarian.domain.errors import BadInput
from librarian.domain.times import system_clock
from librarian.plain_settings import read_section
from librarian.services.night import news

_TITLE = "The dreaming librarian"
_PATIENCE_SECONDS = 5
_DESKTOP_VARIABLES = ("DBUS_SESSION_BUS_ADDRESS", "WAYLAND_DISPLAY", "DISPLAY")
# The words are arguments, and never part of the script.
_APPLESCRIPT = "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run"


def announce(home: Path, report: DreamReport) -> None:
    news.clear_failure(home)  # the store now shows how this night went
    if report.state is not DreamState.DONE:
        _show(home, news.FAILURE)
    elif words := news.summary(waiting=len(report.proposed), applied=len(report.applied)):
        _show(home, words)


def announce_failure(home: Path) -> None:
    with suppress(BadInput):
        news.note_failure(home, system_clock())
    _show(home, news.FAILURE)


@contextmanager
def failure_announced(home: Path) -> Iterator[None]:
    try:
        yield
    except Exception:
        announce_failure(home)
        raise


def _show(home: Path, words: str) -> None:
    with suppress(OSError, ValueError, BadInput, subprocess.SubprocessError):
        if not read_section(str(home), "notify")[news.DESKTOP]:
            return
        environment = dict(os.environ)
        if sys.platform == "darwin":
            command = ["osascript", "-e", _APPLESCRIPT, _TITLE, words]
        else:
            command = ["notify-send", "--app-name", _TITLE, "--", _TITLE, words]
            if not any(map(environment.get, _DESKTOP_VARIABLES)):  # cron passes on none of them
                bus = Path(environment.get("XDG_RUNTIME_DIR") or f"/run/user/{os.getuid()}", "bus")
                if not bus.exists():
                    return
                environment["DBUS_SESSION_BUS_ADDRESS"] = f"unix:path={bus}"
        if news.take_turn(home, news.DESKTOP, system_clock()):
            subprocess.run(
                command, env=environment, input=b"", capture_output=True, timeout=_PATIENCE_SECONDS
            )
