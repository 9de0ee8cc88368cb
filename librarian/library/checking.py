"""`check`: a dream over files alone, and the checks that need no model. No store, and nothing written."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cache
from itertools import count
from pathlib import Path

from librarian.domain.decay import DecayPolicy
from librarian.domain.errors import BadInput
from librarian.domain.files import Tracking
from librarian.domain.memory import GLOBAL, Memory, Skipped
from librarian.domain.pairs import Evidence, Tier
from librarian.domain.phrases import place
from librarian.domain.plan import Snapshot
from librarian.domain.proposal import Action, Proposal
from librarian.dream.examiner import Examiner
from librarian.dream.planner import plan_dream
from librarian.library.findings import CheckReport, Finding
from librarian.library.surveying import identity_of, problem
from librarian.library.tempering import tempered
from librarian.settings import Settings
from librarian.sources.agent_files import atomic, loading
from librarian.sources.agent_files.blame import committed_at, committed_times
from librarian.sources.agent_files.document import Document
from librarian.sources.agent_files.finding import find_agent_files
from librarian.sources.agent_files.flaws import FindingKind, Flaw, Silences
from librarian.sources.agent_files.kinds import AgentFile
from librarian.sources.agent_files.references import dead_references
from librarian.sources.agent_files.repository import Repository

_UNSURE = 0.4  # a rule gives no probability: this only ranks its doubts among the judge's
_KINDS = {Action.MERGE: FindingKind.DUPLICATE, Action.NOTICE: FindingKind.NOTICE}


def check(
    paths: Sequence[Path], settings: Settings, now: datetime, maybe: bool, examiner: Examiner
) -> CheckReport:
    skipped: list[Skipped] = []
    documents = dict(_read(paths, skipped))
    scopes, ids = _scopes(documents), (f"m{number}" for number in count(1))
    lines = [
        m for file, document in documents.items() for m in _lines(file, document, scopes[file], ids, now)
    ]

    policy = DecayPolicy(settings.half_life.model_dump())
    plan, examination = plan_dream(Snapshot(memories=lines), examiner, settings.dream, policy, now)
    skipped += [Skipped(*work.split(": ", 1)) for work in examination.skipped]

    findings = [_of_proposal(tempered(filing.proposal)) for filing in plan.filings]
    for file, flaw in _flaws(documents, skipped):
        line = Memory(id=next(ids), text=flaw.text, scope=scopes[file], source=_name(file), line=flaw.line)
        findings.append(_of_flaw(flaw, line))
    findings = [finding for finding in findings if maybe or finding.tier is Tier.LIKELY]

    silences = {_name(file): Silences(document) for file, document in documents.items()}
    heard = sorted(filter(None, (_unsilenced(finding, silences) for finding in findings)), key=_order)
    return CheckReport(
        findings=tuple(replace(finding, id=f"f{number}") for number, finding in enumerate(heard, 1)),
        files=tuple(silences),
        statements=len(lines),
        silenced=len(findings) - len(heard),
        skipped=tuple(skipped),
    )


def _read(paths: Sequence[Path], skipped: list[Skipped]) -> Iterator[tuple[AgentFile, Document]]:
    named, seen = {path.absolute() for path in paths}, set()
    for file in find_agent_files(paths):
        if isinstance(file, Skipped):
            skipped.append(file)
        elif file.found_as in named or identity_of(file) not in seen:  # not another worktree's copy
            seen.add(identity_of(file))
            try:
                if (data := atomic.read(file.path)) is None:
                    raise BadInput("it is a link to nothing")
                document = Document(file.path, data, file.folder)
                skipped += [Skipped(place(_name(file), line), why) for line, why in document.problems()]
            except (OSError, BadInput) as error:
                skipped.append(Skipped(_name(file), problem(error)))
            else:
                yield file, document


def _name(file: AgentFile) -> str:
    """From the current folder if it lies under it, as editors and GitHub want it."""
    here = Path.cwd()
    return str(file.path.relative_to(here) if file.path.is_relative_to(here) else file.path)


def _scopes(files: Iterable[AgentFile]) -> dict[AgentFile, str]:
    roots = {file: file.project.root if file.project else None for file in files}
    first = {root.name: root for root in reversed(roots.values()) if root}
    return {
        file: f"project:{root.name if first[root.name] == root else root}" if root else GLOBAL
        for file, root in roots.items()
    }


def _lines(
    file: AgentFile, document: Document, scope: str, ids: Iterator[str], now: datetime
) -> list[Memory]:
    stated = document.stated_time or document.named_time
    times = {} if stated else committed_times(file.path, document.data)
    uncommitted = now if times else None  # newer than any line of its file that is committed
    tracking = Tracking(readers=tuple(sorted(file.readers)), applies_to=document.applies_to)
    source = _name(file)
    return [
        Memory(
            id=next(ids),
            text=line.text,
            scope=scope,
            type=document.record(line).type,
            heading=line.heading,
            created_at=stated or committed_at(times, line.line, line.end_line) or uncommitted,
            source=source,
            line=line.line,
            tracking=tracking,
        )
        for line in document.lines
    ]


def _flaws(documents: dict[AgentFile, Document], skipped: list[Skipped]) -> Iterator[tuple[AgentFile, Flaw]]:
    @cache
    def repository_at(root: Path) -> Repository | None:
        if (repository := Repository(root)).is_readable:
            return repository
        skipped.append(Skipped(f"dead references in {root}", "git is missing, or cannot read the repository"))
        return None

    by_path = {file.path: file for file in documents}
    for file, document in documents.items():
        flaws = [*loading.dead_links(document), *loading.past_the_limit(file, document)]
        if file.project and file.project.in_git and (repository := repository_at(file.project.root)):
            flaws += dead_references(file, document, repository)
        yield from ((file, flaw) for flaw in flaws)
        for path in loading.unlisted(file, document):
            why = f"{file.path.name} does not list {path.name}, so an agent may never open it"
            topic = by_path.get(path.resolve())
            if topic and (said := documents[topic].lines):
                yield topic, Flaw(FindingKind.UNLISTED, said[0].line, said[0].text, why)
            else:
                yield file, Flaw(FindingKind.UNLISTED, 1, path.name, why)


def _of_proposal(proposal: Proposal) -> Finding:
    return Finding(
        kind=_KINDS.get(proposal.action, FindingKind.CONFLICT).value,
        action=proposal.action,
        label=proposal.label,
        score=proposal.score,
        tier=proposal.tier,
        memories=proposal.memories,
        keep=proposal.keep,
        evidence=proposal.evidence,
    )


def _of_flaw(flaw: Flaw, line: Memory) -> Finding:
    return Finding(
        kind=flaw.kind.value,
        action="edit",
        score=1.0 if flaw.sure else _UNSURE,
        tier=Tier.LIKELY if flaw.sure else Tier.MAYBE,
        memories=(line,),
        evidence=(Evidence(flaw.kind.value, flaw.why, 1.0),),
    )


def _unsilenced(finding: Finding, silences: dict[str, Silences]) -> Finding | None:
    """A comment takes its own line out of a finding. What is left of a chain is still one."""
    kind = FindingKind(finding.kind)
    left = tuple(m for m in finding.memories if not silences[str(m.source)].cover(kind, m.line or 0))
    if len(left) < min(2, len(finding.memories)):
        return None
    keep = finding.keep if any(memory.id == finding.keep for memory in left) else finding.keep and left[-1].id
    finding = replace(finding, memories=left, keep=keep)
    return replace(finding, where=place(finding.culprit.source, finding.culprit.line))


def _order(finding: Finding) -> tuple[bool, str, int]:
    return finding.tier is Tier.MAYBE, str(finding.culprit.source), finding.culprit.line or 0
