"""Several proposals accepted by one key: which of them go, and what to say first."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from librarian.domain.edits import has_fix
from librarian.domain.errors import LibrarianError
from librarian.domain.files import FileDiff
from librarian.domain.proposal import OPINION, Action, Proposal
from librarian.services.review.cards import FileEdit, file_edits
from librarian.text.strings import counted, one_line


@dataclass(frozen=True, kw_only=True)
class ProposalBatch:
    ids: list[str]  # to accept; with none, `sentences` say why
    title: str
    sentences: list[str]
    files: list[FileEdit]  # all that accepting them writes, with no line left out


def left_aside(open_: Sequence[Proposal], skipped: int) -> Iterator[str]:
    """`open_` are those that leave a choice to the operator."""
    contested = sum(proposal.flaw is None for proposal in open_)
    moving = sum(bool(proposal.flaw and has_fix(proposal.flaw)) for proposal in open_)
    for count, kind, why in (
        (contested, "contested", ""),
        (len(open_) - contested - moving, "unfixed", ""),
        (moving, "far-reaching", ": accepting changes when a rule loads"),
        (skipped, "skipped", ""),
    ):
        if count:
            yield f"{counted(count, f'{kind} proposal')} left for you{why}."


def batch_of(
    proposals: Sequence[Proposal],
    diffs: Sequence[FileDiff],
    refused: Mapping[str, LibrarianError],
    aside: Collection[str],
) -> ProposalBatch:
    """What the trial refused stays out, since the diff does not show it."""
    going = [proposal for proposal in proposals if proposal.id not in refused]
    counts = Counter("acknowledge" if p.action is Action.NOTICE else p.action for p in going)
    kinds = ", ".join(f"{count:,} to {verb}" for verb, count in counts.most_common())
    sentences = [f"{kinds}." if going else "Nothing here can be accepted in one go.", *aside]
    if hearsay := sum(bool(proposal.filed_by or proposal.kind == OPINION) for proposal in going):
        sentences.append(f"{counted(hearsay, 'rests', 'rest')} on an agent's or a model's word alone.")
    if refused:
        why = one_line(next(iter(refused.values())).message.removesuffix(" Nothing was changed."), 300)
        sentences.append(f"{len(refused):,} cannot be accepted with these: {why}")
    files = file_edits(diffs, most=None)
    if files:
        signs = Counter(line.sign for file in files for line in file.lines)
        lines = f"{counted(signs['-'], 'line')} out, {signs['+']:,} in"
        sentences.append(f"This edits {counted(len(files), 'file')}: {lines}.")
    title = f"Accept {counted(len(going), 'proposal')}?"
    return ProposalBatch(ids=[str(p.id) for p in going], title=title, sentences=sentences, files=files)
