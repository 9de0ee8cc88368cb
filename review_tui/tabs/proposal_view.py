"""Lays out a proposal's sheet, so that the change, the reason and the file's diff all fit on the screen."""

from collections.abc import Iterator
from dataclasses import dataclass

from rich.cells import cell_len
from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

from librarian.library import Action, Evidence
from librarian.services.review.edit_sheet import EditSheet
from librarian.services.review.sheet import Member, ProposalSheet
from librarian.text.diff import Piece, Side
from librarian.text.strings import one_line
from review_tui.tabs.pane import Detail
from review_tui.theme import ACCENT, BAD, CAUTION, GOOD, QUIET
from review_tui.widgets.cards import Card, Cards, Space, particulars, source
from review_tui.widgets.diff import marked
from review_tui.widgets.file_view import file_diffs
from review_tui.widgets.prose import clipped, facts, guide, labelled

_FATES = {"keep": GOOD, "add": GOOD, "retire": BAD, "archive": BAD, "left out": QUIET}
_MARGIN = 16  # columns beside a labelled text, with what wrapping wastes
_ALL = 10_000


@dataclass(frozen=True)
class Fit:
    """How many rows each part may take."""

    text: int  # for each text
    reasons: int
    diff: int
    peers: int = 0
    members: int = 12  # the longest chain; only copies spelt in many ways come to more
    terse: bool = False  # a listed member's facts share its row, and hints about keys are left out


_WHOLE = Fit(_ALL, _ALL, _ALL, _ALL, _ALL)
_TIGHTER = (
    Fit(16, 12, 12, peers=6),
    Fit(8, 6, 8, peers=3),
    Fit(5, 4, 6, peers=3),
    Fit(4, 3, 5),
    Fit(3, 2, 5, terse=True),
    Fit(2, 2, 4, members=6, terse=True),
    Fit(1, 1, 4, members=4, terse=True),
    Fit(1, 1, 4, members=2, terse=True),
)


def proposal_detail(sheet: ProposalSheet, space: Space, console: Console) -> Detail:
    heading, row = sheet.heading, sheet.row
    marks = Text(f"{' · '.join(heading.marks)} · " if heading.marks else "", CAUTION)
    about = facts(heading.basis, f"{row.id} {row.action}", *heading.about)
    title = Text.assemble((heading.title, f"bold {ACCENT}"), "  ", marks, about)
    options = console.options.update(width=max(20, space.width), height=None)
    if space.full:
        return Detail(title, list(_sections(sheet, space, _WHOLE)), list(_outcome(sheet, space, _WHOLE)))
    for fit in _TIGHTER:
        sections, outcome = list(_sections(sheet, space, fit)), list(_outcome(sheet, space, fit))
        gaps = len(sections) + 1 if space.airy else 0
        if gaps + len(console.render_lines(Group(*sections, *outcome), options)) <= space.height:
            break
    return Detail(title, sections, outcome)


def _sections(sheet: ProposalSheet, space: Space, fit: Fit) -> Iterator[RenderableType]:
    if sheet.edit and space.full:
        yield labelled("Where", Text(one_line(sheet.edit.place, 4000)))
    if sheet.edit:
        yield Group(*_edited_line(sheet.edit, space.width - _MARGIN, fit))
    elif sheet.paired or sheet.size == 1:
        yield Cards(*(_card(member, sheet, space, fit) for member in sheet.members))
    else:
        yield Group(*_stacked(sheet, space, fit))
    if sheet.edit and sheet.edit.proof:
        yield labelled("Why", Text(one_line(sheet.edit.proof, max(2, fit.reasons) * (space.width - _MARGIN))))
    elif sheet.evidence:
        yield labelled("Why", _reasons(sheet.evidence, space, fit))
    if peers := sheet.peers[: fit.peers]:
        rows = [clipped(Text(peer.text)) for peer in peers]
        if more := sheet.row.group_size - 1 - len(peers):
            rows.append(guide(f"and {more:,} more" + ("" if space.full else "; <zoom> lists them"), QUIET))
        yield labelled("Same change", Group(*rows))


def _edited_line(edit: EditSheet, width: int, fit: Fit) -> Iterator[RenderableType]:
    yield labelled(Text("Line", f"bold {BAD}"), marked(edit.wrong, room=_room(edit.wrong, width, fit)))
    if edit.right:
        right = marked(edit.right, added=True, room=_room(edit.right, width, fit))
        yield labelled(Text(edit.right_label, f"bold {GOOD}"), right)


def _words(member: Member, width: int, fit: Fit) -> Text:
    side = tuple(Piece(piece.text, piece.changed) for piece in member.card.words)
    return marked(side, added=not member.goes, room=_room(side, width, fit))


def _room(side: Side, width: int, fit: Fit) -> int | None:
    """None if it needs no folding. The line that says so takes a row too, which may as well hold the rest."""
    width = max(10, width)
    cells = sum(cell_len(text) + 4 * changed + width * text.count("\n") for text, changed in side)
    return fit.text * width if cells > (fit.text + 1) * width else None


def _card(member: Member, sheet: ProposalSheet, space: Space, fit: Fit) -> Card:
    card, colour = member.card, _FATES.get(member.fate, CAUTION)
    memory, beside = card.memory, [each.card.memory for each in sheet.members]
    about, foot, under = facts(card.name, card.said), particulars(memory, space, *beside), Text()
    if sheet.row.action is Action.ADD:  # it has no id, date, use or source yet
        about, foot = facts(memory.type), facts("from an agent's session")
    elif memory.tracking:
        about, under = facts(card.name), facts(memory.id, card.said)
        foot = foot if space.airy else facts(card.use)
    title = Text.assemble((member.fate, f"bold {colour}"), " ", about)
    return Card(title, _words(member, space.width // len(beside) - 8, fit), foot, colour, under)


def _stacked(sheet: ProposalSheet, space: Space, fit: Fit) -> Iterator[RenderableType]:
    shown = sheet.members[: fit.members]
    for member in shown:
        card = member.card
        copies = f" ×{member.copies:,}" if member.copies > 1 else ""
        label = Text(member.fate + copies, f"bold {_FATES.get(member.fate, CAUTION)}")
        if fit.terse:
            lead = facts(card.name, None if card.memory.tracking else card.said)
            words = _words(member, space.width - _MARGIN - len(lead), fit)
            yield labelled(label, Text.assemble(lead, "  ", words, overflow="fold"))
        else:
            pinned = "pinned" if card.memory.pinned else ""
            about = facts(source(card.memory, space), card.memory.id, card.said, pinned, card.use)
            yield labelled(label, Group(_words(member, space.width - _MARGIN, fit), clipped(about)))
    if hidden := sheet.size - sum(member.copies for member in shown):
        yield labelled("", guide(f"and {hidden:,} more; <zoom> shows all", QUIET))


def _reasons(reasons: list[Evidence], space: Space, fit: Fit) -> Table:
    """The strongest, and never only those in favour where one is against."""
    shown = reasons[: fit.reasons]
    if all(reason.weight >= 0 for reason in shown):
        shown += [reason for reason in reasons if reason.weight < 0][:1]
    grid = Table.grid(padding=(0, 1))
    grid.add_column(no_wrap=True, min_width=3)
    grid.add_column(overflow="fold")
    rows = max(1, fit.reasons // len(shown))
    for reason in shown:
        mark, colour = ("▲", GOOD) if reason.weight > 0 else ("▼", BAD) if reason.weight else ("·", QUIET)
        sign = Text(mark * min(3, 1 + int(abs(reason.weight))), colour)
        grid.add_row(sign, Text(one_line(reason.detail, rows * max(10, space.width - _MARGIN))))
    return grid


def _outcome(sheet: ProposalSheet, space: Space, fit: Fit) -> Iterator[RenderableType]:
    for note in sheet.notes:
        colour = CAUTION if note.tone in ("caution", "outdated") else ""
        if note.text or not fit.terse:
            words = Text(" ").join(
                filter(None, (Text(one_line(note.text, 20_000), colour), guide(note.advice)))
            )
            yield labelled(Text(note.label, f"bold {colour or ACCENT}"), words)
        if note.with_diff:
            yield from file_diffs(sheet.effect.files, space, fit.diff)
