"""Installing and removing a home's schedule, for this user alone."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from librarian.daemon.units import ScheduleKind, schedule_text, unit_name
from librarian.domain.errors import Refused
from librarian.text.strings import one_line

_TIMEOUT_SECONDS = 60
_NO_CRONTAB = re.compile(rb"no crontab|can't open '[^']*': No such file")  # the second is BusyBox's
_HINT = "try another kind (`librarian schedule --help`), or run `librarian daemon` yourself"


def default_schedule() -> ScheduleKind:
    """The kind that this machine runs."""
    if sys.platform == "darwin":
        return ScheduleKind.LAUNCHD
    runtime = os.environ.get("XDG_RUNTIME_DIR")
    has_user_manager = runtime and Path(runtime, "systemd").is_dir() and shutil.which("systemctl")
    return ScheduleKind.SYSTEMD if has_user_manager else ScheduleKind.CRON


def installed_schedules(home: Path) -> list[str]:
    """The kinds that are installed for this home."""
    found: list[ScheduleKind] = [
        kind for kind in ScheduleKind if kind != ScheduleKind.CRON and os.path.lexists(_file(kind, home))
    ]
    with suppress(Refused):
        if any(_is_ours(line, home) and not line.lstrip().startswith(b"#") for line in _crontab()):
            found.append(ScheduleKind.CRON)
    return [kind.value for kind in found]


def install_schedule(kind: str, home: Path) -> str:
    """Install and start it, in place of an earlier one of its kind. Says where it went."""
    kind, text = ScheduleKind(kind), schedule_text(kind, home).encode()
    if kind == ScheduleKind.CRON:
        _replace_cron_line(home, text)
        return "your crontab"
    file = _file(kind, home)
    try:
        earlier = file.read_bytes() if file.exists() else None
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch(0o600)
        file.write_bytes(text)
        try:
            _start(kind, file, changed=earlier != text)
        except Refused:
            # A file that nothing runs would pass for a schedule.
            if earlier is None:
                file.unlink()
            else:
                file.write_bytes(earlier)
            raise
    except OSError as error:
        raise Refused(f"{file} cannot be written: {error.strerror}", hint=_HINT) from None
    return str(file)


def remove_schedule(kind: str, home: Path) -> bool:
    """Stop and remove it. False if there was none."""
    kind = ScheduleKind(kind)
    if kind == ScheduleKind.CRON:
        return shutil.which("crontab") is not None and _replace_cron_line(home, b"")
    file = _file(kind, home)
    if not os.path.lexists(file):
        return False
    if kind == ScheduleKind.SYSTEMD:
        _run("systemctl", "--user", "disable", "--now", file.name)
    else:
        _unload(file)
    try:
        file.unlink(missing_ok=True)
    except OSError as error:
        raise Refused(f"{file} cannot be removed: {error.strerror}") from None
    if kind == ScheduleKind.SYSTEMD:
        _run("systemctl", "--user", "daemon-reload")
    return True


def _file(kind: ScheduleKind, home: Path) -> Path:
    if kind == ScheduleKind.LAUNCHD:
        return Path.home() / "Library" / "LaunchAgents" / f"{unit_name(home)}.plist"
    config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    return config / "systemd" / "user" / f"{unit_name(home)}.service"


def _start(kind: ScheduleKind, file: Path, *, changed: bool) -> None:
    if kind == ScheduleKind.SYSTEMD:
        _run("systemctl", "--user", "daemon-reload")
        _run("systemctl", "--user", "enable", file.name)
        _run("systemctl", "--user", "restart" if changed else "start", file.name)
    else:
        _unload(file)
        _run("launchctl", "bootstrap", f"gui/{os.getuid()}", str(file))


def _unload(file: Path) -> None:
    with suppress(Refused):  # it fails when the agent is not loaded
        _run("launchctl", "bootout", f"gui/{os.getuid()}", str(file))


def _crontab() -> list[bytes]:
    """The user's lines. Any failure but "there is none" is raised: writing after it would erase them."""
    listed = _run("crontab", "-l", harmless=_NO_CRONTAB)
    return [line + b"\n" for line in listed.removesuffix(b"\n").split(b"\n")] if listed else []


def _is_ours(line: bytes, home: Path) -> bool:
    return line.rstrip().endswith(f"# {unit_name(home)}".encode())


def _replace_cron_line(home: Path, ours: bytes) -> bool:
    lines = _crontab()
    if b"".join(line for line in lines if _is_ours(line, home)) == ours:
        return False
    _run("crontab", "-", stdin=b"".join(line for line in lines if not _is_ours(line, home)) + ours)
    return True


def _run(*command: str, stdin: bytes = b"", harmless: re.Pattern[bytes] | None = None) -> bytes:
    shown = " ".join(command)
    try:
        done = subprocess.run(
            command,
            input=stdin,
            capture_output=True,
            timeout=_TIMEOUT_SECONDS,
            env={**os.environ, "LC_ALL": "C"},
        )
    except FileNotFoundError:
        raise Refused(f"this machine has no `{command[0]}`", hint=_HINT) from None
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Refused(f"`{shown}` could not be run: {error}", hint=_HINT) from None
    if done.returncode and not (harmless and harmless.search(done.stderr)):
        why = one_line(done.stderr.decode(errors="replace"), 300) or f"it exited with {done.returncode}"
        raise Refused(f"`{shown}` failed: {why}", hint=_HINT)
    return done.stdout
