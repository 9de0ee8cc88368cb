"""The block of settings at the top of a Markdown file.

It is read line by line, because real front matter is often not valid YAML (`globs: **/*.ts`).
"""

import re
from collections.abc import Sequence

_SETTING = re.compile(r"(\s*+)([\w-]++)\s*+[:=](.*)")
_CLOSERS = {"---": ("---", "..."), "+++": ("+++",)}


def front_matter_length(lines: Sequence[str]) -> int:
    """How many lines it takes, fences included. A file may also just start with a rule."""
    start = next((n for n, line in enumerate(lines) if line.strip()), 0)
    closers = _CLOSERS.get(lines[start].strip()) if lines else None
    if not closers:
        return 0
    end = next((n for n in range(start + 1, len(lines)) if lines[n].rstrip() in closers), None)
    if end is None:
        return 0
    first = next((line for line in lines[start + 1 : end] if line.strip() and line[0] != "#"), None)
    return end + 1 if first is None or _SETTING.match(first) else 0


def front_matter(lines: Sequence[str]) -> dict[str, str]:
    """The top-level settings and those under `metadata`. A list comes as `[a, b]` or `a, b`."""
    values: dict[str, list[str]] = {}
    section, name = "", ""
    for line in lines[: front_matter_length(lines)]:
        if setting := _SETTING.match(line):
            indent, name, value = setting[1], setting[2].lower(), setting[3]
            section = section if indent else name
            if indent and section != "metadata":
                name = ""
            values[name] = [value]
        elif line.lstrip().startswith("- "):
            values.setdefault(name, []).append(line.lstrip()[2:])
    return {name: ", ".join(filter(None, map(_scalar, parts))) for name, parts in values.items() if name}


def _scalar(value: str) -> str:
    return value.partition(" #")[0].strip().strip("'\"")
