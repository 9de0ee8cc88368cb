"""`init`."""

import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from librarian.cli.daily.night import say_night, say_what_follows
from librarian.cli.machine.agents import Agent
from librarian.cli.machine.sources import describe_tracking
from librarian.cli.options import Json, Yes, open_library
from librarian.cli.output import print_json, progress_bar, say, warn
from librarian.daemon.presence import daemon_running
from librarian.daemon.schedules import default_schedule, install_schedule, installed_schedules
from librarian.domain.errors import LibrarianError
from librarian.text.strings import counted, one_line, visible

if TYPE_CHECKING:
    from librarian.library import DreamReport, FoundFile, Library, Skipped, TrackedFile

_FILES_NAMED = 3  # of one folder; more are counted
_STATES = {"new": "", "tracked": "  already tracked", "untracked": "  untracked by you, so left alone"}


def init(
    yes: Yes = False,
    no_schedule: Annotated[bool, typer.Option("--no-schedule", help="Install no schedule.")] = False,
    no_hooks: Annotated[bool, typer.Option("--no-hooks", help="Change no agent's settings.")] = False,
    no_dream: Annotated[bool, typer.Option("--no-dream", help="Leave the first dream for later.")] = False,
    as_json: Json = False,
) -> None:
    """Find this machine's agent memory and track it. It offers the hooks and a schedule, and dreams once."""
    library = open_library()
    found, skipped = library.find_on_machine()
    run = _Init(library, yes=yes, as_json=as_json)
    if not as_json:
        _say_found(found)
    files = run.track([file for file in found if file.state == "new"], skipped)
    is_tracking = bool(files) or any(file.state == "tracked" for file in found)
    hooks = run.connect_agents() if is_tracking and not no_hooks else []
    wants_nights = is_tracking and not no_schedule
    schedule = next(iter(installed_schedules(library.home)), None) if wants_nights else None
    kind, hour = default_schedule(), library.settings.dream.hour
    is_unscheduled = wants_nights and not schedule and not daemon_running(library.home)
    installs = is_unscheduled and run.agreed(f"Dream every night at {hour:02}:00, through {kind}?")
    # The dream comes before the schedule, whose daemon would start one at the same moment.
    night = run.dream() if files and not no_dream else None
    if installs:
        schedule = run.schedule(kind)

    for warning in run.warnings:
        warn(warning)
    if as_json:
        done = {"schedule": schedule, "hooks": hooks, "dream": night, "warnings": run.warnings}
        print_json({"found": found, "tracked": files} | done)
    elif run.could_not_ask:
        say("Nothing was changed. To go ahead: ", ("librarian init --yes", "cyan"))
    elif night:
        say()
        say_night(night)
        say_what_follows(library, night)
    elif is_tracking and not files and library.queue.count():
        say("Next: ", ("librarian review", "cyan"))
    elif is_tracking:
        say("Next: ", ("librarian dream", "cyan"), ", then ", ("librarian review", "cyan"))


class _Init:
    """The steps of `init`. One that fails is a warning, and the others still run."""

    def __init__(self, library: "Library", *, yes: bool, as_json: bool) -> None:
        self._library, self._yes, self._as_json = library, yes, as_json
        self.could_not_ask = False
        self.warnings: list[str] = []

    def agreed(self, question: str) -> bool:
        if self._yes:
            return True
        self.could_not_ask = self._as_json or not sys.stdin.isatty()
        return not self.could_not_ask and typer.confirm(visible(question), default=True, err=True)

    def _say(self, text: str) -> None:
        if not self._as_json:
            say(text)

    def track(self, new: Sequence["FoundFile"], skipped: Sequence["Skipped"]) -> Sequence["TrackedFile"]:
        files: Sequence[TrackedFile] = ()
        question = f"Track {counted(len(new), 'file')}? None is edited until you accept a proposal."
        if new and self.agreed(question):
            report = self._library.track_found(new)
            files, skipped = report.files, [*skipped, *report.skipped]
        if files:
            self._say(describe_tracking(files))
        self.warnings += [one_line(f"skipped {skip.where}: {skip.why}", 4000) for skip in skipped]
        return files

    def connect_agents(self) -> list[Agent]:
        """Those that have been used on this machine."""
        from librarian.agent_files.agent_settings import agent_folder
        from librarian.agents.setup import carry_out, plan_setup

        connected = []
        for agent in Agent:
            if not agent_folder(agent.reader).is_dir():
                continue
            try:
                edits = plan_setup(agent.reader, self._library.home, remove=False)
                paths = ", ".join(_short(str(edit.path)) for edit in edits)
                if edits and self.agreed(f"Give {agent} the hooks, MCP and the audit skill ({paths})?"):
                    carry_out(edits, self._library.now())
                    connected.append(agent)
                    trust = " Trust them once, in its /hooks." if agent is Agent.CODEX else ""
                    self._say(f"{agent} has the hooks from its next session.{trust}")
            except LibrarianError as error:
                self.warnings.append(f"{agent} has no hooks: {error.message}")
        return connected

    def dream(self) -> "DreamReport | None":
        try:
            with progress_bar() as progress:
                night = self._library.dream(progress=progress)
        except LibrarianError as error:
            self.warnings.append(f"the first dream failed: {error.message}")
            return None
        self.warnings += [each for each in night.warnings if f"skipped {each}" not in self.warnings]
        return night

    def schedule(self, kind: str) -> str | None:
        try:
            self._say(f"The nightly dream is installed in {install_schedule(kind, self._library.home)}.")
        except LibrarianError as error:
            way = error.hint or "see `librarian schedule --help`"
            self.warnings.append(f"no nightly dream is scheduled: {error.message}. To get one, {way}")
            return None
        return kind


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
                readers = f"  {', '.join(agents)}" if agents else ""
                say("  ", name, (readers, "dim"), (_STATES[state], "yellow"))
    say()


def _short(path: str) -> str:
    if Path(path).is_relative_to(Path.home()):
        path = str("~" / Path(path).relative_to(Path.home()))
    return one_line(path, 4000)
