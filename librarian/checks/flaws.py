"""Runs the rules on one page, and turns what they disprove into flaws."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from librarian.checks.case import Case, Disproof
from librarian.checks.claims import Claims
from librarian.checks.claims.passages import Form
from librarian.checks.page import Page
from librarian.checks.registry import RULES, Rule
from librarian.domain.flaws import Flaw, Span
from librarian.domain.memory import Skipped
from librarian.repository.facts import Repository
from librarian.repository.git import git
from librarian.repository.trees import CommitTree, WorkTree
from librarian.repository.words import Vocabulary

# A replacement comes from the repository. Any other character could end a code span, a cell or a command.
_FITS_IN_A_LINE = re.compile(r"[\w .,:/\\@*+=~%?!()\[\]-]+")


def open_repository(root: Path, at: str | None, pages: Iterable[Page]) -> Repository | None:
    """None if git cannot read it."""
    if git(root, "rev-parse", "--git-dir") is None:
        return None
    vocabulary = Vocabulary(line for page in pages for line in page.lines)
    return Repository(CommitTree(root, at) if at else WorkTree(root), vocabulary)


def flaws_in(
    page: Page, repository: Repository | None, default: str | None, skipped: list[Skipped], *, at_night: bool
) -> list[Flaw]:
    """With a `default` commit, only what that disproves too. A rule that fails is added to `skipped`."""
    claims = Claims(page)
    case = Case(claims, repository, at_night=at_night)
    found: list[tuple[Rule, Disproof]] = []
    for rule in RULES:
        if rule.needs_repository and repository is None:
            continue
        try:
            disproofs = _run(rule, case)
            if disproofs and repository and default and not rule.about_the_file:
                disproofs = _agreed(disproofs, _run(rule, Case(claims, repository.at(default))))
        except Exception as error:  # one odd file must not cost the night all its other work
            skipped.append(Skipped(page.name, f"the rule {rule.name} failed with {type(error).__name__}"))
        else:
            found += [(rule, disproof) for disproof in disproofs]
    return sorted(_as_flaws(page, found), key=lambda flaw: (flaw.line, [span.start for span in flaw.spans]))


def _run(rule: Rule, case: Case) -> list[Disproof]:
    disproofs = list(import_module(f"librarian.checks.rules.{rule.module}").check(case))
    if not (disproofs and case.page.file and case.page.file.loading.is_procedure):
        return disproofs
    return [
        replace(each, sure=each.sure and _is_about_this_repository(case, rule, each)) for each in disproofs
    ]


def _is_about_this_repository(case: Case, rule: Rule, disproof: Disproof) -> bool:
    """A skill, a command or a subagent may be written for any project, so its other findings are doubts."""
    if disproof.commit or rule.kind == "wrong_line":  # it was true here once
        return True
    if rule.kind in ("wrong_version", "wrong_value"):
        return disproof.mention.passage.form is not Form.FENCE
    if rule.name not in ("paths", "globs", "imports") or not case.has_repository:
        return False
    # A path that starts in one of the project's folders, or beside the file itself.
    folder = posixpath.dirname(disproof.mention.text)
    places = (posixpath.normpath(posixpath.join(home, folder)) for home in case.homes)
    return bool(
        disproof.replacement or (folder and any(p == "." or p in case.repository.paths for p in places))
    )


def _agreed(here: list[Disproof], on_default: list[Disproof]) -> list[Disproof]:
    """What both disprove, with the default branch's proof. A fix stays only if they agree on it."""
    ours = {_place(disproof): disproof for disproof in here}
    agreed = []
    for theirs in on_default:
        if own := ours.get(_place(theirs)):
            fix = own.replacement if own.replacement == theirs.replacement else None
            agreed.append(replace(theirs, sure=theirs.sure and own.sure, replacement=fix))
    return agreed


def _place(disproof: Disproof) -> tuple[int, int]:
    return disproof.mention.passage.place(disproof.mention.start)


def _with_shared_proofs(found: Sequence[tuple[Rule, Disproof]]) -> Iterator[tuple[Rule, Disproof]]:
    """A name that is surely dead in one line of a page is dead in its other lines, and has the same fix."""

    def name(rule: Rule, disproof: Disproof) -> tuple[str, str]:
        return rule.name, disproof.mention.text.removeprefix("./")

    sure = [
        (rule, each) for rule, each in found if each.sure and rule.kind in ("dead_reference", "dead_symbol")
    ]
    proofs = {name(*each): each[1] for each in sorted(sure, key=lambda each: each[1].replacement is not None)}
    for rule, disproof in found:
        proof = proofs.get(name(rule, disproof), disproof)
        if proof.mention.text == disproof.mention.text and proof.why.startswith(f"{disproof.why}, but"):
            disproof = replace(proof, mention=disproof.mention)
        if proof.sure or not disproof.is_hint:
            yield rule, replace(disproof, sure=proof.sure)


def _as_flaws(page: Page, found: Sequence[tuple[Rule, Disproof]]) -> Iterator[Flaw]:
    """The same words wrong twice in a line are one flaw. Words that are already faulted are left alone."""
    flaws: dict[tuple[int, str, str], Flaw] = {}
    taken: dict[int, list[Span]] = defaultdict(list)
    for rule, disproof in sorted(_with_shared_proofs(found), key=lambda each: not each[1].sure):
        line, column = _place(disproof)
        claim, wraps, _ = disproof.mention.text.partition("\n")
        fits = not wraps and _FITS_IN_A_LINE.fullmatch(disproof.replacement or "")
        span = Span(column, column + len(claim), disproof.replacement if fits else None)
        spans = () if rule.about_the_file else (span,)
        if spans and any(span.start < other.end and other.start < span.end for other in taken[line]):
            continue
        taken[line] += spans
        if first := flaws.get((line, rule.kind, claim)):
            merged = sorted((*first.spans, *spans), key=lambda span: span.start)
            flaws[line, rule.kind, claim] = replace(first, spans=tuple(merged))
            continue
        flaws[line, rule.kind, claim] = Flaw(
            kind=rule.kind,
            source=page.name,
            line=line,
            text=page.lines[line - 1] if page.lines else "",
            claim=disproof.claim or claim,
            why=disproof.why,
            spans=spans,
            changed_at=disproof.commit.at if disproof.commit else None,
            group=disproof.group or (f"{claim} → {span.replacement}" if span.replacement else None),
            sure=disproof.sure,
            removable=not rule.about_the_file,
            addition=disproof.addition,
            move=disproof.move,
            only_advice=disproof.only_advice,
        )
    return iter(flaws.values())
