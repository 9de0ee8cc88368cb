"""`init`."""

import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from librarian.cli.options import FILES, Json, Yes, open_library
from librarian.cli.output import print_json, say, warn
from librarian.daemon import daemon_running, default_schedule, install_schedule, installed_schedules
from librarian.domain.errors import LibrarianError
from librarian.domain.text import counted, one_line

if TYPE_CHECKING:
    from librarian.library import FoundFile

_FILES_NAMED = 3  # of one folder; more are counted
_STATES = {"new": "", "tracked": "  already tracked", "untracked": "  untracked by you, so left alone"}


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel=FILES)(init)


def init(
    yes: Yes = False,
    no_schedule: Annotated[bool, typer.Option("--no-schedule", help="Install no schedule.")] = False,
    as_json: Json = False,
) -> None:
    """Find this machine's agent memory, and offer to track it and to dream every night."""
    library = open_library()
    found, skipped = library.find_on_machine()
    can_ask = sys.stdin.isatty() and not as_json

    def agreed(question: str) -> bool:
        return yes or (can_ask and typer.confirm(question, default=True, err=True))

    if not as_json:
        _say_found(found)
    new = [file for file in found if file.state == "new"]
    report = None
    if new and agreed(f"Track {counted(len(new), 'file')}? None is edited until you accept a proposal."):
        report = library.track_found(new)
        skipped += report.skipped
    files = report.files if report else ()
    if files and not as_json:
        memories = counted(sum(file.memories for file in files), "memory", "memories")
        say(f"Tracking {memories} in {counted(len(files), 'file')}. No file was changed.")

    warnings = [one_line(f"skipped {skip.where}: {skip.why}", 4000) for skip in skipped]
    tracking = bool(files) or any(file.state == "tracked" for file in found)
    wanted = tracking and not no_schedule
    schedule = next(iter(installed_schedules(library.home)), None) if wanted else None
    unscheduled = wanted and not schedule and not daemon_running(library.home)
    kind, hour = default_schedule(), library.settings.dream.hour
    if unscheduled and agreed(f"Dream every night at {hour:02}:00, through {kind}?"):
        try:
            where, schedule = install_schedule(kind, library.home), kind
            if not as_json:
                say(f"The nightly dream is installed in {where}.")
        except LibrarianError as error:
            way = error.hint or "see `librarian schedule --help`"
            warnings.append(f"no nightly dream is scheduled: {error.message}. To get one, {way}")

    for warning in warnings:
        warn(warning)
    if as_json:
        print_json({"found": found, "tracked": files, "schedule": schedule, "warnings": warnings})
    elif (new or unscheduled) and not (yes or can_ask):
        say("Nothing was changed. To go ahead: ", ("librarian init --yes", "cyan"))
    elif tracking:
        say("Next: ", ("librarian dream", "cyan"), ", then ", ("librarian review", "cyan"))


def _say_found(found: Sequence["FoundFile"]) -> None:
    if not found:
        say("No agent's memory was found. Run this in a project, or ", ("librarian track PATH", "cyan"))
    projects: dict[str, dict[tuple[Path, str], list[FoundFile]]] = defaultdict(lambda: defaultdict(list))
    for file in found:
        path = Path(file.path)
        folder = path.parents[1] if path.name == "SKILL.md" else path.parent  # each skill has one of its own
        projects[file.project or ""][folder, file.state].append(file)
    for project, folders in sorted(projects.items()):
        say((_short(project) if project else "Every project", "bold"))
        for (folder, state), files in folders.items():
            rows = [(_short(file.path), file.agents) for file in files]
            if len(files) > _FILES_NAMED:
                rows = [(f"{_short(str(folder))}/ ({len(files):,} files)", files[0].agents)]
            for name, agents in rows:
                say("  ", name, (f"  {', '.join(agents)}" * bool(agents), "dim"), (_STATES[state], "yellow"))
    say()


def _short(path: str) -> str:
    home = Path.home()
    return one_line(
        str("~" / Path(path).relative_to(home)) if Path(path).is_relative_to(home) else path, 4000
    )
