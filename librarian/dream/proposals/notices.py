"""A rule that a global one, a parent folder's or a later log contradicts. The operator is only told."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from concurrent.futures import Executor
from dataclasses import replace
from pathlib import PurePath

from librarian.domain.files import Tracking
from librarian.domain.memory import GLOBAL, Memory
from librarian.domain.pairs import Evidence, Label, Link, Tier
from librarian.domain.proposal import Action, Proposal
from librarian.dream.pairs.examiner import Examination, Examiner
from librarian.judge.layout import is_of_a_day

_IN_A_LOG = Evidence("in_a_log", "the later one is in a log, which cannot take a rule's place", 0.0)


def examine_across(
    memories: Iterable[Memory],
    fresh: Collection[str],
    roots: Mapping[str, str],
    examiner: Examiner,
    executor: Executor | None,
    spent: int,
) -> Iterator[Examination]:
    """Each project's lines beside the wider ones that load with them. A link leads to the wider line."""
    scopes = defaultdict(list)
    for memory in memories:
        if (line := memory.tracking) and not (
            line.loading.task or line.loading.private or is_of_a_day(memory)
        ):
            scopes[memory.scope].append(_as_global(memory, line))
    everywhere = scopes.pop(GLOBAL, [])
    by_root = {PurePath(roots[scope]): lines for scope, lines in scopes.items() if scope in roots}
    for scope in sorted(scopes):
        parents = PurePath(roots.get(scope, "")).parents
        above = (line for folder in parents for line in by_root.get(folder, ()))
        wider = [*everywhere, *(line for line in above if line.tracking and line.tracking.loading.inherited)]
        if not wider:
            continue
        general, together = {memory.id for memory in wider}, [*scopes[scope], *wider]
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


def _as_global(memory: Memory, tracking: Tracking) -> Memory:
    """A wider rule holds in every folder of the project too."""
    heading = memory.heading if memory.heading != tracking.applies_to else None
    return replace(memory, scope=GLOBAL, heading=heading, tracking=replace(tracking, applies_to=None))


def notice(local: Memory, general: Memory, link: Link) -> Proposal:
    """`general` is a wider rule, or else a later log of the same scope."""
    other = "a global one" if general.scope == GLOBAL else "a parent folder's"
    overrides = Evidence("other_scope", f"a project's rule against {other}: an agent loads both", 0.0)
    return Proposal(
        action=Action.NOTICE,
        label=Label.CONTESTED,
        score=link.verdict.score,
        memories=(local, general),
        keep=None,
        evidence=(*link.verdict.evidence, _IN_A_LOG if local.scope == general.scope else overrides),
        operations=(),
    )
