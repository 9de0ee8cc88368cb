"""The skills and commands that are installed for an agent."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, takewhile
from pathlib import Path

from librarian.agent_files.agent_settings import agent_folder
from librarian.agents.hooks.call import CLAUDE
from librarian.formats.markdown.front_matter import front_matter, front_matter_length
from librarian.recall.session import Skill

_MOST_FILES = 300
_HEAD_BYTES = 4096


def installed(agent: str, root: Path) -> list[Skill]:
    """A project's own hides a namesake."""
    found: dict[str, Skill] = {}
    for path in islice(_files(agent, root), _MOST_FILES):
        with suppress(OSError):
            if path.is_file() and (skill := _read(path)):
                found.setdefault(skill.name, skill)
    return list(found.values())


def _files(agent: str, root: Path) -> Iterator[Path]:
    shared = () if agent == CLAUDE else (root / ".agents", Path.home() / ".agents")
    commands = "commands" if agent == CLAUDE else "prompts"
    for folder in (root / f".{agent}", *shared, agent_folder(agent)):
        for pattern in ("skills/*/SKILL.md", f"{commands}/*.md", f"{commands}/*/*.md"):
            with suppress(OSError):
                yield from sorted(folder.glob(pattern))


def _read(path: Path) -> Skill | None:
    with path.open("rb") as stream:
        lines = stream.read(_HEAD_BYTES).decode("utf-8-sig", "replace").splitlines()
    values = front_matter(lines)
    description = values.get("description", "")
    if not description.strip(">|+-"):  # a block of YAML, or failing that the first line of the body
        at = next((at for at, line in enumerate(lines, 1) if line.startswith("description:")), len(lines))
        block = " ".join(line.strip() for line in takewhile(lambda line: line[:1] in " \t", lines[at:]))
        body = (line.strip("# \t") for line in lines[front_matter_length(lines) :])
        description = block.strip() or next(filter(None, body), "")
    if not description:
        return None
    if path.name == "SKILL.md":
        return Skill("skill", values.get("name") or path.parent.name, description)
    prefix = "/prompts:" if path.parent.name == "prompts" else "/"
    return Skill("command", prefix + path.stem, description)
