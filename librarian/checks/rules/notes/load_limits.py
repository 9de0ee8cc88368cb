"""A file is longer than its agent loads. The night also says what to move out of it, before it is."""

from collections.abc import Iterator
from pathlib import Path

from librarian.agent_files.limits import Allowance
from librarian.checks.case import Case, Disproof
from librarian.checks.overflow import choose_moves


def check(case: Case) -> Iterator[Disproof]:
    lines = case.page.document.text.lines
    # Where two agents read the file, it is a limit that cuts which counts, and then the tighter.
    tightest = sorted(case.page.allowances, key=lambda a: (a.limit.only_advised, -max(a.shares(lines))))
    for allowance in tightest:
        cut = allowance.cut(lines)
        if case.at_night and (proposed := list(_moves(case, allowance, cut))):
            yield from proposed
            return
        if cut:
            why = f"{allowance.in_words()}: from this line on, {_loss(allowance)}"
            yield Disproof(case.words(cut, 0, 0), why)
            return


def _loss(allowance: Allowance) -> str:
    return "nothing is read" if allowance.limit.head == 1 else "only the file's end is read"


def _moves(case: Case, allowance: Allowance, cut: int | None) -> Iterator[Disproof]:
    file, document = case.page.file, case.page.document
    assert file
    if file.found_as.parent.resolve() != file.path.parent:  # the pointer would lead nowhere from the link
        return
    share = max(allowance.shares(document.text.lines))
    state = f"from line {cut} on, {_loss(allowance)}" if cut else f"this one is at {share:.0%}"
    for line, move, claim, what in choose_moves(document, allowance):
        if _would_be_committed(case, allowance, Path(move.path)):
            return
        action = "can be shortened, and kept in full in" if move.shortens else "can move to"
        why = f"{allowance.in_words()}, and {state}. "
        why += f"The {what} {action} {Path(move.path).name}, which loads only on demand"
        yield Disproof(case.words(line, 0, 0), why, move=move, claim=claim, only_advice=not cut)


def _would_be_committed(case: Case, allowance: Allowance, topic: Path) -> bool:
    """Whether lines that are kept out of git would land in a file that is not."""
    if case.own_path is None or (inner := case.inside(topic)) is None:
        return False
    is_personal = allowance.kind.personal or case.repository.ignore_rule(case.own_path)
    return bool(is_personal and not case.repository.ignore_rule(inner))
