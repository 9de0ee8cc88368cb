"""What accepting a proposal would do, or why it cannot be done, as the notes that stand under it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from pathlib import PurePath

from librarian.domain.change import Change
from librarian.domain.errors import NeedsEdit, Refused
from librarian.domain.files import FileDiff
from librarian.domain.loads import When
from librarian.domain.memory import Memory, State
from librarian.domain.proposal import Action, Proposal, ProposalState
from librarian.phrases import describe_state, minute, short_path
from librarian.services.review.cards import FileEdit, file_edits, name_of
from librarian.services.review.edit_sheet import EditSheet
from librarian.text.diff import compare
from librarian.text.strings import one_line

_FEW = 3  # sentences about what is retired; with more, one stands for the rest
_MEMORY_ID = re.compile(r"\bm\d+\b")
_OPENING = re.compile(r"^[a-z]+ ")  # a word, and not a path or an id
_QUOTED = 70  # characters of a sentence that a note quotes
_READERS = {
    "claude": "Claude Code",
    "codex": "Codex",
    "openclaw": "OpenClaw",
    "team": "the rest of the team",
}
_LATER = {
    When.GLOB: "loads only for some files",
    When.CALL: "loads only when it is called for",
    When.DEMAND: "loads only on demand",
    When.NEVER: "is never loaded",
}


@dataclass(frozen=True)
class Choice:
    """How the operator has adjusted a proposal before accepting it."""

    keep: str | None = None
    drop: tuple[str, ...] = ()
    remove: bool = False


@dataclass(frozen=True, kw_only=True)
class Preview:
    sentences: list[str] = field(default_factory=list)
    files: list[FileEdit] = field(default_factory=list)
    careful: str | None = None
    obstacle: str | None = None
    needs_edit: str | None = None  # the memory


@dataclass(frozen=True)
class Note:
    label: str
    tone: str  # "accent", "caution", "notice", or the state of a decided proposal
    text: str
    advice: str = ""
    with_diff: bool = False  # the preview's files are drawn under it


def preview_of(
    proposal: Proposal, choice: Choice, steps: Sequence[str], diffs: Sequence[FileDiff], *, whole: bool
) -> Preview:
    names = {memory.id: name_of(memory) for memory in proposal.memories}
    sentences = list(steps)
    keep = choice.keep or proposal.keep
    if not proposal.flaw:
        first = max(0, len(sentences) - len(names))  # warnings, then a sentence for each member
        sentences[first:] = [_MEMORY_ID.sub(lambda id: names.get(id[0], id[0]), s) for s in steps[first:]]
        retiring = len(names) - bool(keep) - len(choice.drop)
        if retiring > _FEW and not whole:
            sentences[first + 1 : first + retiring] = [f"{retiring - 1:,} more are retired too."]
    members = {memory.id: memory for memory in proposal.memories if memory.id not in choice.drop}
    survivor = members.pop(str(keep), None)
    careful = _unread_successor(list(members.values()), survivor) if survivor else None
    return Preview(sentences=sentences, files=file_edits(diffs), careful=careful)


def _unread_successor(leaving: Sequence[Memory], successor: Memory) -> str | None:
    """A warning, if a line leaves its file for a memory that this file's readers do not get."""
    for memory in leaving:
        if memory.tracking is None:
            continue
        name = one_line(PurePath(str(memory.source)).name)
        if successor.tracking is None:
            return f"{successor.id} is in no file, so nothing in {name} takes this line's place."
        if left := sorted(set(memory.tracking.readers) - set(successor.tracking.readers)):
            who = " and ".join(_READERS.get(reader, reader.capitalize()) for reader in left)
            return f"{who[0].upper()}{who[1:]} will not read {successor.id}. Consider editing {name}."
        kept, lost = successor.tracking.loading, memory.tracking.loading
        is_another_task = kept.task not in (None, lost.task)
        for load in lost.loads:
            when = When.CALL if is_another_task else kept.when(load.agent, successor.line)
            if is_another_task or when.rank > load.of_line(memory.line).rank:
                return f"{successor.id} {_LATER[when]}, unlike this line. Consider editing {name}."
    return None


def refused_preview(proposal: Proposal, choice: Choice, refusal: Refused) -> Preview:
    message = refusal.message.removesuffix(" Nothing was changed.")
    sources = [proposal.flaw.source] if proposal.flaw else [memory.source for memory in proposal.memories]
    for path in filter(None, sources):
        message = message.replace(path, short_path(path))
    members = {memory.id: memory for memory in proposal.memories}
    if proposal.flaw or not (isinstance(refusal, NeedsEdit) and refusal.memory in members):
        return Preview(obstacle=one_line(_OPENING.sub(lambda word: word[0].capitalize(), message), 600))
    loss = message.removeprefix(f"{refusal.memory} needs an edit instead: ")
    change = _what_to_change(
        proposal, members[refusal.memory], members.get(choice.keep or proposal.keep or "")
    )
    return Preview(
        obstacle=f"{change} {one_line(loss[0].upper() + loss[1:], 400)}", needs_edit=refusal.memory
    )


def _what_to_change(proposal: Proposal, memory: Memory, successor: Memory | None) -> str:
    from librarian.agent_files.edit.memory_edits import sentences  # late, to keep `--help` quick

    if successor is None:
        return "Delete the words that no longer hold."
    new = successor.text
    old = max(sentences(memory.text) or [memory.text], key=lambda each: _likeness(each, new))
    if proposal.action is Action.MERGE:
        if old == memory.text:
            return f"Shorten it to what {name_of(successor)} does not say."
        return f"Delete “{one_line(old, _QUOTED)}”, which {name_of(successor)} says too."
    new = max(sentences(new) or [new], key=lambda each: _likeness(old, each))
    wrong, right = ([piece.text for piece in side if piece.changed] for side in compare(old, new))
    if len(wrong) == len(right) == 1:
        old, new = wrong[0], right[0]
    return f"Change “{one_line(old, _QUOTED)}” to “{one_line(new, _QUOTED)}”."


def _likeness(one: str, other: str) -> float:
    return SequenceMatcher(None, one.lower().split()[:200], other.lower().split()[:200]).ratio()


def why_outdated(proposal: Proposal) -> str:
    if proposal.flaw and proposal.replaced_by:
        return f"{proposal.replaced_by} was rejected, and that holds for the same words in this line."
    if proposal.flaw and proposal.filed_by:
        return "The memory has changed since this was filed."
    if proposal.flaw:
        return "The line has changed, or the repository no longer shows this. The next dream looks again."
    if proposal.replaced_by:
        return f"{proposal.replaced_by} now covers these memories."
    gone = [memory for memory in proposal.memories if memory.state is not State.ACTIVE]
    memory = max(gone or proposal.memories, key=lambda memory: memory.revision)
    how = describe_state(memory) if gone else "edited"
    return f"{name_of(memory)} was {how}, so this cannot be accepted. The next dream looks again."


def settled_note(proposal: Proposal, decision: Change | None) -> Note:
    """Why a proposal that is no longer pending cannot be decided."""
    state = proposal.state
    if state is ProposalState.OUTDATED:
        advice = "<relist> lists what waits." if proposal.replaced_by and not proposal.flaw else ""
        return Note("Outdated", state, f"{proposal.id} is outdated: {why_outdated(proposal)}", advice)
    by = f" by {decision.actor} at {minute(decision.at)} ({decision.id})" if decision else ""
    return Note(
        state.capitalize(), state, f"{proposal.id} was {state}{by}.", "Tab <history> rolls that back."
    )


def edit_notes(edit: EditSheet, preview: Preview) -> Iterator[Note]:
    """What the fix would do or, with none, what removing the line would."""
    tone = "caution" if preview.obstacle else "accent"
    result = preview.obstacle or " ".join(preview.sentences)
    if edit.has_fix:
        yield Note("If accepted", tone, result, with_diff=True)
        return
    why = "There is no sure fix." if edit.has_wrong_words else "No one line settles this."
    yield Note("Your call", "caution", why, edit.advice)
    if result:
        yield Note("If removed", tone, result, with_diff=True)


def notes(proposal: Proposal, choice: Choice, preview: Preview) -> Iterator[Note]:
    keep = choice.keep or proposal.keep
    if proposal.action is Action.RESOLVE and keep is None:
        yield Note("Your call", "caution", "Nothing shows which is later.", "<accept> keeps one, or both.")
    elif proposal.action is Action.NOTICE:
        advice = "<accept> only acknowledges it; <edit> edits one of the lines."
        yield Note("Notice", "notice", "Both stay.", advice)
    elif preview.needs_edit:
        yield Note("Needs edit", "caution", str(preview.obstacle), "<accept> opens the editor.")
    elif preview.obstacle:
        yield Note("If accepted", "caution", preview.obstacle)
    else:
        yield Note("If accepted", "accent", " ".join(preview.sentences), with_diff=True)
        if preview.careful:
            yield Note("Careful", "caution", preview.careful)
        if keep and len(proposal.memories) > 2:
            yield Note("Adjust", "quiet", "", "<other> picks another survivor; <leave_out> leaves one out.")
        elif proposal.action is Action.ARCHIVE and len(proposal.memories) > 1:
            yield Note("Adjust", "quiet", "", "<leave_out> keeps a line that is still wanted.")
