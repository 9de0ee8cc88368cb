"""`check`: a dream over files alone, and the rules. No store, and nothing written."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cache
from itertools import count
from pathlib import Path

from librarian.checks.page import Page
from librarian.checks.run import check_pages
from librarian.checks.silences import Exclusions
from librarian.domain.decay import DecayPolicy
from librarian.domain.errors import BadInput
from librarian.domain.files import Tracking
from librarian.domain.flaws import Flaw
from librarian.domain.memory import GLOBAL, Memory, Skipped
from librarian.domain.pairs import Evidence, Tier
from librarian.domain.phrases import place
from librarian.domain.plan import Snapshot
from librarian.domain.proposal import Action, Proposal
from librarian.domain.scopes import free_scope
from librarian.dream.examiner import Examiner
from librarian.dream.planner import plan_dream
from librarian.library.findings import CheckReport, Finding
from librarian.library.tempering import tempered
from librarian.services.tracking.loader import Loaded, identity_of, load, problem, project_key
from librarian.settings import Settings
from librarian.sources.agent_files.finding import find_agent_files
from librarian.sources.agent_files.kinds import AgentFile

_UNSURE = 0.4  # a rule gives no probability: this only ranks its doubts among the judge's
_KINDS = {Action.MERGE: "duplicate", Action.NOTICE: "notice"}


def check(
    paths: Sequence[Path], settings: Settings, now: datetime, maybe: bool, examiner: Examiner
) -> CheckReport:
    skipped: list[Skipped] = []
    files = list(_read(paths, skipped))
    pages = {_name(loaded.file.path): Page.of_file(loaded.file, loaded.document) for loaded in files}
    scopes, ids = _scopes(loaded.file for loaded in files), (f"m{number}" for number in count(1))
    lines = [m for loaded in files for m in _lines(loaded, scopes[_name(loaded.file.path)], ids, now)]

    policy = DecayPolicy(settings.half_life.model_dump())
    plan, examination = plan_dream(Snapshot(memories=lines), examiner, settings.dream, policy, now)
    skipped += [Skipped(*work.split(": ", 1)) for work in examination.skipped]
    pairs = [_of_proposal(tempered(filing.proposal)) for filing in plan.filings]
    pairs = [finding for finding in pairs if maybe or finding.tier is Tier.LIKELY]
    findings = list(filter(None, (_unsilenced(finding, pages) for finding in pairs)))
    silenced = len(pairs) - len(findings)

    checked = check_pages(list(pages.values()))
    skipped += checked.skipped
    silenced += sum(maybe or flaw.sure for flaw in checked.silenced)
    for flaw in checked.flaws:
        if maybe or flaw.sure:
            source = _name(Path(flaw.source))
            line = Memory(
                id=next(ids), text=flaw.text.strip(), scope=scopes[source], source=source, line=flaw.line
            )
            findings.append(_of_flaw(flaw, line, now))

    findings.sort(key=_order)
    return CheckReport(
        findings=tuple(replace(finding, id=f"f{number}") for number, finding in enumerate(findings, 1)),
        files=tuple(pages),
        statements=len(lines),
        silenced=silenced,
        skipped=tuple(skipped),
    )


def _read(paths: Sequence[Path], skipped: list[Skipped]) -> Iterator[Loaded]:
    named, seen, exclusions = {path.absolute() for path in paths}, set(), cache(Exclusions.of)
    for file in find_agent_files(paths, lambda f: exclusions(f.project and f.project.root).covers(f.path)):
        if isinstance(file, Skipped):
            skipped.append(file)
        elif file.found_as in named or identity_of(file) not in seen:  # not another worktree's copy
            seen.add(identity_of(file))
            try:
                loaded = load(file)
                skipped += [Skipped(place(_name(file.path), n), why) for n, why in loaded.document.problems()]
            except (OSError, BadInput) as error:
                skipped.append(Skipped(_name(file.path), problem(error)))
            else:
                yield loaded


def _name(path: Path) -> str:
    """From the current folder if it lies under it, as editors and GitHub want it."""
    here = Path.cwd()
    return str(path.relative_to(here) if path.is_relative_to(here) else path)


def _scopes(files: Iterable[AgentFile]) -> dict[str, str]:
    """By file, as the night would give them. A second worktree's copy, which it would refuse, is apart."""
    by_key: dict[str | None, str] = {None: GLOBAL}
    scopes, seen = {}, set()
    for file in files:
        key = (
            str(file.project.root) + "/." if file.project and identity_of(file) in seen else project_key(file)
        )
        seen.add(identity_of(file))
        if key is not None and key not in by_key:
            by_key[key] = free_scope(key, by_key.values())
        scopes[_name(file.path)] = by_key[key]
    return scopes


def _lines(loaded: Loaded, scope: str, ids: Iterator[str], now: datetime) -> list[Memory]:
    document, source = loaded.document, _name(loaded.file.path)
    tracking = Tracking(readers=tuple(sorted(loaded.file.readers)), applies_to=document.applies_to)
    return [
        Memory(
            id=next(ids),
            text=line.text,
            scope=scope,
            type=document.record(line).type,
            heading=line.heading,
            created_at=loaded.said_at(line) or now,
            source=source,
            line=line.line,
            tracking=tracking,
        )
        for line in document.lines
    ]


def _of_proposal(proposal: Proposal) -> Finding:
    return Finding(
        kind=_KINDS.get(proposal.action, "conflict"),
        action=proposal.action,
        label=proposal.label,
        score=proposal.score,
        tier=proposal.tier,
        memories=proposal.memories,
        keep=proposal.keep,
        evidence=proposal.evidence,
        group=proposal.group,
    )


def _of_flaw(flaw: Flaw, line: Memory, now: datetime) -> Finding:
    return Finding(
        kind=flaw.kind,
        where=place(line.source, line.line),
        action="edit",
        score=1.0 if flaw.sure else _UNSURE,
        tier=Tier.LIKELY if flaw.sure else Tier.MAYBE,
        memories=(line,),
        evidence=(Evidence(flaw.kind, flaw.proof(now), 1.0),),
        group=flaw.group,
        text=flaw.text,
        claim=flaw.claim,
        spans=flaw.spans,
        fix=flaw.fix,
        addition=flaw.addition and replace(flaw.addition, path=_name(Path(flaw.addition.path))),
    )


def _unsilenced(finding: Finding, pages: dict[str, Page]) -> Finding | None:
    """A comment takes its own line out of a finding. What is left of a chain is still one."""
    left = tuple(m for m in finding.memories if not pages[str(m.source)].silences(finding.kind, m.line or 0))
    if len(left) < 2:
        return None
    keep = finding.keep if any(memory.id == finding.keep for memory in left) else finding.keep and left[-1].id
    finding = replace(finding, memories=left, keep=keep)
    return replace(finding, where=place(finding.culprit.source, finding.culprit.line))


def _order(finding: Finding) -> tuple[bool, str, int]:
    return finding.tier is Tier.MAYBE, str(finding.culprit.source), finding.culprit.line or 0
