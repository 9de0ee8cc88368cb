"""The detail of an `edit` proposal. It is drawn from its data alone, so a new rule needs nothing here."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.text import Text

from librarian.domain.text import one_line
from librarian.library import Library, Proposal
from librarian.services.review.sheet import EditSheet, edit_sheet
from review_tui.cards import Space
from review_tui.diff import marked
from review_tui.file_view import file_diffs
from review_tui.prose import guide, labelled
from review_tui.theme import BAD, CAUTION, GOOD


def line_and_proof(sheet: EditSheet, space: Space) -> Iterator[RenderableType]:
    room = space.room(down=3 if sheet.right else 2)
    rows = [labelled("Where", Text(one_line(sheet.place, 4000)))] if space.full else []
    rows.append(labelled(Text("Line", f"bold {BAD}"), marked(sheet.wrong, room=room)))
    if sheet.right:
        label = Text(sheet.right_label, f"bold {GOOD}")
        rows.append(labelled(label, marked(sheet.right, added=True, room=room)))
    yield Group(*rows)
    if sheet.proof:
        yield labelled("Why", Text(one_line(sheet.proof, 2000 if space.full else 300)))


def outcome(library: Library, proposal: Proposal, space: Space) -> Iterator[RenderableType]:
    """What the fix would do or, with none, what removing the line would."""
    sheet = edit_sheet(proposal)
    effect = library.queue.effect(proposal, remove=not sheet.has_fix)
    if not sheet.has_fix:
        yield labelled("Your call", guide(edit_sheet(proposal, can_go=not effect.obstacle).advice))
    if sheet.has_fix or sheet.removable:
        words = Text(
            one_line(effect.obstacle or " ".join(effect.steps), 600), CAUTION if effect.obstacle else ""
        )
        yield labelled("If accepted" if sheet.has_fix else "If removed", words)
        yield from file_diffs(effect.files, space)
