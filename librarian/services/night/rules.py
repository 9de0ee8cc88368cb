"""Runs the rules for a night, over the projects in which something has changed since the last."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from librarian.agent_files.edit import atomic
from librarian.agent_files.parse.document import Document
from librarian.agent_files.parse.text import Text
from librarian.checks.page import Page
from librarian.checks.registry import PAIR_KINDS
from librarian.checks.run import check_for_the_night
from librarian.checks.silences import PROJECT_FILE, Silences
from librarian.domain.errors import BadInput
from librarian.domain.flaws import Flaw
from librarian.domain.memory import Memory
from librarian.domain.ports import Progress
from librarian.dream.proposals.edits import Found
from librarian.repository.state import unfinished_operation
from librarian.services.night import stamps
from librarian.services.night.findings import Findings, Holdings
from librarian.services.night.shared_rules import shared_rules
from librarian.services.night.subjects import Subject, subjects
from librarian.services.tracking.loader import Loaded
from librarian.store.files.looks import Look
from librarian.store.files.patches import content_digest
from librarian.text.strings import digest


@dataclass
class Run:
    """What came of the rules on one subject."""

    flaws: list[Flaw]
    unchecked: set[str] = field(default_factory=set)  # files and memories, of which nothing can be said
    problems: list[str] = field(default_factory=list)


def run_rules(
    held: Holdings, memories: Sequence[Memory], is_purged: Callable[[str], bool], progress: Progress
) -> Findings:
    """`memories` are the active ones. It waits on disks and git, so no transaction may be open."""
    result, every = Findings(), subjects(held.whereabouts, memories)
    by_id = {memory.id: memory for memory in memories}
    lines = defaultdict(list)
    for id in held.line_ends.keys() & by_id.keys():
        lines[by_id[id].source].append(by_id[id])

    def memory_of(flaw: Flaw) -> Memory | None:
        own = (m for m in lines[flaw.source] if (m.line or 0) <= flaw.line <= held.line_ends[m.id])
        return by_id.get(flaw.source) or next(own, None)

    readable: dict[str, bytes] = {}
    for done, subject in enumerate(every):
        progress("Checking the repositories", done, len(every))
        contents, unreadable = read_files(subject)
        result.subjects.add(subject.key)
        result.unchecked |= unreadable
        for kind, id in excused_lines(subject, contents, lines):
            result.excused[kind].add(id)
        if reason := why_left_alone(subject):
            result.warnings.append(f"{reason}, so nothing was checked against it")
            result.left_alone.update(file.path for file in subject.files)
            result.unchecked |= {*contents, *(memory.id for memory in subject.memories)}
            continue
        readable |= contents
        stamp, last = stamps.surroundings(subject), held.looks.get(subject.key)
        whole_stamp = digest(stamp, stamps.of_files(subject, contents))
        if last and last.stamp == whole_stamp:
            changed = [memory for memory in subject.memories if memory.revision > last.last_change]
            same = {*contents, *(m.id for m in subject.memories if m.revision <= last.last_change)}
            run = run_on(subject, {}, changed)
            run.flaws += [flaw for flaw in last.flaws if flaw.source in same]
            is_news = bool(changed)
        else:
            run, is_news = run_on(subject, contents, subject.memories), True
        # A proof or a fix quotes the repository, which may still hold what was purged here.
        flaws = [flaw for flaw in run.flaws if not (is_purged(flaw.why) or is_purged(flaw.fix or flaw.text))]
        if is_news and not run.problems:
            result.looks[subject.key] = Look(whole_stamp, held.last_change, tuple(flaws))
        result.found += [Found(flaw, subject.scope, memory_of(flaw), stamp) for flaw in flaws]
        result.unchecked |= run.unchecked
        result.warnings += run.problems
    result.found += shared_rules(every, lines, readable, held)

    # A teammate's machine may have the repository that this one lacks.
    scopes = {subject.scope for subject in every if subject.memories}
    for filed in held.filed:
        memory = by_id.get(filed.flaw.source)
        if memory and not memory.tracking and memory.scope == filed.scope and memory.scope not in scopes:
            result.unchecked.add(memory.id)
    return result


def why_left_alone(subject: Subject) -> str | None:
    operation = subject.repository and unfinished_operation(subject.repository)
    return f"{subject.repository} is in the middle of a {operation}" if operation else None


def read_files(subject: Subject) -> tuple[dict[str, bytes], set[str]]:
    """The files that read as the store has them, and the paths of the others. A deleted one is in neither."""
    contents, others = {}, set()
    for file in subject.files:
        others.add(file.path)
        with suppress(OSError):
            data = atomic.read(Path(file.path))
            if data is not None and content_digest(data) == file.content:
                contents[file.path] = data
            elif data is None and (subject.repository or os.path.isdir(Path(file.path).parent)):  # noqa: PTH112
                others.remove(file.path)
    return contents, others - contents.keys()


def run_on(subject: Subject, contents: Mapping[str, bytes], memories: Iterable[Memory]) -> Run:
    """Over the subject's files that have these `contents`, and these of its memories."""
    loaded = (Loaded(subject.agent_file(f), contents[f.path]) for f in subject.files if f.path in contents)
    pages = [Page.of_file(each.file, each.document) for each in loaded]
    if root := subject.repository:
        pages += [Page.of_memory(memory, root) for memory in memories]
    checked, names = check_for_the_night(pages), {page.name for page in pages}
    skipped = {skip.where for skip in checked.skipped}
    problems = (skip.why if skip.where in names else f"{skip.where}: {skip.why}" for skip in checked.skipped)
    return Run(list(checked.flaws), skipped if skipped <= names else names, list(dict.fromkeys(problems)))


def excused_lines(
    subject: Subject, contents: Mapping[str, bytes], lines: Mapping[str | None, Sequence[Memory]]
) -> Iterator[tuple[str, str]]:
    """Each kind of pair, with a memory that is left out of it. `lines` are the memories by file."""
    has_own_file = subject.project and os.path.exists(subject.project.root / PROJECT_FILE)  # noqa: PTH110
    for file in (file for file in subject.files if file.path in contents):
        text = "".join(Text.of(contents[file.path]).lines).lower()
        if not (has_own_file or ("librarian" in text and "<!--" in text)):  # spares most files the parsing
            continue
        found = subject.agent_file(file)
        page = Page.of_file(found, Document(found.path, contents[file.path], found.folder))
        own = [(kind, memory) for kind in PAIR_KINDS for memory in lines.get(file.path, ())]
        try:
            own = [(kind, memory) for kind, memory in own if page.silences(kind, memory.line or 0)]
        except BadInput:  # the rules warn of the project's faulty file, and the comments still hold
            comments = Silences(page.document)
            own = [(kind, memory) for kind, memory in own if comments.cover(kind, memory.line or 0)]
        yield from ((kind, memory.id) for kind, memory in own)
