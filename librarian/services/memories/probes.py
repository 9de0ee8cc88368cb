"""`library.probes`: queries that must keep their answers, whatever a night or a morning retires."""

from collections.abc import Sequence
from dataclasses import replace

from librarian.domain.errors import NotFound, Refused
from librarian.domain.fields import check_text
from librarian.domain.ids import number
from librarian.domain.memory import GLOBAL, State
from librarian.domain.proposal import Operation
from librarian.domain.recalled import Probe
from librarian.recall.search import Question
from librarian.services.context import Context
from librarian.services.recall.ask import Recaller
from librarian.store.memories import recalls
from librarian.store.memories.reader import MemoryReader


class Probes:
    def __init__(self, context: Context, recaller: Recaller) -> None:
        self._context = context
        self._recaller = recaller

    def add(self, query: str, memory: str) -> Probe:
        with self._context.write() as (reader, writer):
            answer = reader.get(memory)
            if answer.state is not State.ACTIVE:
                raise Refused(f"{answer.id} is {answer.state}, so it answers nothing. Nothing was changed.")
            return recalls.add_probe(
                writer.connection, check_text(query), answer.scope, answer.id, writer.now, own=True
            )

    def remove(self, id: str) -> None:
        with self._context.write() as (_, writer):
            if not recalls.remove_probe(writer.connection, number(id, "q")):
                raise NotFound(f"there is no probe {id}", hint="librarian probe list")

    def list(self) -> Sequence[Probe]:
        """The operator's own, and the latest query that each memory has answered."""
        with self._context.database.read() as connection:
            return recalls.read_probes(connection)

    def guarded(self) -> frozenset[str]:
        """The memories that answer a probe, themselves or as the heirs of those that did."""
        with self._context.read() as reader:
            ids: set[str] = set()
            level = {probe.memory for probe in recalls.read_probes(reader.connection)}
            while level := level - ids:
                ids |= level
                found = reader.by_number(number(id, "m") for id in level).values()
                level = {memory.superseded_by for memory in found if memory.superseded_by}
            return frozenset(ids)

    def losses(self, operations: Sequence[Operation]) -> Sequence[Probe]:
        """The probes that have an answer now, and would not after the operations. Each names that answer."""
        steps = {op.memory: op.into for op in operations}
        with self._context.read() as reader:
            probes = _answered_by(reader, [id for id in steps if id[1:].isdecimal()])
        lost = []
        for probe in probes:
            heir: str | None = probe.memory
            while heir in steps:
                heir = steps[heir]
            kept = heir is not None and self._finds(probe, heir, frozenset(number(id, "m") for id in steps))
            if not kept and (probe.own or self._finds(probe, probe.memory, frozenset())):
                lost.append(probe)
        return lost

    def _finds(self, probe: Probe, memory: str, without: frozenset[int]) -> bool:
        question = Question(query=probe.query, scopes={probe.scope, GLOBAL}, without=without)
        found = self._recaller.search(question)
        # If only keywords could be searched, the answer may be there by meaning.
        return any(hit.memory.id == memory for hit in found.hits) or bool(found.warnings)


def _answered_by(reader: MemoryReader, memories: Sequence[str]) -> list[Probe]:
    """A survivor or a successor has taken over the probes of what it replaced."""
    heirs = reader.predecessors(number(id, "m") for id in memories)
    probes = recalls.read_probes(reader.connection, heirs.keys())
    return [replace(probe, memory=f"m{heirs[number(probe.memory, 'm')]}") for probe in probes]
