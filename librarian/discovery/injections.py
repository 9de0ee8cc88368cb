"""What hooks have printed, as the spool keeps it for playback, and how a purge takes a text out of it."""

import json
import re
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from librarian.discovery import spool
from librarian.domain.memory import PURGED
from librarian.text.strings import visible

CUT = "… [cut]"  # ends a text that was too long to give whole


class Line(NamedTuple):
    text: str
    uid: str = ""  # of the memory that it gives, if it gives one


def lines_of(entry: Mapping[str, object]) -> list[Line]:
    listed = entry.get("lines")
    pairs = (pair for pair in listed if isinstance(pair, list)) if isinstance(listed, list) else ()
    return [Line(str(pair[0]), str(pair[1])) for pair in pairs if len(pair) == 2]


def erase(home: str, uids: Collection[str], needles: Iterable[str] = (), texts: Iterable[str] = ()) -> None:
    """Blanks the lines that give these memories or `texts`, or hold a needle.

    A hook joins lines and alters some marks, so only letters and digits are compared. A line that was cut
    may hold half of a needle, and goes too.
    """
    wanted, endings = set(map(_letters, needles)), tuple(filter(None, map(_letters, texts)))

    def is_erased(line: Line) -> bool:
        if line.uid in uids or not (wanted or endings):
            return line.uid in uids
        letters = _letters(line.text)
        return CUT in line.text or letters.endswith(endings) or any(each in letters for each in wanted)

    def without(raw: bytes) -> bytes:
        if not (parsed := spool.parse(raw)):
            return b""  # torn, so that nothing says whose text it holds
        lines = lines_of(entry := parsed[1])
        kept = [Line(PURGED) if is_erased(line) else line for line in lines]
        if kept == lines:
            return raw
        return json.dumps(entry | {"lines": kept}, ensure_ascii=False).encode(errors="replace") + b"\n"

    spool.rewrite(home, spool.GIVEN, without)


def _letters(text: str) -> str:
    return re.sub(r"\W+", "", visible(text).casefold())
