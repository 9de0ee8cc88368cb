"""A project's rule that contradicts a global one. Both stay: the operator is only told."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import Executor
from dataclasses import replace
from typing import TYPE_CHECKING

from librarian.domain.memory import GLOBAL, Memory
from librarian.domain.pairs import Evidence, Label, Link, Tier
from librarian.domain.proposal import Action, Proposal

if TYPE_CHECKING:
    from librarian.dream.examiner import Examination, Examiner

_OVERRIDES = Evidence("other_scope", "a project's rule against a global one: an agent loads both", 0.0)


def examine_across(
    memories: Iterable[Memory],
    fresh: Collection[str],
    examiner: "Examiner",
    executor: Executor | None,
    spent: int,
) -> "Iterator[Examination]":
    """Each project's lines beside the global ones. A link leads from the project's line to the global one."""
    scopes = defaultdict(list)
    for memory in memories:
        if memory.tracking:
            # A heading in one file says little about a line in the other.
            scopes[memory.scope].append(replace(memory, scope=GLOBAL, heading=None))
    everywhere = scopes.pop(GLOBAL, [])
    general = {memory.id for memory in everywhere}
    for scope in sorted(scopes) if everywhere else ():
        together = [*scopes[scope], *everywhere]
        new = {memory.id for memory in together if memory.id in fresh}
        found = examiner.examine(together, new, executor, spent)
        spent += found.nli_pairs
        links = (
            link if link.winner in general else Link(link.winner, link.loser, link.verdict)
            for link in found.links
            if (link.loser in general) != (link.winner in general)
            and link.verdict.label is not Label.DUPLICATE
            and link.verdict.tier is Tier.LIKELY
        )
        yield replace(found, links=tuple(links))


def notice(local: Memory, general: Memory, link: Link) -> Proposal:
    return Proposal(
        action=Action.NOTICE,
        label=Label.CONTESTED,
        score=link.verdict.score,
        memories=(local, general),
        keep=None,
        evidence=(*link.verdict.evidence, _OVERRIDES),
        operations=(),
    )
