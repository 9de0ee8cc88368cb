"""Chooses the candidates that are new: to the store, to the queue's past, and to each other."""

import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Sequence

from librarian.discovery.observations import Candidate
from librarian.domain.memory import GLOBAL, Memory
from librarian.domain.proposal import DRAFT, Proposal, adding
from librarian.text.strings import exact_form, visible

SaysAgain = Callable[[str, Sequence[str]], bool]
"""Whether a text says what one of the others does."""

TAG = "discovered"


def choose(
    candidates: Iterable[Candidate],
    known: Iterable[tuple[str, str]],
    proposed: Container[str],
    says_again: SaysAgain,
    most: int,
) -> list[Proposal]:
    """The best first. `known` holds scopes and texts, and `proposed` holds fingerprints."""
    texts = defaultdict(list)
    for scope, text in known:
        texts[scope].append(text)
    forms: dict[str, set[str]] = {}
    chosen: list[Proposal] = []
    for candidate in sorted(candidates, key=lambda each: (-each.score, each.scope, each.text)):
        if len(chosen) >= most:
            break
        if candidate.fingerprint in proposed or visible(candidate.text) != candidate.text:
            continue
        scope, form = candidate.scope, exact_form(candidate.text)
        around = [text for each in dict.fromkeys((scope, GLOBAL)) for text in texts[each]]
        if scope not in forms:
            forms[scope] = set(map(exact_form, around))
        if form in forms[scope] or _is_covered(candidate, around, says_again):
            continue
        texts[scope].append(candidate.text)
        draft = Memory(id=DRAFT, text=candidate.text, scope=scope, type=candidate.type, tags=(TAG,))
        chosen.append(adding(draft, candidate.score, candidate.evidence, candidate.fingerprint))
    return chosen


def _is_covered(candidate: Candidate, around: Sequence[str], says_again: SaysAgain) -> bool:
    """A template's meaning is its facts: to a model, all texts of one template are alike."""
    if not candidate.facts:
        return says_again(candidate.text, around)
    patterns = [re.compile(rf"(?<![\w/-]){re.escape(fact)}(?![\w/-]|[:.]\w)") for fact in candidate.facts]
    naming = [t for t in around if candidate.facts[0] in t and all(pattern.search(t) for pattern in patterns)]
    if candidate.detector == "recurring_error":  # to name the command is not to know that it fails
        return any(re.search(r"(?i)fail|error|broken", text) for text in naming)
    return bool(naming)
