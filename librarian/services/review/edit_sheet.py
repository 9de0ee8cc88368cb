"""An `edit` proposal in words. It is drawn from the flaw alone, so a new rule needs nothing here."""

from dataclasses import dataclass, replace

from librarian.domain.edits import SHARED_RULE, has_fix, wrong_spans
from librarian.domain.flaws import Flaw, Move
from librarian.domain.proposal import Proposal
from librarian.phrases import short_path
from librarian.text.diff import Piece, Side
from librarian.text.strings import counted, one_line, visible


@dataclass(frozen=True, kw_only=True)
class EditSheet:
    kind: str  # in words
    title: str
    place: str
    short_place: str
    wrong: Side  # the line, with its wrong words marked
    right: Side  # as it would become, with the new words marked; or the line to add; or nothing
    right_label: str
    proof: str
    has_wrong_words: bool
    has_fix: bool
    removable: bool
    # For an editor: the line to reword, and where in it the first wrong words start and end.
    draft: str
    selection: tuple[int, int]
    editing: str  # what saving does
    advice: str  # `<edit>`, `<remove>` and the like stand for a screen's keys
    done: dict[str, str]  # what to say once it is "fixed", "rewritten" or "removed"


def edit_sheet(proposal: Proposal, *, can_go: bool = True) -> EditSheet:
    """Without `can_go`, removing the line has been found to take more with it, and is not offered."""
    assert proposal.flaw is not None
    flaw = proposal.flaw if can_go else replace(proposal.flaw, removable=False)
    if flaw.move:
        return _move_sheet(proposal, flaw, flaw.move)
    spans = wrong_spans(flaw)
    source, _, line = (proposal.where or f"{flaw.source}:{flaw.line}").rpartition(":")
    in_file = source not in proposal.members
    draft = flaw.addition.text if flaw.addition else flaw.text
    target = short_path(flaw.addition.path if flaw.addition else source)
    place = f"{short_path(source)}:{line}" if in_file else source
    added = flaw.addition and f"Added a line to {target}."
    right = _marked(flaw, fixed=True) if flaw.fix else ()
    return EditSheet(
        kind=flaw.kind.replace("_", " "),
        title=_title(proposal, bool(spans)),
        place=f"{source}:{line}" if in_file else source,
        short_place=place,
        wrong=_marked(flaw, fixed=False),
        right=(Piece(visible(draft), True),) if flaw.addition else right,
        right_label="Add" if flaw.addition else "Fix",
        proof=" ".join(reason.detail for reason in proposal.evidence),
        has_wrong_words=bool(spans),
        has_fix=has_fix(flaw),
        removable=flaw.removable,
        draft=draft,
        selection=(spans[0].start, spans[0].end) if spans and not flaw.addition else (len(draft),) * 2,
        editing=f"Saving {'adds this line to' if flaw.addition else 'rewrites this line of'} {target}.",
        advice=_advice(flaw),
        done={
            "fixed": added or f"Fixed {place}.",
            "rewritten": added or f"Rewrote {place}.",
            "removed": f"Removed {place}.",
        },
    )


def _move_sheet(proposal: Proposal, flaw: Flaw, move: Move) -> EditSheet:
    done = f"Moved {counted(move.lines, 'line')} to {short_path(move.path)}."
    return EditSheet(
        kind=flaw.kind.replace("_", " "),
        title="These lines would load only on demand",
        place=f"{flaw.source}:{flaw.line}",
        short_place=f"{short_path(flaw.source)}:{flaw.line}",
        wrong=_marked(flaw, fixed=False),
        right=(Piece(visible(move.pointer), True),),
        right_label="Leave",
        proof=" ".join(reason.detail for reason in proposal.evidence),
        has_wrong_words=False,
        has_fix=True,
        removable=False,
        draft=move.pointer,
        selection=(len(move.pointer),) * 2,
        editing=f"Saving moves the lines to {short_path(move.path)}, and leaves this pointer.",
        advice="Nothing is removed. <accept> moves the lines, and <edit> rewords their pointer first.",
        done=dict.fromkeys(("fixed", "rewritten", "removed"), done),
    )


def _title(proposal: Proposal, has_wrong_words: bool) -> str:
    if proposal.kind == SHARED_RULE:
        return "This rule could hold in every project"
    if proposal.filed_by:
        return "This line is said to be no longer true"
    return "This line is no longer true" if has_wrong_words else "An agent may never read this"


def _advice(flaw: Flaw) -> str:
    if has_fix(flaw):
        return "This has a fix, so removing is not offered. <accept> applies it, and <edit> rewords it."
    if not wrong_spans(flaw):
        return "Edit the file yourself; <reject> stops the asking."
    return "<edit> rewrites the line" + (", and <remove> removes it." if flaw.removable else ".")


def _marked(flaw: Flaw, *, fixed: bool) -> Side:
    pieces, at = [], len(flaw.text) - len(flaw.text.lstrip())
    for span in wrong_spans(flaw):
        words = (span.replacement or "") if fixed else flaw.text[span.start : span.end]
        pieces += [Piece(visible(flaw.text[at : span.start])), Piece(visible(words), changed=True)]
        at = span.end
    return (*pieces, Piece(visible(flaw.text[at:])))


def plainly(side: Side, width: int, *, added: bool = False) -> str:
    """Marked so as to read without colour. Short of room, what stands before the first mark gives way."""
    opening, closing = ("{+", "+}") if added else ("[-", "-]")
    lead, *rest = [opening + text + closing if changed else text for text, changed in side]
    room = max(width // 4, width - sum(map(len, rest)))
    if rest and not side[0].changed and len(lead) > room:
        lead = "…" + lead[1 - room :]
    return one_line(lead + "".join(rest), width)


def how_to_settle(proposal: Proposal, *, can_go: bool = True) -> str:
    """On the command line."""
    id, sheet = proposal.id, edit_sheet(proposal, can_go=can_go)
    if proposal.flaw and proposal.flaw.move:
        return f"`librarian accept {id}` moves the lines"
    if sheet.has_fix:
        return f"`librarian accept {id}` applies the fix"
    if not sheet.has_wrong_words:
        return f"edit the file yourself, or `librarian reject {id}`"
    rewrite = f"`librarian accept {id} --text 'NEW LINE'` rewrites the line"
    return f"{rewrite}, and `--remove` takes it out" if sheet.removable else rewrite


def describe_edit(proposal: Proposal, *, remove: bool = False) -> str:
    """What accepting does, in a sentence."""
    flaw, sheet = proposal.flaw, edit_sheet(proposal)
    if remove:
        return f"The line is removed from {sheet.short_place.rpartition(':')[0] or sheet.short_place}."
    if flaw and flaw.move:
        lines = counted(flaw.move.lines, "line")
        stays = "a short form of each" if flaw.move.shortens else "a pointer"
        return (
            f"{lines} move word for word to the new file {short_path(flaw.move.path)}, and {stays} stays. "
            "From then on they load only on demand, not at every start."
        )
    if flaw and flaw.addition:
        stay = " The projects keep their lines." if flaw.kind == SHARED_RULE else ""
        return f"A line is added to {short_path(flaw.addition.path)}.{stay}"
    return f"{sheet.short_place} is fixed."
