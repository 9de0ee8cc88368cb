"""A year of nights, beside a store that gets the same memories and is never tidied."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

from librarian.domain.ports import Progress, no_progress
from librarian.library import Action, Library, Record
from librarian.text.terms import query_terms
from replay.regression.corpus import Case, load_cases, statements
from replay.regression.days import PinnedClock
from replay.scratch import defaults_with, scratch_library, whole_dream

_SERVED = 5
_ONE_TRUTH = ("exact", "duplicate", "update", "contested")
_ALL_TRUE = ("conditional", "unrelated", "ordinary")


@dataclass(frozen=True, kw_only=True)
class Standing:
    """One store on one day. The shares are None until there is something to ask."""

    day: int
    health: int
    active: int
    tokens: int
    current_first: float | None  # of the updated facts, asked about in the words that old and new share
    stale_served: float | None  # of the same, with an outdated wording in the top five, not marked disputed
    true_found: float | None  # of the facts that never changed, asked for in their own words


def simulate(
    cases: Sequence[Case] | None = None, *, days: int = 364, progress: Progress = no_progress
) -> dict[str, list[Standing]]:
    """Each store's standing at the end of each quarter. The corpus's months are spread over the `days`."""
    cases = load_cases() if cases is None else cases
    said = statements(cases)
    import_days = sorted({memory.day for memory in said.values()})
    start, end = import_days[0], import_days[-1]

    def day_of(when: date) -> int:
        return 1 + min(days - 1, (when - start).days * (days - 1) // max(1, (end - start).days))

    arrivals: dict[int, list[Record]] = defaultdict(list)
    for when in import_days:
        arrivals[day_of(when)] += [record for case in cases for record in case.records(when)]
    used = {(day_of(when), id) for id, memory in said.items() for when in memory.used}

    clock, settings = PinnedClock(), defaults_with(nli="off")
    standings: dict[str, list[Standing]] = {"tidied": [], "never_tidied": []}
    with scratch_library(settings, clock) as tidied, scratch_library(settings, clock) as untidied:
        ids: dict[str, str] = {}  # both stores number their memories alike
        for day in range(1, days + 1):
            progress("A year of nights", day, days)
            clock.now = datetime.combine(start + timedelta(days=day - 1), time(10), UTC)
            for library in (tidied, untidied):
                for change in library.import_records(arrivals[day], source=f"day {day}").changes:
                    added = library.memories.get_many(change.memories).values()
                    ids |= {str(memory.external_id): memory.id for memory in added}
                library.memories.note_use(*(ids[name] for name in ids if (day, name) in used))
            whole_dream(tidied)
            _review(tidied, cases)
            if 4 * day // days > 4 * (day - 1) // days:  # a quarter has ended
                whole = [case for case in cases if ids.keys() >= set(case.ids)]
                for rows, library in zip(standings.values(), (tidied, untidied), strict=True):
                    rows.append(_standing(library, day, whole))
    return standings


def _review(library: Library, cases: Sequence[Case]) -> None:
    """An operator who knows the labels: accepts what they call right, and rejects the rest."""
    for proposal in library.queue.pending():
        names = {str(memory.external_id): memory.id for memory in proposal.memories}
        case = next((c for c in cases if c.label in _ONE_TRUTH and names.keys() <= set(c.ids)), None)
        if proposal.action is Action.ARCHIVE:
            library.queue.accept_each([str(proposal.id)])
        elif case:
            latest = next(names[name] for name in reversed(case.ids) if name in names)
            library.queue.accept_each([str(proposal.id)], keep=proposal.keep or latest)
        else:
            library.queue.reject_each([str(proposal.id)])


def _standing(library: Library, day: int, cases: Sequence[Case]) -> Standing:
    def served(query: str, scope: str) -> list[str]:
        hits = library.recall(query, scope=scope, limit=_SERVED, use=False).hits
        return [hit.memory.text for hit in hits if not hit.disputed_by]

    first, stale, found = [], [], []
    for case in cases:
        texts = [memory.text for memory in case.memories]
        shared = [term for term in query_terms(texts[0]) if term in query_terms(texts[-1])]
        if case.label == "update" and shared:
            answers = served(" ".join(shared), case.scope)
            first.append(answers[:1] == texts[-1:])
            stale.append(any(text in answers for text in set(texts) - {texts[-1]}))
        elif case.label in _ALL_TRUE:
            found += [m.text in served(m.text, m.scope or case.scope) for m in case.memories]
    health = library.health()
    return Standing(
        day=day,
        health=health.score,
        active=library.memories.count(),
        tokens=health.tokens_active,
        current_first=_share(first),
        stale_served=_share(stale),
        true_found=_share(found),
    )


def _share(outcomes: Sequence[bool]) -> float | None:
    return round(sum(outcomes) / len(outcomes), 3) if outcomes else None
