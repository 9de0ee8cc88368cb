"""Tells whether anything that the rules read has changed, without running them."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from librarian.agent_files.kinds import INDEX, MARKDOWN
from librarian.agent_files.parse.text import Text
from librarian.checks.registry import EDITION
from librarian.checks.silences import PROJECT_FILE
from librarian.repository.git import commit_named, fields
from librarian.repository.state import default_commit
from librarian.services.night.subjects import Subject
from librarian.text.strings import digest

_LINK_OR_IMPORT = re.compile(r"\]\(<?([^()<>#\n]{1,300})|(?<![\w`])@([^\s`]{1,300}+)")


def surroundings(subject: Subject) -> str:
    """Of all but the texts to be checked, so that accepting one fix does not cast doubt on the next."""
    texts = {file.path for file in subject.files}
    parts, paths = [EDITION], list(_notes(subject))
    if root := subject.repository:
        parts += [commit_named(root, "HEAD") or "", default_commit(root) or ""]
        listed = fields(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
        paths += (f"{root}/{name}" for name in listed)
    if subject.project:
        paths.append(str(subject.project.root / PROJECT_FILE))
        parts.append(str(os.path.isdir(subject.project.root)))  # noqa: PTH112 (it never raises)
    parts.append(str(subject.settings.limits_set(subject.project.root if subject.project else None)))
    for path in sorted(set(paths)):
        with suppress(OSError):
            status = os.lstat(path)
            parts.append(path if path in texts else f"{path} {status.st_size} {status.st_mtime_ns}")
    return digest(*parts)


def _notes(subject: Subject) -> Iterator[str]:
    """What lies beside a memory index. Git seldom knows of it."""
    for folder in {Path(file.path).parent for file in subject.files}:
        with suppress(OSError):
            if (folder / INDEX).exists():
                yield from (str(path) for path in folder.iterdir() if path.suffix in MARKDOWN)


def of_files(subject: Subject, contents: Mapping[str, bytes]) -> str:
    """Of the files that have these `contents`, and of whether what they link to or import is there."""
    parts = []
    for file in (file for file in subject.files if file.path in contents):
        parts += [file.path, str(file.content), file.readers, str(file.folder)]
        for link, imported in _LINK_OR_IMPORT.findall("".join(Text.of(contents[file.path]).lines)):
            target = link.strip() or imported.rstrip(".,;:)")
            paths = (Path(file.path).parent / name for name in (target, unquote(target)))
            parts.append(str(any(map(os.path.exists, paths))))
    return digest(*parts)
