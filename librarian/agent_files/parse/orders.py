"""Whether a line tells the agent what to do, as opposed to saying how things are. English only."""

import re

_BINDING = re.compile(r"\b(?:always|never|must|should|do not|don['’]t|avoid|prefer)\b", re.IGNORECASE)
_OPENING = re.compile(r"[\W\d_]*+(?:\*\*[^*]{1,40}(?::\*\*|\*\*:)\W*+)?([A-Za-z]++) ")
# The verbs that instructions commonly open with, less those that as often open a description ("Test files…").
_VERBS = frozenset(
    """add answer apply ask assume be check choose commit confirm create delete document ensure explain favor
    favour fix follow format give handle include install keep leave limit make mark mention name no only open
    pin push put read rebase remove reply report respond reuse review run say sign split squash start stop
    tell treat try update use validate verify wait wrap write""".split()  # noqa: SIM905
)


def is_binding(text: str) -> bool:
    """Whether it has a word such as "never" or "must"."""
    return bool(_BINDING.search(text))


def is_a_rule(text: str) -> bool:
    opening = _OPENING.match(text)
    return is_binding(text) or bool(opening and opening[1].lower() in _VERBS)
