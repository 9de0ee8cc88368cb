"""Whether a text bears on a prompt. A recall always has a best answer; a hook must know when to be silent.

docs/figures.md says how the thresholds were chosen, and what they give.
"""

from collections.abc import Sequence

from librarian.domain.recalled import Hit
from librarian.judge.text.stems import stem
from librarian.text.terms import query_terms

# The default embedder's cosine that is enough with no word in common, with one, and with two or half.
_ENOUGH = (0.5, 0.35, 0.3)
_BEHIND_THE_BEST = 0.2
_QUERY_CHARS = 600  # from each end of a long prompt: the request is seldom in the middle of what was pasted
# Words of any request, or of none.
_EMPTY = frozenset(
    """add after again ahead always another anything back bad before best better big bit both change check
    continue day don done down each else even every explain fine first fix go going good great hello help hey
    hi keep know last less let like little ll look looks lot m make many may maybe more most much must need
    never new next nice no not nothing now off ok okay old once one only other out over perfect proceed put re
    really right run same see seems show something sorry sounds start still stop sure take tell thank thanks
    thing things think time today too try two undo use used user uses using ve very wait want way well work
    works write wrong yeah yep yes yet""".split()  # noqa: SIM905
)


def query_of(prompt: str) -> str:
    prompt = prompt.strip()
    if prompt.startswith("<task-notification>"):  # Claude Code's own, when a background command ends
        return ""
    return prompt if len(prompt) <= 2 * _QUERY_CHARS else f"{prompt[:_QUERY_CHARS]} {prompt[-_QUERY_CHARS:]}"


def topics(text: str) -> set[str]:
    """The stems of the words that say what it is about."""
    # A text of nothing but filler would get its filler back from `query_terms`, so it is given one more word.
    words = query_terms(f"ok {text}")
    return {stem(word) for word in words if word not in _EMPTY and len(word) > 1 and not word.isdigit()}


def is_embeddable(text: str) -> bool:
    """The default embedder reads English, and finds any two texts in another script alike."""
    letters = [letter for letter in text if letter.isalpha()]
    return sum(letter < "\u0250" for letter in letters) > 0.7 * len(letters)


def bears_on(asked: set[str], text: str, cosine: float | None) -> bool:
    own = topics(text)
    shared = len(asked & own)
    if cosine is not None:
        return cosine >= _ENOUGH[2 if 2 * shared >= len(asked) > 0 else min(shared, 2)]
    return shared >= 3 or (shared > 0 and shared >= min(len(asked), len(own)) / (4 if shared == 2 else 2))


def relevant(query: str, hits: Sequence[Hit]) -> list[Hit]:
    """In the order given, with the rivals of any that is disputed."""
    asked = topics(query)
    best = max((hit.similarity or 0 for hit in hits), default=0)
    kept = [
        hit
        for hit in hits
        if (hit.similarity is None or hit.similarity >= best - _BEHIND_THE_BEST)
        and bears_on(asked, f"{hit.memory.key or ''} {hit.memory.text}", hit.similarity)
    ]
    ids = {id for hit in kept for id in (hit.memory.id, *hit.disputed_by)}
    return [hit for hit in hits if hit.memory.id in ids]
