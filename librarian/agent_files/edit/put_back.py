"""Puts a removed line back exactly where it stood, whatever else was removed or put back since. Pure."""

from dataclasses import dataclass

_OVERWRITTEN = ""  # gone with no memory, so it never comes back


@dataclass
class _Stretch:
    data: bytes
    gone_with: str | None = None  # the memory whose removal took it out


class Lineage:
    """A file's bytes through a run of edits. What is removed keeps its place, unseen."""

    def __init__(self, data: bytes) -> None:
        self._stretches = [_Stretch(data)]

    def content(self, reviving: str | None = None) -> bytes:
        return b"".join(part.data for part in self._stretches if part.gone_with in (None, reviving))

    def edit(self, memory: str, start: int, end: int, replacement: bytes) -> None:
        if start == end and self._puts_back(memory, start, replacement):
            for part in self._stretches:
                if part.gone_with == memory:
                    part.gone_with = None
            return
        first, last = self._cut(start), self._cut(end)
        for part in self._stretches[first:last]:
            if part.gone_with is None:
                part.gone_with = _OVERWRITTEN if replacement else memory
        self._stretches.insert(last, _Stretch(replacement))

    def _puts_back(self, memory: str, offset: int, added: bytes) -> bool:
        current = self.content()
        return self.content(memory) == current[:offset] + added + current[offset:]

    def _cut(self, offset: int) -> int:
        """Make a stretch begin at this offset of the present content, and give its index."""
        for index, part in enumerate(self._stretches):
            if part.gone_with is None:
                if offset < len(part.data):
                    halves = _Stretch(part.data[:offset]), _Stretch(part.data[offset:])
                    self._stretches[index : index + 1] = halves
                    return index + 1
                offset -= len(part.data)
        return len(self._stretches)
