"""What an agent is told unasked: at the start of a session, and at each prompt.

`loaded` holds the digests of the lines that the agent has from its own files.
"""

from collections.abc import Callable, Collection, Container, Iterable
from typing import TYPE_CHECKING, NamedTuple, cast

from librarian.domain.ids import number
from librarian.domain.memory import GLOBAL, Memory, MemoryType
from librarian.domain.recalled import Catalogue, Hit, Mode
from librarian.recall import ranking, relevance
from librarian.recall.search import Question, search
from librarian.text.strings import digest

if TYPE_CHECKING:
    from librarian.recall.meanings import Meanings

_PINNED, _LESSON, _DOUBTED = 6, 4, 2  # standings at a start. Any other memory has its strength, at most 1
_CONSIDERED = 20  # of a recall's hits
_MOST_TO_EMBED = 12  # of a scope's memories that no dream has seen yet
_SKILLS_CONSIDERED, _MOST_SKILLS = 4, 2


class Skill(NamedTuple):
    kind: str  # "skill" or "command"
    name: str
    description: str

    @property
    def text(self) -> str:
        return f"{self.name.replace('-', ' ')}: {self.description}"


def memories_at_start(
    catalogue: Catalogue, candidates: Collection[int], scope: str, loaded: Container[str]
) -> tuple[list[Hit], list[Hit]]:
    """The pins, lessons and disputed lines, and then those that may fill the room left. The best first."""
    memories = dict(catalogue.memories(candidates))
    disputes = catalogue.disputes(memories.keys())
    scores = {n: _standing(memory, n in disputes, scope, loaded) for n, memory in memories.items()}
    memories |= catalogue.memories({n for dispute in disputes.values() for n in dispute.by} - memories.keys())
    known = {n: Hit(memory=memory, score=scores.get(n, 0)) for n, memory in memories.items()}
    ranked = [hit for hit in ranking.distinct(known.values(), len(known)) if hit.score]
    ranked.sort(key=lambda hit: (-hit.score, -number(hit.memory.id, "m")))
    hits = ranking.with_disputes(ranked, catalogue.disputes(memories.keys()), known)
    return [hit for hit in hits if hit.score >= _DOUBTED], [hit for hit in hits if hit.score < _DOUBTED]


def _standing(memory: Memory, disputed: bool, scope: str, loaded: Container[str]) -> float:
    """A memory with 0 is left out."""
    if digest(memory.text) in loaded:
        return _DOUBTED if disputed else 0
    if memory.pinned:
        return _PINNED + memory.strength
    if memory.tracking and memory.tracking.applies_to:
        return 0
    if memory.type is MemoryType.LESSON:
        return _LESSON + memory.strength
    return memory.strength / (1 if memory.scope == scope else 10)  # global ones fill the room left


def memories_for_prompt(
    catalogue: Catalogue, meanings: "Meanings | None", query: str, scope: str, loaded: Container[str]
) -> list[Hit]:
    """The best first. Without `meanings`, only keywords are searched."""
    question = Question(
        query=query,
        scopes=(scope, GLOBAL),
        limit=_CONSIDERED,
        mode=Mode.HYBRID if meanings else Mode.KEYWORD,
        most_to_embed=_MOST_TO_EMBED,
    )
    hits = relevance.relevant(query, search(catalogue, cast("Meanings", meanings), question).hits)
    return [hit for hit in hits if hit.disputed or digest(hit.memory.text) not in loaded]


def skills_for_prompt(
    installed: Iterable[Skill], query: str, cosine: Callable[[str], float] | None
) -> list[Skill]:
    """Those that bear on the prompt, less any that it names. `cosine` is of a text and the prompt."""
    asked, words = relevance.topics(query), query.split()
    shared = {skill: len(asked & relevance.topics(skill.text)) for skill in installed}
    offers = sorted((s for s in shared if shared[s] and s.name not in words), key=lambda s: -shared[s])
    considered = offers[:_SKILLS_CONSIDERED]
    fitting = [s for s in considered if relevance.bears_on(asked, s.text, cosine(s.text) if cosine else None)]
    return fitting[:_MOST_SKILLS]
