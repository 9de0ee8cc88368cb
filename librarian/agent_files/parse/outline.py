"""A document as a tree of sections and blocks, which are the pieces that can be moved whole. Pure."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from librarian.agent_files.parse.text import Text
from librarian.formats.markdown.statements import block_tokens


@dataclass(eq=False)
class Piece:
    """A section, a block or one item of a list: `lines[start:end]`, with the blank lines that follow."""

    start: int
    end: int
    level: int = 0  # of a section's heading
    title: str = ""
    is_code: bool = False
    parent: "Piece | None" = None
    children: list["Piece"] = field(default_factory=list)

    def walk(self) -> Iterator["Piece"]:
        yield self
        for child in self.children:
            yield from child.walk()

    @property
    def own_end(self) -> int:
        """Where its first child starts."""
        return self.children[0].start if self.children else self.end


def outline(text: Text) -> Piece:
    """Its root is the section under the file's one title or, without such a title, the whole file."""
    pieces = list(_blocks(text))
    root = section = Piece(0, len(text.lines))
    for piece, following in zip(pieces, [*(piece.start for piece in pieces[1:]), root.end], strict=False):
        while piece.level and section.parent and section.level >= piece.level:
            section.end, section = piece.start, section.parent
        piece.parent, piece.end = section, root.end if piece.level else following
        section.children.append(piece)
        section = piece if piece.level else section
    titles = [piece for piece in root.children if piece.level]
    if len(titles) == 1 and titles[0].level == 1:
        root, titles[0].parent = titles[0], None
    return root


def _blocks(text: Text) -> Iterator[Piece]:
    """A paragraph that ends in a colon stays with what it introduces, and numbered steps stay together."""
    tokens, is_introduced, in_bullets = block_tokens("".join(text.lines)), False, False
    for at, token in enumerate(tokens):
        if token.map is None or token.nesting < 0:
            continue
        if token.level == 0:
            in_bullets = token.type == "bullet_list_open" and not is_introduced
            if token.type == "heading_open":
                yield Piece(token.map[0], 0, int(token.tag[1]), tokens[at + 1].content)
            elif not (is_introduced or in_bullets):
                yield Piece(token.map[0], 0, is_code=token.type == "fence")
            paragraph = tokens[at + 1].content if token.type == "paragraph_open" else ""
            is_introduced = paragraph.rstrip("*_").endswith(":")
        elif token.level == 1 and in_bullets:
            yield Piece(token.map[0], 0)
