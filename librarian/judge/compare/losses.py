"""What a merge would lose. A duplicate may go only if the text that stays says all that it does."""

from rapidfuzz.distance import Prefix

from librarian.judge.compare.comparison import Comparison
from librarian.judge.compare.edits import agrees
from librarian.judge.text.lexicon import ALL
from librarian.judge.text.statement import Statement
from librarian.judge.text.words import LITERAL, NEGATION, NUMBER, PLAIN, Word, spell_out

_LONGEST_EXCHANGE = 2  # words on a side
_SAME_ROOT = 5  # letters, as of "respond" and "response"


def loss(pair: Comparison, *, old_goes: bool) -> str | None:
    """Words of the text that goes whose sense the other lacks, if there are any."""
    going, staying = (pair.old, pair.new) if old_goes else (pair.new, pair.old)
    if agrees(pair) and going.extents.keys() - {ALL} == staying.extents.keys() - {ALL}:
        own = pair.lost if old_goes else pair.gained
        return spell_out(word.text for word in own) if own and pair.only_adds_a_denial else None
    for extent, word in going.extents.items():
        if extent not in staying.extents and (extent != ALL or staying.extents.keys() - {"only"}):
            return word.text
    narrowed = [word for extent, word in staying.extents.items() if extent not in (ALL, *going.extents)]
    if narrowed and not pair.whole_inside and len(staying.content) <= len(going.content) + _LONGEST_EXCHANGE:
        return f"without {narrowed[0].text}"
    if pair.opposites and going.negations == staying.negations:
        return pair.opposites[not old_goes][0].text
    if going.negations and not staying.negations and not pair.opposites and going.denied & staying.terms:
        return next(word.text for word in going.words if word.sort is NEGATION)
    if values := [word for word in going.content if _is_a_value(word) and not _has(staying, word)]:
        return values[0].text
    if exchanged := _exchanged(pair):
        return spell_out(word.text for word in exchanged[not old_goes])
    return None


def _is_a_value(word: Word) -> bool:
    return word.sort >= LITERAL or word.job is not None


def _has(statement: Statement, word: Word) -> bool:
    """In any form: `chat.ts` is in `src/chat.ts`, and `max_retries` in "max retries"."""
    return word.key in statement.by_key or (
        word.sort is not NUMBER and statement.terms.issuperset(word.terms)
    )


def _exchanged(pair: Comparison) -> tuple[list[Word], list[Word]] | None:
    """In texts that are otherwise the same, the plain words that stand in each other's place.

    No rule can tell "run" for "execute" from "encrypt" for "delete", so both count as a change.
    """
    lost, gained = pair.lost, pair.gained
    if not pair.one_swap or max(len(lost), len(gained)) > _LONGEST_EXCHANGE:
        return None
    if max(word.sort for word in (*lost, *gained)) > PLAIN:
        return None
    if any(Prefix.similarity(was.key, now.key) >= _SAME_ROOT for was in lost for now in gained):
        return None
    return lost, gained
