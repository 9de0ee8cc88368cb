"""Directory trees, drawn in a fence with lines or with indents."""

import re
from dataclasses import dataclass

from librarian.checks.claims.passages import Form, Mention, Passage
from librarian.checks.claims.paths import is_path

_ENTRY = re.compile(
    r"(?P<lead>(?:[\s│┃├┣└┗─━┬|+`\\>]|-++(?=[\s\w.])|[📁📂📄])*+)(?P<name>[^\s#,]++)(?P<rest>.*)"
)
# After a name comes a remark, set off by a mark or by space; or other names.
_REMARK = re.compile(r"\s*+$|\s{2}|\s*+(?:#|//|←|<-|—|–|--?\s|\(|→|:|,)")
_PLAIN_FENCES = frozenset(
    {"", "text", "txt", "plaintext", "tree", "plain", "bash", "sh", "shell", "markdown"}
)
_LEAST_ENTRIES = 3


@dataclass(frozen=True, slots=True)
class Entry:
    name: Mention
    remark: Mention
    parent: "Entry | None"
    is_real: bool  # neither it nor a folder above it is a placeholder or a caption

    @property
    def path(self) -> str:
        """From the top of the drawing."""
        own = self.name.text.strip("/").removeprefix("./")
        return f"{self.parent.path}/{own}" if self.parent else own

    @property
    def top(self) -> "Entry":
        return self.parent.top if self.parent else self


def drawing_in(passage: Passage) -> list[Entry]:
    """Empty unless the passage is a drawing of files."""
    if passage.form is not Form.FENCE or passage.language not in _PLAIN_FENCES:
        return []
    entries: list[Entry] = []
    open_folders: list[tuple[int, Entry]] = []
    rows = [row for row in passage.rows() if re.search(r"\w|^\s*\./?\s*$", row.text)]
    for row in rows:
        match = _ENTRY.match(row.text)
        if match is None or match["name"].startswith(("//", "←")):
            continue
        while open_folders and open_folders[-1][0] >= match.start("name"):
            open_folders.pop()
        parent = open_folders[-1][1] if open_folders else None
        is_named = is_path(match["name"]) and bool(_REMARK.match(match["rest"]))
        is_real = is_named and (parent is None or parent.parent is None or parent.is_real)
        entries.append(Entry(row.part(*match.span("name")), row.part(*match.span("rest")), parent, is_real))
        if len(open_folders) < 32:
            open_folders.append((match.start("name"), entries[-1]))
    files = [entry for entry in entries if entry.is_real and re.search(r"/|\.\w", entry.name.text)]
    is_nested = any(entry.parent for entry in files) or passage.language not in ("bash", "sh", "shell")
    return entries if len(files) >= max(_LEAST_ENTRIES, len(entries) / 2) and is_nested else []
