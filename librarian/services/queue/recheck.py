"""Makes sure, just before an accept, that the repository still shows what the night found."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from librarian.domain.edits import SHARED_RULE, FiledFlaw, wrong_spans
from librarian.domain.ids import number
from librarian.domain.proposal import ProposalState
from librarian.domain.suggestion import STALE
from librarian.dream.proposals.edits import matched
from librarian.services.context import Context
from librarian.services.night import stamps
from librarian.services.night.rules import read_files, run_on, why_left_alone
from librarian.services.night.subjects import Subject, Whereabouts, subjects
from librarian.store.queue import flaws


@dataclass
class _Result:
    stamps: dict[FiledFlaw, str | None] = field(default_factory=dict)  # None: it is no longer found
    doubts: dict[str, str] = field(default_factory=dict)  # by proposal, why it could not be checked


def recheck(context: Context, numbers: Iterable[int]) -> Mapping[str, str]:
    """Outdates what no longer holds, and gives, by proposal, why some could not be checked.

    The rules run only where something has changed, the librarian's own edits aside.
    """
    with context.read() as reader:
        filed = flaws.of_proposals(reader.connection, numbers)
        # What an agent has filed, no rule can check.
        asked = [each for each in filed if each.state is ProposalState.PENDING and each.flaw.kind != STALE]
        if not asked:
            return {}
        # One look at a repository serves the other proposals of its scope too.
        scopes = {each.scope for each in asked}
        waiting = [each for scope in scopes for each in flaws.waiting_in(reader.connection, scope)]
        memories = reader.by_number(number(f.flaw.source, "m") for f in waiting if f.memory == f.flaw.source)
        known = Whereabouts.read(reader.connection)
    known = replace(known, files=[file for file in known.files if file.scope in scopes])
    result = _Result(doubts={each.proposal: "its repository is not here" for each in asked})
    for subject in subjects(known, list(memories.values())):
        sources = {*(file.path for file in subject.files), *(memory.id for memory in subject.memories)}
        if own := [each for each in asked if each.flaw.source in sources]:
            for each in own:
                del result.doubts[each.proposal]
            _recheck(subject, own, [each for each in waiting if each.flaw.source in sources], result)
    if found := result.stamps:
        with context.write() as (_, writer):
            current = flaws.of_proposals(writer.connection, (number(each.proposal, "p") for each in found))
            # A proposal that has changed since it was read stays as it now is.
            flaws.save(writer.connection, [replace(f, stamp=found[f]) for f in current if f in found])
    return result.doubts


def _recheck(
    subject: Subject, own: Sequence[FiledFlaw], waiting: Sequence[FiledFlaw], result: _Result
) -> None:
    if reason := why_left_alone(subject):
        result.doubts |= {each.proposal: reason for each in own}
        return
    # Any other edit of its file would make the rules choose other lines to move, so the accept checks those.
    own, waiting = (
        [f for f in some if not (f.flaw.move or f.flaw.kind == SHARED_RULE)] for some in (own, waiting)
    )
    if not own:
        return
    stamp = stamps.surroundings(subject)
    # No stamp covers the texts themselves, and whether a note is listed depends on those.
    of_files = {each.flaw.source for each in own if not wrong_spans(each.flaw)}
    if subject.repository and all(each.stamp == stamp for each in own):
        waiting = [each for each in waiting if each.flaw.source in of_files]
        subject = replace(subject, files=[f for f in subject.files if f.path in of_files], memories=[])
    if not waiting:
        return
    contents, unreadable = read_files(subject)
    run = run_on(subject, contents, subject.memories)
    standing = set(matched(run.flaws, waiting).values())
    for each in waiting:
        if each.proposal in standing:
            result.stamps[each] = stamp
        elif each.flaw.source in run.unchecked:
            result.doubts[each.proposal] = run.problems[0]
        elif each.flaw.source not in unreadable:  # the accept itself says what is wrong with such a file
            result.stamps[each] = None
