"""The files and blocks that no later event makes false: logs, plans, and what a tool writes."""

import re
from collections.abc import Sequence
from pathlib import Path

_LOG_FILE = re.compile(
    r"(?<!\d)20\d\d[-_]?\d\d[-_]?\d\d(?!\d)"
    r"|(?:^|/)(?:(?:decisions?|todo|archived?|sessions|logs|plans)(?:/|\.\w+$)|plan[_-][^/]+$)"
    r"|(?:^|[/_.-])(?:history|(?:change|work|decision|reflection[_-]|session[_-])log|journal|archive|plan"
    r"|progress|roadmap|analysis|handoff|retro|post-?mortem)\.\w+$",
    re.IGNORECASE,
)
# Tools mark the blocks that they write, and will write again.
_TOOLS_TAG = r"(?:claude-mem-context|[\w-]+-guidelines)>"
_START = re.compile(rf"<{_TOOLS_TAG}|<!--(?![^>]*MANUAL)[^>]{{0,80}}\b(?:BEGIN|START|start)\b[^>]{{0,80}}-->")
_END = re.compile(rf"</{_TOOLS_TAG}|<!--[^>]{{0,80}}\b(?:END|end)\b[^>]{{0,80}}-->")


def is_log(path: Path, root: Path | None) -> bool:
    inside = path.relative_to(root) if root and path.is_relative_to(root) else Path(*path.parts[-2:])
    return bool(_LOG_FILE.search(inside.as_posix()))


def generated_lines(lines: Sequence[str]) -> set[int]:
    found: set[int] = set()
    start = None
    for number, line in enumerate(lines, 1):
        if start and _END.search(line):
            found.update(range(start, number + 1))
            start = None
        elif start is None and _START.match(line.lstrip()):
            start = number
    return found
