"""Edits an agent's own settings files, so that it calls the hooks and the MCP server, and adds a skill."""

import difflib
import json
import re
import tomllib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from itertools import count
from pathlib import Path

import tomlkit

from librarian.agent_files.agent_settings import agent_folder
from librarian.agent_files.edit import atomic
from librarian.agent_files.find import AUDIT_SKILL
from librarian.agents import entries, plugin
from librarian.agents.hooks.call import CLAUDE
from librarian.domain.errors import BadInput, Refused
from librarian.domain.files import FileDiff
from librarian.formats.charset import detect_encoding
from librarian.text.secrets import redact

Editor = Callable[[entries.Table], None]

_BOM = "\ufeff"
_BACKUP = ".librarian-backup-"


@dataclass(frozen=True)
class Edit:
    path: Path  # with links resolved
    before: bytes | None  # None: there is no file
    after: bytes | None
    is_ours: bool = False  # just as we wrote it, so it needs no backup
    note: str = ""  # what the person will have to do about it

    @property
    def diff(self) -> FileDiff:
        """Other servers' keys may stand on the lines nearby."""
        old, new = (_laid_out(data) for data in (self.before, self.after))
        lines = list(difflib.unified_diff(old, new, lineterm="", n=1))[2:]
        shown = tuple(redact(line) if "librarian" not in line.lower() else line for line in lines)
        return FileDiff(path=str(self.path), lines=shown, deleted=self.after is None)


def plan_setup(agent: str, home: Path, *, remove: bool) -> list[Edit]:
    """Writes nothing. Raises `BadInput` if either file cannot be understood."""
    folder, home = agent_folder(agent), home.absolute()
    hooks, servers = folder / "hooks.json", folder / "config.toml"
    if agent == CLAUDE:
        hooks, servers = Path(plugin.settings_path()), Path(plugin.servers_path())
    if remove:
        of_hooks = _plan(hooks, partial(entries.remove_hooks, keep_places=agent != CLAUDE), remove)
        of_servers = _plan(servers, partial(entries.remove_server, agent=agent), remove)
    else:
        of_hooks = _plan(hooks, partial(entries.add_hooks, agent=agent, home=home), remove)
        of_servers = _plan(servers, partial(entries.add_server, agent=agent, home=home), remove)
    if of_hooks and remove and agent != CLAUDE:
        of_hooks = _noting_lost_trust(of_hooks)
    return [edit for edit in (of_hooks, of_servers, _plan_skill(agent, home, remove)) if edit]


def _noting_lost_trust(edit: Edit) -> Edit:
    if not (events := entries.events_that_shift(json.loads(edit.before or b"{}"))):
        return edit
    note = f"your own {', '.join(events)} hooks move up, and Codex skips them until you trust them in /hooks"
    return replace(edit, note=note)


def _plan_skill(agent: str, home: Path, remove: bool) -> Edit | None:
    path = agent_folder(agent) / "skills" / AUDIT_SKILL / "SKILL.md"
    template = Path(__file__).with_name("audit_skill.md").read_text(encoding="utf-8")
    ours = template.replace("--by AGENT", f"--by {agent}").replace("COMMAND", entries.command(home)).encode()
    try:
        before = atomic.read(path := path.resolve())
    except (OSError, RuntimeError) as error:
        raise _unusable(path, error) from None
    after = None if remove else ours
    if not remove and agent == CLAUDE and plugin.is_enabled():  # which has the skill; an edited copy stays
        after = None if before == ours else before
    return None if before == after else Edit(path, before, after, is_ours=before == ours)


def _unusable(path: Path, error: Exception) -> BadInput:
    why = str(error.strerror).lower() if isinstance(error, OSError) else error
    return BadInput(f"{path} cannot be used: {why}. Nothing was changed.", hint="mend it, and run this again")


def _plan(path: Path, editor: Editor, remove: bool) -> Edit | None:
    try:
        target = path.resolve()
        before = atomic.read(target)
        if (codec := detect_encoding(before or b"").codec) != "utf-8":
            raise ValueError(f"it is saved as {codec.upper()}, and the agent reads UTF-8")
        text = (before or b"").decode()
        body = text.removeprefix(_BOM).replace("\r\n", "\n")
        edited = (_edit_toml if path.suffix == ".toml" else _edit_json)(body, editor)
        if edited == body:
            return None
        ending = "\r\n" if "\r\n" in text else "\n"
        mark = _BOM if text.startswith(_BOM) else ""
        after: bytes | None = (mark + edited.replace("\n", ending)).encode()
        if remove and (original := _original(target, edited)) is not None:
            after = original
        elif remove and edited.strip() in ("", "{}") and not path.is_symlink():
            after = None
    except (OSError, ValueError, RuntimeError, tomlkit.exceptions.TOMLKitError) as error:
        raise _unusable(path, error) from None
    return Edit(target, before, after)


def _edit_json(text: str, editor: Editor) -> str:
    settings = json.loads(text.strip() or "{}", object_pairs_hook=_without_repeats)
    if not isinstance(settings, dict):
        raise entries.Misshapen("it is not a JSON object")
    was = json.dumps(settings)
    editor(settings)
    if json.dumps(settings) == was:
        return text
    indent = re.search(r"\n([ \t]+)", text)
    written = json.dumps(settings, indent=indent[1] if indent else 2, ensure_ascii=False, allow_nan=False)
    ending = "\n" if text.endswith("\n") or not text else ""
    # JavaScript cuts strings in the middle of a character, and the halves can only be written as escapes.
    return written.encode(errors="backslashreplace").decode() + ending


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    if len(table := dict(pairs)) < len(pairs):
        raise entries.Misshapen("an object in it has the same name twice, and rewriting it would lose one")
    return table


def _edit_toml(text: str, editor: Editor) -> str:
    """What tomlkit writes is read back, and must be what the same edit gives on plain values."""
    expected = tomllib.loads(text)
    editor(expected)
    if expected == tomllib.loads(text):
        return text
    editor(document := tomlkit.parse(text))
    written = tomlkit.dumps(document)
    # tomlkit takes the comments after a table for that table's, and would remove them with it.
    kept = set(written.splitlines())
    lost = [line for line in text.splitlines() if line.lstrip().startswith("#") and line not in kept]
    written = "\n".join([written.rstrip("\n"), *lost]) + "\n"
    if tomllib.loads(written) != expected:
        raise entries.Misshapen("its MCP servers are written in a way that cannot be edited safely")
    return written


def _original(path: Path, edited: str) -> bytes | None:
    """The file as it was before set-up, to the byte, if nothing else has changed in it since."""

    def gist(text: str) -> object:
        if path.suffix == ".toml":
            return [line for line in text.splitlines() if line.strip()]
        settings = json.loads(text.strip() or "{}")
        return {
            name: value for name, value in settings.items() if value or name not in ("hooks", "mcpServers")
        }

    backups = [other for other in path.parent.iterdir() if other.name.startswith(path.name + _BACKUP)]
    for backup in sorted(backups, reverse=True):
        with suppress(OSError, ValueError, AttributeError):
            if gist((data := backup.read_bytes()).decode("utf-8-sig")) == gist(edited):
                return data
    return None


def _laid_out(data: bytes | None) -> list[str]:
    text = (data or b"").decode("utf-8-sig", "replace")
    with suppress(ValueError):
        text = json.dumps(json.loads(text), indent=2, ensure_ascii=False)
    return text.splitlines()


def carry_out(edits: Sequence[Edit], now: datetime) -> list[Path]:
    """Gives the backups. If it stops half way, running it again does the rest."""
    backups = []
    for edit in edits:
        try:
            edit.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if edit.before is not None and not edit.is_ours:
                stem = f"{edit.path}{_BACKUP}{now:%Y%m%dT%H%M%S}"
                backups.append(next(p for n in count(1) if not (p := Path(f"{stem}-{n}")).exists()))
                atomic.replace(backups[-1], None, edit.before, 0o600)
            atomic.replace(edit.path, edit.before, edit.after, 0o600)
        except (OSError, atomic.ChangedMeanwhile) as error:
            why = str(error.strerror).lower() if isinstance(error, OSError) else error
            raise Refused(f"{edit.path} was left as it is: {why}", hint="run this again") from None
        if edit.after is None and edit.path.parent.name == AUDIT_SKILL:
            with suppress(OSError):  # it holds something else too
                edit.path.parent.rmdir()
    return backups
