"""The text that makes systemd, cron or launchd keep a home's nights."""

import os
import plistlib
import re
from enum import StrEnum
from pathlib import Path
from urllib.parse import unquote

from librarian.agent_files.table import HOME_VARIABLES
from librarian.daemon.child import librarian_command
from librarian.domain.errors import BadInput
from librarian.text.strings import digest, one_line

# Without these, a night would download the models again, and not know a moved agent's home for one.
_CARRIED = ("HF_HOME", "HF_HUB_CACHE", "XDG_CACHE_HOME", *HOME_VARIABLES)
_DATABASE_URL = "LIBRARIAN_DATABASE_URL"
_PASSWORD = re.compile(r"://[^/@]*:.*@|password=")
_PLAIN = re.compile(r"[\w/.+-]+", re.ASCII)
_UNWRITABLE = re.compile("[\x00-\x1f\x7f\ud800-\udfff]")
_CRON_LINE_BYTES = 990  # Vixie cron's limit for a command is 1,000
_RESTART_SECONDS = 60


class ScheduleKind(StrEnum):
    SYSTEMD = "systemd"
    CRON = "cron"
    LAUNCHD = "launchd"


def unit_name(home: Path) -> str:
    """Each home has a name of its own, so several can be scheduled side by side."""
    return f"dreaming-librarian-{digest(str(home.resolve()))[:8]}"


def schedule_text(kind: str, home: Path) -> str:
    """A systemd user service, a crontab line or a launchd agent."""
    environment = {"LIBRARIAN_HOME": str(home.resolve())}
    for name in filter(os.environ.get, _CARRIED):
        environment[name] = str(Path(os.environ[name]).expanduser().absolute())
    if url := os.environ.get(_DATABASE_URL):
        environment |= _database(url, home)
    for value in (*environment.values(), *librarian_command()):
        if _UNWRITABLE.search(value):
            raise BadInput(
                f"the path '{one_line(value)}' holds a character that no service file can",
                hint="rename the folder, or run `librarian daemon` yourself",
            )
    write = {ScheduleKind.SYSTEMD: _service, ScheduleKind.CRON: _cron_line, ScheduleKind.LAUNCHD: _agent}
    return write[ScheduleKind(kind)](unit_name(home), environment)


def _database(url: str, home: Path) -> dict[str, str]:
    """Without the URL, the nights would go to another store. But others can read a service's variables."""
    if not _PASSWORD.search(unquote(url)):
        return {_DATABASE_URL: url}
    raise BadInput(
        f"{_DATABASE_URL} holds a password, which does not belong in a service file",
        hint=f"unset it and put database_url in {home / 'config.toml'}, or move the password to ~/.pgpass",
    )


def _service(name: str, environment: dict[str, str]) -> str:
    command = librarian_command("daemon")
    if not _PLAIN.fullmatch(command[0]):  # systemd refuses some characters in a program's own path
        command = ["/bin/sh", "-c", 'exec "$0" "$@"', *command]
    lines = [
        f"# ~/.config/systemd/user/{name}.service",
        "[Unit]",
        "Description=The dreaming librarian's nightly pass",
        "",
        "[Service]",
        *(f"Environment={_systemd_word(f'{key}={value}')}" for key, value in environment.items()),
        "ExecStart=" + " ".join(_systemd_word(word.replace("$", "$$")) for word in command),
        "Restart=on-failure",
        f"RestartSec={_RESTART_SECONDS}",
        "KillMode=mixed",  # the daemon stops a running dream itself
        "Nice=10",
        "UMask=0077",
        "",
        "[Install]",
        "WantedBy=default.target",
    ]
    return "\n".join(lines) + "\n"


def _systemd_word(word: str) -> str:
    if _PLAIN.fullmatch(word):
        return word
    return '"' + word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%") + '"'


def _cron_line(name: str, environment: dict[str, str]) -> str:
    words = [f"{key}={_cron_word(value)}" for key, value in environment.items()]
    words += map(_cron_word, librarian_command("dream", "--if-due"))
    line = f"*/15 * * * * {' '.join(words)} >/dev/null # {name}\n"
    if len(line.encode()) > _CRON_LINE_BYTES:
        raise BadInput("the paths are too long for a crontab line", hint="librarian schedule systemd")
    return line


def _cron_word(word: str) -> str:
    """Cron reads `%` and `\\` before the shell does, and crons differ on two backslashes in a row."""
    if _PLAIN.fullmatch(word):
        return word
    escapes: dict[str, str | int | None] = {"'": "'\"'\"'", "\\": "\\''", "%": "'\\%'"}
    return "'" + word.translate(str.maketrans(escapes)) + "'"


def _agent(name: str, environment: dict[str, str]) -> str:
    agent = {
        "Label": name,
        "ProgramArguments": librarian_command("daemon"),
        "EnvironmentVariables": environment,
        "RunAtLoad": True,
        "KeepAlive": {"SuccessfulExit": False},
        "ThrottleInterval": _RESTART_SECONDS,
        "ProcessType": "Background",
        "Umask": 0o077,
    }
    return plistlib.dumps(agent, sort_keys=False).decode()
