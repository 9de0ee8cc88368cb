"""A report's fixes as one patch, which `git apply` and `patch -p1` take."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import diff_bytes, unified_diff
from pathlib import Path

from librarian.agent_files.edit import atomic
from librarian.agent_files.parse.text import Text, bare
from librarian.agent_files.projects import project_of
from librarian.domain.errors import BadInput
from librarian.domain.memory import Skipped
from librarian.services.check.report import CheckReport, Finding
from librarian.services.tracking.loader import problem

_GIT_LINE = re.compile(rb"[^\n]*+\n|[^\n]++")  # to git, a carriage return ends no line
_NEEDS_QUOTES = re.compile(rb'["\\\x00-\x1f\x7f]')
_CHANGED = "it has changed since it was checked"


@dataclass(frozen=True)
class FixPatch:
    data: bytes  # each file's part is in that file's own encoding
    folder: Path  # where to apply it: the current folder, if all its files lie under that
    left_out: tuple[Skipped, ...]


def patch_of(report: CheckReport) -> FixPatch:
    """It reads the files again, and writes nothing."""
    by_file: dict[Path, list[Finding]] = defaultdict(list)
    for finding in report.findings:
        if finding.addition or finding.fix is not None:
            name = finding.addition.path if finding.addition else str(finding.culprit.source)
            by_file[Path(name).resolve()].append(finding)  # git does not patch through a link
    folder = _folder_of(list(by_file))
    parts: list[bytes] = []
    left_out = []
    for path, findings in sorted(by_file.items()):
        name = path.relative_to(folder).as_posix()
        try:
            if (before := atomic.read(path)) is None:
                raise BadInput(_CHANGED)
            parts += _diff(name, before, _fixed(Text.of(before), findings).encoded())
        except (OSError, BadInput) as error:
            left_out.append(Skipped(name, problem(error)))
    return FixPatch(b"".join(parts), folder, tuple(left_out))


def _folder_of(paths: Sequence[Path]) -> Path:
    if all(path.is_relative_to(Path.cwd()) for path in paths):
        return Path.cwd()
    return project_of(Path(os.path.commonpath([path.parent for path in paths]))).root


def _fixed(text: Text, findings: Sequence[Finding]) -> Text:
    if (codec := text.encoding.codec).startswith(("utf-16", "utf-32")):
        raise BadInput(f"it is in {codec.upper()}, which git takes for binary and cannot patch")
    lines = list(text.lines)
    edits = [((f.culprit.line or 1) - 1, f) for f in findings if f.fix is not None]
    if any(at >= len(lines) or bare(lines[at]) != finding.text for at, finding in edits):
        raise BadInput(_CHANGED)
    spans = [(at, span) for at, finding in edits for span in finding.spans]
    for at, span in sorted(spans, key=lambda each: -each[1].start):  # so that the others keep their places
        lines[at] = f"{lines[at][: span.start]}{span.replacement}{lines[at][span.end :]}"
    added = dict.fromkeys(finding.addition.text + text.ending for finding in findings if finding.addition)
    return replace(text, lines=tuple(lines)).spliced(len(lines), len(lines), list(added))


def _diff(name: str, before: bytes, after: bytes) -> Iterator[bytes]:
    """Without a `diff --git` line, git reads the names from the current folder, not the repository's root."""
    old, new = _GIT_LINE.findall(before), _GIT_LINE.findall(after)
    for line in diff_bytes(unified_diff, old, new, _label(f"a/{name}"), _label(f"b/{name}")):
        yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"


def _label(name: str) -> bytes:
    raw = os.fsencode(name)
    if _NEEDS_QUOTES.search(raw):
        return b'"%s"' % _NEEDS_QUOTES.sub(lambda mark: b"\\%03o" % mark[0][0], raw)
    return raw + b"\t" if b" " in raw else raw
