"""What accepting an `edit` proposal changes: its fix, the operator's own words, or the line's removal."""

from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from librarian.agent_files.edit import line_edits
from librarian.agent_files.parse.document import Document
from librarian.domain.edits import LineEdit, has_fix
from librarian.domain.errors import BadInput, Refused
from librarian.domain.fields import check_text
from librarian.domain.memory import Memory, State
from librarian.domain.proposal import Proposal
from librarian.services.review.edit_sheet import how_to_settle
from librarian.services.review.preview import Choice

_SAFE = "Nothing was changed."


@dataclass(frozen=True)
class Remedy:
    after: tuple[Memory, ...] = ()  # for a memory in no file
    edit: LineEdit | None = None  # for a line of a file


def remedy_for(proposal: Proposal, now: datetime, choice: Choice, text: str | None = None) -> Remedy | None:
    """None unless it is an edit. With neither `text` nor `choice.remove` it is the fix, never a removal."""
    flaw, id, remove = proposal.flaw, str(proposal.id), choice.remove
    if flaw is None:
        if remove:
            raise BadInput(f"{id} is no edit, so it has no line to remove. {_SAFE}")
        return None
    if choice.keep is not None or choice.drop:
        raise BadInput(f"{id} edits one line, so it has no memories to pick from. {_SAFE}")
    if remove and text is not None:
        raise BadInput(f"a line is either removed or given a new text, not both. {_SAFE}")
    if remove and not flaw.removable:
        raise Refused(f"removing its line would not settle {id}. {_SAFE}", hint=how_to_settle(proposal))
    if not (remove or text is not None or has_fix(flaw)):
        raise Refused(f"{id} has no sure fix. {_SAFE}", hint=how_to_settle(proposal))
    typed = text is not None
    if flaw.addition and not remove:
        new = flaw.addition.text if text is None else _as_line(flaw.addition.text, text)
        path, heading = flaw.addition.path, flaw.addition.heading
        return Remedy(edit=LineEdit(proposal=id, path=path, line=None, new=new, typed=typed, heading=heading))
    if flaw.move:
        pointer = flaw.move.pointer if text is None else _as_line(flaw.move.pointer, text)
        if f"{Path(flaw.move.path).name})" not in pointer:
            raise BadInput(
                f"the new text is the pointer, so it has to keep its link to the topic file. {_SAFE}"
            )
        move = replace(flaw.move, pointer=pointer)
        edit = LineEdit(proposal=id, path=flaw.source, line=flaw.line, old=flaw.text, new=pointer, move=move)
        return Remedy(edit=edit)
    line = None if remove else flaw.fix if text is None else _as_line(flaw.text, text)
    if line == flaw.text:
        raise Refused(f"the line reads that way already. {_SAFE}", hint=f"librarian reject {id}")
    edit = LineEdit(proposal=id, path=flaw.source, line=flaw.line, old=flaw.text, new=line, typed=typed)
    if flaw.source in proposal.members:
        return Remedy(after=(_edited(proposal.memories[0], edit, now),))
    return Remedy(edit=edit)


def _as_line(old: str, text: str) -> str:
    if len(check_text(text).splitlines()) > 1:
        raise BadInput(f"the new text takes the place of one line, so it cannot have a line break. {_SAFE}")
    return line_edits.with_markers_of(old, text.strip("\r\n"))


def _edited(memory: Memory, edit: LineEdit, now: datetime) -> Memory:
    """A memory of which no line is left is archived."""
    document = Document(Path(f"{memory.id}.md"), memory.text.encode())
    text = "".join(line_edits.applied(document, edit).lines).strip()
    if not text:
        return replace(memory, state=State.ARCHIVED)
    return replace(memory, text=check_text(text), created_at=now if edit.typed else memory.created_at)
