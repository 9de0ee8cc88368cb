"""A file's bytes as lines, and back without a byte's difference."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from librarian.domain.errors import BadInput
from librarian.formats.charset import Encoding, detect_encoding

_LINE = re.compile(r"[^\r\n]*+(?:\r\n|\n|\r)|[^\r\n]++")


def bare(line: str) -> str:
    return line.rstrip("\r\n")


def ending_of(line: str) -> str:
    return line[len(bare(line)) :]


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())


@dataclass(frozen=True)
class Text:
    lines: tuple[str, ...]  # each with its own ending
    encoding: Encoding

    @classmethod
    def of(cls, data: bytes) -> "Text":
        encoding = detect_encoding(data)
        body = data[len(encoding.bom) :]
        try:
            text = body.decode(encoding.codec)
        except UnicodeDecodeError as error:
            line = body[: error.start].decode(encoding.codec, "replace").count("\n") + 1
            raise BadInput(f"line {line} is not valid {encoding.codec.upper()}") from None
        if "\x00" in text:
            line = text.count("\n", 0, text.index("\x00")) + 1
            raise BadInput(f"line {line} holds a NUL character, so this is not a text file")
        return cls(tuple(_LINE.findall(text)), encoding)

    @property
    def ending(self) -> str:
        """How the file ends its lines."""
        return ending_of(self.lines[0] if self.lines else "") or "\n"

    @property
    def bare_lines(self) -> list[str]:
        """Without their endings."""
        return [bare(line) for line in self.lines]

    def spliced(self, start: int, end: int, lines: Sequence[str]) -> "Text":
        """With these lines in place of lines[start:end]. Only the last line may lack an ending."""
        before, after = self.lines[:start], self.lines[end:]
        seam = [*before[-1:], *lines, *after[:1]]
        seam[:-1] = [line + self.ending if line == bare(line) else line for line in seam[:-1]]
        return replace(self, lines=(*before[:-1], *seam, *after[1:]))

    def encoded(self) -> bytes:
        try:
            return self.encoding.bom + "".join(self.lines).encode(self.encoding.codec)
        except UnicodeEncodeError as error:
            character = error.object[error.start]
            raise BadInput(f"its encoding, {self.encoding.codec}, has no '{character}'") from None
