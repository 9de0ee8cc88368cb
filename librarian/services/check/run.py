"""`check`: the rules, and a dream over files alone. No store, and nothing written."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from librarian.checks.run import check_pages
from librarian.domain.edits import score_of, tier_of
from librarian.domain.flaws import Flaw
from librarian.domain.memory import Memory
from librarian.domain.pairs import Evidence, Tier
from librarian.domain.ports import Progress, no_progress
from librarian.domain.proposal import FINISHED, Action, Proposal
from librarian.dream.excuses import CONFLICT, KINDS
from librarian.extras import require_torch
from librarian.phrases import place
from librarian.services.check.files import CheckedFile, read_files, shown
from librarian.services.check.report import CheckReport, Finding
from librarian.services.check.since import Baseline

if TYPE_CHECKING:
    from librarian.settings import Settings


def check(
    paths: Sequence[Path],
    settings: "Settings | None",
    now: datetime,
    *,
    maybe: bool = False,
    since: str | None = None,
    nli: bool | None = None,
    progress: Progress = no_progress,
) -> CheckReport:
    """As `Library.check`. With no `settings` the defaults hold, and pydantic is not imported."""
    if nli:
        require_torch("--nli")
    files, skipped = read_files(paths)
    baseline = None if since is None else Baseline(since, paths, files)
    statements = sum(len(file.page.document.lines) for file in files)
    by_name, own = {file.name: file for file in files}, {file.name for file in files if not file.is_inherited}

    def is_new(finding: Finding) -> bool:
        return baseline is None or any(map(baseline.is_new, finding.memories))

    findings: list[Finding] = []
    silenced = 0
    if baseline is None or baseline.has_new_lines:
        from librarian.services.check.proposals import find_finished, find_pairs  # NumPy is slow to import

        if statements > 1:
            proposals, unjudged = find_pairs(files, _with_nli_if_asked(settings, nli), now, progress)
            pairs = [_of_proposal(p) for p in proposals if maybe or p.tier is Tier.LIKELY]
            pairs = [pair for pair in pairs if is_new(pair) and any(m.source in own for m in pair.memories)]
            # Asked again, since the one new line of a chain may be the one that a comment takes out.
            findings = [left for pair in pairs if (left := _unsilenced(pair, by_name)) and is_new(left)]
            silenced = len(pairs) - len(findings)
            skipped += unjudged
        proposals, excused = find_finished(files, now)
        finished = _of_finished(proposals, findings)
        findings += [each for each in finished if is_new(each) and each.memories[0].source in own]
        silenced += excused

    checked = check_pages([file.page for file in files if not file.is_inherited])
    flaws = [flaw for flaw in checked.flaws if maybe or flaw.sure]
    silenced += sum(maybe or flaw.sure for flaw in checked.silenced)
    skipped += checked.skipped
    if baseline:
        flaws = baseline.new_flaws(flaws)
        skipped += baseline.skipped
    findings += _of_flaws(flaws, files, now, first_id=statements + 1)

    findings.sort(key=_order)
    return CheckReport(
        findings=tuple(replace(finding, id=f"f{number}") for number, finding in enumerate(findings, 1)),
        files=tuple(by_name),
        statements=statements,
        silenced=silenced,
        skipped=tuple(dict.fromkeys(skipped)),
    )


def _with_nli_if_asked(settings: "Settings | None", nli: bool | None) -> "Settings | None":
    """The NLI model takes torch and ten seconds, so a dream's default is not enough to load it."""
    if settings is None and not nli:
        return None
    from librarian.settings import Settings

    settings = settings or Settings.defaults()
    models = settings.models
    if nli and not models.uses_nli:
        models = models.model_copy(update={"nli": Settings.defaults().models.nli})
    elif nli is False or (nli is None and "nli" not in models.model_fields_set):
        models = models.model_copy(update={"nli": "off"})
    return settings.model_copy(update={"models": models})


def _of_finished(proposals: Iterable[Proposal], pairs: Sequence[Finding]) -> list[Finding]:
    """As at night, less what an update among the `pairs` retires already."""
    updates = (pair for pair in pairs if pair.action is Action.SUPERSEDE and pair.tier is Tier.LIKELY)
    outdated = {memory.id for pair in updates for memory in pair.memories if memory.id != pair.keep}
    kept = (proposal for proposal in proposals if not proposal.members <= outdated)
    return [replace(_of_proposal(p), kind=FINISHED, where=str(p.where)) for p in kept]


def _of_proposal(proposal: Proposal) -> Finding:
    return Finding(
        kind=KINDS.get(proposal.action, CONFLICT),
        action=proposal.action,
        label=proposal.label,
        score=proposal.score,
        tier=proposal.tier,
        memories=proposal.memories,
        keep=proposal.keep,
        evidence=proposal.evidence,
        group=proposal.group,
    )


def _unsilenced(finding: Finding, files: Mapping[str, CheckedFile]) -> Finding | None:
    """A comment takes its own line out of a finding. What is left of a chain is still one."""
    left = tuple(
        memory
        for memory in finding.memories
        if not files[str(memory.source)].page.silences(finding.kind, memory.line or 0)
    )
    if len(left) < 2:
        return None
    is_keep_silenced = finding.keep and all(memory.id != finding.keep for memory in left)
    finding = replace(finding, memories=left, keep=left[-1].id if is_keep_silenced else finding.keep)
    return replace(finding, where=place(finding.culprit.source, finding.culprit.line))


def _of_flaws(
    flaws: Iterable[Flaw], files: Sequence[CheckedFile], now: datetime, first_id: int
) -> Iterable[Finding]:
    by_source = {file.page.name: file for file in files}
    whole_lines = {
        (file, line.line): line.text
        for file in files
        for line in file.page.document.lines
        if line.line == line.end_line
    }
    for number, flaw in enumerate(flaws, first_id):
        file = by_source[flaw.source]
        text = whole_lines.get((file, flaw.line)) or flaw.text.strip()
        line = Memory(id=f"m{number}", text=text, scope=file.scope, source=file.name, line=flaw.line)
        yield Finding(
            kind=flaw.kind,
            where=place(file.name, flaw.line),
            action="edit",
            score=score_of(flaw),
            tier=tier_of(flaw),
            memories=(line,),
            evidence=(Evidence(flaw.kind, flaw.proof(now), 1.0),),
            group=flaw.group,
            text=flaw.text,
            claim=flaw.claim,
            spans=flaw.spans,
            fix=flaw.fix,
            addition=flaw.addition and replace(flaw.addition, path=shown(Path(flaw.addition.path))),
        )


def _order(finding: Finding) -> tuple[bool, str, int]:
    return finding.tier is Tier.MAYBE, str(finding.culprit.source), finding.culprit.line or 0
