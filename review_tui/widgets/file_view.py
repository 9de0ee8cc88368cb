"""How a file changes."""

from collections.abc import Iterator, Sequence

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from librarian.services.review.cards import FileEdit, FileLine
from librarian.text.strings import counted, one_line, visible
from review_tui.theme import BAD, CAUTION, GOOD, QUIET
from review_tui.widgets.cards import Space
from review_tui.widgets.prose import clipped, guide, labelled

_STYLES = {"-": BAD, "+": GOOD, " ": QUIET}
_MARGIN = 20  # columns for the label, the line's number and its sign


def file_diffs(files: Sequence[FileEdit], space: Space, rows: int) -> Iterator[RenderableType]:
    """Short of `rows`, the lines around a change go first; then each file keeps its name and first lines."""
    if not files:
        return
    label = "File" if len(files) == 1 else "Files"
    if space.full:
        yield labelled(label, Group(*whole_diff(files)))
        return
    crowded = sum(1 + len(file.lines) for file in files) > rows
    shown, drawn = files[: rows // 2], []
    for file in shown:
        lines = [line for line in file.lines if line.sign != " " or not crowded]
        most = rows // len(shown) - 1 if crowded else len(lines)
        name = _name(file, file.short_path)
        hidden = [counted(len(lines) - most, "more line")] if len(lines) > most else []
        if file is shown[-1] and (others := len(files) - len(shown)):
            hidden.append(counted(others, "more file"))
        if hidden:
            name.append_text(guide(f"  {', '.join(hidden)}: <zoom>", QUIET))
        drawn += [name, *_rows(lines[:most], space.width - _MARGIN)]
    yield labelled(label, Group(*map(clipped, drawn)))


def whole_diff(files: Sequence[FileEdit]) -> Iterator[RenderableType]:
    """Every line, wrapped."""
    for file in files:
        yield _name(file, file.path)
        grid = Table.grid(padding=(0, 1))
        grid.add_column(no_wrap=True)
        grid.add_column(overflow="fold")
        for line in file.lines:
            grid.add_row(Text(_lead(line)), Text(visible(line.text).expandtabs(4)), style=_STYLES[line.sign])
        yield grid
        if file.more:
            yield Text(f"and {counted(file.more, 'more line')}", QUIET)


def _name(file: FileEdit, path: str) -> Text:
    return Text.assemble((one_line(path, 4000), "bold"), (" is deleted" if file.deleted else "", CAUTION))


def _lead(line: FileLine) -> str:
    """In brackets, the sign cannot be taken for a list's own dash."""
    return f"{line.number:3} " + ("   " if line.sign == " " else f"[{line.sign}]")


def _rows(lines: Sequence[FileLine], width: int) -> Iterator[Text]:
    """A long line that is reworded starts shortly before its first difference."""
    changed = [line for line in lines if line.sign != " "]
    same = 0
    if [line.sign for line in changed] == ["-", "+"]:
        old, new = (line.text for line in changed)
        same = next((at for at, char in enumerate(old) if new[at : at + 1] != char), len(old))
    start = same - width // 3 if same > 2 * width // 3 else 0
    for line in lines:
        text = "…" + line.text[start:] if start and line.sign != " " else line.text
        yield Text(f"{_lead(line)} {visible(text[: 2 * width]).expandtabs(4)}", _STYLES[line.sign])
