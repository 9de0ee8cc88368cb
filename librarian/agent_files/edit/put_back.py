"""Puts a removed line back exactly where it stood, whatever else was removed or put back since. Pure."""

from collections.abc import Iterable
from dataclasses import dataclass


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
        if start == end:
            current = self.content()
            if self.content(memory) == current[:start] + replacement + current[start:]:
                self._mark((part for part in self._stretches if part.gone_with == memory), None)
                return
        first, last = self._cut(start), self._cut(end)
        covered = [part for part in self._stretches[first:last] if part.gone_with is None]
        self._mark(covered, "" if replacement else memory)
        self._stretches.insert(last, _Stretch(replacement))

    @staticmethod
    def _mark(stretches: Iterable[_Stretch], memory: str | None) -> None:
        for part in stretches:
            part.gone_with = memory

    def _cut(self, offset: int) -> int:
        """Make a stretch begin at this offset of the present content, and give its index."""
        for index, part in enumerate(self._stretches):
            if part.gone_with is None:
                if offset < len(part.data):
                    self._stretches[index : index + 1] = [
                        _Stretch(part.data[:offset]),
                        _Stretch(part.data[offset:]),
                    ]
                    return index + 1
                offset -= len(part.data)
        return len(self._stretches)
